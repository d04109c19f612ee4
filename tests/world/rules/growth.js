// What a random tick does to plants and farmland.
const { STEP, stateOf, changed, isAir, isWet } = require('../data')
const { treeBlocks } = require('../land/terrain')
const { plus, cellsBetween } = require('../space')
const { tags } = require('../tags')
const { CROPS } = require('./items')
const { hasBlockLight, hasSkyLight } = require('./light')

const SIDES = ['north', 'south', 'west', 'east']
const LEAST_LIGHT = 9
const TALLEST_STALK = 3

const growsAtRandom = ({ name }) => name in CROPS || /^(farmland|sugar_cane|cactus)$|^(?!bamboo|potted)\w+_sapling$/.test(name)
const isLit = (level, cell) => hasSkyLight(level, cell, LEAST_LIGHT) || hasBlockLight(level, cell, LEAST_LIGHT)
const oneIn = (level, odds) => level.world.random() * odds < 1

/** Moist farmland under and around a crop speeds it up, and its own kind on both axes or a corner halves that. */
function growthSpeed (level, cell, name) {
  let speed = 1
  for (const soil of cellsBetween(plus(cell, [-1, -1, -1]), plus(cell, [1, -1, 1]))) {
    const block = level.block(soil)
    const worth = block.name !== 'farmland' ? 0 : block.properties.moisture === '0' ? 1 : 3
    speed += soil[0] === cell[0] && soil[2] === cell[2] ? worth : worth / 4
  }
  const has = (x, z) => level.block(plus(cell, [x, 0, z])).name === name
  const isCrowded = ((has(1, 0) || has(-1, 0)) && (has(0, 1) || has(0, -1))) || has(1, 1) || has(1, -1) || has(-1, 1) || has(-1, -1)
  return isCrowded ? speed / 2 : speed
}

function bearFruit (level, cell, stem) {
  const facing = SIDES[Math.floor(level.world.random() * 4)]
  const spot = plus(cell, STEP[facing])
  if (!isAir(level.block(spot)) || !tags.supports_vegetation.has(level.block(plus(spot, STEP.down)).name)) return
  level.set(spot, stateOf(stem.name.replace('_stem', '')))
  level.set(cell, stateOf(`attached_${stem.name}`, { facing }))
}

function growCrop (level, cell, block) {
  const age = Number(block.properties.age)
  if (!isLit(level, cell) || (block.name === 'beetroots' && oneIn(level, 3))) return
  if (!oneIn(level, Math.floor(25 / growthSpeed(level, cell, block.name)) + 1)) return
  if (age < CROPS[block.name][1]) level.set(cell, changed(block, { age: age + 1 }))
  else if (block.name.endsWith('_stem')) bearFruit(level, cell, block)
}

function moisten (level, cell, block) {
  const moisture = Number(block.properties.moisture)
  const isWatered = [...cellsBetween(plus(cell, [-4, 0, -4]), plus(cell, [4, 1, 4]))].some(near => isWet(level.block(near)))
  const above = level.block(plus(cell, STEP.up)).name
  if (isWatered || moisture > 0) level.set(cell, changed(block, { moisture: isWatered ? 7 : moisture - 1 }))
  else if (!(above in CROPS) && !above.endsWith('_stem')) level.set(cell, stateOf('dirt'))
}

function growStalk (level, cell, block) {
  const above = plus(cell, STEP.up)
  if (!isAir(level.block(above)) || level.block(plus(cell, [0, 1 - TALLEST_STALK, 0])).name === block.name) return
  const age = Number(block.properties.age)
  if (age === 15) level.set(above, stateOf(block.name))
  level.set(cell, changed(block, { age: (age + 1) % 16 }))
}

function growSapling (level, cell, block) {
  if (block.properties.stage === '0') return level.set(cell, changed(block, { stage: 1 }))
  level.set(cell, 0)
  for (const [part, state] of treeBlocks(cell, block.name.replace('_sapling', ''), 5)) if (isAir(level.block(part))) level.set(part, state)
}

function grow (level, cell) {
  const block = level.block(cell)
  if (block.name in CROPS) growCrop(level, cell, block)
  else if (block.name === 'farmland') moisten(level, cell, block)
  else if (!block.name.endsWith('_sapling')) growStalk(level, cell, block)
  else if (isLit(level, cell) && oneIn(level, 7)) growSapling(level, cell, block)
}

module.exports = { growsAtRandom, grow, growSapling }
