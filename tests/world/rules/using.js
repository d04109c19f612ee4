// Using the held item with no block or creature clicked.
const { data, stateOf, isAir, isFluid } = require('../data')
const { Arrow } = require('../entities/arrow')
const { Boat } = require('../entities/boat')
const { Bobber } = require('../entities/bobber')
const { plus, cellOf, grown } = require('../space')
const { destroy, isProtected, isReplaceable } = require('./blocks')
const { isSource } = require('./fluids')
const { stack, armourSlot, worn } = require('./items')
const { mayBuild } = require('./modes')
const { look } = require('./movement')
const { potion } = require('./potions')
const { refuseAtSpawn, refuseInClaim } = require('./protection')

const REACH = 4.5
const ALWAYS_EDIBLE = /golden_apple$|^(chorus_fruit|honey_bottle)$/
/** What is left of each drink. */
const DRINKS = { milk_bucket: 'bucket', potion: 'glass_bottle' }
const SHIELD_DELAY_TICKS = 5
const BLOCKABLE = /^(mob_attack|player_attack|arrow|player_explosion)$/

function sightLine ({ yaw, pitch }) {
  const [y, p] = [yaw, pitch].map(degrees => degrees * Math.PI / 180)
  return [-Math.sin(y) * Math.cos(p), -Math.sin(p), Math.cos(y) * Math.cos(p)]
}

/** The first block along the look, and the cell before it. Any block counts as a whole cube. */
function lookedAt (player, stopsAtSources) {
  const line = sightLine(player)
  let before = cellOf(player.eyes)
  for (let far = 0; far <= REACH; far += 0.002) {
    const point = plus(player.eyes, line.map(v => v * far))
    const block = player.level.block(point)
    const isUnderSurface = point[1] - Math.floor(point[1]) <= 8 / 9
    if (isFluid(block) ? stopsAtSources && isSource(block) && isUnderSurface : !isAir(block)) return { cell: cellOf(point), before, block, point }
    before = cellOf(point)
  }
  return null
}

function whyNotAt (player, cell) {
  if (!mayBuild(player)) return `it is in ${player.gameMode} mode`
  return refuseAtSpawn(player, cell) ?? refuseInClaim(player, cell, 'build here') ??
    (isProtected(player.world.settings.reject_placements, cell) ? 'it is protected' : null)
}

/** Each of these gives the reason why nothing came of it, if so. */
function fillBucket (player, slot) {
  const hit = lookedAt(player, true)
  const reason = hit && isSource(hit.block) ? whyNotAt(player, hit.cell) : 'it looks at no source'
  if (reason) return reason
  player.level.set(hit.cell, 0)
  player.inventory.exchange(slot, stack(`${hit.block.name}_bucket`))
}

function emptyBucket (player, slot) {
  const { level, inventory, world } = player
  const fluid = inventory.slots[slot].name.replace('_bucket', '')
  const cell = lookedAt(player, false)?.before
  const reason = !cell ? 'it looks at no block' : isReplaceable(level.block(cell)) ? whyNotAt(player, cell) : 'there is no room'
  if (reason) return reason
  if (player.gameMode !== 'creative') inventory.slots[slot] = stack('bucket')
  if (fluid === 'water' && level.name === 'the_nether') return
  if (!isAir(level.block(cell)) && !isFluid(level.block(cell))) destroy(level, cell, true)
  world.record('placed', { player: player.username, block: fluid, at: cell })
  level.set(cell, stateOf(fluid))
}

function fillBottle (player, slot) {
  if (lookedAt(player, true)?.block.name !== 'water') return 'it looks at no water'
  player.inventory.exchange(slot, potion('water'))
}

function workRod (player, slot) {
  const { inventory, world } = player
  if (world.entities.has(player.bobber?.id)) inventory.slots[slot] = worn(inventory.slots[slot], player.bobber.reelIn(), player)
  else player.bobber = world.add(new Bobber(player, sightLine(player)))
}

function launch (player, slot) {
  const hit = lookedAt(player, true)
  const boat = hit && new Boat(player.level, player.inventory.slots[slot].name, hit.point, player.yaw)
  if (!boat || player.level.obstacles(grown(boat.box, -0.01)).length > 0) return 'there is no room for it'
  player.inventory.useUp(slot)
  player.world.add(boat)
}

function throwIt (player, slot) {
  const { name } = player.inventory.slots[slot]
  player.inventory.useUp(slot)
  player.world.add(new Arrow(player, sightLine(player), { kind: name, speed: 1.5, scatter: 1, damage: 0 }))
}

const quiver = player => player.inventory.slots.findIndex(item => /^(spectral_|tipped_)?arrow$/.test(item?.name))

function raise (player, slot) {
  const { name } = player.inventory.slots[slot]
  if (name === 'bow' && quiver(player) < 0) return 'it has no arrow'
  player.using ??= { slot, name, since: player.now() }
}

const USES = { bucket: fillBucket, water_bucket: emptyBucket, lava_bucket: emptyBucket, glass_bottle: fillBottle, fishing_rod: workRod, snowball: throwIt, egg: throwIt, bow: raise, shield: raise }

function use (player, slot) {
  const { slots } = player.inventory
  const { name } = slots[slot]
  const wornIn = armourSlot(slots[slot])
  const food = name in DRINKS ? { name, foodPoints: 0, saturation: 0, leaves: DRINKS[name] } : data.foodsByName[name]
  if (name in USES) return USES[name](player, slot)
  if (/_(boat|raft)$/.test(name)) return launch(player, slot)
  if (wornIn) [slots[slot], slots[wornIn]] = [slots[wornIn], slots[slot]]
  else if (!food) return 'this world has no rule for that'
  else if (player.food < 20 || food.leaves || ALWAYS_EDIBLE.test(name)) player.eating ??= { slot, food, ticks: 0 }
}

/** The use key is let go, which shoots a drawn bow. */
function release (player) {
  const { using, inventory } = player
  player.eating = player.using = null
  if (using?.name !== 'bow' || inventory.slots[using.slot]?.name !== 'bow' || quiver(player) < 0) return
  const seconds = player.ticksSince(using.since) / 20
  const power = Math.min(1, (seconds ** 2 + 2 * seconds) / 3)
  if (power < 0.1) return
  inventory.useUp(quiver(player))
  inventory.slots[using.slot] = worn(inventory.slots[using.slot], 1, player)
  player.world.add(new Arrow(player, sightLine(player), { speed: 3 * power, scatter: 1, critical: power === 1 }))
}

/** Whether a raised shield takes a blow that comes from `from`. It covers the half that the player faces. */
function blocks (player, amount, cause, from) {
  const { using, inventory, position } = player
  if (using?.name !== 'shield' || inventory.slots[using.slot]?.name !== 'shield' || !from || !BLOCKABLE.test(cause)) return false
  const [x, , z] = sightLine({ yaw: player.yaw, pitch: 0 })
  if (player.ticksSince(using.since) < SHIELD_DELAY_TICKS || x * (from[0] - position[0]) + z * (from[2] - position[2]) < 0) return false
  if (amount >= 3) inventory.slots[using.slot] = worn(inventory.slots[using.slot], 1 + Math.floor(amount), player)
  player.world.record('blocked', { player: player.username, cause })
  return true
}

const packets = {
  use_item (player, { hand, sequence, rotation }) {
    look(player, rotation.x, rotation.y)
    const slot = player.inventory.handSlot(hand)
    const name = player.inventory.slots[slot]?.name
    const reason = name && player.gameMode !== 'spectator' && use(player, slot)
    if (reason) player.refuse(`used ${name}, but ${reason}`)
    player.acknowledge(sequence)
  }
}

module.exports = { packets, release, blocks }
