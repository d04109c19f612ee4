// @ts-check
// Opens a Java Edition save for the practice world, and finds where to start in it.
const { isFluid, isWet } = require('../data')
const { cellsBetween } = require('../space')
const { SaveError, inspectFolder } = require('./folder')
const { SavedLand } = require('./land')

/** What a player may be put down on. Roofs, treetops and roads are not among them. */
const GROUND = /^(grass_block|dirt|coarse_dirt|podzol|mycelium|mud|moss_block|(red_)?sand|gravel|stone|snow_block|packed_ice|terracotta|netherrack|\w+_nylium|soul_soil|end_stone)$/
const HARMFUL = /fire$|^(sweet_berry_bush|powder_snow|cobweb|wither_rose)$/
const CHUNKS_SEARCHED = 400
/** The Nether's bedrock roof starts above this. */
const NETHER_CEILING = 120
/** The chunks this near the spawn point must be sound. */
const CHECKED_RADIUS = 4

/** @typedef {InstanceType<typeof import('../land/level').Level>} Level */
/** @typedef {InstanceType<typeof SavedLand>} Land */

/** @param {import('../data').Block} block */
const isRoom = block => block.shapes.length === 0 && !isFluid(block) && !isWet(block) && !HARMFUL.test(block.name)

/**
 * The height of natural ground under the open sky, or in the Nether of any ground with room above it.
 * @param {Level} level
 * @param {number} x
 * @param {number} z
 */
function openGround (level, x, z) {
  const roofed = level.name === 'the_nether'
  let room = 0
  for (let y = roofed ? NETHER_CEILING : level.minY + level.height - 1; y >= level.minY; y--) {
    const block = level.block([x, y, z])
    if (room >= 2 && GROUND.test(block.name)) return y + 1
    if (!isRoom(block) && !roofed) return null
    room = isRoom(block) ? room + 1 : 0
  }
  return null
}

class Save {
  /** @param {string} folder */
  constructor (folder) {
    const { spawn, regionFolders } = inspectFolder(folder)
    this.savedSpawn = spawn
    /** @type {Record<string, Land>} */
    this.lands = {}
    for (const [dimension, regions] of regionFolders) {
      const land = new SavedLand(regions)
      this.lands[dimension === 'overworld' && land.looksLikeTheNether() ? 'the_nether' : dimension] = land
    }
    /** The dimension in which players start. */
    this.dimension = Object.keys(this.lands)[0]
  }

  /**
   * Settles the spawn point: `chosen`, or else open ground near the saved one. Fails if the land there cannot be read.
   * @param {Level} level
   * @param {number[] | undefined} chosen
   */
  start (level, chosen) {
    const land = this.lands[this.dimension]
    const spawn = chosen ?? this.#findSpawn(level, land)
    if (!spawn) throw new SaveError([...land.problems][0] ?? 'This world has no finished land to stand on. Play in it for a moment, or give --spawn X,Y,Z.')
    const [chunkX, chunkZ] = [spawn[0], spawn[2]].map(value => Math.floor(value / 16))
    const around = cellsBetween([chunkX - CHECKED_RADIUS, 0, chunkZ - CHECKED_RADIUS], [chunkX + CHECKED_RADIUS, 0, chunkZ + CHECKED_RADIUS])
    for (const [x, , z] of around) level.column(x, z)
    if (land.problems.size > 0) throw new SaveError([...land.problems][0])
    if (level.block(spawn).name === 'barrier') throw new SaveError(`The world has no finished land at ${spawn.join(', ')}. Give another --spawn.`)
    for (const other of Object.values(this.lands)) other.onProblem = problem => console.error(`Walled off: ${problem}`)
    land.spawn = spawn
  }

  /** How many of each unknown block the chunks read so far hold. */
  standIns () {
    /** @type {Record<string, number>} */
    const counts = {}
    for (const [name, count] of Object.values(this.lands).flatMap(land => [...land.standIns])) counts[name] = (counts[name] ?? 0) + count
    return counts
  }

  /**
   * @param {Level} level
   * @param {Land} land
   */
  #findSpawn (level, land) {
    for (const [chunkX, chunkZ] of land.chunksAround(this.savedSpawn).slice(0, CHUNKS_SEARCHED)) {
      const [nearX, , nearZ] = this.savedSpawn ?? [chunkX * 16 + 8, 0, chunkZ * 16 + 8]
      const gap = (/** @type {number[]} */ [x, , z]) => Math.hypot(x - nearX, z - nearZ)
      const cells = [...cellsBetween([chunkX * 16, 0, chunkZ * 16], [chunkX * 16 + 15, 0, chunkZ * 16 + 15])].sort((a, b) => gap(a) - gap(b))
      for (const [x, , z] of cells) {
        const y = openGround(level, x, z)
        if (y !== null) return [x + 0.5, y, z + 0.5]
      }
    }
    return null
  }
}

module.exports = { Save, SaveError }
