// The built binary, for JavaScript tests and benchmarks. tests/src/app.rs does the same for Rust.
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { until } = require('../world/harness.js')

const TOKEN = 'test-token-0123456789abcdef'
const target = process.env.CARGO_TARGET_DIR ?? path.join(__dirname, '../../target')
const binary = process.env.ECHO_LOOP_BIN ?? path.join(target, 'debug/echo-loop')
// The Rust tests leave the compiled script engine here. Compiling it again is most of a test's CPU time in a debug build.
const compiled = path.join(target, 'tmp/sandbox-cache')

/** A user's machine with none of this one's settings or keys. It is removed when the process ends. */
function makeHome (config) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'echo-loop-'))
  process.setMaxListeners(0)
  process.on('exit', () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 }))
  const dataDir = path.join(home, 'data')
  fs.mkdirSync(dataDir)
  if (fs.existsSync(compiled)) fs.cpSync(compiled, path.join(home, '.cache/echo-loop'), { recursive: true })
  if (config) fs.writeFileSync(path.join(dataDir, 'config.toml'), config)
  return { home, dataDir, binary, env: { HOME: home, PATH: process.env.PATH, ECHO_LOOP_TOKEN: TOKEN } }
}

/** Starts `echo-loop run`, with no embedding model unless the flags name one. */
async function startApp (home, port, flags = ['--no-llm']) {
  const unless = (flag, value) => flags.includes(flag) ? [] : [flag, value]
  const args = ['run', '--data-dir', home.dataDir, '--server', `127.0.0.1:${port}`, ...unless('--listen', '127.0.0.1:0'), ...unless('--embeddings', 'none'), ...flags]
  const child = spawn(home.binary, args, { env: home.env, stdio: ['ignore', 'pipe', 'pipe'] })
  const closed = once(child, 'close')
  // Before its home is removed, in which it may still be writing.
  process.prependListener('exit', () => child.kill('SIGKILL'))
  let log = ''
  let onlineAt
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', text => {
      log += text
      if (log.includes('is in the world')) onlineAt ??= performance.now()
    })
  }
  await until('the start-up lines', () => {
    if (child.exitCode !== null) throw new Error(`echo-loop ended at start:\n${log}`)
    return log.includes('\nReady')
  })
  const url = log.match(/^MCP: +(\S+)\/mcp/m)[1]
  async function post (route, body = {}) {
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' }
    const response = await fetch(`${url}/api/${route}`, { method: 'POST', headers, body: JSON.stringify(body) })
    const answer = await response.json()
    if (!response.ok) throw new Error(answer.error)
    return { answer, headers: response.headers }
  }
  const api = async (route, body) => (await post(route, body)).answer
  return {
    url,
    token: TOKEN,
    pid: child.pid,
    log: () => log,
    link: log.match(/^Dashboard: +(\S+)/m)[1],
    api,
    tool: (name, input = {}, bot = undefined) => api('tool', { name, arguments: input, bot }),
    /** A tool's result, and the time that it took inside the process. */
    async timedTool (name, input) {
      const { answer, headers } = await post('tool', { name, arguments: input })
      return { result: answer, ms: Number(headers.get('server-timing').split('dur=')[1]) }
    },
    /** Waits for every bot, and returns the moment at which the first one spawned. */
    online: () => until('the bots are online', async () => onlineAt && (await api('state')).bots.every(bot => bot.status.online) && onlineAt),
    async stop () {
      child.kill()
      await closed
    }
  }
}

module.exports = { makeHome, startApp }
