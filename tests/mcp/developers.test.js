// What an agent developer relies on: long calls, tasks, approvals, events, waiting and the trace.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const fs = require('node:fs')
const net = require('node:net')
const path = require('node:path')
const { test, before, after, beforeEach } = require('node:test')
const { until } = require('../world/harness')
const { MODERN, LEGACY, SPAWN, command, connect, mcpArguments, overStdio, call, failure, startScene } = require('./support')

const config = 'owners = ["Sam"]\nmcp.hand_back_seconds = 1\n[[bots]]\nusername = "Echo"\n[[bots]]\nusername = "Nova"'
const FAR = { x: 0.5, y: 64, z: 60.5 }
const PATIENT = { wait_ms: 170000 }
const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} } }
let scene, world, client

/** One POST, with no SDK between. */
async function post (message, headers = {}) {
  const usual = { authorization: `Bearer ${scene.app.token}`, accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
  return fetch(`${scene.app.url}/mcp`, { method: 'POST', headers: { ...usual, ...headers }, body: JSON.stringify({ jsonrpc: '2.0', ...message }) })
}

/** A 2026-07-28 request of a client that takes tasks. */
async function withTasks (method, params) {
  const meta = { 'io.modelcontextprotocol/protocolVersion': MODERN, 'io.modelcontextprotocol/clientInfo': { name: 'tasks', version: '1' }, 'io.modelcontextprotocol/clientCapabilities': TASKS }
  const headers = { 'mcp-protocol-version': MODERN, 'mcp-method': method, 'mcp-name': params.name ?? params.taskId }
  const text = await (await post({ id: 1, method, params: { ...params, _meta: meta } }, headers)).text()
  const answer = JSON.parse(text.match(/\{.*\}/g).at(-1))
  assert.ok(answer.result, text)
  return answer.result
}

const traced = async () => (await command(scene.home, 'trace')).stdout.split('\n').filter(Boolean).map(line => JSON.parse(line))

before(async () => {
  scene = await startScene({ config })
  world = scene.world
  client = await scene.http()
})

after(() => scene.stop())

beforeEach(async () => {
  await call(client, 'stop')
  await world.call('teleport', { player: 'Echo', to: SPAWN })
})

test('a long call hands back a job and the body works on, unless the call asks to wait', async () => {
  const { job, state } = await call(client, 'move_to', { x: 0.5, y: 64, z: 14.5 })
  assert.equal(state, 'running')
  assert.equal((await call(client, 'job_status', { job, wait_ms: 55000 })).state, 'done')
  assert.ok((await scene.position())[2] > 12)
  const back = await call(client, 'move_to', { x: 0.5, y: 64, z: 4.5, ...PATIENT })
  assert.ok(back.job === undefined && back.position.z < 7 && back.ticks > 20, JSON.stringify(back))
})

test('a client that takes tasks gets one, which it can follow or cancel', async () => {
  const ended = ({ taskId }) => until('the task ends', async () => {
    const task = await withTasks('tasks/get', { taskId })
    return task.status !== 'working' && task
  })
  const walk = await withTasks('tools/call', { name: 'move_to', arguments: { x: 0.5, y: 64, z: 6.5 } })
  assert.deepEqual([walk.resultType, walk.ttlMs], ['task', null])
  assert.ok((await ended(walk)).result.structuredContent.position.z > 4)

  const far = await withTasks('tools/call', { name: 'move_to', arguments: FAR })
  await withTasks('tasks/cancel', { taskId: far.taskId })
  assert.equal((await ended(far)).status, 'cancelled')
})

test('an error has a kind, and an act tells what it did to the inventory', async () => {
  const { _meta: meta, content } = await client.callTool({ name: 'move_to', arguments: {} })
  assert.deepEqual([meta.kind, JSON.parse(content[1].text).kind], ['invalid', 'invalid'])
  await world.call('give', { player: 'Echo', item: 'oak_log' })
  assert.deepEqual((await call(client, 'craft', { item: 'oak_planks', ...PATIENT })).inventory_change, { oak_log: -1, oak_planks: 4 })
  assert.equal((await call(client, 'look_around')).time_of_day, await world.call('time'))
})

test('dry_run plays calls against the planner, and changes nothing', async () => {
  await world.call('clear', { player: 'Echo' })
  await world.call('give', { player: 'Echo', item: 'oak_log' })
  const step = (tool, item, count) => ({ tool, arguments: { item, count, ...tool === 'give' && { player: 'Sam' } } })
  const forecast = await call(client, 'dry_run', { steps: [step('craft', 'stick', 4), step('give', 'stick', 3), step('give', 'stick', 3)] })
  assert.deepEqual([forecast.possible, forecast.steps.length], [false, 2])
  assert.deepEqual(forecast.inventory_change, { oak_log: -1, oak_planks: 2, stick: 1 })
  assert.match(forecast.problem, /would have 1/)
  assert.deepEqual((await world.call('inventory', { player: 'Echo' })).map(stack => stack.name), ['oak_log'])
})

test('events covers several bots, filters, marks what is addressed, and names the job and the client', async () => {
  const { cursor: after } = await call(client, 'events')
  await world.call('say', { player: 'Sam', text: 'Nova, lovely day' })
  const lines = await until('both bots hear it', async () => {
    const { events } = await call(client, 'events', { after, bots: ['*'], types: ['chat'], player: 'sam' })
    return events.length === 2 && events
  })
  assert.deepEqual(lines.map(({ bot, addressed }) => [bot, addressed]).sort(), [['Echo', false], ['Nova', true]])
  assert.deepEqual((await call(client, 'events', { after, types: ['chat'], addressed: true })).events, [])

  const { job } = await call(client, 'start_job', { bot: 'Nova', tool: 'move_to', arguments: { x: -5, y: 64, z: 0 } })
  const { events: [ended] } = await call(client, 'events', { after, bots: ['Nova'], job, types: ['job_ended'], wait_ms: 55000 })
  assert.deepEqual([ended.client, ended.ok, ended.tick > lines[0].tick], ['echo-loop-tests', true, true])
  assert.match(await failure(client, 'events', { types: ['chats'] }), /They are: chat,/)
})

test('a bot with no model leaves a line to the client that listens', async () => {
  const { cursor: after } = await call(client, 'events')
  const earlier = (await world.call('chat_log', { player: 'Echo' })).length
  await world.call('say', { player: 'Sam', text: 'Echo, how was your day?' })
  await call(client, 'events', { after, types: ['chat'], addressed: true, wait_ms: 55000 })
  await call(client, 'say', { message: 'Quiet.' })
  const said = await until('the answer', async () => {
    const lines = (await world.call('chat_log', { player: 'Echo' })).slice(earlier).map(line => line.text)
    return lines.includes('Quiet.') && lines
  })
  assert.deepEqual(said, ['Quiet.'])
})

test('a client can wait for any of several jobs, and for the bot to be online', async () => {
  const long = await call(client, 'start_job', { tool: 'move_to', arguments: FAR })
  const short = await call(client, 'start_job', { bot: 'Nova', tool: 'move_to', arguments: { x: -5, y: 64, z: 4 } })
  const { ended } = await call(client, 'wait_for', { jobs: [long.job, short.job] })
  assert.deepEqual(ended.map(report => report.job), [short.job])

  await world.call('kick', { player: 'Nova' })
  await until('Nova is offline', async () => !(await call(client, 'status', { bot: 'Nova' })).online)
  assert.equal((await call(client, 'wait_for', { bot: 'Nova', online: true })).online, true)
})

test('a cancel that overtakes its call still stops it', async () => {
  const hello = await post({ id: 1, method: 'initialize', params: { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'hasty', version: '1' } } })
  const session = { 'mcp-session-id': hello.headers.get('mcp-session-id'), 'mcp-protocol-version': LEGACY }
  await hello.text()
  await post({ method: 'notifications/initialized' }, session)
  await post({ method: 'notifications/cancelled', params: { requestId: 2 } }, session)
  const walk = await post({ id: 2, method: 'tools/call', params: { name: 'move_to', arguments: FAR } }, session)
  assert.match(await walk.text(), /Cancelled by the MCP client/)
  assert.deepEqual((await call(client, 'list_jobs')).jobs, [])
})

test('ask_agent and delegate run built-in orders with no model', async () => {
  await world.call('clear', { player: 'Nova' })
  await world.call('give', { player: 'Nova', item: 'oak_log' })
  const report = await call(client, 'delegate', { bot: 'Nova', goal: 'craft 4 oak planks', ...PATIENT })
  assert.deepEqual([report.outcome, report.steps], ['answered', 0])
  assert.match(report.changes, /oak_planks/)
  assert.match((await call(client, 'ask_agent', { bot: 'Nova', message: 'Nova, inventory', ...PATIENT })).text, /oak.planks/)
  assert.match(await failure(client, 'ask_agent', { message: 'Write me a poem', ...PATIENT }), /no model/)
})

test('a client may ask for fewer groups', async () => {
  const names = async peer => (await peer.listTools()).tools.map(tool => tool.name)
  const few = await names(await scene.stdio(LEGACY, '--groups', 'Memory'))
  assert.deepEqual(['recall', 'obtain', 'job_status', 'stop', 'build'].map(name => few.includes(name)), [true, true, true, true, false])
  assert.deepEqual(await names(await scene.http(MODERN, undefined, '?groups=memory')), few)
  await assert.rejects(scene.http(LEGACY, undefined, '?groups=nothing'), /The groups are: .*memory/)
})

test('a second `echo-loop mcp` drives the bot that it names, or says why not', async () => {
  assert.equal((await call(await scene.stdio(LEGACY, '--username', 'nova'), 'status')).name, 'Nova')
  const launch = (port, ...flags) => connect(overStdio(scene.home, mcpArguments(scene.home, port, ...flags)))
  await assert.rejects(launch(world.port, '--username', 'Tester'), /asks for the bot Tester.*Echo, Nova/)
  await assert.rejects(launch(world.port, '--world', 'other'), /asks for the world "other"/)
  const other = net.createServer(socket => socket.destroy()).unref()
  await once(other.listen(0, '127.0.0.1'), 'listening')
  await assert.rejects(launch(other.address().port), /asks for the server/)
})

test('every call is traced, sealed, erased with what it quotes, and exported with the bot running or stopped', async () => {
  const code = 'return (await tools.block_at({ x: 0, y: 63, z: 0 })).name'
  await call(client, 'run_script', { code, ...PATIENT })
  await failure(client, 'block_at', { x: 'canary-word' })
  const { id } = await call(client, 'remember', { text: 'The vault opens to marmalade' })
  const calls = await traced()
  const script = calls.findLast(entry => entry.tool === 'run_script')
  assert.deepEqual([script.arguments.code, script.result.value, script.caller.client], [code, 'grass_block', 'echo-loop-tests'])
  assert.ok(script.milliseconds > 0 && script.tick > 0)
  assert.deepEqual(calls.filter(entry => entry.within === script.id).map(entry => entry.tool), ['block_at'])
  assert.equal(calls.findLast(entry => entry.tool === 'block_at').error.kind, 'invalid')
  assert.match(JSON.stringify(calls), /marmalade/)

  const reader = await scene.http(LEGACY, (await command(scene.home, 'token', '--read-only')).stdout.trim())
  assert.match(await failure(reader, 'trace'), /needs the token/)
  await call(client, 'forget', { id })
  await scene.app.stop()
  const kept = JSON.stringify(await traced())
  assert.ok(kept.includes('canary-word') && !kept.includes('marmalade'))
  const files = fs.readdirSync(scene.home.dataDir, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  for (const file of files) assert.ok(!fs.readFileSync(path.join(file.parentPath, file.name)).includes('canary-word'), file.name)
})
