// An item lying in the world.
const { grown, overlaps } = require('../space')
const { toSlot } = require('../rules/items')
const { Entity } = require('./entity')

const LIFETIME_TICKS = 6000

class Drop extends Entity {
  constructor (level, position, item, { velocity = [0, 0, 0], delayTicks = 10 } = {}) {
    super(level, 'item', position)
    this.velocity = velocity
    this.born = this.world.age
    this.delayTicks = delayTicks
    this.#hold(item)
  }

  #hold (item) {
    this.item = item
    this.setMetadata('item', 'item_stack', toSlot(item))
  }

  tick () {
    const age = this.world.age - this.born
    if (age > LIFETIME_TICKS || this.level.block(this.position).name === 'lava') return this.remove()
    this.fall(0.04, 0.98)
    if (age < this.delayTicks) return
    for (const player of this.world.players) {
      if (player.level !== this.level || player.health <= 0 || player.gameMode === 'spectator' || !overlaps(grown(player.box, 1, 0.5), this.box)) continue
      const left = player.inventory.add(this.item)
      const taken = this.item.count - (left?.count ?? 0)
      if (taken === 0) continue
      this.broadcast('collect', { collectedEntityId: this.id, collectorEntityId: player.id, pickupItemCount: taken })
      // As in the game, the slot is told before the drop vanishes.
      player.inventory.sendChanges()
      if (!left) return this.remove()
      this.#hold(left)
    }
  }

  hurt () {
    return 0
  }
}

module.exports = { Drop }
