// A boat. Its rider's client moves it, and the server checks each step.
const { isWet } = require('../data')
const { plus, distance, grown, boxAt, fromWire, toWire } = require('../space')
const { stack } = require('../rules/items')
const { Entity } = require('./entity')

const SEAT = [0, -0.4125, 0]
/** It floats this far up the top cell of water. */
const WATERLINE = 0.523
/** Far tighter than the game's check: oars give 0.4 blocks a tick. */
const LONGEST_STROKE = 0.6
const BREAKS_AT = 40

class Boat extends Entity {
  constructor (level, kind, position, yaw) {
    super(level, kind, position)
    Object.assign(this, { yaw, rider: null, battering: 0 })
  }

  get isAlive () {
    return false
  }

  tick () {
    this.battering = Math.max(0, this.battering - 1)
    if (this.rider && (this.rider.sneaking || this.rider.health === 0 || !this.world.entities.has(this.rider.id))) this.#seat(null)
    if (!this.rider && isWet(this.level.block(this.position))) this.moveTo(this.position.with(1, Math.floor(this.position[1]) + WATERLINE))
  }

  #seat (rider) {
    const before = this.rider
    this.rider = rider
    this.broadcast('set_passengers', { entityId: this.id, passengers: rider ? [rider.id] : [] })
    if (rider) rider.boat = this
    if (!before) return
    before.boat = null
    before.teleport(plus(this.position, [0, this.type.height, 0]))
  }

  board (player) {
    if (!this.rider && !player.sneaking) this.#seat(player)
  }

  steer (packet) {
    const to = fromWire(packet)
    const isAground = this.level.obstacles(grown(boxAt(to, this.type.width, this.type.height), -0.0625)).length > 0
    if (isAground || !(distance(this.position, to) <= LONGEST_STROKE)) {
      this.rider.refuse(`moved a boat ${isAground ? 'into a block' : 'too quickly'}, to ${to.map(v => v.toFixed(2))}`)
      return this.rider.send('vehicle_move', { ...toWire(this.position), yaw: this.yaw, pitch: 0 })
    }
    this.moveTo(to)
    this.face(packet.yaw, 0)
    this.rider.moveTo(plus(to, SEAT))
  }

  hurt (amount) {
    this.battering += amount * 10
    if (this.battering <= BREAKS_AT) return amount
    this.#seat(null)
    this.world.drop(this.level, this.position, stack(this.type.name))
    this.remove()
    return amount
  }
}

module.exports = { Boat }
