// The vec3 package's class, and the check that every position passes.
const { strict } = require('./strict.cjs')

/** @typedef {{x: number, y: number, z: number}} Point */

class Vec3 {
  x
  y
  z

  constructor (x = 0, y = 0, z = 0) {
    this.x = x
    this.y = y
    this.z = z
  }

  /** @param {number} x @param {number} y @param {number} z */
  set (x, y, z) { return Object.assign(this, { x, y, z }) }
  /** @param {Point} other */
  update (other) { return this.set(other.x, other.y, other.z) }
  /** @param {number} dx @param {number} dy @param {number} dz */
  translate (dx, dy, dz) { return this.set(this.x + dx, this.y + dy, this.z + dz) }
  /** @param {Point} other */
  add (other) { return this.translate(other.x, other.y, other.z) }
  /** @param {Point} other */
  subtract (other) { return this.translate(-other.x, -other.y, -other.z) }
  /** @param {number} factor */
  scale (factor) { return this.set(this.x * factor, this.y * factor, this.z * factor) }
  floor () { return this.set(Math.floor(this.x), Math.floor(this.y), Math.floor(this.z)) }
  round () { return this.set(Math.round(this.x), Math.round(this.y), Math.round(this.z)) }
  normalize () { return this.scale(1 / (this.norm() || 1)) }

  clone () { return new Vec3(this.x, this.y, this.z) }
  /** @param {number} dx @param {number} dy @param {number} dz */
  offset (dx, dy, dz) { return new Vec3(this.x + dx, this.y + dy, this.z + dz) }
  /** @param {Point} other */
  plus (other) { return this.clone().add(other) }
  /** @param {Point} other */
  minus (other) { return this.clone().subtract(other) }
  /** @param {number} factor */
  scaled (factor) { return this.clone().scale(factor) }
  floored () { return this.clone().floor() }
  rounded () { return this.clone().round() }
  unit () { return this.clone().normalize() }
  abs () { return new Vec3(Math.abs(this.x), Math.abs(this.y), Math.abs(this.z)) }
  /** @param {Point} other */
  min ({ x, y, z }) { return new Vec3(Math.min(this.x, x), Math.min(this.y, y), Math.min(this.z, z)) }
  /** @param {Point} other */
  max ({ x, y, z }) { return new Vec3(Math.max(this.x, x), Math.max(this.y, y), Math.max(this.z, z)) }
  /** @param {Point} other */
  cross ({ x, y, z }) { return new Vec3(this.y * z - this.z * y, this.z * x - this.x * z, this.x * y - this.y * x) }

  /** @param {Point} other */
  dot ({ x, y, z }) { return this.x * x + this.y * y + this.z * z }
  norm () { return Math.sqrt(this.dot(this)) }
  /** @param {Point} other */
  distanceSquared ({ x, y, z }) { return (this.x - x) ** 2 + (this.y - y) ** 2 + (this.z - z) ** 2 }
  /** @param {Point} other */
  distanceTo (other) { return Math.sqrt(this.distanceSquared(other)) }
  /** @param {Point} other */
  xzDistanceTo ({ x, z }) { return Math.hypot(this.x - x, this.z - z) }
  /** @param {Point} other */
  manhattanDistanceTo ({ x, y, z }) { return Math.abs(this.x - x) + Math.abs(this.y - y) + Math.abs(this.z - z) }
  /** @param {Point} other */
  equals (other, error = 0) { return this.minus(other).abs().toArray().every(gap => gap <= error) }
  toArray () { return [this.x, this.y, this.z] }
  toString () { return `(${this.x}, ${this.y}, ${this.z})` }
}

// Beneath the class, so that only a missing member pays for the proxy.
Object.setPrototypeOf(Vec3.prototype, strict('Vec3', {}, Vec3.prototype))

/** A copy of a position, or of the position of a block or an entity. @param {any} value @returns {Vec3} */
function point (value) {
  const { x, y, z } = value && typeof value === 'object' && 'position' in value ? value.position : value ?? {}
  if ([x, y, z].every(Number.isFinite)) return new Vec3(x, y, z)
  const given = value == null ? `${value}. Did a search find nothing?` : `x ${x}, y ${y}, z ${z}.`
  throw new TypeError(`Expected a position with numbers x, y and z, but got ${given}`)
}

/** The block that a position is in, as a tool's arguments. @param {unknown} value @returns {Point} */
const cell = value => ({ ...point(value).floor() })

module.exports = { Vec3, point, cell }
