// The way out of the sandbox: one function, with JSON both ways.
const { parse, stringify } = JSON

/** @type {(request: string) => string} */
let send

/** @param {(request: string) => string} host */
function connect (host) {
  send = host
}

/** @param {string} _key @param {unknown} value */
function simplify (_key, value) {
  // Half of a surrogate pair has no UTF-8.
  if (typeof value === 'string') return value.toWellFormed()
  if (typeof value === 'bigint') return Number(value)
  if (value instanceof Map) return Object.fromEntries(value)
  if (value instanceof Set) return [...value]
  if (value instanceof Promise) return '[a promise: await it]'
  return value instanceof Error ? String(value) : value
}

/** @param {unknown} value @returns {string} */
const toJson = value => stringify(value, simplify) ?? 'null'

/** @param {string} operation @param {unknown} [input] @returns {any} */
function ask (operation, input = null) {
  const { value, error } = parse(send(toJson({ [operation]: input })))
  if (error) throw Object.assign(new Error(error.message), { kind: error.kind })
  return value
}

/** Reads the game or its catalog. @param {string} query @param {unknown} [input] */
const view = (query, input = null) => ask('view', { [query]: input })

/** @type {any} */
let state = null

/** The game as of this turn. As in mineflayer, it changes only while the script awaits. @returns {any} */
const snapshot = () => (state ??= view('snapshot'))

function forgetSnapshot () {
  state = null
}

module.exports = { connect, ask, view, toJson, snapshot, forgetSnapshot }
