// @ts-check
// One dimension of a save, as a terrain. Beyond its finished chunks stand barriers.
const { data, bare, stateOf } = require('../data')
const { decodeChunk } = require('./chunk')
const { SaveError } = require('./folder')
const { Regions } = require('./regions')

const BARRIER = stateOf('barrier')
/** How many regions are searched for a chunk to start in. */
const REGIONS_SEARCHED = 4

/** @typedef {InstanceType<typeof import('../land/column').Column>} Column */

class SavedLand {
  biome = 'plains'
  spawn = [0.5, 64, 0.5]
  /**
   * How many of each unknown block the chunks read so far hold.
   * @type {Map<string, number>}
   */
  standIns = new Map()
  /**
   * Why chunks could not be read, each cause once.
   * @type {Set<string>}
   */
  problems = new Set()
  /**
   * Told of each new problem.
   * @type {(problem: string) => void}
   */
  onProblem = () => {}

  /** @param {string} folder */
  constructor (folder) {
    this.regions = new Regions(folder)
  }

  animals () {
    return []
  }

  /**
   * Returns the chunk's containers. A chunk that cannot be read is walled off.
   * @param {Column} column
   * @param {number} chunkX
   * @param {number} chunkZ
   */
  fill (column, chunkX, chunkZ) {
    const chunk = this.#tolerate(() => this.#decode(chunkX, chunkZ))
    if (!chunk) {
      column.sections.fill(BARRIER)
      return []
    }
    for (const { y, blocks, biomes } of chunk.sections) column.setSection(y, blocks, biomes)
    for (const [name, count] of chunk.standIns) this.standIns.set(name, (this.standIns.get(name) ?? 0) + count)
    return chunk.containers
  }

  /**
   * The chunks that the save lists, nearest first to a block, or else to the middle of the land around the origin.
   * @param {number[] | null} near
   */
  chunksAround (near) {
    const regions = this.regions.nearest(near?.[0] ?? 0, near?.[2] ?? 0).slice(0, REGIONS_SEARCHED)
    const chunks = regions.flatMap(region => this.#tolerate(() => this.regions.chunksOf(region)) ?? [])
    const mean = (/** @type {number} */ axis) => chunks.reduce((sum, chunk) => sum + chunk[axis], 0) / chunks.length
    const [middleX, middleZ] = near ? [near[0] >> 4, near[2] >> 4] : [mean(0), mean(1)]
    const gap = (/** @type {number[]} */ [x, z]) => Math.hypot(x - middleX, z - middleZ)
    return chunks.sort((a, b) => gap(a) - gap(b))
  }

  /** Whether its biomes are the Nether's. Some servers keep each dimension as a world of its own. */
  looksLikeTheNether () {
    for (const [x, z] of this.chunksAround(null)) {
      const sections = this.#tolerate(() => this.regions.read(x, z))?.sections
      const biome = sections?.find((/** @type {any} */ section) => section.biomes)?.biomes.palette?.[0]
      if (biome) return data.biomesByName[bare(biome)]?.dimension === 'nether'
    }
    return false
  }

  /**
   * @param {number} chunkX
   * @param {number} chunkZ
   */
  #decode (chunkX, chunkZ) {
    const saved = this.regions.read(chunkX, chunkZ)
    try {
      return saved ? decodeChunk(saved) : null
    } catch (error) {
      throw this.regions.damaged(chunkX, chunkZ, error)
    }
  }

  /**
   * @template T
   * @param {() => T} read
   * @returns {T | null}
   */
  #tolerate (read) {
    try {
      return read()
    } catch (error) {
      if (!(error instanceof SaveError)) throw error
      if (!this.problems.has(error.message)) this.onProblem(error.message)
      this.problems.add(error.message)
      return null
    }
  }
}

module.exports = { SavedLand }
