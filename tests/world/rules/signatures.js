// Signed chat: the grammar that says which arguments are signed, and the chain that lines and commands share.
const crypto = require('node:crypto')

const NODE = { root: 0, literal: 1, argument: 2 }
/** Where the signed argument starts in each command that has one. */
const MESSAGE_IN = /^(?:(?:msg|tell|w) \S+|me) (.+)$/s

function node (type, { children = [], redirect, ...extraNodeData }) {
  const flags = { command_node_type: NODE[type], has_command: Number(children.length === 0), has_redirect_node: Number(redirect !== undefined) }
  return { flags: { unused: 0, allows_restricted: 0, has_custom_suggestions: 0, ...flags }, children, redirectNode: redirect, extraNodeData }
}

const COMMANDS = {
  rootIndex: 0,
  nodes: [
    node('root', { children: [1, 4, 5, 6, 8] }),
    node('literal', { name: 'msg', children: [2] }),
    node('argument', { name: 'targets', parser: 'minecraft:entity', properties: { unused: 0, onlyAllowPlayers: 1, onlyAllowEntities: 0 }, children: [3] }),
    node('argument', { name: 'message', parser: 'minecraft:message' }),
    node('literal', { name: 'tell', redirect: 1 }),
    node('literal', { name: 'w', redirect: 1 }),
    node('literal', { name: 'me', children: [7] }),
    node('argument', { name: 'action', parser: 'minecraft:message' }),
    node('literal', { name: 'list' })
  ]
}

/** The `{name, text}` of a command's signed argument, if it has one. */
function messageIn (command) {
  const text = MESSAGE_IN.exec(command)?.[1]
  return text && { name: command.startsWith('me ') ? 'action' : 'message', text }
}

/** The world takes any key: it cannot check Mojang's signature on it. */
function startChain (player, { sessionUUID, publicKey }) {
  player.chain = { session: sessionUUID, key: crypto.createPublicKey({ key: publicKey, format: 'der', type: 'spki' }), length: 0 }
}

function bigEndian (value, bytes) {
  return Buffer.from(BigInt.asUintN(bytes * 8, BigInt(value)).toString(16).padStart(bytes * 2, '0'), 'hex')
}

/** Whether this is the next link of the player's chain, vouching for no earlier line. */
function isNextLink (player, text, { salt, timestamp }, signature) {
  const { chain } = player
  if (!chain || !signature) return false
  const uuids = [player.uuid, chain.session].map(uuid => Buffer.from(uuid.replaceAll('-', ''), 'hex'))
  const body = [bigEndian(salt, 8), bigEndian(BigInt(timestamp) / 1000n, 8), bigEndian(Buffer.byteLength(text), 4), Buffer.from(text), bigEndian(0, 4)]
  return crypto.verify('sha256', Buffer.concat([bigEndian(1, 4), ...uuids, bigEndian(chain.length++, 4), ...body]), chain.key, signature)
}

module.exports = { COMMANDS, messageIn, startChain, isNextLink }
