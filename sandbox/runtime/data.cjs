// minecraft-data's tables, fetched from the host an entry at a time.
const { view } = require('./host.cjs')
const { strict } = require('./strict.cjs')

/** @typedef {'blocks' | 'items' | 'entities'} Table */
/** @typedef {{id: number, name: string, [fact: string]: any}} Entry */

/** @type {Map<string, any>} */
const cache = new Map()

/** @param {string} query @param {unknown} [input] */
function cached (query, input) {
  const key = `${query} ${input}`
  if (!cache.has(key)) cache.set(key, view(query, input))
  return cache.get(key)
}

/** @returns {Record<string, string[]>} */
const groups = () => cached('groups')

/** The name that a table lacked most recently. @type {[Table, string] | null} */
let lastMiss = null

/** A generic name, such as `log`, gets a negative id. @param {Table} table @param {string} name @returns {Entry | undefined} */
function named (table, name) {
  const exact = cached('named', [table, name])
  if (exact) return exact
  const index = Object.keys(groups()).indexOf(name)
  const members = index < 0 ? [] : groups()[name].filter(member => cached('named', [table, member]))
  if (members.length > 0) return { id: -1 - index, name, displayName: name, members }
  lastMiss = [table, name]
}

/** @param {Table} table @param {number} id @returns {Entry | undefined} */
function numbered (table, id) {
  if (!Number.isInteger(id) || Math.abs(id) > 2 ** 31) return undefined
  if (id >= 0) return cached('numbered', [table, id]) ?? undefined
  const name = Object.keys(groups())[-1 - id]
  return name ? named(table, name) : undefined
}

/** @param {Table} table @param {string} name */
const unknown = (table, name) => `mcData has no ${table} named "${name}".${view('similar', [table, name])}`

/** Explains an `undefined` that came from a mistyped name. */
const explainMiss = () => (lastMiss ? ` ${unknown(...lastMiss)}` : '')

/** The entry for an id, a name, or anything that has a name. @param {Table} table @param {any} what @returns {Entry} */
function entry (table, what) {
  const name = typeof what === 'string' ? what : what?.name
  const found = typeof what === 'number' ? numbered(table, what) : name && named(table, name.replace(/^minecraft:/, ''))
  if (found) return found
  throw new TypeError(name ? unknown(table, name) : `Expected an id or a name from mcData.${table}, but got ${what}.`)
}

/** The names that an id or a name stands for. @param {Table} table @param {unknown} what @returns {string[]} */
function names (table, what) {
  const { name, members } = entry(table, what)
  return members ?? [name]
}

/** @param {Table} table @returns {Entry[]} */
const all = table => cached('table', table)

/**
 * An object that looks its members up when they are read.
 * @param {Table} table
 * @param {'id' | 'name'} key
 * @param {(entry: Entry) => boolean} keeps
 * @returns {Record<string, any>}
 */
function index (table, key, keeps = () => true) {
  /** @param {string | symbol} name */
  const lookUp = name => {
    if (typeof name === 'symbol' || name === 'then' || name === 'toJSON') return undefined
    const found = key === 'id' ? numbered(table, Number(name)) : named(table, name)
    return found && keeps(found) ? found : undefined
  }
  return new Proxy({}, {
    get: (target, name) => (name in target ? Reflect.get(target, name) : lookUp(name)),
    has: (_, name) => lookUp(name) !== undefined,
    ownKeys: () => all(table).filter(keeps).map(found => {
      cache.set(`${key === 'id' ? 'numbered' : 'named'} ${[table, found[key]]}`, found)
      return String(found[key])
    }),
    getOwnPropertyDescriptor (_, name) {
      const value = lookUp(name)
      return value && { value, enumerable: true, configurable: true }
    }
  })
}

/** @param {Entry} item */
const isFood = item => 'foodPoints' in item

const mcData = strict('mcData', {
  blocksByName: index('blocks', 'name'),
  itemsByName: index('items', 'name'),
  entitiesByName: index('entities', 'name'),
  foodsByName: index('items', 'name', isFood),
  blocks: index('blocks', 'id'),
  items: index('items', 'id'),
  foods: index('items', 'id', isFood),
  get blocksArray () { return all('blocks') },
  get itemsArray () { return all('items') },
  get entitiesArray () { return all('entities') },
  get foodsArray () { return all('items').filter(isFood) }
})

module.exports = { mcData, entry, names, named, explainMiss }
