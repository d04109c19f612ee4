// A player: one with a client, or a puppet without.
const { nameToMcOfflineUUID } = require('minecraft-protocol/src/datatypes/uuid')
const { data, registryId, textTag } = require('../data')
const { chunkKey } = require('../land/level')
const { sendAttributes, tickEffects } = require('../rules/attributes')
const { getUp } = require('../rules/beds')
const { askToLogIn } = require('../rules/chat')
const { Inventory } = require('../rules/inventory')
const { armourPoints, toSlot, worn } = require('../rules/items')
const { isInvulnerable, sendAbilities } = require('../rules/modes')
const { tickPortal } = require('../rules/portals')
const { tickSurvival, FULL_AIR } = require('../rules/survival')
const { blocks } = require('../rules/using')
const { plus, boxAt, distance, toWire } = require('../space')
const { Entity } = require('./entity')

const BYPASSES_ARMOUR = /^(generic|fall|drown|starve|on_fire|in_wall|out_of_world|magic)/
const BYPASSES_INVULNERABILITY = /^(generic_kill|out_of_world)$/
const DEATH_MESSAGES = { mob_attack: 'mob', player_attack: 'player', arrow: 'arrow', player_explosion: 'explosion.player', fall: 'fall', drown: 'drown', lava: 'lava', on_fire: 'onFire', in_fire: 'inFire', in_wall: 'inWall' }
const WALKING_SPEED = 0.215
const NO_LIGHT = { skyLightMask: [], blockLightMask: [], emptySkyLightMask: [], emptyBlockLightMask: [], skyLight: [], blockLight: [] }

class Player extends Entity {
  /** `before` is the same player as they last left. */
  constructor (level, position, username, client, before) {
    super(before?.level ?? level, 'player', before?.position ?? position)
    this.username = username
    this.uuid = nameToMcOfflineUUID(username)
    this.client = client
    this.gameMode = before?.gameMode ?? this.world.settings.game_mode
    this.inventory = new Inventory(this, before?.inventory.slots)
    this.loggedIn = !client || !this.world.settings.password || Boolean(client.gavePassword)
    this.chunks = new Map()
    /** What to run when the client answers a teleport or a ping, by its id. */
    this.awaited = new Map()
    Object.assign(this, { lastAwaited: 0, clientTicks: 0, linesHeard: 0, unacknowledged: 0, deaths: before?.deaths ?? 0, home: before?.home })
    this.#revive()
    if (!before) return
    if (before.health === 0) this.#goHome()
    else Object.assign(this, { food: before.food, saturation: before.saturation }).setHealth(before.health)
  }

  get label () {
    return this.username
  }

  get box () {
    return boxAt(this.position, this.type.width, this.sneaking ? 1.5 : this.type.height)
  }

  get eyes () {
    return plus(this.position, [0, this.sneaking ? 1.27 : 1.62, 0])
  }

  send (name, packet) {
    this.client?.write(name, packet)
  }

  broadcast (name, packet) {
    super.broadcast(name, packet)
    if (this.world.entities.has(this.id)) this.send(name, packet)
  }

  tell (text, isActionBar = false) {
    this.send('system_chat', { content: textTag(text), isActionBar })
  }

  /** Notes a well-formed action that the rules do not allow. */
  refuse (text) {
    this.world.record('refusals', { player: this.username, text })
  }

  violate (text, reason) {
    this.world.violate(this.client, text, reason)
  }

  kick (reason) {
    if (this.client) this.world.kick(this.client, reason)
    this.world.leave(this)
  }

  acknowledge (sequenceId) {
    this.send('acknowledge_player_digging', { sequenceId })
  }

  now () {
    return { time: performance.now(), ticks: this.clientTicks }
  }

  /** A busy machine delivers packets in bursts, so the client's own count of ticks stands beside the clock. */
  ticksSince (then) {
    return Math.max((performance.now() - then.time) / 50, this.clientTicks - then.ticks)
  }

  /** Resolves once the client has handled everything sent so far, or has left. */
  caughtUp () {
    if (!this.client || this.client.muted || this.client.ended) return Promise.resolve()
    this.send('ping', { id: ++this.lastAwaited })
    return new Promise(resolve => this.awaited.set(this.lastAwaited, resolve))
  }

  teleport (to) {
    this.moveTo(to)
    this.fallen = 0
    if (!this.client) return
    this.teleporting = ++this.lastAwaited
    this.send('position', { teleportId: this.teleporting, ...toWire(to), dx: 0, dy: 0, dz: 0, yaw: 0, pitch: 0, flags: { yaw: true, pitch: true } })
    this.sendChunks()
  }

  /** Resolves when a puppet arrives. */
  walk (to) {
    this.route?.arrive()
    return new Promise(resolve => { this.route = { to, arrive: resolve } })
  }

  toss (item) {
    const [yaw, pitch] = [this.yaw, this.pitch].map(degrees => degrees * Math.PI / 180)
    const velocity = [-Math.sin(yaw) * Math.cos(pitch) * 0.3, 0.1 - Math.sin(pitch) * 0.3, Math.cos(yaw) * Math.cos(pitch) * 0.3]
    this.world.drop(this.level, plus(this.eyes, [0, -0.3, 0]), item, { velocity, delayTicks: 40 })
  }

  get spawnInfo () {
    const { name } = this.level
    return { ...data.loginPacket.worldState, dimension: registryId('dimension_type', name), name: `minecraft:${name}`, gamemode: this.gameMode, isFlat: false, seaLevel: 63 }
  }

  /** Everything that a client needs after a login or a respawn. */
  sendSurroundings () {
    this.chunks.clear()
    this.centre = this.shownVitals = this.waypoints = null
    this.hasLoaded = false
    this.shownAttributes = {}
    sendAbilities(this)
    this.send('spawn_position', { globalPos: { dimensionName: 'minecraft:overworld', location: toWire(this.world.spawn.map(Math.floor)) }, yaw: 0, pitch: 0 })
    this.send('held_item_slot', { slot: this.inventory.selected })
    this.send('entity_metadata', { entityId: this.id, metadata: [...this.metadata.values()] })
    this.world.sendTime(this)
    this.inventory.sendAll()
    this.send('game_state_change', { reason: 'level_chunks_load_start', gameMode: 0 })
    this.teleport(this.position)
    this.world.flush()
  }

  sendChunks () {
    const [chunkX, chunkZ] = [0, 2].map(axis => Math.floor(this.position[axis] / 16))
    if (!this.client || this.centre === chunkKey(chunkX, chunkZ)) return
    this.centre = chunkKey(chunkX, chunkZ)
    const radius = this.world.viewDistance
    const ring = ([x, z]) => Math.max(Math.abs(x - chunkX), Math.abs(z - chunkZ))
    this.send('update_view_position', { chunkX, chunkZ })
    for (const [key, chunk] of this.chunks) {
      if (ring(chunk) > radius + 1 && this.chunks.delete(key)) this.send('unload_chunk', { chunkX: chunk[0], chunkZ: chunk[1] })
    }
    const wanted = []
    for (let x = chunkX - radius; x <= chunkX + radius; x++) {
      for (let z = chunkZ - radius; z <= chunkZ + radius; z++) if (!this.chunks.has(chunkKey(x, z))) wanted.push([x, z])
    }
    // The player's own chunk goes last, so a client that has spawned has its whole view.
    for (const [x, z] of wanted.sort((a, b) => ring(b) - ring(a))) {
      this.chunks.set(chunkKey(x, z), [x, z])
      this.send('map_chunk', { x, z, heightmaps: [], chunkData: this.level.column(x, z).encode(), blockEntities: [], ...NO_LIGHT })
    }
  }

  sendChanges () {
    this.sendChunks()
    this.inventory.sendChanges()
    sendAttributes(this)
    const vitals = `${this.health} ${this.food} ${this.saturation === 0}`
    if (vitals !== this.shownVitals) this.send('update_health', { health: this.health, food: this.food, foodSaturation: this.saturation })
    this.shownVitals = vitals
    const equipment = this.#equipment()
    if (equipment.some((item, i) => item !== this.shownEquipment?.[i])) for (const viewer of this.viewers) this.#showEquipment(viewer)
    this.shownEquipment = equipment
  }

  showTo (viewer) {
    super.showTo(viewer)
    this.#showEquipment(viewer)
  }

  tick () {
    if (this.health === 0) return !this.client && this.respawn()
    if (!this.loggedIn) return this.world.age % 100 === 0 && askToLogIn(this)
    if (this.route) this.#stepAlongRoute()
    tickEffects(this)
    tickSurvival(this)
    if (this.client && this.health > 0) tickPortal(this)
  }

  hurt (amount, cause, by) {
    if (blocks(this, amount, cause, by?.position)) return 0
    return isInvulnerable(this) && !BYPASSES_INVULNERABILITY.test(cause) ? 0 : super.hurt(amount, cause, by)
  }

  setHealth (health) {
    super.setHealth(Math.min(20, health))
  }

  absorb (amount, cause) {
    getUp(this)
    if (BYPASSES_ARMOUR.test(cause)) return amount
    const { slots } = this.inventory
    const points = slots.slice(5, 9).reduce((sum, item) => sum + armourPoints(item), 0)
    for (let slot = 5; slot < 9; slot++) slots[slot] = worn(slots[slot], Math.max(1, Math.floor(amount / 4)), this)
    this.exhaustion += 0.1
    return amount * (1 - Math.min(20, Math.max(points / 5, points - amount / 2)) / 25)
  }

  knockBack (velocity) {
    this.send('entity_velocity', { entityId: this.id, velocity: toWire(velocity) })
  }

  die (cause, by) {
    const { world, inventory } = this
    const killer = by ? [by.username ?? { translate: `entity.minecraft.${by.label}` }] : []
    const message = { translate: `death.attack.${DEATH_MESSAGES[cause] ?? 'generic'}`, with: [this.username, ...killer] }
    this.deaths++
    this.send('death_combat_event', { playerId: this.id, message: textTag(message) })
    for (const player of world.players) player.tell(message)
    inventory.close(true)
    if (world.settings.keep_inventory) return
    const scatter = () => (world.random() - 0.5) * 0.2
    for (const item of inventory.slots.slice(1)) world.drop(this.level, plus(this.position, [0, 1, 0]), item, { velocity: [scatter(), 0.2, scatter()], delayTicks: 40 })
    inventory.slots.fill(null)
  }

  respawn () {
    this.#goHome()
    this.#reappear(0, () => this.#revive())
  }

  changeDimension (level, at = level.terrain.spawn) {
    this.inventory.close(true)
    this.level = level
    this.position = at
    this.#reappear(3)
  }

  #reappear (copyMetadata, reset) {
    for (const viewer of this.viewers) this.hideFrom(viewer)
    for (const entity of this.world.entities.values()) entity.hideFrom(this)
    this.send('respawn', { worldState: this.spawnInfo, copyMetadata })
    reset?.()
    this.sendSurroundings()
  }

  #goHome () {
    this.level = this.world.home
    this.position = this.home ?? this.world.spawn
  }

  #revive () {
    Object.assign(this, { food: 20, saturation: 5, exhaustion: 0, hungerTicks: 0, air: FULL_AIR, fireTicks: 0, fallen: 0, hoverTicks: 0 })
    Object.assign(this, { eating: null, using: null, digging: null, bed: null, sneaking: false, sprinting: false, onGround: true })
    Object.assign(this, { effects: new Map(), shownAttributes: {}, stride: 0, lastStride: 0, longestStride: 0 })
    this.metadata.clear()
    this.setHealth(20)
  }

  #stepAlongRoute () {
    const { to, arrive } = this.route
    const share = WALKING_SPEED / distance(this.position, to)
    this.face(Math.atan2(this.position[0] - to[0], to[2] - this.position[2]) * 180 / Math.PI, 0)
    this.moveTo(share >= 1 ? to : this.position.map((v, i) => v + (to[i] - v) * share))
    if (share < 1) return
    this.route = null
    arrive()
  }

  /** In the protocol's order: both hands, then the armour from the feet up. */
  #equipment () {
    return [this.inventory.handSlot(), 45, 8, 7, 6, 5].map(slot => this.inventory.slots[slot])
  }

  #showEquipment (viewer) {
    viewer.send('entity_equipment', { entityId: this.id, equipments: this.#equipment().map((item, slot) => ({ slot, item: toSlot(item) })) })
  }
}

module.exports = { Player }
