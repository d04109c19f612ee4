// Checking where clients say that they are.
const { isWet } = require('../data')
const { boxAt, grown, distance, cellsBetween, fromWire } = require('../space')
const { getUp } = require('./beds')

const LONGEST_STEP = 10
const LONGEST_HOVER_TICKS = 80
const BREAKS_A_FALL = /^(ladder|vine|scaffolding|cobweb|lava|slime_block|powder_snow)$/

/** The blocks that a box touches. */
const touched = (level, box) => [...cellsBetween(box.slice(0, 3), box.slice(3))].map(cell => level.block(cell))

/** As in vanilla, a player who is already inside a block may move on through it. */
function entersBlock (player, to) {
  // A swimmer is only 0.6 tall, and a sneaking player 1.5.
  const height = isWet(player.level.block(to)) ? 0.6 : 1.5
  const [before, after] = [player.position, to].map(at => player.level.obstacles(grown(boxAt(at, 0.6, height), -0.02)).map(String))
  return after.some(obstacle => !before.includes(obstacle))
}

function trackFall (player, rise, onGround) {
  const around = touched(player.level, grown(player.box, -0.001))
  if (around.some(block => isWet(block) || BREAKS_A_FALL.test(block.name))) player.fallen = 0
  else if (rise < 0) player.fallen -= rise
  if (!onGround) return
  const damage = Math.floor(player.fallen + 1e-6 - 3)
  player.fallen = 0
  if (damage > 0) player.hurt(damage, 'fall')
}

function move (player, packet) {
  if (![packet.x, packet.y, packet.z, packet.yaw, packet.pitch].every(v => v === undefined || Number.isFinite(v))) {
    return player.violate('moved to a place that is not a number')
  }
  if (player.teleporting) return
  if (packet.yaw !== undefined) player.face(packet.yaw, packet.pitch)
  const [from, to] = [player.position, packet.x === undefined ? player.position : fromWire(packet)]
  const step = distance(from, to)
  if (player.bed || !player.loggedIn) return step > 1 && player.teleport(from)
  if (step > LONGEST_STEP || (step > 0 && entersBlock(player, to))) {
    player.refuse(`moved ${step > LONGEST_STEP ? 'too quickly' : 'into a block'}, to ${to.map(v => v.toFixed(2))}`)
    return player.teleport(from)
  }
  const { onGround } = packet.flags
  const rise = to[1] - from[1]
  if (player.onGround && !onGround && rise > 0) player.exhaustion += player.sprinting ? 0.2 : 0.05
  if (player.sprinting && onGround) player.exhaustion += step * 0.1
  player.moveTo(to)
  player.onGround = onGround
  trackFall(player, rise, onGround)
  const hovering = rise > -0.03125 && touched(player.level, grown(player.box, 0.0625, 0.55)).every(block => block.name === 'air')
  player.hoverTicks = hovering ? player.hoverTicks + 1 : 0
  if (player.hoverTicks > LONGEST_HOVER_TICKS) player.kick({ translate: 'multiplayer.disconnect.flying' })
}

const packets = {
  position: move,
  position_look: move,
  look: move,
  flying: move,

  player_input (player, { inputs }) {
    player.sneaking = inputs.shift
  },

  entity_action (player, { actionId }) {
    if (actionId === 'stop_sleeping') getUp(player)
    if (actionId === 'start_sprinting' || actionId === 'stop_sprinting') player.sprinting = actionId === 'start_sprinting'
  }
}

module.exports = { packets, touched }
