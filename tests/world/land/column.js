// A chunk column's blocks, and their wire form. prismarine-chunk takes too long to fill block by block.
const { blockOf, isAir, isFluid, isWet } = require('../data')

/** How many values a section has, and the widths at which they are sent through a palette or else directly. */
const BLOCKS = { count: 4096, leastBits: 4, mostBits: 8, directBits: 15 }
const BIOMES = { count: 64, leastBits: 1, mostBits: 3, directBits: 7 }

function varint (value) {
  const bytes = []
  for (; value > 127; value >>>= 7) bytes.push(value & 127 | 128)
  return [...bytes, value]
}

/** Values never span two longs. */
function pack (values, bits) {
  const perLong = Math.floor(64 / bits)
  const bytes = Buffer.alloc(Math.ceil(values.length / perLong) * 8)
  for (let first = 0, offset = 0; first < values.length; first += perLong, offset += 8) {
    let low = 0
    let high = 0
    for (let i = first, shift = 0; i < Math.min(first + perLong, values.length); i++, shift += bits) {
      if (shift < 32) low |= values[i] << shift
      if (shift + bits > 32) high |= shift < 32 ? values[i] >>> (32 - shift) : values[i] << (shift - 32)
    }
    bytes.writeInt32BE(high, offset)
    bytes.writeInt32BE(low, offset + 4)
  }
  return bytes
}

/** The distinct values, how often each occurs, and each cell's place among them. */
function tally (values, count) {
  if (typeof values === 'number') return { palette: [values], counts: [count] }
  const [palette, counts, places] = [[], [], new Uint16Array(count)]
  for (let i = 0, place = 0; i < count; i++) {
    if (palette[place] !== values[i]) place = palette.indexOf(values[i])
    if (place < 0) place = palette.push(values[i]) - 1
    counts[place] = (counts[place] ?? 0) + 1
    places[i] = place
  }
  return { palette, counts, places }
}

function encodeValues (values, { palette, places }, shape) {
  const bits = Math.max(shape.leastBits, Math.ceil(Math.log2(palette.length)))
  if (palette.length === 1) return [Buffer.from([0, ...varint(palette[0])])]
  if (bits > shape.mostBits) return [Buffer.from([shape.directBits]), pack(values, shape.directBits)]
  return [Buffer.from([bits, ...varint(palette.length), ...palette.flatMap(varint)]), pack(places, bits)]
}

/** `blocks` and `biomes` are each one value for the whole section, or an array of them. */
function encodeSection (blocks, biomes) {
  const states = tally(blocks, BLOCKS.count)
  const total = test => states.palette.reduce((sum, state, i) => sum + (test(blockOf(state)) ? states.counts[i] : 0), 0)
  const head = Buffer.alloc(4)
  head.writeInt16BE(total(block => !isAir(block)))
  head.writeInt16BE(total(block => isFluid(block) || isWet(block)), 2)
  return Buffer.concat([head, ...encodeValues(blocks, states, BLOCKS), ...encodeValues(biomes, tally(biomes, BIOMES.count), BIOMES)])
}

class Column {
  constructor (minY, height, biome) {
    this.minY = minY
    this.sections = Array(height / 16).fill(0)
    /** For each section. A biome fills a cube of four blocks. */
    this.biomes = Array(height / 16).fill(biome)
    this.encoded = []
  }

  /** `sectionY` is a height divided by 16. One outside the world is dropped. */
  setSection (sectionY, blocks, biomes) {
    const index = sectionY - this.minY / 16
    if (!(index in this.sections)) return
    this.sections[index] = blocks
    this.biomes[index] = biomes
    this.encoded[index] = null
  }

  get (x, y, z) {
    const section = this.sections[(y - this.minY) >> 4] ?? 0
    return typeof section === 'number' ? section : section[(y & 15) << 8 | (z & 15) << 4 | x & 15]
  }

  set (x, y, z, state) {
    const section = this.#editable(y)
    if (section) section[(y & 15) << 8 | (z & 15) << 4 | x & 15] = state
  }

  /** Fills whole layers, both ends included. */
  layers (bottom, top, state) {
    for (let y = bottom; y <= top; y++) {
      if ((y & 15) === 0 && y + 15 <= top) {
        this.sections[(y - this.minY) >> 4] = state
        y += 15
      } else {
        this.#editable(y).fill(state, (y & 15) << 8, ((y & 15) + 1) << 8)
      }
    }
  }

  encode () {
    return Buffer.concat(this.sections.map((section, i) => (this.encoded[i] ??= encodeSection(section, this.biomes[i]))))
  }

  #editable (y) {
    const index = (y - this.minY) >> 4
    const section = this.sections[index]
    if (section === undefined) return null
    this.encoded[index] = null
    return typeof section === 'number' ? (this.sections[index] = new Uint16Array(BLOCKS.count).fill(section)) : section
  }
}

module.exports = { Column }
