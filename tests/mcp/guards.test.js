// The HTTP guards and limits, and choosing between two bots.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const http = require('node:http')
const { test, before, after } = require('node:test')
const { until } = require('../world/harness')
const { MODERN, LEGACY, command, call, failure, startScene } = require('./support')

const config = `
[mcp]
max_calls = 2
max_body_bytes = 8192

[[bots]]
username = "Echo"

[[bots]]
username = "Nova"
`
const hello = { jsonrpc: '2.0', id: 1, method: 'initialize', params: { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'test', version: '1' } } }
let scene, client

async function statusOf (extra, { path = '/mcp', body = hello } = {}) {
  const usual = { authorization: `Bearer ${scene.app.token}`, accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
  const headers = Object.fromEntries(Object.entries({ ...usual, ...extra }).filter(([, value]) => value))
  const [response] = await once(http.request(scene.app.url + path, { method: 'POST', headers, agent: false }).end(JSON.stringify(body)), 'response')
  response.destroy()
  return response.statusCode
}

before(async () => {
  scene = await startScene({ config })
  client = await scene.http()
})

after(() => scene.stop())

test('a request needs the token, and our own Host and Origin', async () => {
  for (const path of ['/mcp', '/mcp/stdio']) {
    assert.equal(await statusOf({ authorization: null }, { path }), 401)
    assert.equal(await statusOf({ authorization: `Bearer ${scene.app.token}x` }, { path }), 401)
    assert.equal(await statusOf({ origin: 'https://other.example' }, { path }), 403)
    assert.equal(await statusOf({ host: 'other.example' }, { path }), 403)
    assert.equal(await statusOf({ origin: scene.app.url }, { path }), 200)
  }
})

test('the read-only token sees and runs only reading tools', async () => {
  const token = (await command(scene.home, 'token', '--read-only')).stdout.trim()
  for (const revision of [LEGACY, MODERN]) {
    const reader = await scene.http(revision, token, '?compat=yuniko')
    assert.ok((await reader.listTools()).tools.every(tool => tool.annotations.readOnlyHint))
    assert.equal((await call(reader, 'status')).online, true)
    assert.match(await call(reader, 'get-position'), /Current position/)
    const changes = [['say', { message: 'hi' }], ['send-chat', { message: 'hi' }], ['start_job', { tool: 'say', arguments: { message: 'hi' } }]]
    for (const [name, input] of changes) assert.match(await failure(reader, name, input), /read-only/)
  }
  assert.deepEqual(await scene.world.call('chat_log'), [])
})

test('a message that is too large is refused, and the client carries on', async () => {
  assert.equal(await statusOf({}, { body: { ...hello, padding: 'x'.repeat(9000) } }), 413)
  const piped = await scene.stdio()
  await assert.rejects(call(piped, 'remember', { text: 'x'.repeat(9000) }), /over 8192 bytes/)
  assert.equal((await call(piped, 'status')).online, true)
})

test('a job beyond the limit is refused, but readings and stop get through', async () => {
  const jobs = []
  for (const bot of ['Echo', 'Nova']) jobs.push(await call(client, 'start_job', { bot, tool: 'run_script', arguments: { code: 'await bot.waitForTicks(1000)' } }))
  assert.match(await failure(client, 'start_job', { tool: 'status' }), /already running/)
  assert.match(await failure(client, 'move_to', { x: 1, y: 64, z: 0 }), /already running/)
  for (const name of ['status', 'list_bots', 'events']) await call(client, name)
  assert.equal((await call(client, 'job_status', { job: jobs[0].job })).state, 'running')
  await call(client, 'stop')
  await until('there is room again', async () => !(await client.callTool({ name: 'start_job', arguments: { tool: 'status' } })).isError)
  await call(client, 'cancel_job', { job: jobs[1].job })
})

test('with two bots, tools and resources take a name', async () => {
  const { tools } = await client.listTools()
  assert.equal(tools.find(tool => tool.name === 'move_to').inputSchema.properties.bot.type, 'string')
  assert.doesNotMatch(JSON.stringify(tools), /Nova/, 'the list must not grow with the team')
  assert.match(JSON.stringify(await call(client, 'list_bots')), /Echo.*Nova/)
  await scene.world.call('give', { player: 'Nova', item: 'emerald' })
  assert.equal((await call(client, 'inventory', { bot: 'nova' })).items[0].name, 'emerald')
  assert.deepEqual((await call(client, 'inventory')).items, [])
  assert.match((await client.readResource({ uri: 'echo-loop://inventory?bot=Nova' })).contents[0].text, /emerald/)
})
