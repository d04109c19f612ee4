// Flowing water and lava, and what they make when they meet.
const { STEP, OPPOSITE, stateOf, isAir, isFluid, isWet } = require('../data')
const { plus } = require('../space')
const { destroy } = require('./blocks')

const SIDES = ['north', 'south', 'west', 'east']
const FULL = 8
/** These have no collision, and still hold a fluid back. */
const DAMS = /_(door|sign)$|^(ladder|sugar_cane|nether_portal|end_portal|bubble_column)$/

const isSource = block => isFluid(block) && block.properties.level === '0'
const fluidIn = block => block.name === 'lava' ? 'lava' : isWet(block) ? 'water' : null
const isFalling = block => Number(block.properties.level) >= FULL
/** Out of 8. */
const amountIn = block => isFluid(block) && !isFalling(block) ? FULL - Number(block.properties.level) : FULL
const givesWay = block => isFluid(block) || (block.shapes.length === 0 && !isWet(block) && !DAMS.test(block.name))

/** The ticks between two steps, what each step loses, and how far it looks for a way down. */
function manner (level, fluid) {
  if (fluid === 'water') return { delay: 5, loss: 1, foresight: 4 }
  return level.name === 'the_nether' ? { delay: 10, loss: 1, foresight: 4 } : { delay: 30, loss: 2, foresight: 2 }
}

/** What happens at once when a neighbour changes. */
function react (level, cell) {
  const block = level.block(cell)
  const isPowder = block.name.endsWith('_concrete_powder')
  if (!isPowder && !isFluid(block)) return
  const touchesWater = [...SIDES, 'up'].some(side => isWet(level.block(plus(cell, STEP[side]))))
  if (isPowder) return touchesWater && level.set(cell, stateOf(block.name.replace('_powder', '')))
  if (block.name === 'lava' && touchesWater) return level.set(cell, stateOf(isSource(block) ? 'obsidian' : 'cobblestone'))
  if (level.world.settings.fluids_flow && !level.scheduled.has(String(cell))) {
    level.scheduled.set(String(cell), { cell, due: level.world.age + manner(level, block.name).delay })
  }
}

/** The state that the neighbours give a cell: 0 for none. */
function fedState (level, cell, fluid) {
  const feeding = SIDES.map(side => level.block(plus(cell, STEP[side]))).filter(block => fluidIn(block) === fluid)
  const below = level.block(plus(cell, STEP.down))
  const sources = feeding.filter(block => !isFluid(block) || isSource(block))
  if (fluid === 'water' && sources.length >= 2 && (below.shapes.length > 0 || isSource(below))) return stateOf('water')
  if (fluidIn(level.block(plus(cell, STEP.up))) === fluid) return stateOf(fluid, { level: FULL })
  const amount = Math.max(0, ...feeding.map(amountIn)) - manner(level, fluid).loss
  return amount > 0 ? stateOf(fluid, { level: FULL - amount }) : 0
}

const canEnter = (level, cell) => givesWay(level.block(cell)) && !isSource(level.block(cell))
const isOverHole = (level, cell) => givesWay(level.block(plus(cell, STEP.down)))

function stepsToHole (level, cell, cameFrom, foresight) {
  if (isOverHole(level, cell)) return 0
  if (foresight === 0) return Infinity
  const onward = SIDES.filter(side => side !== cameFrom && canEnter(level, plus(cell, STEP[side])))
  return 1 + Math.min(...onward.map(side => stepsToHole(level, plus(cell, STEP[side]), OPPOSITE[side], foresight - 1)))
}

function spreadTo (level, cell, fluid) {
  const block = level.block(cell)
  const state = fedState(level, cell, fluid)
  if (isFluid(block) || state === 0) return
  if (!isAir(block)) destroy(level, cell, fluid === 'water')
  level.set(cell, state)
}

/** A fluid's scheduled tick. */
function flow (level, cell) {
  const fluid = level.block(cell).name
  if (!isFluid(level.block(cell))) return
  if (!isSource(level.block(cell))) level.set(cell, fedState(level, cell, fluid))
  const block = level.block(cell)
  if (block.name !== fluid) return
  const under = plus(cell, STEP.down)
  if (fluid === 'lava' && level.block(under).name === 'water') return level.set(under, stateOf('stone'))
  const falls = givesWay(level.block(under)) && !isFluid(level.block(under)) && under[1] >= level.minY
  if (falls) spreadTo(level, under, fluid)
  const isInPool = SIDES.filter(side => isSource(level.block(plus(cell, STEP[side])))).length >= 3
  if (falls ? !isInPool : !isSource(block) && isOverHole(level, cell)) return
  const ways = SIDES.filter(side => canEnter(level, plus(cell, STEP[side])))
  const steps = ways.map(side => stepsToHole(level, plus(cell, STEP[side]), OPPOSITE[side], manner(level, fluid).foresight))
  ways.forEach((side, i) => steps[i] === Math.min(...steps) && spreadTo(level, plus(cell, STEP[side]), fluid))
}

module.exports = { isSource, react, flow }
