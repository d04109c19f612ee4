// @ts-check
// Turns a save's palette entries into 26.1's block states, with a stand-in for each block that 26.1 lacks.
const { data, bare, stateOf } = require('../data')

/** @typedef {{state: number, standsInFor: string | null}} Resolved */

/**
 * Blocks that the game renamed after 1.18.
 * @type {Record<string, string | undefined>}
 */
const RENAMED = { grass: 'short_grass', chain: 'iron_chain' }
/**
 * For a block whose last words name no block of 26.1.
 * @type {[RegExp, string][]}
 */
const BY_ENDING = [
  [/spike$/, 'pointed_dripstone'],
  [/weed$/, 'seagrass'],
  [/(shrub|bush|grass|plant|flower|mushroom|roots|sprouts)$/, 'short_grass']
]

/** @param {string} name */
const exists = name => Object.hasOwn(data.blocksByName, name)

/**
 * The block of 26.1 that is most like `name`: `red_poplar_leaves` becomes `oak_leaves`, and `sulfur` becomes `stone`.
 * @param {string} name
 */
function standIn (name) {
  const words = name.replace(/^.*:/, '').split('_')
  const stripped = words[0] === 'stripped' ? 'stripped_' : ''
  for (let first = 1; first < words.length; first++) {
    const ending = words.slice(first).join('_')
    const found = [`${stripped}oak_${ending}`, ending, `white_${ending}`, `stone_brick_${ending}`].find(exists)
    if (found) return found
  }
  return BY_ENDING.find(([ending]) => ending.test(name))?.[1] ?? 'stone'
}

/**
 * Keeps the properties that the block can have.
 * @param {string} name
 * @param {Record<string, string>} properties
 * @returns {number}
 */
function closestState (name, properties) {
  const states = data.blocksByName[name].states ?? []
  const allowed = Object.entries(properties).filter(([key, value]) =>
    states.some(state => state.name === key && (state.values ?? ['true', 'false']).includes(value)))
  return stateOf(name, Object.fromEntries(allowed))
}

/** @type {Map<string, Resolved>} */
const resolved = new Map()

/**
 * An entry is `{Name, Properties}`. From 26.3 it is `{id, properties}` or a name alone, which a mixed list wraps as `{"": name}`.
 * @param {any} entry
 * @returns {Resolved}
 */
function resolveState (entry) {
  const key = JSON.stringify(entry)
  const known = resolved.get(key)
  if (known) return known
  const written = bare(typeof entry === 'string' ? entry : entry.Name ?? entry.id ?? entry[''])
  const name = RENAMED[written] ?? written
  const state = closestState(exists(name) ? name : standIn(name), entry.Properties ?? entry.properties ?? {})
  const found = { state, standsInFor: exists(name) ? null : name }
  resolved.set(key, found)
  return found
}

module.exports = { resolveState }
