// An arrow, a snowball or an egg in flight.
const { plus, grown, overlaps } = require('../space')
const { Entity } = require('./entity')

const DRAG = 0.99
const SCATTER = 0.0172275
/** It is tested against blocks and bodies at steps of this length. */
const STEP = 0.1
/** A body counts as this much larger to a projectile. */
const MARGIN = 0.3

class Arrow extends Entity {
  /** The harm is `damage` for each block a tick of its speed. */
  constructor (shooter, direction, { kind = 'arrow', speed, scatter, damage = 2, critical = false }) {
    super(shooter.level, kind, plus(shooter.eyes, [0, -0.1, 0]))
    const { random } = this.world
    const length = Math.hypot(...direction)
    Object.assign(this, { shooter, damage, critical, objectData: shooter.id, isProjectile: true, gravity: kind === 'arrow' ? 0.05 : 0.03 })
    this.velocity = direction.map(v => (v / length + (random() - random()) * SCATTER * scatter) * speed)
  }

  tick () {
    const speed = Math.hypot(...this.velocity)
    const targets = [...this.world.entities.values()].filter(other => other.isAlive && other !== this.shooter && other.level === this.level)
    for (let far = 0; far < speed; far += STEP) {
      const point = plus(this.position, this.velocity.map(v => v * far / speed))
      const tip = grown([...point, ...point], 1e-6)
      const target = targets.find(other => overlaps(grown(other.box, MARGIN), tip))
      if (target) this.#hit(target, speed)
      if (target || this.level.obstacles(tip).length > 0 || point[1] < this.level.minY) return this.remove()
    }
    this.moveTo(plus(this.position, this.velocity))
    this.velocity = plus(this.velocity.map(v => v * DRAG), [0, -this.gravity, 0])
  }

  #hit (target, speed) {
    let harm = Math.ceil(speed * this.damage)
    if (this.critical) harm += Math.floor(this.world.random() * (Math.floor(harm / 2) + 2))
    const damage = target.hurt(harm, 'arrow', this.shooter)
    if (this.shooter.username) this.world.record('attacks', { player: this.shooter.username, target: target.label, damage, arrow: true })
  }

  hurt () {
    return 0
  }
}

module.exports = { Arrow }
