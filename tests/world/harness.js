// Starts the practice world for a JavaScript test. tests/src/world.rs does the same for Rust.
const assert = require('node:assert/strict')
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const path = require('node:path')
const { createInterface } = require('node:readline')
const { setTimeout: sleep } = require('node:timers/promises')

const PATIENCE_MS = 90000

/** Runs `main.js` or `human.js`. The result holds what it reported at start, with `call(op, args)` and `stop()`. */
async function start (program, args) {
  const child = spawn(process.execPath, [path.join(__dirname, program), ...args], { stdio: ['pipe', 'pipe', 'inherit'] })
  const closed = once(child, 'close')
  const waiting = new Map()
  const faults = []
  let lastId = 0
  const answerTo = id => new Promise((resolve, reject) => waiting.set(id, { resolve, reject }))
  createInterface({ input: child.stdout }).on('line', line => {
    const message = line.startsWith('{') ? JSON.parse(line) : null
    if (!message) return
    const request = waiting.get(message.id)
    waiting.delete(message.id)
    if (!request) faults.push(message)
    else if (message.error) request.reject(new Error(message.error))
    else request.resolve(message.result)
  })
  closed.then(() => waiting.forEach(request => request.reject(new Error(`${program} has ended`))))
  return {
    ...await answerTo(0),
    call (op, args = {}) {
      child.stdin.write(`${JSON.stringify({ id: ++lastId, op, args })}\n`)
      return answerTo(lastId)
    },
    /** Fails if a client broke the protocol. */
    async stop () {
      child.stdin.end()
      await closed
      assert.deepEqual(faults, [])
    }
  }
}

const startWorld = (...args) => start('main.js', args)
const startHuman = (world, name) => start('human.js', [`--port=${world.port}`, `--name=${name}`])

/** Polls until `check` gives something truthy, and returns it. */
async function until (what, check) {
  for (const started = Date.now(); Date.now() - started < PATIENCE_MS; await sleep(50)) {
    const found = await check()
    if (found) return found
  }
  throw new Error(`gave up waiting until ${what}`)
}

module.exports = { startWorld, startHuman, until }
