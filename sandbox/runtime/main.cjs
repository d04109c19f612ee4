// Sets up a script's globals, and follows the script from its start to its end.
const { connect, ask, toJson, forgetSnapshot } = require('./host.cjs')
const loop = require('./loop.cjs')
const { bot } = require('./bot.cjs')
const { mcData, explainMiss } = require('./data.cjs')
const { goals, Movements } = require('./goals.cjs')
const helpers = require('./helpers.cjs')
const { strict, advice } = require('./strict.cjs')
const { Vec3 } = require('./vec3.cjs')

const { parse, stringify } = JSON

/** @param {unknown} value */
function show (value) {
  if (value === null || typeof value !== 'object' || value instanceof Error || value instanceof Vec3) return String(value)
  try {
    return toJson(value)
  } catch {
    return '[an object that contains itself]'
  }
}

/** @param {unknown[]} values */
function log (...values) {
  ask('log', values.map(show).join(' '))
}

/** @param {(name: string, input?: unknown) => unknown} run @param {() => string[]} list @returns {Record<string, any>} */
const callable = (run, list) => new Proxy({}, {
  get: (target, name) => (typeof name === 'symbol' || name in target || name === 'then' || name === 'toJSON'
    ? Reflect.get(target, name)
    : (/** @type {unknown} */ input) => run(name, input)),
  has: (_, name) => list().includes(String(name)),
  ownKeys: list,
  getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true })
})

const runSkill = loop.traced(async (/** @type {string} */ name, /** @type {unknown} */ args) => {
  const { value, logs } = await loop.call('run_skill', { name, args })
  for (const line of logs) log(line)
  return value
})

const allGoals = strict('goals', goals)

/** @type {Record<string, unknown>} */
const PACKAGES = {
  vec3: Object.assign(function (/** @type {number[]} */ ...xyz) { return new Vec3(...xyz) }, { Vec3 }),
  'minecraft-data': () => mcData,
  'mineflayer-pathfinder': { goals: allGoals, Movements, pathfinder () {} }
}

/** @param {string} name */
function requirePackage (name) {
  if (Object.hasOwn(PACKAGES, name)) return PACKAGES[name]
  throw new Error(`There is no module "${name}". A script has no files or network. Use the globals bot, tools, mcData and Vec3.`)
}

const GLOBALS = {
  bot,
  mcData,
  Vec3,
  ...goals,
  goals: allGoals,
  Movements,
  ...helpers,
  tools: callable(loop.call, () => ask('tools')),
  skills: callable(runSkill, () => []),
  args: {},
  console: strict('console', { log, info: log, warn: log, error: log, debug: log }),
  sleep: loop.sleep,
  setTimeout: loop.setTimeout,
  setInterval: loop.setInterval,
  clearTimeout: loop.clearTimer,
  clearInterval: loop.clearTimer,
  require: requirePackage
}

/** Mulberry32. @param {number} seed */
const random = seed => () => {
  seed = (seed + 0x6d2b79f5) | 0
  let bits = Math.imul(seed ^ (seed >>> 15), seed | 1)
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61)
  return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32
}

/** @param {any} error @param {string} [kind] */
function describe (error, kind = error?.kind) {
  let message = error instanceof Error && 'tool' in error ? `${error.tool}: ${error.message}` : show(error)
  const missing = /^ReferenceError: (\S+) is not defined/.exec(message)?.[1]
  if (missing) message += `.${advice(missing, Object.keys(GLOBALS))}`
  if (/^TypeError: cannot read .* of undefined$/.test(message)) message += `.${explainMiss()}`
  return { message: message.slice(0, 4000).toWellFormed(), kind: typeof kind === 'string' ? kind : null, line: loop.lineOf(error) }
}

/** @type {() => Promise<unknown>} */
let script
/** @type {{json: string} | undefined} */
let returned
/** @type {{error: unknown, kind?: string} | undefined} */
let thrown
/** Rejections that nothing has handled yet. One that lasts to the end of a turn fails the script, as in Node. */
const unhandled = new Map()

/** @param {unknown} error */
function fail (error) {
  thrown ??= { error }
}

/** What the host can tell. @type {Record<string, (first: any, second: any) => string | void>} */
const EVENTS = {
  load (compiled) { script = compiled },
  invalid (error) { thrown = { error, kind: 'invalid' } },
  start (json) {
    const { args, seed } = parse(json)
    Math.random = random(seed)
    Object.assign(globalThis, { args })
    if (thrown) return
    if (args === null) returned = { json: 'null' }
    else script().then(value => { returned = { json: toJson(value) } }).catch(fail)
  },
  settle (json) {
    forgetSnapshot()
    loop.settle(parse(json))
  },
  timer () {
    forgetSnapshot()
    loop.runTimer()
  },
  thrown: fail,
  rejected (promise, reason) { unhandled.set(promise, reason) },
  handled (promise) { unhandled.delete(promise) },
  status () {
    if (unhandled.size > 0) fail(unhandled.values().next().value)
    if (thrown) return stringify({ threw: describe(thrown.error, thrown.kind) })
    return stringify(returned && !loop.isBusy() ? { returned: returned.json } : { waiting: loop.msToTimer() })
  }
}

/** @param {string} event @param {unknown} [first] @param {unknown} [second] @returns {string} */
function dispatch (event, first, second) {
  try {
    return EVENTS[event](first, second) ?? ''
  } catch (error) {
    fail(error)
    return stringify({ threw: { message: 'The script threw something that cannot be shown. Throw an Error.' } })
  }
}

/** @param {(request: string) => string} host */
module.exports = host => {
  connect(host)
  Object.assign(Error, { stackTraceLimit: 32 })
  Object.assign(globalThis, GLOBALS)
  return dispatch
}
