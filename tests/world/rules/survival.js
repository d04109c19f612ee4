// Hunger, eating, breath and fire.
const { isWet } = require('../data')
const { grown } = require('../space')
const { stack } = require('./items')
const { isInvulnerable } = require('./modes')
const { touched } = require('./movement')

const FULL_AIR = 300
const EATING_TICKS = 32
const FINISHED_EATING = 9

/** A bubble column holds water, and yet gives air. */
function isSubmerged (player) {
  const atEyes = player.level.block(player.eyes)
  return isWet(atEyes) && atEyes.name !== 'bubble_column'
}

function tickSurroundings (player) {
  const { level } = player
  const around = touched(level, grown(player.box, -0.001))
  const air = isSubmerged(player) && !isInvulnerable(player) ? player.air - 1 : Math.min(FULL_AIR, player.air + 4)
  if (air !== player.air) player.setMetadata('air_supply', 'int', (player.air = air <= -20 ? 0 : air))
  if (air <= -20) player.hurt(2, 'drown')
  if (around.some(block => block.name === 'lava')) {
    player.fireTicks = 300
    player.hurt(4, 'lava')
  } else if (around.some(block => block.name === 'fire')) {
    player.fireTicks = Math.max(player.fireTicks, 160)
    player.hurt(1, 'in_fire')
  } else if (around.some(isWet)) {
    player.fireTicks = 0
  } else if (player.fireTicks > 0 && --player.fireTicks % 20 === 0) {
    player.hurt(1, 'on_fire')
  }
  player.setMetadata('shared_flags', 'byte', Number(player.fireTicks > 0) | Number(player.sneaking) << 1 | Number(player.sprinting) << 3)
  const atEyes = level.block(player.eyes)
  if (!player.bed && !atEyes.type.transparent && String(atEyes.shapes) === '0,0,0,1,1,1') player.hurt(1, 'in_wall')
  if (player.position[1] < level.minY - 64) player.hurt(4, 'out_of_world')
}

function tickHunger (player) {
  if (isInvulnerable(player)) player.exhaustion = 0
  if (player.exhaustion > 4) {
    player.exhaustion -= 4
    if (player.saturation > 0) player.saturation = Math.max(0, player.saturation - 1)
    else player.food = Math.max(0, player.food - 1)
  }
  const healing = player.world.settings.regeneration && player.health < 20 && player.food >= 18
  const period = healing && player.food === 20 && player.saturation > 0 ? 10 : 80
  player.hungerTicks = healing || player.food === 0 ? player.hungerTicks + 1 : 0
  if (player.hungerTicks < period) return
  player.hungerTicks = 0
  if (healing) {
    player.setHealth(player.health + 1)
    player.exhaustion += 6
  } else if (player.health > 1) {
    player.hurt(1, 'starve')
  }
}

function tickEating (player) {
  const { eating, inventory } = player
  if (eating && inventory.slots[eating.slot]?.name !== eating.food.name) player.eating = null
  player.setMetadata('living_entity_flags', 'byte', Number(Boolean(player.eating ?? player.using)))
  if (!player.eating || ++eating.ticks < EATING_TICKS) return
  player.eating = null
  player.send('entity_status', { entityId: player.id, entityStatus: FINISHED_EATING })
  if (eating.food.leaves) inventory.exchange(eating.slot, stack(eating.food.leaves))
  else inventory.useUp(eating.slot)
  player.food = Math.min(20, player.food + eating.food.foodPoints)
  player.saturation = Math.min(player.food, player.saturation + eating.food.saturation)
}

function tickSurvival (player) {
  for (const tick of [tickSurroundings, tickHunger, tickEating]) if (player.health > 0) tick(player)
}

module.exports = { tickSurvival, FULL_AIR }
