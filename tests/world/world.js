// The state of the whole world, and its tick.
const { data, textTag } = require('./data')
const { Drop } = require('./entities/drop')
const { Mob } = require('./entities/mob')
const { Player } = require('./entities/player')
const { Level } = require('./land/level')
const terrains = require('./land/terrain')
const { tickSleep, getUp } = require('./rules/beds')
const { askToLogIn } = require('./rules/chat')
const { tickFurnaces } = require('./rules/containers')
const { sendWaypoints } = require('./rules/locator')
const { GAME_MODES } = require('./rules/modes')
const { COMMANDS } = require('./rules/signatures')
const { tickSpawning } = require('./rules/spawning')
const { tickBlocks } = require('./rules/updates')
const { seeded } = require('./space')

const RECORDS = ['chat_log', 'commands', 'refusals', 'kicks', 'violations', 'broken', 'placed', 'trampled', 'attacks', 'blocked', 'answers']
const LONGEST_RECORD = 20000
/** How far away a client is told of anything but a player. */
const TRACKING_RANGE = 64

const defaultSettings = lively => ({
  chat_relay: 'player',
  chat_format: '<{name}> {text}',
  whisper_format: '[{name} -> me] {text}',
  spam_kick: true,
  signed_chat_limit: null,
  resource_pack: null,
  code_of_conduct: null,
  password: null,
  dialog: null,
  authentication: null,
  enforce_secure_profile: false,
  login_query: null,
  status_version: null,
  hide_status: false,
  refuse_login: null,
  silent: false,
  reject_placements: null,
  reject_digs: null,
  spawn_protection: 0,
  claims: [],
  game_mode: 'survival',
  daylight_cycle: lively,
  regeneration: lively,
  keep_inventory: false,
  locator_bar: true,
  furnace_speed: 1,
  random_tick_speed: lively ? 3 : 0,
  fluids_flow: true,
  spawn_monsters: false,
  expect_violations: false
})

const listing = players => ({
  action: { add_player: true, update_game_mode: true, update_listed: true },
  data: players.map(({ uuid, username, gameMode }) =>
    ({ uuid, player: { name: username, properties: [] }, gamemode: GAME_MODES.indexOf(gameMode), listed: 1 }))
})

class World {
  /** `report` is told of each fault that should fail a test. A `save` takes the place of the terrain. */
  constructor ({ terrain = 'flat', save, spawn, seed = 0, viewDistance = 4, report }) {
    if (terrain !== 'flat' && terrain !== 'natural') throw new Error(`the terrain is flat or natural, not ${terrain}`)
    Object.assign(this, { save, viewDistance, report, age: 0, time: 1000, lastEntityId: 0 })
    this.settings = defaultSettings(terrain === 'natural' || Boolean(save))
    this.random = seeded(seed)
    this.entities = new Map()
    /** Replaced, never edited, so that a loop over it survives a kick. */
    this.players = []
    this.departed = new Map()
    this.clients = new Set()
    /** The UUID of each account that the session service has vouched for, by its name and the server's hash. */
    this.vouched = new Map()
    this.records = Object.fromEntries(RECORDS.map(name => [name, []]))
    this.connections = { total: 0, pings: 0, logins: 0 }
    const lands = { overworld: terrains[terrain](seed), the_nether: terrains.nether(terrain === 'natural'), the_end: terrains.end(), ...save?.lands }
    this.levels = Object.fromEntries(Object.entries(lands).map(([name, land]) => [name, new Level(this, name, land)]))
    /** The dimension in which players start. */
    this.home = this.levels[save?.dimension ?? 'overworld']
    save?.start(this.home, spawn)
    this.spawn = spawn ?? this.home.terrain.spawn
  }

  record (name, entry) {
    if (this.records[name].push(entry) > LONGEST_RECORD) this.records[name].shift()
  }

  findPlayer (name) {
    return this.players.find(player => player.username.toLowerCase() === String(name).toLowerCase())
  }

  summon (level, kind, at, options) {
    return this.add(new Mob(level, kind, at, options))
  }

  drop (level, at, item, options) {
    return item && this.add(new Drop(level, at, item, options))
  }

  /** With no client, the player is a puppet. */
  join (username, client, at = this.spawn, uuid = client?.uuid) {
    this.findPlayer(username)?.kick({ translate: 'multiplayer.disconnect.duplicate_login' })
    const player = new Player(this.home, at, username, client, client && this.departed.get(username))
    player.uuid = uuid ?? player.uuid
    const { viewDistance, settings: { enforce_secure_profile: enforcesSecureChat } } = this
    player.send('login', { ...data.loginPacket, entityId: player.id, viewDistance, simulationDistance: viewDistance, worldState: player.spawnInfo, enforcesSecureChat })
    player.send('declare_commands', COMMANDS)
    player.send('difficulty', { difficulty: 'normal', difficultyLocked: false })
    for (const other of this.players) {
      other.send('player_info', listing([player]))
      other.tell({ translate: 'multiplayer.player.joined', with: [username], color: 'yellow' })
    }
    this.players = [...this.players, this.add(player)]
    player.send('player_info', listing(this.players))
    player.sendSurroundings()
    if (!player.loggedIn) askToLogIn(player)
    return player
  }

  leave (player) {
    if (!this.players.includes(player)) return
    this.players = this.players.filter(other => other !== player)
    this.departed.set(player.username, player)
    getUp(player)
    player.inventory.close(false)
    player.remove()
    player.route?.arrive()
    for (const resolve of player.awaited.values()) resolve()
    for (const entity of this.entities.values()) entity.viewers.delete(player)
    for (const other of this.players) {
      other.send('player_remove', { players: [player.uuid] })
      other.tell({ translate: 'multiplayer.player.left', with: [player.username], color: 'yellow' })
    }
  }

  /** `reason` is a string or a text component. */
  kick (client, reason) {
    if (client.kicked) return
    client.kicked = true
    const text = typeof reason === 'string' ? reason : reason.translate ?? reason.text ?? ''
    this.record('kicks', { player: client.username ?? '', text })
    if (client.state === 'configuration') client.write('disconnect', { reason: textTag(reason) })
    client.end(text, client.state === 'login' ? JSON.stringify(typeof reason === 'string' ? { text } : reason) : textTag(reason))
    if (client.player) this.leave(client.player)
  }

  /** A breach of the protocol ends the connection. */
  violate (client, text, reason = `Protocol error: ${text}`) {
    if (client.kicked) return
    const entry = { player: client.username ?? '', text }
    this.record('violations', entry)
    if (!this.settings.expect_violations) this.report({ violation: entry })
    this.kick(client, reason)
  }

  setTime (ticks) {
    this.time = ticks
    for (const player of this.players) this.sendTime(player)
  }

  sendTime (player) {
    const clock = { id: 0, totalTicks: this.time, partialTick: 0, rate: Number(this.settings.daylight_cycle) }
    player.send('update_time', { age: BigInt(this.age), clockUpdates: [clock] })
  }

  tick () {
    this.age++
    if (this.settings.daylight_cycle) this.time++
    for (const entity of this.entities.values()) entity.tick()
    for (const level of Object.values(this.levels)) {
      tickFurnaces(level, this.settings.furnace_speed)
      tickBlocks(level)
    }
    tickSpawning(this)
    tickSleep(this)
    if (this.age % 20 === 0) for (const player of this.players) player.send('update_time', { age: BigInt(this.age), clockUpdates: [] })
    this.flush()
  }

  /** Tells every client what has changed. */
  flush () {
    for (const entity of this.entities.values()) {
      // As in the game, nobody is told where something went that has left their sight.
      for (const viewer of entity.viewers) if (!this.#isVisible(entity, viewer)) entity.hideFrom(viewer)
      entity.sendMovement()
    }
    for (const player of this.players) {
      if (player.client) this.#showArrivals(player)
      if (player.client?.state === 'play') sendWaypoints(player)
      player.sendChanges()
    }
  }

  #isVisible (entity, viewer) {
    const [x, , z] = viewer.position
    const range = Math.min(this.viewDistance * 16, entity.username ? Infinity : TRACKING_RANGE)
    return entity !== viewer && entity.level === viewer.level && Math.hypot(entity.position[0] - x, entity.position[2] - z) <= range
  }

  #showArrivals (viewer) {
    for (const entity of this.entities.values()) {
      if (!entity.viewers.has(viewer) && this.#isVisible(entity, viewer)) entity.showTo(viewer)
    }
  }

  add (entity) {
    this.entities.set(entity.id, entity)
    return entity
  }
}

module.exports = { World, RECORDS }
