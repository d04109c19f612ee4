// Animals wander. Monsters walk straight at the nearest player, and jump single steps.
const { isFluid } = require('../data')
const { plus, distance, grown } = require('../space')
const { setFleece, attraction, nextStep } = require('../rules/animals')
const { stack } = require('../rules/items')
const { isInvulnerable } = require('../rules/modes')
const { Arrow } = require('./arrow')
const { Entity } = require('./entity')

const HEALTH = { chicken: 4, rabbit: 3, sheep: 8, wolf: 8, cow: 10, pig: 10, cat: 10, spider: 16, enderman: 40, iron_golem: 100 }
/** Each item's least and greatest count. */
const LOOT = {
  cow: { beef: [1, 3], leather: [0, 2] },
  pig: { porkchop: [1, 3] },
  sheep: { mutton: [1, 2], white_wool: [1, 1] },
  chicken: { chicken: [1, 1], feather: [0, 2] },
  rabbit: { rabbit: [1, 1] },
  zombie: { rotten_flesh: [0, 2] },
  skeleton: { bone: [0, 2], arrow: [0, 2] },
  spider: { string: [0, 2] },
  creeper: { gunpowder: [0, 2] },
  blaze: { blaze_rod: [0, 1] }
}
const SIGHT = 16
const BOW_RANGE = 15
const [DRAW_TICKS, RELOAD_TICKS] = [20, 40]
/** A monster forgets a player whom it has not seen for this long. */
const MEMORY_TICKS = 60
const FUSE_TICKS = 30
const TAME = 4
const DEATH = { status: 3, ticks: 20 }

class Mob extends Entity {
  /** One that is `still` does nothing. One that is `rooted` attacks from where it stands. One that is `wild` appeared by itself. */
  constructor (level, kind, position, { still = false, rooted = false, wild = false, baby = false, colour = 'white', offers = [], owner, health } = {}) {
    super(level, kind, position)
    this.hostile = this.type.category === 'Hostile mobs' && !/enderman|piglin/.test(this.type.name)
    this.still = still
    this.rooted = rooted
    this.nextBlow = 0
    this.fuse = 0
    this.stroll = 0
    this.setHealth(health ?? HEALTH[this.type.name] ?? 20)
    Object.assign(this, { wild, baby, offers, born: this.world.age, drawn: 0, lastSawPrey: -Infinity })
    if (baby) this.setMetadata('baby', 'boolean', true)
    if (this.type.name === 'sheep') setFleece(this, colour, false)
    if (owner) this.tame(owner)
  }

  tame (owner) {
    this.owner = owner
    this.setMetadata('flags', 'byte', TAME)
    this.setMetadata('owneruuid', 'optional_uuid', owner.uuid)
  }

  tick () {
    if (this.health <= 0) return this.world.age >= this.goneAt && this.remove()
    if (this.viewers.size === 0) return
    if (!this.still) this.hostile ? this.#hunt() : this.#follow() || this.#wander()
    if (this.fall(0.08, 0.91) && this.onGround && !this.still) this.velocity[1] = 0.5
  }

  knockBack (velocity) {
    if (!this.still && !this.rooted) super.knockBack(velocity)
  }

  die () {
    this.goneAt = this.world.age + DEATH.ticks
    this.hostile = false
    this.broadcast('entity_status', { entityId: this.id, entityStatus: DEATH.status })
    for (const [usual, [least, most]] of Object.entries(this.baby ? {} : LOOT[this.type.name] ?? {})) {
      if (usual === 'white_wool' && this.shorn) continue
      const name = usual.replace('white', this.colour)
      const count = least + Math.floor(this.world.random() * (most - least + 1))
      if (count > 0) this.world.drop(this.level, plus(this.position, [0, 0.3, 0]), stack(name, count))
    }
  }

  #walk (speed) {
    if (this.rooted || this.world.age - this.lastHarm.age < 8) return
    const angle = this.yaw * Math.PI / 180
    this.velocity[0] = -Math.sin(angle) * speed
    this.velocity[2] = Math.cos(angle) * speed
  }

  #faceTowards ([x, , z]) {
    this.face(Math.atan2(this.position[0] - x, z - this.position[2]) * 180 / Math.PI, 0)
  }

  /** Returns whether anything draws it. */
  #follow () {
    const [leader, near, isPulled] = attraction(this) ?? []
    if (!leader || distance(leader.position, this.position) <= near) return Boolean(leader)
    if (!this.waypoint || this.world.age % 5 === 0) this.waypoint = nextStep(this, leader.position)
    this.#faceTowards(this.waypoint)
    this.#walk(isPulled ? 0.2 : 0.13)
    return true
  }

  #wander () {
    if (this.stroll === 0 && this.world.random() < 1 / 300) {
      this.stroll = 30
      this.face(this.world.random() * 360 - 180, 0)
    }
    if (this.stroll === 0) return
    this.stroll--
    this.#walk(0.07)
    const ahead = plus(this.position, [this.velocity[0] * 12, -0.5, this.velocity[2] * 12])
    if (isFluid(this.level.block(ahead))) this.stroll = 0
  }

  #sees (player) {
    const from = this.eyes
    const steps = Math.ceil(distance(from, player.eyes) * 8)
    for (let i = 1; i < steps; i++) {
      const point = from.map((v, axis) => v + (player.eyes[axis] - v) * i / steps)
      if (this.level.obstacles(grown([...point, ...point], 1e-6)).length > 0) return false
    }
    return true
  }

  #hunt () {
    const gapTo = player => distance(player.position, this.position)
    const [prey] = this.world.players.filter(player => player.level === this.level && player.health > 0 && !isInvulnerable(player)).sort((a, b) => gapTo(a) - gapTo(b))
    const gap = prey ? gapTo(prey) : Infinity
    if (this.type.name === 'creeper' && this.#swell(gap < 7 && this.#sees(prey) ? gap : Infinity)) return
    if (this.wild ? !this.#notices(prey, gap) : gap > SIGHT) return this.wild && this.#wander()
    this.#faceTowards(prey.position)
    if (/skeleton$|^stray$/.test(this.type.name)) return this.#shoot(prey, gap)
    if (gap > 1.4) return this.#walk(0.115)
    if (this.world.age < this.nextBlow || !this.#sees(prey)) return
    this.nextBlow = this.world.age + 20
    prey.hurt(3, 'mob_attack', this)
  }

  /** A summoned monster knows where players are. A wild one must see them, and a zombie does from 35 blocks. */
  #notices (prey, gap) {
    if (gap > (this.type.name === 'zombie' ? 35 : SIGHT)) return false
    if ((this.world.age + this.id) % 10 === 0 && this.#sees(prey)) this.lastSawPrey = this.world.age
    return this.world.age - this.lastSawPrey < MEMORY_TICKS
  }

  /** It aims a third of the way up the body, and higher by a fifth of the distance. */
  #shoot (prey, gap) {
    const isInRange = gap <= (this.rooted ? BOW_RANGE : 10)
    if (!isInRange) this.#walk(0.115)
    this.drawn = isInRange && this.world.age >= this.nextBlow && this.#sees(prey) ? this.drawn + 1 : 0
    if (this.drawn > DRAW_TICKS) {
      const [x, y, z] = plus(prey.position, [0, 0.6, 0]).map((v, i) => v - this.eyes[i])
      this.world.add(new Arrow(this, [x, y + 0.1 + Math.hypot(x, z) * 0.2, z], { speed: 1.6, scatter: 6, damage: 2.2 }))
      Object.assign(this, { drawn: 0, nextBlow: this.world.age + RELOAD_TICKS })
    }
    this.setMetadata('living_entity_flags', 'byte', Number(this.drawn > 0))
  }

  /** A fuse lights within 3 blocks of a player and goes out beyond 7. Returns whether it burns. */
  #swell (gap) {
    const burning = gap < (this.fuse > 0 ? 7 : 3)
    this.fuse = burning ? this.fuse + 1 : 0
    this.setMetadata('swell_dir', 'int', burning ? 1 : -1)
    if (this.fuse < FUSE_TICKS) return burning
    for (const player of this.world.players) {
      const impact = 1 - distance(player.position, this.position) / 6
      if (player.level === this.level && impact > 0) player.hurt((impact ** 2 + impact) * 21 + 1, 'player_explosion', this)
    }
    this.remove()
    return true
  }
}

module.exports = { Mob }
