// @ts-check
// Decodes a saved chunk: its blocks, its biomes, and what its containers hold.
const { data, bare, registryId } = require('../data')
const { resolveState } = require('./states')

const BLOCKS = { count: 4096, leastBits: 4 }
const BIOMES = { count: 64, leastBits: 1 }

/**
 * @typedef {number | Uint16Array} Values One value for a whole section, or one for each of its cells.
 * @typedef {{y: number, blocks: Values, biomes: Values}} Section
 * @typedef {{cell: number[], items: {slot: number, name: string, count: number}[]}} Container
 * @typedef {{sections: Section[], containers: Container[], standIns: Map<string, number>}} Chunk
 */

/**
 * Each cell's place in the palette. A long comes as `[high, low]`, and no value spans two.
 * @param {{palette: unknown[], data?: number[][]}} packed
 * @param {{count: number, leastBits: number}} shape
 */
function unpack ({ palette, data: longs = [] }, { count, leastBits }) {
  const places = new Uint16Array(count)
  if (palette.length === 1) return places
  const bits = Math.max(leastBits, Math.ceil(Math.log2(palette.length)))
  const perLong = Math.floor(64 / bits)
  if (longs.length !== Math.ceil(count / perLong)) throw new Error('a section has the wrong length')
  for (let cell = 0; cell < count; cell++) {
    const long = longs[Math.floor(cell / perLong)]
    const shift = cell % perLong * bits
    const fromLow = shift < 32 ? long[1] >>> shift : 0
    const fromHigh = shift >= 32 ? long[0] >>> (shift - 32) : shift > 0 ? long[0] << (32 - shift) : 0
    places[cell] = (fromLow | fromHigh) & ((1 << bits) - 1)
    if (places[cell] >= palette.length) throw new Error('a section points outside its palette')
  }
  return places
}

/**
 * @param {Uint16Array} places
 * @param {number[]} palette
 * @returns {Values}
 */
const lookUp = (places, palette) => palette.length === 1 ? palette[0] : places.map(place => palette[place])

/**
 * A biome that 26.1 lacks is sent as plains.
 * @param {string} name
 */
const biomeId = name => registryId('worldgen/biome', Object.hasOwn(data.biomesByName, bare(name)) ? bare(name) : 'plains')

/**
 * Items keep their kind and count. The count was `Count` before 1.20.5.
 * @param {any} entity
 * @returns {Container}
 */
function decodeContainer ({ x, y, z, Items: saved }) {
  const items = /** @type {any[]} */ (saved).map(item => ({ slot: item.Slot, name: bare(item.id), count: item.count ?? item.Count ?? 1 }))
  return { cell: [x, y, z], items: items.filter(item => Object.hasOwn(data.itemsByName, item.name)) }
}

/**
 * @param {{sections: any[], block_entities?: any[]}} saved
 * @returns {Chunk}
 */
function decodeChunk (saved) {
  /** @type {Map<string, number>} */
  const standIns = new Map()
  // The sections above and below the world hold only light.
  const sections = saved.sections.filter(section => section.block_states).map(({ Y: y, block_states: blocks, biomes = { palette: ['plains'] } }) => {
    const palette = /** @type {unknown[]} */ (blocks.palette).map(resolveState)
    const places = unpack(blocks, BLOCKS)
    palette.forEach(({ standsInFor }, place) => {
      if (standsInFor) standIns.set(standsInFor, (standIns.get(standsInFor) ?? 0) + places.filter(other => other === place).length)
    })
    return { y, blocks: lookUp(places, palette.map(({ state }) => state)), biomes: lookUp(unpack(biomes, BIOMES), biomes.palette.map(biomeId)) }
  })
  return { sections, standIns, containers: (saved.block_entities ?? []).filter(entity => entity.Items).map(decodeContainer) }
}

module.exports = { decodeChunk }
