// @ts-check
// Reads chunks out of Anvil region files. A file is copied into memory when first needed, and never opened for writing.
const fs = require('node:fs')
const path = require('node:path')
const { unzipSync } = require('node:zlib')
const nbt = require('prismarine-nbt')
const { SaveError, UPGRADE } = require('./folder')

const SECTOR_BYTES = 4096
const CHUNKS_ACROSS = 32
/** Far above any chunk that the game writes. */
const LARGEST_CHUNK_BYTES = 64 * 2 ** 20
const COMPRESSION = { gzip: 1, deflate: 2, none: 3, lz4: 4 }
/** Set in the compression byte of a chunk that has a file of its own. */
const EXTERNAL = 128

/**
 * @param {Buffer} bytes
 * @param {number} compression
 */
function inflate (bytes, compression) {
  if (compression === COMPRESSION.none) return bytes
  if (compression === COMPRESSION.gzip || compression === COMPRESSION.deflate) return unzipSync(bytes, { maxOutputLength: LARGEST_CHUNK_BYTES })
  if (compression !== COMPRESSION.lz4) throw new Error(`its compression, ${compression}, is unknown`)
  throw new SaveError('This world is compressed with LZ4. On a copy, set region-file-compression=deflate and start the server with --recreateRegionFiles.')
}

class Regions {
  /** @type {Map<string, Buffer>} */
  #copies = new Map()

  /** @param {string} folder */
  constructor (folder) {
    this.folder = folder
  }

  /**
   * The `[x, z]` of each region, nearest first to a block.
   * @param {number} x
   * @param {number} z
   */
  nearest (x, z) {
    const found = fs.readdirSync(this.folder).flatMap(name => {
      const match = /^r\.(-?\d+)\.(-?\d+)\.mca$/.exec(name)
      return match ? [[Number(match[1]), Number(match[2])]] : []
    })
    const gap = (/** @type {number[]} */ region) => Math.hypot((region[0] + 0.5) * CHUNKS_ACROSS * 16 - x, (region[1] + 0.5) * CHUNKS_ACROSS * 16 - z)
    return found.sort((a, b) => gap(a) - gap(b))
  }

  /**
   * The `[x, z]` of each chunk that a region lists.
   * @param {number[]} region
   */
  chunksOf ([regionX, regionZ]) {
    const file = this.#copy(regionX, regionZ)
    const slots = Array.from({ length: CHUNKS_ACROSS ** 2 }, (_, slot) => slot)
    return slots
      .filter(slot => file.length > 0 && file.readUInt32BE(slot * 4) !== 0)
      .map(slot => [regionX * CHUNKS_ACROSS + slot % CHUNKS_ACROSS, regionZ * CHUNKS_ACROSS + Math.floor(slot / CHUNKS_ACROSS)])
  }

  /**
   * A chunk's NBT as plain values, or null if the game has not finished generating it.
   * @param {number} chunkX
   * @param {number} chunkZ
   * @returns {any}
   */
  read (chunkX, chunkZ) {
    const file = this.#copy(chunkX >> 5, chunkZ >> 5)
    const location = file.length > 0 ? file.readUInt32BE(((chunkZ & 31) * CHUNKS_ACROSS + (chunkX & 31)) * 4) : 0
    if (location === 0) return null
    let chunk
    try {
      chunk = nbt.simplify(nbt.parseUncompressed(this.#payload(file, (location >>> 8) * SECTOR_BYTES, chunkX, chunkZ)))
    } catch (error) {
      throw this.damaged(chunkX, chunkZ, error)
    }
    if (chunk.Level) throw new SaveError(`Some of this land was last saved before Minecraft 1.18. ${UPGRADE}`)
    return /^(minecraft:)?full$/.test(chunk.Status) ? chunk : null
  }

  /**
   * @param {number} chunkX
   * @param {number} chunkZ
   * @param {unknown} cause
   */
  damaged (chunkX, chunkZ, cause) {
    if (cause instanceof SaveError) return cause
    const why = /** @type {Error} */ (cause).message
    return new SaveError(`${this.#path(chunkX >> 5, chunkZ >> 5)} is damaged at chunk ${chunkX}, ${chunkZ} (${why}). Restore it from a backup.`)
  }

  /**
   * @param {Buffer} file
   * @param {number} start
   * @param {number} chunkX
   * @param {number} chunkZ
   */
  #payload (file, start, chunkX, chunkZ) {
    const end = start + 5 > file.length ? Infinity : start + 4 + file.readUInt32BE(start)
    if (end > file.length) throw new Error('the file is cut short')
    const compression = file[start + 4]
    if (compression < EXTERNAL) return inflate(file.subarray(start + 5, end), compression)
    return inflate(fs.readFileSync(path.join(this.folder, `c.${chunkX}.${chunkZ}.mcc`)), compression - EXTERNAL)
  }

  /**
   * @param {number} regionX
   * @param {number} regionZ
   */
  #path (regionX, regionZ) {
    return path.join(this.folder, `r.${regionX}.${regionZ}.mca`)
  }

  /**
   * Empty where there is no such region. The game leaves empty files too.
   * @param {number} regionX
   * @param {number} regionZ
   */
  #copy (regionX, regionZ) {
    const name = this.#path(regionX, regionZ)
    const file = this.#copies.get(name) ?? (fs.existsSync(name) ? fs.readFileSync(name) : Buffer.alloc(0))
    this.#copies.set(name, file)
    if (file.length > 0 && file.length < 2 * SECTOR_BYTES) throw new SaveError(`${name} is damaged (the file is cut short). Restore it from a backup.`)
    return file
  }
}

module.exports = { Regions }
