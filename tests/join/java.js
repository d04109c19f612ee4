// Stands in for `java -jar ViaProxy.jar cli`, after ViaProxy's source and that of its OpenAuthMod plugin.
// It translates nothing: the world only claims its version. The jar is a text file that lists the protocols that it knows.
const crypto = require('node:crypto')
const { once } = require('node:events')
const fs = require('node:fs')
const net = require('node:net')
const path = require('node:path')
const { ping, createSerializer, createDeserializer } = require('minecraft-protocol')
const [readVarInt, writeVarInt, sizeOfVarInt] = require('protodef').types.varint
const { VERSION: version } = require('../world/data')
const { serverHash } = require('../world/login')

const args = process.argv.slice(2)
const option = name => args.includes(name) ? args[args.indexOf(name) + 1] : undefined
const portOf = name => Number(option(name).split(':').at(-1))
const read = (state, isServer, bytes) => createDeserializer({ state, isServer, version }).parsePacketBuffer(bytes).data

function framed (bytes) {
  const length = Buffer.alloc(sizeOfVarInt(bytes.length))
  writeVarInt(bytes.length, length, 0)
  return Buffer.concat([length, bytes])
}

const packet = (state, isServer, name, params) => framed(createSerializer({ state, isServer, version }).createPacketBuffer({ name, params }))

/** One packet's bytes. What follows it stays in the stream. */
async function nextFrame (stream) {
  for (let bytes = Buffer.alloc(0); ;) {
    const more = stream.read()
    if (more === null) {
      await once(stream, 'readable')
      continue
    }
    bytes = Buffer.concat([bytes, more])
    const { value, size } = readVarInt(bytes, 0)
    if (bytes.length < size + value) continue
    stream.unshift(bytes.subarray(size + value))
    return bytes.subarray(size, size + value)
  }
}

const kick = (client, text) => client.end(packet('login', true, 'disconnect', { reason: JSON.stringify({ text }) }))

/** Has the client join at Mojang, and then encrypts the server's side alone. */
async function authenticate (client, server, { publicKey, verifyToken }) {
  const hasPlugin = option('--auth-method') === 'OPENAUTHMOD' && fs.readdirSync(path.join(process.env.VP_RUN_DIR, 'plugins')).length > 0
  if (!hasPlugin) return kick(client, '§cThe configured target server is in online mode and requires a valid authentication mode.')
  const secret = crypto.randomBytes(16)
  client.write(packet('login', true, 'login_plugin_request', { messageId: 0, channel: 'oam:join', data: framed(Buffer.from(serverHash(secret, publicKey))) }))
  if (read('login', true, await nextFrame(client)).params.data?.[0] !== 1) return kick(client, '§cAuthentication cancelled!')
  const encrypt = bytes => crypto.publicEncrypt({ key: publicKey, format: 'der', type: 'spki', padding: crypto.constants.RSA_PKCS1_PADDING }, bytes)
  server.write(packet('login', false, 'encryption_begin', { sharedSecret: encrypt(secret), verifyToken: encrypt(verifyToken) }))
  client.pipe(crypto.createCipheriv('aes-128-cfb8', secret, secret)).pipe(server).pipe(crypto.createDecipheriv('aes-128-cfb8', secret, secret)).pipe(client)
}

async function relay (client) {
  const known = JSON.parse(fs.readFileSync(option('-jar'), 'utf8'))
  const { params: handshake } = read('handshaking', true, await nextFrame(client))
  const target = { host: '127.0.0.1', port: portOf('--target-address') }
  const protocol = known[option('--target-version')] ?? (await ping({ ...target, version })).version.protocol
  if (!Object.values(known).includes(protocol)) return kick(client, '§cAutomatic protocol detection failed!\n§cUnable to detect the server version')
  const server = net.connect(target).on('error', () => {}).on('close', () => client.end())
  client.on('close', () => server.destroy())
  server.write(packet('handshaking', false, 'set_protocol', { ...handshake, protocolVersion: protocol }))
  server.write(framed(await nextFrame(client)))
  const first = await nextFrame(server)
  const { name, params } = read('login', false, first)
  if (name === 'encryption_begin') return authenticate(client, server, params)
  client.write(framed(first))
  client.pipe(server).pipe(client)
}

fs.appendFileSync('runs.jsonl', `${JSON.stringify({ pid: process.pid, args, env: process.env })}\n`)
net.createServer(client => relay(client.on('error', () => {})).catch(() => client.destroy())).listen(portOf('--bind-address'), '127.0.0.1')
process.stdin.on('data', line => String(line).trim() === 'stop' && process.exit())
