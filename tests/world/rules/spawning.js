// Monsters that appear in the dark, and go again.
const { isAir } = require('../data')
const { plus, distance } = require('../space')
const { hasBlockLight, hasSkyLight, seesSky, skyDarkness } = require('./light')

/** The game's weights for the plains. */
const MONSTERS = [['zombie', 95], ['skeleton', 100], ['creeper', 100], ['spider', 100]]
/** The game allows 70 in the 289 chunks around a player, and fewer in proportion where fewer are loaded. */
const CAP_PER_CHUNK = 70 / 289
const NEAREST = 24
const LINGERS_WITHIN = 32
const FARTHEST = 128

/** An entry of `[value, weight]` pairs. */
function weighted (random, entries) {
  let left = random() * entries.reduce((sum, [, weight]) => sum + weight, 0)
  return entries.find(([, weight]) => (left -= weight) < 0)[0]
}

function isDark (level, cell) {
  const { world } = level
  const tolerated = Math.floor(world.random() * 8)
  const isSunlit = hasSkyLight(level, cell, Math.min(16, tolerated + 1 + skyDarkness(world.time)))
  return !isSunlit && !hasBlockLight(level, cell)
}

/** One try each tick, at a random height. A generated land has no caves, so it tries near the player's own. */
function trySpawning (player) {
  const { world, level } = player
  const around = range => Math.floor((world.random() * 2 - 1) * range)
  const cell = plus(player.position.map(Math.floor), [around(world.viewDistance * 16), around(12), around(world.viewDistance * 16)])
  const floor = level.block(plus(cell, [0, -1, 0]))
  const hasRoom = [0, 1].every(up => isAir(level.block(plus(cell, [0, up, 0])))) && floor.type.filterLight === 15 && floor.shapes.length > 0
  const isAlone = world.players.every(other => other.level !== level || distance(other.position, cell) >= NEAREST)
  if (hasRoom && isAlone && isDark(level, cell)) world.summon(level, weighted(world.random, MONSTERS), plus(cell, [0.5, 0, 0.5]), { wild: true })
}

function tickSpawning (world) {
  if (!world.settings.spawn_monsters) return
  const monsters = [...world.entities.values()].filter(entity => entity.wild)
  const players = world.players.filter(player => player.client && player.level.name === 'overworld')
  for (const monster of monsters) {
    const gap = Math.min(...players.map(player => distance(player.position, monster.position)))
    if (gap > FARTHEST || (gap > LINGERS_WITHIN && world.age - monster.born > 600 && world.random() < 1 / 800)) monster.remove()
    const burns = /^(zombie|skeleton)$/.test(monster.type.name) && world.age % 20 === 0 && skyDarkness(world.time) < 4
    if (burns && seesSky(monster.level, plus(monster.position, [0, 1.6, 0]))) monster.hurt(1, 'on_fire')
  }
  if (monsters.length < CAP_PER_CHUNK * (2 * world.viewDistance + 1) ** 2 * players.length) players.forEach(trySpawning)
}

module.exports = { tickSpawning, weighted }
