// `echo-loop mcp`, and the resident process behind it.
const assert = require('node:assert/strict')
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const path = require('node:path')
const { test, before, after } = require('node:test')
const { setTimeout: sleep } = require('node:timers/promises')
const { Client } = require('@modelcontextprotocol/sdk/client/index.js')
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js')
const { makeHome } = require('../support/app')
const { startWorld, until } = require('../world/harness')
const { LEGACY, run, command, mcpArguments, overStdio, connect, call, failure } = require('./support')

let world

const online = client => until('the bot is online', async () => (await call(client, 'status')).online)
const present = async () => (await world.call('players')).includes('Echo')

/** A home whose resident, if a client starts one, ends with the test. */
function homeFor (t, config) {
  const home = makeHome(config)
  const clients = []
  t.after(async () => {
    await Promise.all(clients.map(client => client.close()))
    await command(home, 'stop')
    await until('the bot has left', async () => !await present())
  })
  const launch = async (port = world.port) => clients[clients.push(await connect(overStdio(home, mcpArguments(home, port)))) - 1]
  return { ...home, clients, launch }
}

before(async () => {
  world = await startWorld()
})

after(() => world.stop())

test('two launches share one bot and one memory, which outlast both', async t => {
  const home = homeFor(t)
  const { logins } = await world.call('connections')
  const [first, second] = await Promise.all([home.launch(), home.launch()])
  await online(first)
  await call(first, 'remember', { text: 'The boat is at the jetty' })
  await first.close()
  assert.match((await call(second, 'recall', { query: 'boat' })).memories[0].text, /jetty/)
  await second.close()
  assert.equal((await call(await home.launch(), 'status')).online, true)
  assert.equal((await world.call('connections')).logins, logins + 1)
})

test('with debug logging and bad input, every stdout line is JSON-RPC', async t => {
  const home = homeFor(t)
  const child = spawn(home.binary, mcpArguments(home, world.port), { env: { ...home.env, RUST_LOG: 'debug' } })
  const output = { stdout: '', stderr: '' }
  for (const stream of Object.keys(output)) child[stream].on('data', text => { output[stream] += text })
  const message = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params })
  child.stdin.write([
    `\ufeff${message(1, 'initialize', { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'raw', version: '1' } })}`,
    message(undefined, 'notifications/initialized'),
    'not json', '', '[]',
    message(2, 'no/such/method'),
    message(3, 'tools/call', { name: 7 }),
    message(4, 'tools/call', { name: 'status' }), ''
  ].join('\r\n'))
  await until('six answers', () => output.stdout.split('\n').length > 6)
  child.stdin.end()
  assert.deepEqual(await once(child, 'close'), [0, null])
  const answers = output.stdout.trim().split('\n').map(line => JSON.parse(line))
  assert.ok(answers.every(answer => answer.jsonrpc === '2.0'))
  assert.deepEqual(answers.map(({ id, error }) => `${id} ${error ? 'error' : 'result'}`).sort(), ['1 result', '2 error', '3 error', '4 result', 'null error', 'null error'])
  assert.match(output.stderr, /DEBUG/)
})

test('while the game server is down, the tools are listed and say why they cannot act', async t => {
  const gone = await startWorld()
  await gone.stop()
  const client = await homeFor(t).launch(gone.port)
  assert.ok((await client.listTools()).tools.some(tool => tool.name === 'obtain'))
  assert.equal((await call(client, 'status')).online, false)
  await until('the reason names the server', async () => (await failure(client, 'move_to', { x: 0, y: 64, z: 0 })).includes(String(gone.port)))
})

test('after `stop`, the next request starts the bot again, with its subscriptions', async t => {
  const home = homeFor(t)
  const client = await home.launch()
  await online(client)
  let updates = 0
  client.setNotificationHandler('notifications/resources/updated', () => updates++)
  await client.subscribeResource({ uri: 'echo-loop://memory/facts' })
  assert.equal((await command(home, 'stop')).code, 0)
  await until('the bot has left', async () => !await present())
  await online(client)
  updates = 0
  await call(client, 'remember', { text: 'The lighthouse is red' })
  await until('the subscription fires', () => updates > 0)
})

test('a client that is killed in mid-call stops the body, and the bot stays', async t => {
  const home = homeFor(t)
  const [doomed, watcher] = [await home.launch(), await home.launch()]
  await online(doomed)
  await world.call('teleport', { player: 'Echo', to: [0.5, 64, 0.5] })
  const walk = call(doomed, 'move_to', { x: 0, y: 64, z: 60 })
  await until('the bot walks', async () => (await world.call('player', { player: 'Echo' })).position[2] > 2)
  process.kill(doomed.transport.pid, 'SIGKILL')
  await assert.rejects(walk)
  const ended = await until('the walk ends', async () => (await call(watcher, 'events')).events.find(event => event.type === 'job_ended'))
  assert.match(ended.outcome, /client has left/)
  assert.ok(await present())
})

test('the resident stays for a quiet client, and leaves when idle', async t => {
  const client = await homeFor(t, 'idle_exit_seconds = 2').launch()
  await online(client)
  await sleep(4000)
  assert.ok(await present())
  await client.close()
  await until('the bot has left', async () => !await present())
})

test('a printed config is enough for the first-generation SDK to start the bot, with no shell', async t => {
  const home = homeFor(t)
  const flags = ['--host', '127.0.0.1', '--port', String(world.port), '--username', 'Echo', '--listen', '127.0.0.1:0', '--no-llm', '--embeddings', 'none']
  const printed = await command(home, 'mcp', '--print-config', 'claude-desktop', ...flags)
  const server = JSON.parse(printed.stdout).mcpServers['echo-loop']
  const client = new Client({ name: 'echo-loop-tests', version: '1' })
  home.clients.push(client)
  await client.connect(new StdioClientTransport({ ...server, env: { ...server.env, HOME: home.home }, cwd: '/' }))
  await client.listTools()
  await until('the bot is online', async () => (await client.callTool({ name: 'status' })).structuredContent.online)
  assert.ok(await present())
})

test('a printed config names each secret that is set, shows none, and is refused until they are filled in', async t => {
  const home = homeFor(t)
  const secrets = { ECHO_LOOP_PASSPHRASE: 'hush-1', OPENAI_API_KEY: 'hush-2', ECHO_LOOP_SERVER_PASSWORD: 'hush-3' }
  const env = { ...home.env, ...secrets, OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' }
  const printed = await command({ ...home, env }, 'mcp', '--print-config', 'cursor', '--port', String(world.port))
  assert.doesNotMatch(printed.stdout + printed.stderr, /hush/)
  const server = JSON.parse(printed.stdout).mcpServers['echo-loop']
  assert.deepEqual(server.env, {
    ECHO_LOOP_PASSPHRASE: 'YOUR_PASSPHRASE',
    ECHO_LOOP_SERVER_PASSWORD: 'YOUR_SERVER_PASSWORD',
    OPENAI_API_KEY: 'YOUR_OPENAI_API_KEY',
    OPENAI_BASE_URL: 'http://127.0.0.1:9/v1'
  })
  const unfilled = { ...home, env: { ...home.env, ...server.env } }
  await assert.rejects(connect(overStdio(unfilled, server.args)), /ECHO_LOOP_PASSPHRASE is still YOUR_PASSPHRASE/)
  assert.deepEqual(fs.readdirSync(home.dataDir), [])
})

test('a printed command outlives the cache that the program was run from', async t => {
  const home = homeFor(t)
  // Beside the build, so that a hard link can stand for a copy.
  const root = fs.mkdtempSync(path.join(path.dirname(home.binary), 'caches-'))
  t.after(() => fs.rmSync(root, { recursive: true }))
  const printedFrom = async folder => {
    const binary = path.join(root, folder, 'echo-loop')
    fs.mkdirSync(path.dirname(binary), { recursive: true })
    fs.linkSync(home.binary, binary)
    const printed = await command({ ...home, binary, env: { HOME: root } }, 'mcp', '--print-config', 'cursor')
    fs.rmSync(binary)
    return JSON.parse(printed.stdout).mcpServers['echo-loop']
  }
  const throughNpx = await printedFrom('.npm/_npx/1f/node_modules/echo-loop-linux-x64')
  assert.deepEqual([throughNpx.command, ...throughNpx.args.slice(0, 3)], ['npx', '-y', 'echo-loop', 'mcp'])
  const copied = await printedFrom('.cache/echo-loop/target/debug')
  assert.match((await run(copied.command, ['--version'])).stdout, /^echo-loop /)
})

test('an older process is replaced once it is idle, with its flags, and a newer one never', async t => {
  const home = homeFor(t)
  const file = path.join(home.dataDir, 'running.json')
  const address = () => fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {}
  const claimToBe = program => fs.writeFileSync(file, JSON.stringify({ ...address(), program }))
  const withNoFlags = async () => home.clients[home.clients.push(await connect(overStdio(home, ['mcp', '--data-dir', home.dataDir]))) - 1]
  const first = await home.launch()
  await online(first)
  const { pid } = address()

  claimToBe('999.0.0')
  await online(await withNoFlags())
  await sleep(1000)
  assert.equal(address().pid, pid)

  await call(first, 'start_job', { tool: 'stay', arguments: {} })
  claimToBe('0.0.9')
  const second = await withNoFlags()
  await sleep(2500)
  assert.equal(address().pid, pid)
  await call(first, 'stop')
  await until('a successor runs', () => ![pid, undefined].includes(address().pid))
  await online(second)
  assert.ok(await present())
})
