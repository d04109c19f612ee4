// A player's attacks.
const { distanceToBox } = require('../space')
const { weapon, worn } = require('./items')

/** The client's 3 blocks, and the 3 more that the vanilla server allows for lag. */
const REACH = 6

const packets = {
  attack (player, { entityId }) {
    const { world, inventory } = player
    const target = world.entities.get(entityId)
    const attack = { player: player.username, target: target?.label ?? 'nothing', damage: 0 }
    world.record('attacks', attack)
    if (target === player || target?.item) {
      return player.violate(`attacked ${target.label}`, { translate: 'multiplayer.disconnect.invalid_entity_attacked' })
    }
    // The target may have died while the packet was on its way.
    if (target?.level !== player.level || target.health <= 0) return
    if (distanceToBox(player.eyes, target.box) > REACH) return player.refuse(`attacked ${target.label}, but it is out of reach`)
    const { damage, cooldownTicks, wear } = weapon(inventory.held)
    const charge = player.lastSwing ? Math.min(1, (player.ticksSince(player.lastSwing) + 0.5) / cooldownTicks) : 1
    player.lastSwing = player.now()
    attack.damage = target.hurt(damage * (0.2 + 0.8 * charge ** 2), 'player_attack', player)
    if (attack.damage > 0) inventory.slots[inventory.handSlot()] = worn(inventory.held, wear)
    player.exhaustion += 0.1
  },

  arm_animation (player) {
    for (const viewer of player.viewers) viewer.send('animation', { entityId: player.id, animation: 0 })
  }
}

module.exports = { packets }
