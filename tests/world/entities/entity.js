// What every entity shares: a place, a body that falls, health, and the players who see it.
const { randomUUID } = require('node:crypto')
const { data, bare, isWet, registryId } = require('../data')
const { plus, boxAt, grown, shifted, toWire } = require('../space')

const INVULNERABLE_TICKS = 10
/** Harm that is always dealt in full: a test's own, and a kill. */
const EXACT = /^generic/

const angleByte = degrees => Math.round(degrees * 256 / 360) << 24 >> 24

class Entity {
  constructor (level, kind, position) {
    this.type = data.entitiesByName[bare(kind)]
    if (!this.type) throw new Error(`no entity is named ${kind}`)
    this.world = level.world
    this.level = level
    this.id = ++this.world.lastEntityId
    this.uuid = randomUUID()
    this.position = position
    this.velocity = [0, 0, 0]
    this.yaw = 0
    this.pitch = 0
    this.onGround = false
    this.moved = false
    this.health = 1
    this.lastHarm = { age: -Infinity, amount: 0 }
    this.metadata = new Map()
    this.viewers = new Set()
  }

  get label () {
    return this.type.name
  }

  /** A player or a mob that has not died. */
  get isAlive () {
    return this.health > 0 && !this.item && !this.isProjectile
  }

  get eyes () {
    return plus(this.position, [0, this.type.height * 0.85, 0])
  }

  get box () {
    return boxAt(this.position, this.type.width, this.type.height)
  }

  broadcast (name, packet) {
    for (const viewer of this.viewers) viewer.send(name, packet)
  }

  setMetadata (name, type, value) {
    const known = this.metadata.get(name)
    if (known ? known.value === value : type === 'byte' && value === 0) return
    const entry = { key: this.type.metadataKeys.indexOf(name), type, value }
    if (entry.key < 0) throw new Error(`a ${this.type.name} has no ${name}`)
    this.metadata.set(name, entry)
    this.broadcast('entity_metadata', { entityId: this.id, metadata: [entry] })
  }

  showTo (viewer) {
    const [yaw, pitch] = [this.yaw, this.pitch].map(angleByte)
    this.viewers.add(viewer)
    viewer.send('bundle_delimiter', {})
    viewer.send('spawn_entity', {
      entityId: this.id, objectUUID: this.uuid, type: this.type.id, ...toWire(this.position), velocity: toWire([0, 0, 0]), yaw, pitch, headPitch: yaw, objectData: this.objectData ?? 0
    })
    viewer.send('entity_metadata', { entityId: this.id, metadata: [...this.metadata.values()] })
    viewer.send('bundle_delimiter', {})
  }

  hideFrom (viewer) {
    if (this.viewers.delete(viewer)) viewer.send('entity_destroy', { entityIds: [this.id] })
  }

  remove () {
    for (const viewer of this.viewers) this.hideFrom(viewer)
    this.world.entities.delete(this.id)
  }

  moveTo (position) {
    this.moved ||= position.some((v, i) => v !== this.position[i])
    this.position = position
  }

  face (yaw, pitch) {
    this.moved ||= yaw !== this.yaw || pitch !== this.pitch
    Object.assign(this, { yaw, pitch })
  }

  sendMovement () {
    if (!this.moved) return
    this.moved = false
    const { id: entityId, yaw, pitch, onGround } = this
    for (const viewer of this.viewers) {
      viewer.send('sync_entity_position', { entityId, ...toWire(this.position), dx: 0, dy: 0, dz: 0, yaw, pitch, onGround })
      if (this.isAlive) viewer.send('entity_head_rotation', { entityId, headYaw: angleByte(yaw) })
    }
  }

  /** One tick of gravity, drag and collisions. Returns whether a wall stopped it. */
  fall (gravity, airDrag) {
    const { velocity, level } = this
    const resting = this.onGround && velocity.every(v => Math.abs(v) < 0.003)
    // A body at rest looks for its floor only now and then.
    if (resting && (this.world.age + this.id) % 5 !== 0) return false
    velocity[1] = isWet(level.block(this.position)) ? Math.min(velocity[1] + 0.02, 0.06) : Math.max(-0.9, (velocity[1] - gravity) * 0.98)
    let walled = false
    for (const axis of [1, 0, 2]) {
      if (Math.abs(velocity[axis]) < 0.003) continue
      const step = [0, 0, 0].with(axis, velocity[axis])
      const hit = level.obstacles(grown(shifted(this.box, step), -1e-6))
      if (axis === 1) this.onGround = hit.length > 0 && velocity[1] < 0
      if (hit.length === 0) this.moveTo(this.position.with(axis, this.position[axis] + velocity[axis]))
      else if (axis === 1 && this.onGround) this.moveTo(this.position.with(1, Math.max(...hit.map(box => box[4]))))
      else walled ||= axis !== 1
      if (hit.length > 0) velocity[axis] = 0
    }
    for (const axis of [0, 2]) velocity[axis] *= this.onGround ? 0.58 : airDrag
    if (this.position[1] < level.minY - 64) this.remove()
    return walled
  }

  setHealth (health) {
    this.health = Math.max(0, health)
    // An end crystal can be destroyed, and shows no health.
    if (this.type.metadataKeys.includes('health')) this.setMetadata('health', 'float', this.health)
  }

  /** What is left of a blow after armour. */
  absorb (amount) {
    return amount
  }

  knockBack (velocity) {
    this.velocity = velocity
  }

  /** `cause` is one of the game's damage types. Returns the harm done. */
  hurt (amount, cause, by) {
    const recent = this.world.age - this.lastHarm.age < INVULNERABLE_TICKS && !EXACT.test(cause)
    const extra = recent ? amount - this.lastHarm.amount : amount
    if (this.health <= 0 || extra <= 0) return 0
    this.lastHarm = { age: recent ? this.lastHarm.age : this.world.age, amount }
    const source = by ? by.id + 1 : 0
    this.broadcast('damage_event', { entityId: this.id, sourceTypeId: registryId('damage_type', cause), sourceCauseId: source, sourceDirectId: source })
    const harm = this.absorb(extra, cause)
    this.setHealth(this.health - harm)
    if (this.health === 0) {
      this.die(cause, by)
    } else if (by && !recent) {
      const angle = Math.atan2(this.position[2] - by.position[2], this.position[0] - by.position[0])
      this.knockBack([Math.cos(angle) * 0.4, 0.36, Math.sin(angle) * 0.4])
    }
    return harm
  }
}

module.exports = { Entity }
