// Checking where clients say that they are.
const { STEP, isAir, isWet, stateOf } = require('../data')
const { plus, cellOf, boxAt, grown, distance, cellsBetween, fromWire } = require('../space')
const { tags } = require('../tags')
const { getUp } = require('./beds')
const { destroy, isSupported } = require('./blocks')
const { isInvulnerable } = require('./modes')

const LONGEST_STEP = 10
const LONGEST_HOVER_TICKS = 80
const POSE = { standing: 0, crouching: 5 }

const breaksAFall = block => isWet(block) || tags.fall_damage_resetting.has(block.name) || /^(lava|slime_block|powder_snow)$/.test(block.name)

/** The blocks that a box touches. */
const touched = (level, box) => [...cellsBetween(box.slice(0, 3), box.slice(3))].map(cell => level.block(cell))

/** As in vanilla, a player who is already inside a block may move on through it. */
function entersBlock (player, to) {
  // A swimmer is only 0.6 tall, and a sneaking player 1.5.
  const height = isWet(player.level.block(to)) ? 0.6 : 1.5
  const [before, after] = [player.position, to].map(at => player.level.obstacles(grown(boxAt(at, 0.6, height), -0.02)).map(String))
  return after.some(obstacle => !before.includes(obstacle))
}

/** A landing turns farmland to dirt: never from half a block, and always from one and a half. */
function trample (player) {
  const { level, world } = player
  const cell = cellOf(plus(player.position, [0, -0.2, 0]))
  if (level.block(cell).name !== 'farmland' || player.fallen <= 0.5 || world.random() >= player.fallen - 0.5) return
  world.record('trampled', { player: player.username, block: 'farmland', at: cell })
  level.set(cell, stateOf('dirt'))
  const above = plus(cell, STEP.up)
  if (!isSupported(level, above, level.block(above))) destroy(level, above, true)
  // Dirt is taller than farmland.
  player.teleport(player.position.with(1, cell[1] + 1))
}

/** Vanilla wraps the yaw and keeps the pitch between straight up and straight down. */
function look (player, yaw, pitch) {
  player.face(yaw - 360 * Math.floor((yaw + 180) / 360), Math.max(-90, Math.min(90, pitch)))
}

function sneak (player, sneaking) {
  if (sneaking !== player.sneaking && !player.bed) player.setMetadata('pose', 'pose', sneaking ? POSE.crouching : POSE.standing)
  player.sneaking = sneaking
}

function trackFall (player, rise, onGround) {
  const around = touched(player.level, grown(player.box, -0.001))
  if (around.some(breaksAFall)) player.fallen = 0
  else if (rise < 0) player.fallen -= rise
  if (!onGround) return
  const damage = Math.floor(player.fallen + 1e-6 - 3)
  trample(player)
  player.fallen = 0
  if (damage > 0) player.hurt(damage, 'fall')
}

function move (player, packet) {
  if (![packet.x, packet.y, packet.z, packet.yaw, packet.pitch].every(v => v === undefined || Number.isFinite(v))) {
    return player.violate('moved to a place that is not a number')
  }
  if (packet.yaw !== undefined) look(player, packet.yaw, packet.pitch)
  if (player.teleporting || player.boat) return
  const [from, to] = [player.position, packet.x === undefined ? player.position : fromWire(packet)]
  const step = distance(from, to)
  if (player.bed || !player.loggedIn) return step > 1 && player.teleport(from)
  if (step > LONGEST_STEP || (step > 0 && player.gameMode !== 'spectator' && entersBlock(player, to))) {
    player.refuse(`moved ${step > LONGEST_STEP ? 'too quickly' : 'into a block'}, to ${to.map(v => v.toFixed(2))}`)
    return player.teleport(from)
  }
  const { onGround } = packet.flags
  const rise = to[1] - from[1]
  if (player.onGround && !onGround && rise > 0) player.exhaustion += player.sprinting ? 0.2 : 0.05
  if (player.sprinting && onGround) player.exhaustion += step * 0.1
  player.moveTo(to)
  player.stride = Math.hypot(to[0] - from[0], to[2] - from[2])
  player.onGround = onGround
  trackFall(player, rise, onGround)
  const hovering = rise > -0.03125 && touched(player.level, grown(player.box, 0.0625, 0.55)).every(isAir)
  player.hoverTicks = hovering && !isInvulnerable(player) ? player.hoverTicks + 1 : 0
  if (player.hoverTicks > LONGEST_HOVER_TICKS) player.kick({ translate: 'multiplayer.disconnect.flying' })
}

const packets = {
  position: move,
  position_look: move,
  look: move,
  flying: move,
  vehicle_move: (player, packet) => player.boat?.steer(packet),
  /** It only shows the oars moving. */
  steer_boat () {},

  player_input: (player, { inputs }) => sneak(player, inputs.shift),

  entity_action (player, { actionId }) {
    if (actionId === 'stop_sleeping') getUp(player)
    if (actionId === 'start_sprinting' || actionId === 'stop_sprinting') player.sprinting = actionId === 'start_sprinting'
  }
}

module.exports = { packets, touched, look, sneak }
