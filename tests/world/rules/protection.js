// Land that a player may not touch: the spawn area, and other players' claims.
const { within } = require('../space')

/** As on a dedicated server that has an operator. Puppets count as operators. */
function isUnderSpawnProtection (player, [x, , z]) {
  const { spawn, settings, home } = player.world
  const gap = Math.max(Math.abs(x - Math.floor(spawn[0])), Math.abs(z - Math.floor(spawn[2])))
  return Boolean(player.client) && player.level === home && settings.spawn_protection > 0 && gap <= settings.spawn_protection
}

/** Tells the player, and returns the reason, if the cell is in the spawn area. */
function refuseAtSpawn (player, cell) {
  if (!isUnderSpawnProtection(player, cell)) return null
  player.tell({ translate: 'build.spawn_protection', with: [cell.join(', ')], color: 'red' }, true)
  return 'it is under spawn protection'
}

/** The same for a claim, in the words of the GriefPrevention plugin. `act` is `build here` or `use that`. */
function refuseInClaim (player, cell, act) {
  const claim = player.world.settings.claims.find(claim => claim.owner !== player.username && within(cell, claim))
  if (!claim) return null
  player.tell({ text: claim.message ?? `You don't have ${claim.owner}'s permission to ${act}.`, color: 'red' })
  return `${claim.owner} has claimed it`
}

module.exports = { isUnderSpawnProtection, refuseAtSpawn, refuseInClaim }
