// Entities and players. As in mineflayer, an entity that a script keeps stays up to date.
const { snapshot } = require('./host.cjs')
const { named } = require('./data.cjs')
const { point } = require('./vec3.cjs')

const DEGREE = Math.PI / 180

/** @type {WeakMap<object, Map<number, any>>} */
const byId = new WeakMap()

/** @param {number} id */
function inSight (id) {
  const state = snapshot()
  if (!byId.has(state)) byId.set(state, new Map([state.me, ...state.entities].map(facts => [facts.id, facts])))
  return byId.get(state)?.get(id)
}

class Entity {
  #lastSeen

  /** @param {any} facts */
  constructor (facts) {
    this.#lastSeen = facts
    /** @type {number} */
    this.id = facts.id
    /** @type {string} */
    this.name = facts.name
    /** @type {string} */
    this.type = facts.category
    /** @type {string | undefined} */
    this.username = facts.username ?? undefined
  }

  get #facts () { return (this.#lastSeen = inSight(this.id) ?? this.#lastSeen) }
  get position () { return point(this.#facts) }
  /** mineflayer's angles are radians, anticlockwise from north and up from level. */
  get yaw () { return (((180 - this.#facts.yaw) % 360 + 360) % 360) * DEGREE }
  get pitch () { return -this.#facts.pitch * DEGREE }
  get onGround () { return this.#facts.on_ground }
  get health () { return this.#facts.health ?? undefined }
  get isValid () { return inSight(this.id) !== undefined }
  get displayName () { return named('entities', this.name)?.displayName ?? this.name }
  get height () { return named('entities', this.name)?.height ?? 0 }

  toJSON () { return { ...this, position: this.position } }
}

/** So that `entity === bot.entity` means what it says. @type {Map<number, Entity>} */
const known = new Map()

/** @param {any} facts @returns {Entity} */
function entityOf (facts) {
  const entity = known.get(facts.id) ?? new Entity(facts)
  known.set(facts.id, entity)
  return entity
}

const me = () => entityOf(snapshot().me)
/** @returns {Entity[]} */
const others = () => snapshot().entities.map(entityOf)
const entities = () => Object.fromEntries([me(), ...others()].map(entity => [entity.id, entity]))

/** @param {string} username */
const player = username => ({
  username,
  get entity () { return [me(), ...others()].find(entity => entity.username === username) ?? null }
})

const players = () => Object.fromEntries(snapshot().players.map((/** @type {string} */ name) => [name, player(name)]))

/** @param {(entity: Entity) => unknown} matches */
function nearestEntity (matches = () => true) {
  const here = me().position
  const found = others().filter(matches).map(entity => ({ entity, distance: entity.position.distanceTo(here) }))
  return found.sort((a, b) => a.distance - b.distance)[0]?.entity ?? null
}

/** @param {any} entity @returns {number} */
function idOf (entity) {
  if (Number.isInteger(entity?.id)) return entity.id
  throw new TypeError(`Expected an entity, but got ${entity}. Is it out of sight?`)
}

module.exports = { me, entities, players, nearestEntity, idOf }
