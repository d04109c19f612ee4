// Nether portals: lighting one, its going out, and the way through.
const { STEP, stateOf, isAir } = require('../data')
const { plus, cellOf, cellsBetween, distance, grown } = require('../space')

const DELAY_TICKS = 80
const COOLDOWN_TICKS = 10
const LONGEST_SIDE = 21
const ALONG = { x: [1, 0, 0], z: [0, 0, 1] }

const times = (step, count) => step.map(v => v * count)
const isEmpty = block => isAir(block) || block.name === 'fire' || block.name === 'nether_portal'

/** The last empty cell in a direction. */
function farthest (level, cell, step) {
  let count = 0
  while (count < LONGEST_SIDE && isEmpty(level.block(plus(cell, times(step, count + 1))))) count++
  return plus(cell, times(step, count))
}

/** The cells of the opening around `cell`, if obsidian frames one of at least two by three. */
function opening (level, cell, axis) {
  const along = ALONG[axis]
  const low = farthest(level, farthest(level, cell, STEP.down), times(along, -1))
  const high = farthest(level, farthest(level, low, along), STEP.up)
  const width = high[0] - low[0] + high[2] - low[2] + 1
  const height = high[1] - low[1] + 1
  if (width < 2 || height < 3 || width > LONGEST_SIDE || height > LONGEST_SIDE) return null
  const cells = [...cellsBetween(low, high)]
  const inside = new Set(cells.map(String))
  const rim = cells.flatMap(part => [along, times(along, -1), STEP.up, STEP.down].map(step => plus(part, step))).filter(near => !inside.has(String(near)))
  return cells.every(part => isEmpty(level.block(part))) && rim.every(part => level.block(part).name === 'obsidian') ? cells : null
}

function fillPortal (level, cells, axis) {
  const { world } = level
  const { staging } = world
  world.staging = true
  for (const cell of cells) level.set(cell, stateOf('nether_portal', { axis }))
  world.staging = staging
}

/** Returns whether a spark in the cell lit one. */
function lightPortal (level, cell) {
  const axis = level.name !== 'the_end' && ['x', 'z'].find(axis => opening(level, cell, axis))
  if (axis) fillPortal(level, opening(level, cell, axis), axis)
  return Boolean(axis)
}

/** A portal's block goes out when a neighbour in its plane is neither frame nor portal. */
function checkPortal (level, cell) {
  const block = level.block(cell)
  if (block.name !== 'nether_portal') return
  const along = ALONG[block.properties.axis]
  const neighbours = [along, times(along, -1), STEP.up, STEP.down].map(step => level.block(plus(cell, step)).name)
  if (neighbours.some(name => name !== 'obsidian' && name !== 'nether_portal')) level.set(cell, 0)
}

/** On the ground at that column, with its sill sunk in, and room to step out. */
function makePortal (level, [x, , z], axis) {
  let y = level.minY + level.height - 8
  while (y > level.minY + 2 && isAir(level.block([x, y - 1, z]))) y--
  const foot = [x, y, z]
  const along = ALONG[axis]
  const across = ALONG[axis === 'x' ? 'z' : 'x']
  const box = (from, to) => [...cellsBetween(plus(foot, from), plus(plus(foot, along), to))]
  for (const cell of box(times(across, -1), plus(across, [0, 2, 0]))) level.set(cell, 0)
  for (const cell of box(plus(times(along, -1), STEP.down), plus(along, [0, 3, 0]))) level.set(cell, stateOf('obsidian'))
  fillPortal(level, box([0, 0, 0], [0, 2, 0]), axis)
  return foot
}

function cross (player, axis) {
  const toNether = player.level.name !== 'the_nether'
  const there = player.world.levels[toNether ? 'the_nether' : 'overworld']
  const scale = toNether ? 1 / 8 : 8
  const target = cellOf([player.position[0] * scale, player.position[1], player.position[2] * scale])
  const isLinked = ([x, , z]) => Math.max(Math.abs(x - target[0]), Math.abs(z - target[2])) <= (toNether ? 16 : 128)
  const feet = [...there.portals.values()].filter(cell => isLinked(cell) && there.block(plus(cell, STEP.down)).name !== 'nether_portal')
  const [nearest] = feet.sort((a, b) => distance(a, target) - distance(b, target))
  player.changeDimension(there, plus(nearest ?? makePortal(there, target, axis), [0.5, 0, 0.5]))
}

/** A player who has come through must step out before they can go back. */
function tickPortal (player) {
  const box = grown(player.box, -0.001)
  const portal = [...cellsBetween(box.slice(0, 3), box.slice(3))].map(cell => player.level.block(cell)).find(block => block.name === 'nether_portal')
  const { portalTicks = 0, portalCooldown = 0 } = player
  if (!portal) return Object.assign(player, { portalTicks: Math.max(0, portalTicks - 4), portalCooldown: Math.max(0, portalCooldown - 1) })
  if (portalCooldown > 0) return Object.assign(player, { portalCooldown: COOLDOWN_TICKS })
  player.portalTicks = portalTicks + 1
  if (portalTicks < (player.gameMode === 'creative' ? 0 : DELAY_TICKS)) return
  Object.assign(player, { portalTicks: 0, portalCooldown: COOLDOWN_TICKS })
  cross(player, portal.properties.axis)
}

module.exports = { lightPortal, checkPortal, tickPortal }
