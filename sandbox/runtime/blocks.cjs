// Reading and finding blocks.
const { view, snapshot } = require('./host.cjs')
const { entry, names } = require('./data.cjs')
const { Vec3, cell } = require('./vec3.cjs')

/** @typedef {{id: number, state_id: number, name: string, solid: boolean, properties: Record<string, string>}} State */

/** How many of the nearest candidates are tried, in turn, on a test that depends on where a block is. */
const ROUNDS = [1024, 8192, 65536]

/** @param {string} text */
const typed = text => (text === 'true' || text === 'false' ? text === 'true' : /^\d+$/.test(text) ? Number(text) : text)

class Block {
  #properties

  /** @param {State} state @param {InstanceType<typeof Vec3>} position */
  constructor (state, position) {
    this.name = state.name
    this.type = state.id
    this.stateId = state.state_id
    this.position = position
    this.boundingBox = state.solid ? 'block' : 'empty'
    this.#properties = state.properties
  }

  get displayName () { return entry('blocks', this.type).displayName }
  get hardness () { return entry('blocks', this.type).hardness }
  get diggable () { return entry('blocks', this.type).diggable }
  /** Scripts read it for a crop's age. */
  get metadata () { return Number(this.#properties.age ?? this.#properties.level ?? 0) }

  getProperties () {
    return Object.fromEntries(Object.entries(this.#properties).map(([name, value]) => [name, typed(value)]))
  }

  /** @param {number | null} itemType */
  canHarvest (itemType) {
    const { harvestTools } = entry('blocks', this.type)
    return !harvestTools || Boolean(harvestTools[String(itemType)])
  }
}

/** @param {unknown} position */
function blockAt (position) {
  const at = cell(position)
  const state = view('block', at)
  return state && new Block(state, new Vec3(at.x, at.y, at.z))
}

/**
 * Runs a test once for a whole block state.
 * @param {(block: Block) => unknown} test
 * @param {State} state
 * @returns {boolean | 'depends'} `depends` if the test asked where the block is.
 */
function tryState (test, state) {
  let asked = false
  const probe = Object.defineProperty(new Block(state, new Vec3()), 'position', {
    get () {
      asked = true
      throw new Error('A block state has no position.')
    }
  })
  try {
    const matches = Boolean(test(probe))
    return asked ? 'depends' : matches
  } catch (error) {
    if (asked) return 'depends'
    throw error
  }
}

/** @param {unknown} matching @returns {(block: Block) => unknown} */
function asTest (matching) {
  if (typeof matching === 'function') return /** @type {any} */ (matching)
  const wanted = new Set([matching].flat().flatMap(what => names('blocks', what)))
  return block => wanted.has(block.name)
}

/** @param {{matching?: unknown, maxDistance?: number, count?: number, point?: unknown, useExtraInfo?: unknown}} options */
function findBlocks ({ matching, maxDistance = 16, count = 1, point, useExtraInfo } = {}) {
  if (!(maxDistance >= 0 && count >= 0)) throw new TypeError('maxDistance and count must be numbers, 0 or more.')
  const test = asTest(matching)
  const extra = typeof useExtraInfo === 'function' ? useExtraInfo : null
  const area = { centre: cell(point ?? snapshot().me), radius: Math.ceil(Math.min(maxDistance, 1024)) }

  /** @type {Map<number, State>} */
  const candidates = new Map()
  let depends = extra !== null
  for (const state of view('states', area)) {
    const verdict = tryState(test, state)
    if (verdict) candidates.set(state.state_id, state)
    depends ||= verdict === 'depends'
  }

  /** @type {InstanceType<typeof Vec3>[]} */
  const found = []
  if (candidates.size === 0) return found
  const stride = depends ? 4 : 3
  let tried = 0
  for (const limit of depends ? ROUNDS : [Math.floor(Math.min(count, 65536))]) {
    const numbers = view('find', { ...area, states: [...candidates.keys()], limit, with_states: depends })
    for (; tried < numbers.length && found.length < count; tried += stride) {
      const position = new Vec3(numbers[tried], numbers[tried + 1], numbers[tried + 2])
      const state = depends && candidates.get(numbers[tried + 3])
      const block = state && new Block(state, position)
      if (!depends || (block && test(block) && (!extra || extra(block)))) found.push(position)
    }
    if (found.length >= count || numbers.length < limit * stride) break
  }
  return found
}

/** @param {Parameters<typeof findBlocks>[0]} options */
function findBlock (options) {
  const [position] = findBlocks({ ...options, count: 1 })
  return position ? blockAt(position) : null
}

module.exports = { blockAt, findBlock, findBlocks }
