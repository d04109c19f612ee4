// flying-squid, lifted to Minecraft 26.1. It listens and ticks; its lax gameplay plugins give way to ./rules.
const { once } = require('node:events')
const { VERSION } = require('./data')

require('flying-squid/src/lib/version').latestSupportedVersion = VERSION
const plugins = require('flying-squid/src/lib/plugins')
const { createMCServer } = require('flying-squid')
const { accept, play } = require('./connection')

/** Generous, since tests share a loaded machine. */
const KEEP_ALIVE_TIMEOUT_MS = 120000

function practicePlugin (server, { world }) {
  server._server.on('connection', client => accept(world, client))
  server._server.on('playerJoin', client => play(world, client))
  server.on('tick', () => world.tick())
}

plugins.initPlugins = () => {
  plugins.builtinPlugins = [require('flying-squid/src/lib/plugins/tick'), { server: practicePlugin }]
}

/** Serves the world on loopback, and returns the port. */
async function serve (world, port) {
  const server = createMCServer({
    world,
    host: '127.0.0.1',
    port,
    version: VERSION,
    motd: 'The echo-loop practice world',
    'online-mode': false,
    hideErrors: true,
    kickTimeout: KEEP_ALIVE_TIMEOUT_MS,
    beforePing: (status, client, answer) => answer(null, !world.settings.hide_status && { ...status, version: world.settings.status_version ?? status.version }),
    beforeLogin (client) {
      client.uuid = client.verifiedUuid ?? client.uuid
    },
    errorHandler (client, error) {
      if (error.message.startsWith('Serialization error')) world.report({ fault: error.message })
      client.socket.destroy()
    }
  })
  await once(server, 'ready')
  return server.listeningPort
}

module.exports = { serve }
