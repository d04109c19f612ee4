// What proxies, plugins and anti-cheats do to a client that a plain server does not.
const { play } = require('./connection')
const { data } = require('./data')
const { TICKET, next } = require('./login')

/** As a proxy moves a player to another of its servers. That one numbers its kinds of damage the other way round. */
async function reconfigure (player) {
  const { client, world } = player
  const registries = data.loginPacket.dimensionCodec
  client.removeAllListeners('packet')
  world.leave(player)
  client.write('start_configuration', {})
  await next(client, 'configuration_acknowledged')
  client.state = 'configuration'
  registries['minecraft:damage_type'].entries.reverse()
  for (const registry of Object.values(registries)) client.write('registry_data', registry)
  client.write('finish_configuration', {})
  await next(client, 'finish_configuration')
  client.state = 'play'
  play(world, client)
}

/** As Paper shows a new skin: a respawn into the same dimension, with no chunks or entities after it. */
function refresh (player) {
  player.send('respawn', { worldState: player.spawnInfo, copyMetadata: 3 })
  player.hasLoaded = false
  player.teleport(player.position)
  player.send('game_state_change', { reason: 'level_chunks_load_start', gameMode: 0 })
  player.inventory.sendAll()
  player.shownVitals = null
}

function transfer (player, host, port, ticket) {
  player.send('store_cookie', { key: TICKET, value: Buffer.from(ticket) })
  player.send('transfer', { host, port })
}

/** As the Grim anti-cheat does, between two pings. Resolves to the client's answers, in their order. */
async function teleportBetweenPings (player, to) {
  const answers = []
  const note = (packet, { name }) => {
    if (name === 'pong' || (answers.length > 0 && /^(teleport_confirm|position_look)$/.test(name))) answers.push(name)
  }
  player.client.prependListener('packet', note)
  // Sent as one write, so that no tick of the client's comes between them.
  player.client.socket.cork()
  const first = player.caughtUp()
  player.teleport(to)
  const second = player.caughtUp()
  setTimeout(() => player.client.socket.uncork(), 50)
  await Promise.all([first, second])
  player.client.off('packet', note)
  return answers
}

module.exports = { reconfigure, refresh, transfer, teleportBetweenPings }
