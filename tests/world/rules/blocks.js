// How blocks depend on their neighbours, and who may change them.
const { STEP, OPPOSITE, blockOf, stateOf, changed, isFluid, isWet } = require('../data')
const { plus, cubeAt, distanceToBox, within } = require('../space')
const { tags } = require('../tags')
const { CROPS, dropsOf } = require('./items')
const { rejoinAround } = require('./joining')

/** The client's 4.5 blocks, and the one more that the vanilla server allows for lag. */
const REACH = 5.5
const PLANT = /_sapling$|^(short_grass|fern|bush|dandelion|poppy|blue_orchid)$/
const STANDING = /^(torch|soul_torch|redstone_torch|redstone_wire|rail|snow|leaf_litter)$|_(carpet|pressure_plate)$/
const FALLING = /^(sand|red_sand|gravel)$/

/** Snow gives way only while it is one layer deep. */
const isReplaceable = block => tags.replaceable.has(block.name) && (block.name !== 'snow' || block.properties.layers === '1')
const isProtected = (region, cell) => region === true || Boolean(region && within(cell, region))
const isSturdy = block => !block.name.endsWith('_door') && (block.shapes.some(shape => shape[4] >= 1) || /^(mud|soul_sand)$/.test(block.name))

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
  if (block.name === 'cactus') return /^(cactus|(red_)?sand)$/.test(below.name)
  if (block.name === 'sugar_cane') {
    const isByWater = ['north', 'south', 'west', 'east'].some(side => isWet(level.block(plus(plus(cell, STEP.down), STEP[side]))))
    return below.name === 'sugar_cane' || (isByWater && /^(dirt|grass_block|(red_)?sand|mud|podzol)$/.test(below.name))
  }
  if (PLANT.test(block.name)) return tags.supports_vegetation.has(below.name)
  if (block.properties.hanging === 'true' && block.name.endsWith('lantern')) return level.block(plus(cell, STEP.up)).shapes.some(shape => shape[1] === 0)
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

/** Removes a block, spills what it held, and brings down what it supported. Any water in it stays. */
function destroy (level, cell, withDrops, tool) {
  const { world } = level
  const block = level.block(cell)
  const spilt = [...level.containers.get(String(cell))?.slots ?? [], ...withDrops ? dropsOf(block, world.random, tool) : []]
  const [otherCell] = otherHalf(cell, block) ?? []
  const left = isWet(block) ? stateOf('water') : 0
  level.set(cell, left)
  if (otherCell && level.block(otherCell).name === block.name) level.set(otherCell, left)
  rejoinAround(level, cell)
  const scatter = () => (world.random() - 0.5) * 0.1
  for (const item of spilt) world.drop(level, plus(cell, [0.5, 0.25, 0.5]), item, { velocity: [scatter(), 0.2, scatter()] })
  for (const step of Object.values(STEP)) {
    const next = plus(cell, step)
    if (!isFluid(level.block(next)) && !isSupported(level, next, level.block(next))) destroy(level, next, true)
  }
  fall(level, plus(cell, STEP.up))
}

module.exports = { whyForbidden, isProtected, isReplaceable, isSupported, otherHalf, setWhole, fall, destroy }
