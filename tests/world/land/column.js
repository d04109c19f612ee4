// A chunk column's blocks, and their wire form. prismarine-chunk takes too long to fill block by block.
const { blockOf, isFluid } = require('../data')

const VOLUME = 4096
const DIRECT_BITS = 15

function varint (value) {
  const bytes = []
  for (; value > 127; value >>>= 7) bytes.push(value & 127 | 128)
  return [...bytes, value]
}

/** Values never span two longs. */
function pack (values, bits) {
  const perLong = Math.floor(64 / bits)
  const bytes = Buffer.alloc(Math.ceil(VOLUME / perLong) * 8)
  for (let first = 0, offset = 0; first < VOLUME; first += perLong, offset += 8) {
    let low = 0
    let high = 0
    for (let i = first, shift = 0; i < Math.min(first + perLong, VOLUME); i++, shift += bits) {
      if (shift < 32) low |= values[i] << shift
      if (shift + bits > 32) high |= shift < 32 ? values[i] >>> (32 - shift) : values[i] << (shift - 32)
    }
    bytes.writeInt32BE(high, offset)
    bytes.writeInt32BE(low, offset + 4)
  }
  return bytes
}

/** A section is one state for all of its blocks, or an array of states. */
function encodeSection (section, biome) {
  const uniform = typeof section === 'number'
  const palette = uniform ? [section] : []
  const counts = uniform ? [VOLUME] : []
  const indices = new Uint16Array(uniform ? 0 : VOLUME)
  for (let i = 0, index = 0; i < indices.length; i++) {
    if (palette[index] !== section[i]) index = palette.indexOf(section[i])
    if (index < 0) index = palette.push(section[i]) - 1
    counts[index] = (counts[index] ?? 0) + 1
    indices[i] = index
  }
  const total = test => palette.reduce((sum, state, i) => sum + (test(state) ? counts[i] : 0), 0)
  const head = Buffer.alloc(4)
  head.writeInt16BE(total(state => state !== 0))
  head.writeInt16BE(total(state => isFluid(blockOf(state))), 2)
  const bits = Math.max(4, Math.ceil(Math.log2(palette.length)))
  let blocks
  if (palette.length === 1) blocks = [Buffer.from([0, ...varint(palette[0])])]
  else if (bits > 8) blocks = [Buffer.from([DIRECT_BITS]), pack(section, DIRECT_BITS)]
  else blocks = [Buffer.from([bits, ...varint(palette.length), ...palette.flatMap(varint)]), pack(indices, bits)]
  return Buffer.concat([head, ...blocks, Buffer.from([0, ...varint(biome)])])
}

class Column {
  constructor (minY, height, biome) {
    this.minY = minY
    this.biome = biome
    this.sections = Array(height / 16).fill(0)
    this.encoded = []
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
    return Buffer.concat(this.sections.map((section, i) => (this.encoded[i] ??= encodeSection(section, this.biome))))
  }

  #editable (y) {
    const index = (y - this.minY) >> 4
    const section = this.sections[index]
    if (section === undefined) return null
    this.encoded[index] = null
    return typeof section === 'number' ? (this.sections[index] = new Uint16Array(VOLUME).fill(section)) : section
  }
}

module.exports = { Column }
