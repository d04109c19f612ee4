// The end of a fishing line.
const { isWet } = require('../data')
const { plus, distance, grown } = require('../space')
const { enchantmentLevel } = require('../rules/enchantments')
const { stack } = require('../rules/items')
const { weighted } = require('../rules/spawning')
const { Entity } = require('./entity')

/** In 1,000 catches. The game's junk and treasure are stood in for by one thing each. */
const CATCHES = [['cod', 510], ['salmon', 213], ['pufferfish', 110], ['tropical_fish', 17], ['bowl', 100], ['name_tag', 50]]
const LONGEST_LINE = 32

class Bobber extends Entity {
  constructor (owner, direction) {
    super(owner.level, 'fishing_bobber', owner.eyes)
    Object.assign(this, { owner, objectData: owner.id, isProjectile: true, state: 'flying', nibble: 0, wait: 0 })
    this.lure = 100 * enchantmentLevel(owner.inventory.held, 'lure')
    // The game throws it one block a tick along the ground, scaled down for a steep cast.
    const level = Math.hypot(direction[0], direction[2]) || 1e-6
    const slope = [direction[0] / level, Math.max(-5, Math.min(5, direction[1] / level)), direction[2] / level]
    this.velocity = slope.map(v => v * (0.6 / Math.hypot(...slope) + 0.5))
  }

  tick () {
    const { owner } = this
    if (owner.inventory.held?.name !== 'fishing_rod' || owner.level !== this.level || distance(owner.position, this.position) > LONGEST_LINE) return this.remove()
    if (this.state === 'flying') this.#fly()
    else if (this.state === 'afloat') this.#waitForFish()
  }

  #fly () {
    this.velocity[1] -= 0.03
    for (let part = 0; part < 10; part++) {
      const next = plus(this.position, this.velocity.map(v => v / 10))
      if (this.level.obstacles(grown([...next, ...next], 0.01)).length > 0) return Object.assign(this, { state: 'grounded' })
      this.moveTo(next)
      if (isWet(this.level.block(next))) return Object.assign(this, { state: 'afloat' }).moveTo(next.with(1, Math.floor(next[1]) + 0.85))
    }
    this.velocity = this.velocity.map(v => v * 0.92)
  }

  #waitForFish () {
    const between = (least, most) => least + Math.floor(this.world.random() * (most - least + 1))
    if (this.nibble > 0) this.nibble--
    else if (this.wait === 0) this.wait = Math.max(1, between(100, 600) - this.lure) + between(20, 80)
    else if (--this.wait === 0) this.nibble = between(20, 40)
    this.setMetadata('biting', 'boolean', this.nibble > 0)
  }

  /** Returns the wear on the rod. */
  reelIn () {
    this.remove()
    if (this.nibble === 0) return this.state === 'grounded' ? 2 : 0
    const way = this.owner.position.map((v, i) => v - this.position[i])
    const velocity = plus(way.map(v => v * 0.1), [0, Math.sqrt(Math.hypot(...way)) * 0.08, 0])
    this.world.drop(this.level, plus(this.position, [0, 0.2, 0]), stack(weighted(this.world.random, CATCHES)), { velocity, delayTicks: 0 })
    return 1
  }

  hurt () {
    return 0
  }
}

module.exports = { Bobber }
