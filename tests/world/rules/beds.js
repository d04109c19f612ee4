// Sleeping through the night.
const { changed } = require('../data')
const { plus, toWire } = require('../space')
const { otherHalf, setWhole } = require('./blocks')

const [DUSK, DAWN] = [12542, 23460]
const TICKS_TO_FALL_ASLEEP = 100
const POSE = { standing: 0, sleeping: 2 }
const WAKE_ANIMATION = 2

function whyAwake (player, cell, bed) {
  const { world, level, position } = player
  const near = (point, wide, tall) => point.every((v, i) => Math.abs(v - cell[i] - (i === 1 ? 0 : 0.5)) <= (i === 1 ? tall : wide))
  const time = world.time % 24000
  if (bed.properties.occupied === 'true') return 'occupied'
  if (!near(position, 4, 2)) return 'too_far_away'
  if (level.name !== 'overworld' || time < DUSK || time >= DAWN) return 'no_sleep'
  return [...world.entities.values()].some(mob => mob.hostile && mob.level === level && near(mob.position, 8, 5)) ? 'not_safe' : null
}

function lieDown (player, clicked, bed) {
  const cell = bed.properties.part === 'head' ? clicked : otherHalf(clicked, bed)[0]
  const reason = whyAwake(player, cell, bed)
  if (reason) return player.tell({ translate: `block.minecraft.bed.${reason}` }, true)
  setWhole(player.level, clicked, changed(bed, { occupied: true }))
  player.bed = { cell, since: player.world.age, from: player.position }
  player.home = player.position
  player.setMetadata('pose', 'pose', POSE.sleeping)
  player.setMetadata('sleeping_pos', 'optional_block_pos', toWire(cell))
  player.teleport(plus(cell, [0.5, 0.6875, 0.5]))
}

function getUp (player) {
  if (!player.bed) return
  const { cell, from } = player.bed
  const bed = player.level.block(cell)
  player.bed = null
  if (bed.name.endsWith('_bed')) setWhole(player.level, cell, changed(bed, { occupied: false }))
  player.broadcast('animation', { entityId: player.id, animation: WAKE_ANIMATION })
  player.setMetadata('pose', 'pose', POSE.standing)
  player.setMetadata('sleeping_pos', 'optional_block_pos', undefined)
  player.teleport(from)
}

/** Morning comes once every player with a client is asleep. */
function tickSleep (world) {
  const clients = world.players.filter(player => player.client)
  if (clients.length > 0 && clients.every(({ bed }) => bed && world.age - bed.since >= TICKS_TO_FALL_ASLEEP)) {
    world.setTime(world.time - world.time % 24000 + 24000)
  }
  if (world.time % 24000 < DUSK) clients.forEach(getUp)
}

module.exports = { lieDown, getUp, tickSleep }
