// A client's way in: the status ping, login, configuration, and the checks on every packet.
const { randomUUID } = require('node:crypto')
const { holdBehindDialog } = require('./dialogs')
const { screenLogin } = require('./login')

const ACTIONS = Object.assign({}, ...['animals', 'benches', 'clicks', 'combat', 'digging', 'movement', 'placing', 'using'].map(name => require(`./rules/${name}`).packets))
const MOVES = require('./rules/movement').packets
/** Packets that a player may send even when dead or not logged in. */
const ALWAYS = {
  ...require('./rules/chat').packets,
  tick_end (player) {
    player.clientTicks++
    player.lastStride = player.stride
    player.longestStride = Math.max(player.longestStride, player.stride)
    player.stride = 0
  },
  client_command: (player, { actionId }) => actionId === 'perform_respawn' && player.health === 0 && player.respawn(),
  ping_request: (player, { id }) => player.send('ping_response', { id }),
  player_loaded (player) {
    player.hasLoaded = true
  },
  held_item_slot: ACTIONS.held_item_slot,
  teleport_confirm (player, { teleportId }) {
    if (teleportId === player.teleporting) player.teleporting = null
  },
  pong (player, { id }) {
    player.awaited.get(id)?.()
    player.awaited.delete(id)
  }
}
/** Packets that ask nothing of the world. Any other that it has no rule for is refused. */
const IDLE = new Set(['keep_alive', 'settings', 'custom_payload', 'chunk_batch_received', 'resource_pack_receive', 'cookie_response', 'configuration_acknowledged', 'custom_click_action', 'abilities', 'recipe_book'])
const PACK = { declined: 1, accepted: 3, downloaded: 4 }

/** The socket stays open, but nothing passes either way. */
function mute (client) {
  client.muted = true
  client.framer.unpipe(client.socket).resume()
  client.socket.unpipe(client.splitter).resume()
}

/** Applies the `silent` setting. A muted client has lost packets, so it is dropped when the silence ends. */
function applySilence (world) {
  for (const client of world.clients) {
    if (world.settings.silent) mute(client)
    else if (client.muted) client.socket.destroy()
  }
}

/** minecraft-protocol forgives short packets and trailing bytes. Vanilla does not. */
function parseStrictly (world, client) {
  const { deserializer, state } = client
  const parse = deserializer.parsePacketBuffer.bind(deserializer)
  deserializer.parsePacketBuffer = bytes => {
    try {
      const packet = parse(bytes)
      if (typeof packet.data.name !== 'string') throw new Error('its id is unknown')
      if (packet.metadata.size !== bytes.length) throw new Error(`${packet.data.name} has ${bytes.length - packet.metadata.size} bytes too many`)
      return packet
    } catch (error) {
      world.violate(client, `malformed ${state} packet ${bytes.subarray(0, 32).toString('hex')}: ${error.message}`)
      throw Object.assign(error, { partialReadError: true })
    }
  }
}

function pushResourcePack (world, client, forced) {
  client.write('add_resource_pack', { uuid: randomUUID(), url: `http://127.0.0.1:${client.socket.localPort}/pack.zip`, hash: '', forced })
  return new Promise(resolve => client.on('resource_pack_receive', answer => {
    if (answer.result === PACK.accepted || answer.result === PACK.downloaded) return
    if (forced && answer.result === PACK.declined) world.kick(client, { translate: 'multiplayer.requiredTexturePrompt.disconnect' })
    resolve()
  }))
}

/** Holds back the end of configuration until the client has done what the settings ask. */
function configure (world, client) {
  const write = client.write.bind(client)
  client.write = async (name, packet) => {
    if (name !== 'finish_configuration') return write(name, packet)
    delete client.write
    const { code_of_conduct: conduct, resource_pack: pack, dialog } = world.settings
    write('feature_flags', { features: ['minecraft:vanilla'] })
    write('tags', { tags: [] })
    if (conduct) {
      write('code_of_conduct', { contents: conduct === true ? 'Be kind.' : conduct })
      await new Promise(resolve => client.once('accept_code_of_conduct', resolve))
    }
    if (pack) await pushResourcePack(world, client, pack !== 'optional')
    if (dialog) await holdBehindDialog(world, client, dialog)
    if (!client.kicked) write(name, packet)
  }
}

function accept (world, client) {
  world.connections.total++
  world.clients.add(client)
  client.on('end', () => {
    world.clients.delete(client)
    if (client.player) world.leave(client.player)
  })
  client.on('ping_start', () => world.connections.pings++)
  client.on('state', state => {
    parseStrictly(world, client)
    if (state === 'configuration') configure(world, client)
  })
  parseStrictly(world, client)
  screenLogin(world, client)
  if (world.settings.silent === true) mute(client)
}

function play (world, client) {
  // minecraft-protocol's own chat checks assume signed sessions.
  for (const name of Object.keys(ALWAYS)) client.removeAllListeners(name)
  const player = (client.player = world.join(client.username, client))
  client.on('packet', (packet, { name, state }) => {
    if (client.kicked) return
    if (name in ALWAYS) ALWAYS[name](player, packet)
    else if (!(name in ACTIONS)) return state === 'play' && !IDLE.has(name) && player.refuse(`sent ${name}, but this world has no rule for that`)
    else if (player.health > 0 && (player.loggedIn || name in MOVES)) ACTIONS[name](player, packet)
    else if ('sequence' in (packet ?? {})) player.acknowledge(packet.sequence)
  })
}

module.exports = { accept, play, applySilence, pushResourcePack }
