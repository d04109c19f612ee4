// The states that a block takes from its neighbours: how fences, panes, stairs, tripwire and chests join.
const { STEP, OPPOSITE, blockOf, changed } = require('../data')
const { plus } = require('../space')

const SIDES = ['north', 'east', 'south', 'west']
const clockwise = side => SIDES[(SIDES.indexOf(side) + 1) % 4]
const anticlockwise = side => OPPOSITE[clockwise(side)]
/** Whole blocks to which nothing joins. */
const ALOOF = /_leaves$|shulker_box$|^(barrier|pumpkin|carved_pumpkin|jack_o_lantern|melon)$/

const isFence = block => block.name.endsWith('_fence')
const isPane = block => /glass_pane$|_bars$/.test(block.name)
const isStairs = block => block.name.endsWith('_stairs')
const isChest = block => /^(trapped_)?chest$/.test(block.name)
const isCube = block => block.shapes.some(shape => shape.every((edge, index) => edge === Number(index >= 3)))

/** Whether the block's boxes cover the whole of one of its sides. */
function hasWholeSide (block, side) {
  const axis = STEP[side].findIndex(Boolean)
  const [across, along] = [0, 1, 2].filter(other => other !== axis)
  const touching = block.shapes.filter(shape => STEP[side][axis] > 0 ? shape[axis + 3] === 1 : shape[axis] === 0)
  const covers = (a, b) => touching.some(shape => shape[across] < a && a < shape[across + 3] && shape[along] < b && b < shape[along + 3])
  return [0.01, 0.3, 0.7, 0.99].every((a, _, points) => points.every(b => covers(a, b)))
}

function joins (block, side, neighbour) {
  if (block.name === 'tripwire') {
    return neighbour.name === 'tripwire' || (neighbour.name === 'tripwire_hook' && neighbour.properties.facing === OPPOSITE[side])
  }
  if (!ALOOF.test(neighbour.name) && hasWholeSide(neighbour, OPPOSITE[side])) return true
  if (isPane(block)) return isPane(neighbour) || neighbour.name.endsWith('_wall')
  if (neighbour.name.endsWith('_fence_gate')) return [clockwise(side), anticlockwise(side)].includes(neighbour.properties.facing)
  return isFence(neighbour) && (neighbour.name === 'nether_brick_fence') === (block.name === 'nether_brick_fence')
}

function stairsShape (level, cell, { properties: { facing, half } }) {
  const stairsAt = side => {
    const block = level.block(plus(cell, STEP[side]))
    return isStairs(block) && block.properties.half === half ? block.properties.facing : null
  }
  const isCrosswise = other => other === clockwise(facing) || other === anticlockwise(facing)
  const hand = other => other === anticlockwise(facing) ? 'left' : 'right'
  const behind = stairsAt(facing)
  if (isCrosswise(behind) && stairsAt(OPPOSITE[behind]) !== facing) return `outer_${hand(behind)}`
  const before = stairsAt(OPPOSITE[facing])
  if (isCrosswise(before) && stairsAt(before) !== facing) return `inner_${hand(before)}`
  return 'straight'
}

const partnerSide = ({ properties: { type, facing } }) => type === 'left' ? clockwise(facing) : anticlockwise(facing)

/** A single chest takes up a neighbour's offer to join, and a half whose partner has gone is single again. */
function chestType (level, cell, chest) {
  const { type, facing } = chest.properties
  const offers = side => {
    const other = level.block(plus(cell, STEP[side]))
    return other.name === chest.name && other.properties.type !== 'single' && other.properties.facing === facing && partnerSide(other) === OPPOSITE[side]
  }
  if (type !== 'single') return level.block(plus(cell, STEP[partnerSide(chest)])).name === chest.name ? type : 'single'
  return offers(clockwise(facing)) ? 'left' : offers(anticlockwise(facing)) ? 'right' : 'single'
}

function rejoin (level, cell) {
  const block = level.block(cell)
  if (isFence(block) || isPane(block) || block.name === 'tripwire') {
    level.set(cell, changed(block, Object.fromEntries(SIDES.map(side => [side, joins(block, side, level.block(plus(cell, STEP[side])))]))))
  } else if (isStairs(block)) {
    level.set(cell, changed(block, { shape: stairsShape(level, cell, block) }))
  } else if (isChest(block)) {
    level.set(cell, changed(block, { type: chestType(level, cell, block) }))
  }
}

/** Follows a player's change to a cell. */
function rejoinAround (level, cell) {
  rejoin(level, cell)
  for (const side of SIDES) rejoin(level, plus(cell, STEP[side]))
}

/** The facing and type with which a chest lands. One who sneaks joins it only to a chest whose side they click. */
function chestPlacing (level, cell, state, face, isSneaking) {
  const { name, properties: { facing } } = blockOf(state)
  const singleAt = side => {
    const other = level.block(plus(cell, STEP[side]))
    return other.name === name && other.properties.type === 'single' ? other.properties.facing : null
  }
  if (isSneaking) {
    const theirs = SIDES.includes(face) && singleAt(OPPOSITE[face])
    if (!theirs || theirs === face || theirs === OPPOSITE[face]) return {}
    return { facing: theirs, type: anticlockwise(theirs) === OPPOSITE[face] ? 'right' : 'left' }
  }
  return { type: singleAt(clockwise(facing)) === facing ? 'left' : singleAt(anticlockwise(facing)) === facing ? 'right' : 'single' }
}

/** A door hinges away from another door, or beside the fuller wall, or else on the side of `point`. */
function hinge (level, cell, facing, point) {
  const sideOf = side => {
    const [lower, upper] = [0, 1].map(up => level.block(plus(plus(cell, STEP[side]), [0, up, 0])))
    return { cubes: isCube(lower) + isCube(upper), door: lower.name.endsWith('_door') && lower.properties.half === 'lower' }
  }
  const [left, right] = [anticlockwise(facing), clockwise(facing)].map(sideOf)
  if ((left.door && !right.door) || right.cubes > left.cubes) return 'right'
  if ((right.door && !left.door) || right.cubes < left.cubes) return 'left'
  const rightwards = STEP[clockwise(facing)].reduce((sum, step, axis) => sum + step * (point[axis] - cell[axis] - 0.5), 0)
  return rightwards > 0 ? 'right' : 'left'
}

module.exports = { clockwise, isChest, rejoinAround, chestPlacing, hinge }
