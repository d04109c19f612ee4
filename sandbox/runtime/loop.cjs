// The event loop: tool calls in flight, timers, and the line that an error belongs to.
const { ask } = require('./host.cjs')

/** @type {Map<number, {tool: string, resolve: (value: any) => void, reject: (error: Error) => void, origin: Error, isAwaited: boolean}>} */
const calls = new Map()
/** @type {Map<number, {due: number, every: number | null, run: () => void}>} */
const timers = new Map()
let lastId = 0

/** The innermost line of the script in an error's stack. @param {any} error @returns {number | undefined} */
function lineOf (error) {
  const line = /\bscript:(\d{1,7})/.exec(String(error?.stack))?.[1]
  return line === undefined ? undefined : Number(line)
}

/** Calls a tool. @param {string} tool @param {unknown} [input] @param {boolean} [isAwaited] @returns {Promise<any>} */
function call (tool, input = {}, isAwaited = true) {
  return new Promise((resolve, reject) => {
    const id = ++lastId
    ask('call', { id, tool, arguments: input })
    calls.set(id, { tool, resolve, reject, origin: new Error(), isAwaited })
  })
}

/** The script may end while this call runs. @param {string} tool @param {unknown} input */
const callInBackground = (tool, input) => call(tool, input, false)

/** @param {{id: number, value?: unknown, error?: {kind: string, message: string}}} result */
function settle ({ id, value, error }) {
  const waiting = calls.get(id)
  if (!waiting) return
  calls.delete(id)
  if (!error) return waiting.resolve(value)
  waiting.reject(Object.assign(waiting.origin, { message: error.message, kind: error.kind, tool: waiting.tool }))
}

/** Cancels the calls of these tools that have not ended. @param {string[]} tools */
function cancel (tools) {
  for (const [id, { tool }] of calls) if (tools.includes(tool)) ask('cancel', id)
}

/** @param {string[]} tools */
const isCalling = tools => [...calls.values()].some(({ tool }) => tools.includes(tool))

/**
 * After an await, a stack no longer shows the script. This gives such errors the line of the call.
 * @template {(...args: any[]) => Promise<any>} F
 * @param {F} action
 * @returns {F}
 */
function traced (action) {
  return /** @type {F} */ (async (...args) => {
    const origin = new Error()
    try {
      return await action(...args)
    } catch (error) {
      if (error instanceof Error && lineOf(error) === undefined) error.stack = origin.stack
      throw error
    }
  })
}

/** @param {boolean} repeats @returns {(callback: (...args: any[]) => void, ms?: number, ...args: any[]) => number} */
const timer = repeats => (callback, ms, ...args) => {
  if (typeof callback !== 'function') throw new TypeError('A timer takes a function. To wait, use await sleep(ms).')
  const delay = Math.min(Math.max(Number(ms) || 0, 1), 2 ** 31)
  timers.set(++lastId, { due: Date.now() + delay, every: repeats ? delay : null, run: () => callback(...args) })
  return lastId
}

const setTimeout = timer(false)
const setInterval = timer(true)

/** @param {number} id */
function clearTimer (id) {
  timers.delete(id)
}

/** @param {number} ms @returns {Promise<void>} */
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms))

function nextTimer () {
  let next
  for (const entry of timers) if (!next || entry[1].due < next[1].due) next = entry
  return next
}

/** The host has waited for the next timer. */
function runTimer () {
  const [id, next] = nextTimer() ?? []
  if (id === undefined || !next) return
  if (next.every === null) timers.delete(id)
  else next.due = Date.now() + next.every
  next.run()
}

function msToTimer () {
  const next = nextTimer()
  return next ? Math.max(next[1].due - Date.now(), 0) : null
}

/** An interval does not count, or a script that forgot one would never end. */
const isBusy = () => [...calls.values()].some(({ isAwaited }) => isAwaited) || [...timers.values()].some(({ every }) => every === null)

module.exports = {
  lineOf, call, callInBackground, settle, cancel, isCalling, traced, setTimeout, setInterval, clearTimer, sleep, runTimer, msToTimer, isBusy
}
