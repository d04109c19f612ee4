// @ts-check
// What a save's folder holds: where each dimension's regions lie, and the spawn point in level.dat.
const fs = require('node:fs')
const path = require('node:path')
const { gunzipSync } = require('node:zlib')
const nbt = require('prismarine-nbt')

/** The data version of Minecraft 1.18, which brought today's chunk format. */
const OLDEST_DATA_VERSION = 2860
const UPGRADE = 'Open a copy in Minecraft 1.18 or later, and choose Edit, then Optimize World.'
/** Each dimension's folder from 26.1 on, and before it. */
const REGION_FOLDERS = {
  overworld: ['dimensions/minecraft/overworld/region', 'region', '.'],
  the_nether: ['dimensions/minecraft/the_nether/region', 'DIM-1/region'],
  the_end: ['dimensions/minecraft/the_end/region', 'DIM1/region']
}

/** A fault of the save, worded for the player who chose it. */
class SaveError extends Error {}

/** @param {string} folder */
const namesIn = folder => fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : []

/** @param {string} folder */
function checkIsJavaFolder (folder) {
  const found = fs.statSync(folder, { throwIfNoEntry: false })
  if (!found) throw new SaveError(`There is no folder ${folder}. In Minecraft, Edit and then Open World Folder shows a world's own.`)
  const names = namesIn(folder)
  if (/\.mcworld$/i.test(folder) || (names.includes('db') && (names.includes('level.dat') || names.includes('levelname.txt')))) {
    throw new SaveError(`${folder} is a Bedrock Edition world. Only Java Edition worlds can be played.`)
  }
  if (!found.isDirectory()) throw new SaveError(`${folder} is a file. Name the world's folder, after unpacking it if this is an archive.`)
}

/**
 * The spawn point, or null where there is no level.dat or it names none.
 * @param {string} folder
 * @returns {number[] | null}
 */
function readSpawn (folder) {
  const file = path.join(folder, 'level.dat')
  if (!fs.existsSync(file)) return null
  let level
  try {
    level = nbt.simplify(nbt.parseUncompressed(gunzipSync(fs.readFileSync(file)))).Data
    if (!level) throw new Error('it has no Data')
  } catch (error) {
    throw new SaveError(`${file} is damaged (${/** @type {Error} */ (error).message}). Put level.dat_old in its place, in a copy of the world.`)
  }
  if (!(level.DataVersion >= OLDEST_DATA_VERSION)) {
    throw new SaveError(`This world was saved by Minecraft ${level.Version?.Name ?? 'before 1.9'}, which is older than 1.18. ${UPGRADE}`)
  }
  // 1.21.9 moved the three fields into one.
  const spawn = level.spawn?.pos ?? [level.SpawnX, level.SpawnY, level.SpawnZ]
  return spawn.every(Number.isInteger) ? spawn : null
}

/** @param {string} folder */
function whyNoRegions (folder) {
  if (namesIn(path.join(folder, 'region')).some(name => name.endsWith('.mcr'))) return `This world is older than 1.18. ${UPGRADE}`
  const worlds = namesIn(folder).filter(name => ['level.dat', 'region'].some(part => fs.existsSync(path.join(folder, name, part))))
  if (worlds.length > 0) return `${folder} holds worlds, and is not one. Name one of them: ${worlds.slice(0, 10).join(', ')}.`
  return `${folder} is not a Java Edition world: it has no .mca files in region/ or dimensions/minecraft/overworld/region/.`
}

/**
 * @param {string} folder
 * @returns {{spawn: number[] | null, regionFolders: [dimension: string, folder: string][]}}
 */
function inspectFolder (folder) {
  checkIsJavaFolder(folder)
  const spawn = readSpawn(folder)
  /** @type {[string, string][]} */
  const regionFolders = []
  for (const [dimension, choices] of Object.entries(REGION_FOLDERS)) {
    const found = choices.map(choice => path.join(folder, choice)).find(choice => namesIn(choice).some(name => name.endsWith('.mca')))
    if (found) regionFolders.push([dimension, found])
  }
  if (regionFolders.length === 0) throw new SaveError(whyNoRegions(folder))
  return { spawn, regionFolders }
}

module.exports = { SaveError, UPGRADE, inspectFolder }
