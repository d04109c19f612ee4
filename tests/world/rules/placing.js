// Right-clicking a block: using it, or placing the held item against it.
const { data, FACES, STEP, OPPOSITE, blockOf, stateOf, changed, isAir, isFluid, isWet } = require('../data')
const { plus, fromWire, shifted, overlaps, grown } = require('../space')
const { lieDown } = require('./beds')
const { whyForbidden, isProtected, isReplaceable, isSupported, otherHalf, setWhole, fall } = require('./blocks')
const { containerAt } = require('./containers')
const { CROPS } = require('./items')
const { clockwise, isChest, rejoinAround, chestPlacing, hinge } = require('./joining')
const { mayBuild } = require('./modes')
const { refuseAtSpawn, refuseInClaim } = require('./protection')
const { tend, pickBerries } = require('./tending')

/** Blocks that face the way the player looks. Other blocks face the player. */
const FACES_AWAY = /_(stairs|door|bed|fence_gate)$|^(observer|campfire)$/

/** Items whose block has another name. */
const PLACED_AS = { sweet_berries: 'sweet_berry_bush', string: 'tripwire', redstone: 'redstone_wire' }

const heading = player => ['south', 'west', 'north', 'east'][Math.round(player.yaw / 90) & 3]

/** Returns whether the block took the click. */
function use (player, cell, block) {
  if (block.name.endsWith('_bed')) {
    lieDown(player, cell, block)
  } else if (/_(door|trapdoor|fence_gate)$/.test(block.name) && !block.name.startsWith('iron_')) {
    setWhole(player.level, cell, changed(block, { open: block.properties.open === 'false' }))
  } else if (block.name === 'lever') {
    player.level.set(cell, changed(block, { powered: block.properties.powered === 'false' }))
  } else {
    return pickBerries(player, cell, block) || player.inventory.open(cell)
  }
  return true
}

/** The state in which a block lands in a cell, given the face and the point that were clicked. */
function orient (player, name, cell, face, point) {
  const replaced = player.level.block(cell)
  const sideways = face !== 'up' && face !== 'down'
  if (sideways && /^(soul_|redstone_)?torch$/.test(name)) return stateOf(name.replace('torch', 'wall_torch'), { facing: face })
  const level = face === 'down' || (sideways && point[1] - cell[1] > 0.5) ? 'top' : 'bottom'
  const properties = { persistent: true, waterlogged: isWet(replaced), axis: 'xyz'[STEP[face].findIndex(Boolean)] }
  properties.facing = FACES_AWAY.test(name) ? heading(player) : OPPOSITE[heading(player)]
  if (sideways && /^(ladder|lever)$|_(trapdoor|button)$/.test(name)) properties.facing = face
  if (/_(stairs|trapdoor)$/.test(name)) properties.half = level
  if (name.endsWith('_slab')) properties.type = level
  if (name === 'hopper') properties.facing = sideways ? OPPOSITE[face] : 'down'
  if (name === 'nether_portal') delete properties.axis
  if (name.endsWith('anvil')) properties.facing = clockwise(heading(player))
  if (name.endsWith('_door')) properties.hinge = hinge(player.level, cell, properties.facing, point)
  if (/^(soul_)?lantern$/.test(name)) properties.hanging = face === 'down'
  if (/^lever$|_button$/.test(name)) Object.assign(properties, sideways ? { face: 'wall' } : { face: face === 'up' ? 'floor' : 'ceiling', facing: heading(player) })
  if (isChest({ name })) Object.assign(properties, chestPlacing(player.level, cell, stateOf(name, properties), face, player.sneaking))
  return stateOf(name, properties)
}

function whyBlocked (player, cell, state, merging) {
  const { level, world } = player
  const block = blockOf(state)
  if (cell[1] < level.minY || cell[1] >= level.minY + level.height) return 'that is outside the world'
  if (!merging && !isReplaceable(level.block(cell))) return `${level.block(cell).name} is in the way`
  const boxes = block.shapes.map(shape => grown(shifted(shape, cell), -1e-6))
  const inTheWay = [...world.entities.values()].find(entity =>
    entity.level === level && entity.isAlive && entity.gameMode !== 'spectator' && boxes.some(box => overlaps(box, entity.box)))
  return inTheWay ? `${inTheWay.label} is in the way` : null
}

function place (player, slot, clicked, face, point) {
  const { level, inventory, world } = player
  const item = inventory.slots[slot]
  const name = Object.keys(CROPS).find(crop => CROPS[crop][0] === item.name) ?? PLACED_AS[item.name] ?? item.name
  if (!data.blocksByName[name] || item.name === 'wheat') return player.refuse(`used ${item.name} on ${level.block(clicked).name}, but this world has no rule for that`)
  const against = level.block(clicked)
  const merging = against.name === name && against.properties.type === { up: 'bottom', down: 'top' }[face] && name.endsWith('_slab') && 'type' in against.properties
  const cell = merging || isReplaceable(against) ? clicked : plus(clicked, STEP[face])
  const state = merging ? changed(against, { type: 'double' }) : orient(player, name, cell, face, point)
  const other = otherHalf(cell, blockOf(state))
  const region = world.settings.reject_placements
  const reason = (isAir(against) || isFluid(against) ? 'there is no supporting face' : null) ??
    (isProtected(region, cell) ? 'it is protected' : null) ??
    refuseInClaim(player, cell, 'build here') ??
    whyBlocked(player, cell, state, merging) ?? (other && whyBlocked(player, ...other)) ??
    (isSupported(level, cell, blockOf(state)) ? null : 'it cannot stand there')
  if (reason) {
    player.refuse(`placed ${name} at ${cell}, but ${reason}`)
    return inventory.sendAll()
  }
  setWhole(level, cell, state)
  rejoinAround(level, cell)
  inventory.useUp(slot)
  world.record('placed', { player: player.username, block: blockOf(state).name, at: cell })
  fall(level, cell)
}

function click (player, { hand, cursorX, cursorY, cursorZ }, cell, face) {
  const { inventory, level } = player
  const offBlock = [cursorX, cursorY, cursorZ].some(v => !(Math.abs(v - 0.5) < 1.0000001))
  const reason = whyForbidden(player, cell) ?? (offBlock ? 'the hit is not on the block' : null) ?? refuseAtSpawn(player, cell)
  if (reason) return player.refuse(`clicked ${cell}, but ${reason}`)
  const block = level.block(cell)
  const slot = inventory.handSlot(hand)
  const bypass = player.sneaking && (inventory.held || inventory.slots[inventory.handSlot('off_hand')])
  const claimed = !bypass && containerAt(level, cell) && refuseInClaim(player, cell, 'use that')
  if (claimed) return player.refuse(`clicked ${cell}, but ${claimed}`)
  if (player.gameMode === 'spectator') return player.refuse(`clicked ${cell}, but it is in spectator mode`)
  if (!bypass && hand === 'main_hand' && use(player, cell, block)) return
  if (!inventory.slots[slot]) return
  if (!mayBuild(player)) return player.refuse(`used ${inventory.slots[slot].name} on ${cell}, but it is in ${player.gameMode} mode`)
  if (!tend(player, slot, cell, face)) place(player, slot, cell, face, plus(cell, [cursorX, cursorY, cursorZ]))
}

const packets = {
  block_place (player, packet) {
    const [cell, face] = [fromWire(packet.location), FACES[packet.direction]]
    if (!face) return player.violate(`clicked face ${packet.direction}`)
    if (!player.teleporting) click(player, packet, cell, face)
    for (const shown of [cell, plus(cell, STEP[face])]) player.level.show(player, shown)
    player.acknowledge(packet.sequence)
  }
}

module.exports = { packets }
