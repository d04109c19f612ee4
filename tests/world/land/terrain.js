// The shapes of land. A terrain gives a biome, a spawn point, and the blocks and animals of any chunk.
const { stateOf } = require('../data')
const { hash, seeded } = require('../space')

const [STONE, DEEPSLATE, BEDROCK, DIRT, GRASS, SAND, WATER, TUFT] =
  ['stone', 'deepslate', 'bedrock', 'dirt', 'grass_block', 'sand', 'water', 'short_grass'].map(name => stateOf(name))
const SEA = 62
const WOODS = [['oak', 'forest'], ['birch', 'birch_forest'], ['spruce', 'taiga'], ['acacia', 'savanna'],
  ['dark_oak', 'dark_forest'], ['jungle', 'sparse_jungle'], ['cherry', 'cherry_grove']]
const ANIMALS = ['cow', 'pig', 'sheep', 'chicken']
/** The block, veins in a chunk, blocks in a vein, and the lowest and highest y. */
const VEINS = [
  ['gravel', 1.5, 20, 0, 58], ['granite', 1, 30, 0, 58], ['andesite', 1, 30, 0, 58], ['lava', 0.5, 14, -56, 8],
  ['coal_ore', 8, 10, 10, 66], ['copper_ore', 3, 8, 0, 60], ['iron_ore', 7, 7, -20, 54], ['gold_ore', 2, 6, -50, 28],
  ['lapis_ore', 1, 5, -30, 28], ['redstone_ore', 3, 6, -60, 14], ['diamond_ore', 3, 5, -60, 14]
]

function layered (biome, layers) {
  return {
    biome,
    spawn: [0.5, 64, 0.5],
    animals: () => [],
    fill (column) {
      for (const [bottom, top, block] of layers) column.layers(bottom, top, stateOf(block))
    }
  }
}

const flat = () => layered('plains', [[-64, -64, 'bedrock'], [-63, 59, 'stone'], [60, 62, 'dirt'], [63, 63, 'grass_block']])
const end = () => layered('the_end', [[0, 63, 'end_stone']])

/** Flat, and `withOre` has a few blocks of quartz in each chunk's floor. */
function nether (withOre) {
  const land = layered('nether_wastes', [[0, 0, 'bedrock'], [1, 63, 'netherrack']])
  return {
    ...land,
    fill (column, chunkX, chunkZ) {
      land.fill(column)
      const random = seeded(chunkX, chunkZ)
      const [x, z] = [random(), random()].map(share => Math.floor(share * 14))
      for (let i = 0; withOre && i < 6; i++) column.set(x + i % 2, 63 - (i >> 2), z + (i >> 1) % 2, stateOf('nether_quartz_ore'))
    }
  }
}

/** The `[cell, state]` of each leaf and log of a tree. */
function treeBlocks ([x, y, z], wood, height) {
  const blocks = []
  const leaves = [1, 2, 3, 4].map(distance => stateOf(`${wood}_leaves`, { distance, persistent: false }))
  for (let up = Math.max(height - 3, 2); up <= height; up++) {
    const radius = up >= height - 1 ? 1 : 2
    for (let dx = -radius; dx <= radius; dx++) {
      for (let dz = -radius; dz <= radius; dz++) {
        const steps = Math.abs(dx) + Math.abs(dz) + Number(up === height)
        if (steps > 0 && Math.abs(dx * dz) < radius * radius) blocks.push([[x + dx, y + up, z + dz], leaves[steps - 1]])
      }
    }
  }
  for (let up = 0; up < height; up++) blocks.push([[x, y + up, z], stateOf(`${wood}_log`)])
  return blocks
}

/** Smooth noise in [-1, 1], with features about `size` blocks across. */
function noise (seed, size, x, z) {
  const [cellX, cellZ] = [Math.floor(x / size), Math.floor(z / size)]
  const mix = (a, b, t) => a + (b - a) * t * t * (3 - 2 * t)
  const row = dz => mix(hash(seed, size, cellX, cellZ + dz), hash(seed, size, cellX + 1, cellZ + dz), x / size - cellX)
  return mix(row(0), row(1), z / size - cellZ) * 2 - 1
}

function addVeins (column, random) {
  for (const [name, perChunk, size, lowest, highest] of VEINS) {
    const [shallow, deep] = [stateOf(name), stateOf(name.endsWith('_ore') ? `deepslate_${name}` : name)]
    for (let veins = Math.floor(perChunk + random()); veins > 0; veins--) {
      const at = [random() * 16, lowest + random() * (highest - lowest), random() * 16].map(Math.floor)
      for (let i = 0; i < size; i++) {
        const host = column.get(...at)
        if (host === STONE || host === DEEPSLATE) column.set(...at, host === STONE ? shallow : deep)
        const axis = Math.floor(random() * 3)
        at[axis] += random() < 0.5 ? -1 : 1
        if (axis !== 1) at[axis] = Math.min(15, Math.max(0, at[axis]))
      }
    }
  }
}

/** Hills, lakes, trees and ore. The seed chooses the wood, the relief and how thick the forest is. */
function natural (seed) {
  const [wood, biome] = WOODS[(seed + WOODS.length - 1) % WOODS.length]
  const relief = 3 + hash(seed, 1) * 9
  const treesPerChunk = 0.6 + hash(seed, 2) * 2.4
  const ground = (x, z) => Math.round(SEA + 2 + relief * (0.3 + noise(seed, 48, x, z) + noise(seed, 14, x, z) / 4))
  let spawnX = 0
  while (ground(spawnX, 0) <= SEA + 1) spawnX++

  function addSurface (column, x, z) {
    const top = ground(x, z)
    const shore = top <= SEA
    for (let y = 48; y <= Math.max(top, SEA); y++) {
      const soil = shore ? SAND : y === top ? GRASS : DIRT
      column.set(x, y, z, y > top ? WATER : y > top - 4 ? soil : STONE)
    }
    if (!shore && hash(seed, x, z, 3) < 0.04) column.set(x, top + 1, z, TUFT)
  }

  // One tree at most in each quarter of a chunk, so that no crown crosses into the next.
  function addTree (column, left, north, random) {
    const [x, z] = [left, north].map(edge => edge + 2 + Math.floor(random() * 4))
    const top = ground(x, z)
    if (random() > treesPerChunk / 4 || top <= SEA || Math.hypot(x - spawnX, z) < 5) return
    column.set(x, top, z, DIRT)
    for (const [cell, state] of treeBlocks([x, top + 1, z], wood, 4 + Math.floor(random() * 3))) {
      if ([0, TUFT].includes(column.get(...cell))) column.set(...cell, state)
    }
  }

  return {
    biome,
    spawn: [spawnX + 0.5, ground(spawnX, 0) + 1, 0.5],
    fill (column, chunkX, chunkZ) {
      const random = seeded(seed, chunkX, chunkZ)
      column.layers(-64, -1, DEEPSLATE)
      column.layers(0, 47, STONE)
      column.layers(-64, -64, BEDROCK)
      for (let i = 0; i < 256; i++) addSurface(column, chunkX * 16 + (i & 15), chunkZ * 16 + (i >> 4))
      addVeins(column, random)
      for (let i = 0; i < 4; i++) addTree(column, chunkX * 16 + (i & 1) * 8, chunkZ * 16 + (i >> 1) * 8, random)
    },
    animals (chunkX, chunkZ) {
      if (hash(seed, chunkX, chunkZ, 4) > 0.15) return []
      const kind = ANIMALS[Math.floor(hash(seed, chunkX, chunkZ, 5) * ANIMALS.length)]
      const spots = [[0, 0], [8, 0], [0, 8]].map(([dx, dz]) => [chunkX * 16 + dx, chunkZ * 16 + dz])
      return spots.filter(spot => ground(...spot) > SEA).map(([x, z]) => ({ kind, at: [x + 0.5, ground(x, z) + 1, z + 0.5] }))
    }
  }
}

module.exports = { flat, natural, nether, end, treeBlocks }
