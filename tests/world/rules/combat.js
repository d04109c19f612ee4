// A player's attacks.
const { isWet } = require('../data')
const { distance, distanceToBox, grown, overlaps } = require('../space')
const { attributeValue } = require('./attributes')
const { enchantmentLevel } = require('./enchantments')
const { weapon, worn } = require('./items')

/** The client's 3 blocks, and the 3 more that the vanilla server allows for lag. */
const REACH = 6
const SWEEP_REACH = 3

/** A charged sword blow sweeps, unless the player is in the air, sprinting or moving fast. */
function isSweep (player, charge) {
  const slow = player.lastStride < attributeValue(player, 'generic.movement_speed') * 2.5
  return charge > 0.9 && player.onGround && !player.sprinting && slow && Boolean(player.inventory.held?.name.endsWith('_sword'))
}

/** Hurts every living thing within a block of the target. */
function sweep (player, target, damage, charge) {
  const level = enchantmentLevel(player.inventory.held, 'sweeping_edge')
  const arc = grown(target.box, 1, 0.25)
  for (const other of player.world.entities.values()) {
    if (other === player || other === target || !other.isAlive || other.level !== player.level || other.health <= 0) continue
    if (!overlaps(arc, other.box) || distance(player.position, other.position) >= SWEEP_REACH) continue
    const harm = other.hurt((1 + damage * level / (level + 1)) * charge, 'player_attack', player)
    player.world.record('attacks', { player: player.username, target: other.label, damage: harm, sweep: true })
  }
}

function swing (player) {
  for (const viewer of player.viewers) viewer.send('animation', { entityId: player.id, animation: 0 })
}

const packets = {
  attack (player, { entityId }) {
    const { world, inventory } = player
    const target = world.entities.get(entityId)
    const attack = { player: player.username, target: target?.label ?? 'nothing', damage: 0 }
    world.record('attacks', attack)
    if (target === player || target?.item || target?.isProjectile) {
      return player.violate(`attacked ${target.label}`, { translate: 'multiplayer.disconnect.invalid_entity_attacked' })
    }
    // The target may have died while the packet was on its way.
    if (target?.level !== player.level || target.health <= 0 || player.gameMode === 'spectator') return
    if (distanceToBox(player.eyes, target.box) > REACH) return player.refuse(`attacked ${target.label}, but it is out of reach`)
    if (player.using) return player.refuse(`attacked ${target.label} while holding up a ${player.using.name}`)
    const { damage, cooldownTicks, wear } = weapon(inventory.held)
    const charge = player.lastSwing ? Math.min(1, (player.ticksSince(player.lastSwing) + 0.5) / cooldownTicks) : 1
    player.lastSwing = player.now()
    const isCritical = charge > 0.9 && player.fallen > 0 && !player.onGround && !player.sprinting && !isWet(player.level.block(player.position))
    if (isCritical) attack.critical = true
    attack.damage = target.hurt(damage * (0.2 + 0.8 * charge ** 2) * (isCritical ? 1.5 : 1), 'player_attack', player)
    if (attack.damage > 0 && isSweep(player, charge)) sweep(player, target, damage, charge)
    if (attack.damage > 0) inventory.slots[inventory.handSlot()] = worn(inventory.held, wear, player)
    player.exhaustion += 0.1
  },

  arm_animation: swing
}

module.exports = { packets, swing }
