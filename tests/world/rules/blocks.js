// How blocks depend on their neighbours, and who may change them.
const { STEP, OPPOSITE, blockOf, changed, isFluid } = require('../data')
const { plus, cubeAt, distanceToBox, within } = require('../space')
const { CROPS, dropsOf } = require('./items')

/** The client's 4.5 blocks, and the one more that the vanilla server allows for lag. */
const REACH = 5.5
const REPLACEABLE = /^(air|cave_air|water|lava|fire|short_grass|tall_grass|fern|large_fern|dead_bush|snow|vine|seagrass)$/
const PLANT = /_sapling$|^(short_grass|fern|dandelion|poppy)$/
const STANDING = /^(torch|soul_torch|redstone_torch|redstone_wire|rail|snow)$|_(carpet|pressure_plate)$/
const FALLING = /^(sand|red_sand|gravel)$/

const isReplaceable = block => REPLACEABLE.test(block.name)
const isProtected = (region, cell) => region === true || Boolean(region && within(cell, region))
const isSturdy = block => !block.name.endsWith('_door') && block.shapes.some(shape => shape[4] >= 1)

/** Why a player may not touch a cell, if so. `region` is a protected part of the world. */
function whyForbidden (player, cell, region) {
  const gap = distanceToBox(player.eyes, cubeAt(cell))
  if (gap > REACH) return `it is out of reach (${gap.toFixed(1)} blocks)`
  return isProtected(region, cell) ? 'it is protected' : null
}

/** The `[cell, state]` of a door's or a bed's other half. */
function otherHalf (cell, block) {
  const { half, part, facing } = block.properties
  if (half === 'lower') return [plus(cell, STEP.up), changed(block, { half: 'upper' })]
  if (half === 'upper') return [plus(cell, STEP.down), changed(block, { half: 'lower' })]
  if (part === 'foot') return [plus(cell, STEP[facing]), changed(block, { part: 'head' })]
  if (part === 'head') return [plus(cell, STEP[OPPOSITE[facing]]), changed(block, { part: 'foot' })]
  return null
}

function setWhole (level, cell, state) {
  level.set(cell, state)
  const other = otherHalf(cell, blockOf(state))
  if (other) level.set(...other)
}

function isSupported (level, cell, block) {
  const below = level.block(plus(cell, STEP.down))
  if (block.name in CROPS) return below.name === 'farmland'
  if (PLANT.test(block.name)) return /^(grass_block|dirt|coarse_dirt|podzol|farmland)$/.test(below.name)
  if (/^ladder$|wall_torch$/.test(block.name)) return isSturdy(level.block(plus(cell, STEP[OPPOSITE[block.properties.facing]])))
  return STANDING.test(block.name) || (block.name.endsWith('_door') && block.properties.half === 'lower') ? isSturdy(below) : true
}

/** Sand and gravel land at once. */
function fall (level, cell) {
  const block = level.block(cell)
  if (!FALLING.test(block.name)) return
  let landing = cell
  while (landing[1] > level.minY && isReplaceable(level.block(plus(landing, STEP.down)))) landing = plus(landing, STEP.down)
  if (landing === cell) return
  level.set(cell, 0)
  level.set(landing, block.id)
  fall(level, plus(cell, STEP.up))
}

/** Removes a block, spills what it held, and brings down what it supported. */
function destroy (level, cell, withDrops) {
  const { world } = level
  const block = level.block(cell)
  const spilt = [...level.containers.get(String(cell))?.slots ?? [], ...withDrops ? dropsOf(block, world.random) : []]
  const [otherCell] = otherHalf(cell, block) ?? []
  level.set(cell, 0)
  if (otherCell && level.block(otherCell).name === block.name) level.set(otherCell, 0)
  const scatter = () => (world.random() - 0.5) * 0.1
  for (const item of spilt) world.drop(level, plus(cell, [0.5, 0.25, 0.5]), item, { velocity: [scatter(), 0.2, scatter()] })
  for (const step of Object.values(STEP)) {
    const next = plus(cell, step)
    if (!isFluid(level.block(next)) && !isSupported(level, next, level.block(next))) destroy(level, next, true)
  }
  fall(level, plus(cell, STEP.up))
}

module.exports = { whyForbidden, isProtected, isReplaceable, isSupported, otherHalf, setWhole, fall, destroy }
