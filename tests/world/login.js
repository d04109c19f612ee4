// The login phase: versions, transfers, queries, and asking a client to authenticate.
const crypto = require('node:crypto')
const { data } = require('./data')

const INTENTION = { login: 2, transfer: 3 }
/** The cookie that a transfer carries from one practice world to the next. */
const TICKET = 'practice:ticket'

let keys

const next = (client, name) => new Promise(resolve => client.once(name, resolve))

/** A SHA-1 digest as a signed hexadecimal number, which is how the game writes it. */
function serverHash (secret, publicKey) {
  const digest = crypto.createHash('sha1').update(secret).update(publicKey).digest('hex')
  return BigInt.asIntN(160, BigInt(`0x${digest}`)).toString(16)
}

/** Node no longer strips PKCS #1 padding, which ends at the first zero after its header. */
function decrypt (bytes) {
  const padded = crypto.privateDecrypt({ key: keys.privateKey, padding: crypto.constants.RSA_NO_PADDING }, bytes)
  return padded.subarray(padded.indexOf(0, 2) + 1)
}

/** Resolves to whether the session service has vouched for the client. */
async function authenticate (world, client) {
  keys ??= crypto.generateKeyPairSync('rsa', { modulusLength: 1024 })
  const [publicKey, verifyToken] = [keys.publicKey.export({ type: 'spki', format: 'der' }), crypto.randomBytes(4)]
  client.write('encryption_begin', { serverId: '', publicKey, verifyToken, shouldAuthenticate: true })
  const answer = await next(client, 'encryption_begin')
  if (!decrypt(answer.verifyToken).equals(verifyToken)) return world.violate(client, 'sent back another challenge')
  const secret = decrypt(answer.sharedSecret)
  client.setEncryption(secret)
  client.verifiedUuid = world.vouched.get(`${client.username} ${serverHash(secret, publicKey)}`)
  return Boolean(client.verifiedUuid)
}

/** Sends the `login_query` setting, which has one string as its body, and notes the answer. */
async function query (world, client, { channel, text }) {
  client.write('login_plugin_request', { messageId: 0, channel, data: Buffer.from([text.length, ...Buffer.from(text)]) })
  const { data: answer } = await next(client, 'login_plugin_response')
  world.record('answers', { player: client.username, text: `${channel} ${answer?.toString('hex') ?? 'not understood'}` })
}

async function collectTicket (world, client) {
  client.write('cookie_request', { cookie: TICKET })
  const { value } = await next(client, 'cookie_response')
  world.record('answers', { player: client.username, text: `${TICKET} ${value}` })
}

/** Resolves to the reason for turning the client away, if there is one. */
async function screen (world, client) {
  const { refuse_login: refusal, status_version: version, authentication, login_query: loginQuery } = world.settings
  if (version && version.protocol !== client.spokenProtocol) return { translate: 'multiplayer.disconnect.incompatible', with: [version.name] }
  if (refusal) return refusal
  // A world opened to LAN admits a name that fails.
  const isVerified = authentication && await authenticate(world, client)
  if (authentication === 'online' && !isVerified) return { translate: 'multiplayer.disconnect.unverified_username' }
  if (loginQuery) await query(world, client, loginQuery)
  if (client.wasTransferred) await collectTicket(world, client)
  return null
}

function screenLogin (world, client) {
  // minecraft-protocol knows neither transfers nor a version that the world only claims.
  client.prependOnceListener('set_protocol', handshake => {
    client.spokenProtocol = handshake.protocolVersion
    client.wasTransferred = handshake.nextState === INTENTION.transfer
    if (client.wasTransferred) handshake.nextState = INTENTION.login
    if (handshake.protocolVersion === world.settings.status_version?.protocol) handshake.protocolVersion = data.version.version
  })
  const [logIn] = client.listeners('login_start')
  client.removeAllListeners('login_start')
  client.once('login_start', async packet => {
    world.connections.logins++
    client.username = packet.username
    if (!/^[!-~]{1,16}$/.test(packet.username)) return world.violate(client, 'sent an invalid username')
    const refusal = await screen(world, client)
    if (refusal) world.kick(client, refusal)
    else if (!client.kicked) logIn(packet)
  })
}

module.exports = { TICKET, next, screenLogin, serverHash }
