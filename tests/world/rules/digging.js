// The player action packet: digging, and dropping or swapping the held item.
const { isAir, isFluid, isWet } = require('../data')
const { fromWire } = require('../space')
const { attributeValue, effectLevel } = require('./attributes')
const { whyForbidden, destroy } = require('./blocks')
const { OFF_HAND } = require('./inventory')
const { sized, worn, canHarvest, digRate } = require('./items')
const { mayBuild } = require('./modes')
const { isUnderSpawnProtection, refuseAtSpawn, refuseInClaim } = require('./protection')
const { release } = require('./using')

/** The vanilla server accepts a dig that is this far along, to allow for lag. */
const ENOUGH = 0.7
/** What is left of the speed at each level of Mining Fatigue. */
const FATIGUE = [1, 0.3, 0.09, 0.0027, 0.00081]

function rateFor (player, block) {
  const rate = digRate(block, player.inventory.held, attributeValue(player, 'mining_efficiency'))
  const haste = 1 + 0.2 * Math.max(effectLevel(player, 'haste'), effectLevel(player, 'conduit_power'))
  const fatigue = FATIGUE[Math.min(effectLevel(player, 'mining_fatigue'), FATIGUE.length - 1)]
  const water = isWet(player.level.block(player.eyes)) ? attributeValue(player, 'submerged_mining_speed') : 1
  return rate * haste * fatigue * water / (player.onGround ? 1 : 5)
}

function refuse (player, cell, reason) {
  player.refuse(`dug ${player.level.block(cell).name} at ${cell}, but ${reason}`)
  player.level.show(player, cell)
}

function breakBlock (player, cell) {
  const { inventory, level, world } = player
  const block = level.block(cell)
  const claimed = refuseInClaim(player, cell, 'build here')
  if (claimed) return refuse(player, cell, claimed)
  world.record('broken', { player: player.username, block: block.name, at: cell })
  destroy(level, cell, player.gameMode !== 'creative' && canHarvest(block, inventory.held), inventory.held)
  if (block.type.hardness > 0 && /_(pickaxe|axe|shovel|hoe|sword)$|^shears$/.test(inventory.held?.name)) {
    inventory.slots[inventory.handSlot()] = worn(inventory.held, inventory.held.name.endsWith('sword') ? 2 : 1, player)
  }
  player.exhaustion += 0.005
  player.digging = null
}

function diggable (player, cell) {
  const block = player.level.block(cell)
  const reason = whyForbidden(player, cell, player.world.settings.reject_digs) ?? (mayBuild(player) ? null : `it is in ${player.gameMode} mode`)
  if (reason) refuse(player, cell, reason)
  else if (isAir(block) || isFluid(block)) player.level.show(player, cell)
  else return block
  return null
}

function breakAtOnce (player, cell) {
  if (/_sword$|^(trident|mace)$/.test(player.inventory.held?.name)) refuse(player, cell, 'a weapon breaks nothing in creative mode')
  else breakBlock(player, cell)
}

function start (player, cell) {
  // Vanilla answers this refusal with its message alone, and does not send the block again.
  const atSpawn = refuseAtSpawn(player, cell)
  if (atSpawn) return player.refuse(`dug ${player.level.block(cell).name} at ${cell}, but ${atSpawn}`)
  const block = diggable(player, cell)
  if (!block) return
  if (player.gameMode === 'creative') return breakAtOnce(player, cell)
  const rate = rateFor(player, block)
  if (rate >= 1) breakBlock(player, cell)
  else player.digging = { cell: String(cell), rate, since: player.now() }
}

function finish (player, cell) {
  if (isUnderSpawnProtection(player, cell)) return
  const block = diggable(player, cell)
  if (!block) return
  const { digging } = player
  if (digging?.cell !== String(cell)) return refuse(player, cell, 'never started on it')
  const progress = Math.max(digging.rate, rateFor(player, block)) * (player.ticksSince(digging.since) + 1)
  if (progress >= ENOUGH) breakBlock(player, cell)
  else refuse(player, cell, `finished too early (${Math.round(progress * 100)}%)`)
}

/** The client is trusted to have predicted this, so it gets no update. */
function dropHeld (player, whole) {
  const { inventory } = player
  const { held, window } = inventory
  if (!held || player.gameMode === 'spectator') return
  player.toss(sized(held, whole ? held.count : 1))
  inventory.slots[inventory.handSlot()] = window.shown[window.first + 27 + inventory.selected] = sized(held, whole ? 0 : held.count - 1)
}

function swapHands ({ inventory }) {
  const { slots, held } = inventory
  slots[inventory.handSlot()] = slots[OFF_HAND]
  slots[OFF_HAND] = held
}

/** By the packet's status. The last is a spear's stab. */
const ACTIONS = [
  start,
  player => { player.digging = null },
  finish,
  player => dropHeld(player, true),
  player => dropHeld(player, false),
  release,
  swapHands,
  player => player.refuse('stabbed, but this world has no rule for that')
]

const packets = {
  block_dig (player, { status, location, sequence }) {
    if (!ACTIONS[status]) return player.violate(`sent player action ${status}`)
    ACTIONS[status](player, fromWire(location))
    if (status <= 2) player.acknowledge(sequence)
  }
}

module.exports = { packets }
