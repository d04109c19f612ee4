// The built binary in the practice world, as the official TypeScript SDK reaches it.
const assert = require('node:assert/strict')
const { execFile } = require('node:child_process')
const path = require('node:path')
const { Client, StreamableHTTPClientTransport } = require('@modelcontextprotocol/client')
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio')
const { makeHome, startApp } = require('../support/app')
const { startWorld } = require('../world/harness')

const MODERN = '2026-07-28'
const LEGACY = '2025-11-25'
const SPAWN = [0.5, 64, 0.5]

/** Runs a program to its end. A failure is a result, with its exit `code`. */
function run (program, args, env) {
  return new Promise(resolve => {
    execFile(program, args, { env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => resolve({ code: error ? error.code ?? 1 : 0, stdout, stderr }))
  })
}

const command = (home, ...args) => run(home.binary, [...args, '--data-dir', home.dataDir], home.env)
const npmProgram = (home, name, args) => run(process.execPath, [path.join(__dirname, '../../node_modules/.bin', name), ...args], home.env)

/** The arguments of an `echo-loop mcp` that would start a bot on this port. */
const mcpArguments = (home, port, ...flags) =>
  ['mcp', '--data-dir', home.dataDir, '--server', `127.0.0.1:${port}`, '--listen', '127.0.0.1:0', '--no-llm', '--embeddings', 'none', ...flags]

const overStdio = (home, args) => new StdioClientTransport({ command: home.binary, args, env: home.env })
const overHttp = (app, token = app.token, query = '') =>
  new StreamableHTTPClientTransport(new URL(`${app.url}/mcp${query}`), { requestInit: { headers: { authorization: `Bearer ${token}` } } })

/** Lists the tools first, so that the SDK checks every result against its output schema. */
async function connect (transport, revision = LEGACY, capabilities = {}) {
  const options = revision === MODERN ? { versionNegotiation: { mode: { pin: MODERN } } } : { supportedProtocolVersions: [revision] }
  const client = new Client({ name: 'echo-loop-tests', version: '1' }, { ...options, capabilities })
  await client.connect(transport)
  await client.listTools()
  return client
}

/** The result of a call that must succeed: its object, or else its sentence. */
async function call (client, name, input = {}, options = {}) {
  const result = await client.callTool({ name, arguments: input }, { timeout: 180000, ...options })
  assert.ok(!result.isError, `${name}: ${result.content[0].text}`)
  return result.structuredContent ?? result.content[0].text
}

/** The message of a call that must fail as a tool error. */
async function failure (client, name, input = {}) {
  const result = await client.callTool({ name, arguments: input })
  assert.ok(result.isError, `${name} succeeded: ${result.content[0].text}`)
  return result.content[0].text
}

/** A world with the puppet Sam, and a bot in it. `stop` also closes the clients that `http` and `stdio` made. */
async function startScene ({ config, flags = ['--no-llm'] } = {}) {
  const home = makeHome(config)
  const world = await startWorld('--puppet=Sam', '--settings={"furnace_speed":10}')
  const app = await startApp(home, world.port, flags)
  await app.online()
  const clients = []
  const kept = async connecting => clients[clients.push(await connecting) - 1]
  return {
    home,
    world,
    app,
    http: (revision, token, query, capabilities) => kept(connect(overHttp(app, token, query), revision, capabilities)),
    stdio: (revision, ...extra) => kept(connect(overStdio(home, mcpArguments(home, world.port, ...extra)), revision)),
    position: async (player = 'Echo') => (await world.call('player', { player })).position,
    async stop () {
      await Promise.all(clients.map(client => client.close()))
      await app.stop()
      await world.stop()
    }
  }
}

module.exports = { MODERN, LEGACY, SPAWN, run, command, npmProgram, mcpArguments, overStdio, connect, call, failure, startScene }
