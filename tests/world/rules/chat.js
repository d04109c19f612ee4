// Chat, whispers and commands.
const { randomBytes } = require('node:crypto')
const { registryId, textTag } = require('../data')
const { messageIn, startChain, isNextLink } = require('./signatures')

const LONGEST_LINE = 256
/** As in vanilla, each line adds 20, each tick takes 1 away, and more than 200 is spam. */
const SPAM = { perLine: 20, limit: 200 }

const chatType = name => ({ chatType: registryId('chat_type', name) })
const filled = (format, name, text) => format.replace(/{name}|{text}/g, field => field === '{name}' ? name : text)

function sendDisguised (listener, sender, text, type = 'chat', target) {
  listener.send('profileless_chat', { message: textTag(text), type: chatType(type), name: textTag(sender), target: target && textTag(target) })
}

/** Shows one player a line, in the way that the `chat_relay` setting asks for. */
function relay (listener, speaker, text, type, target) {
  const { settings } = listener.world
  if (settings.chat_relay === 'disguised') return sendDisguised(listener, speaker.username, text, type, target)
  if (settings.chat_relay === 'system') {
    const format = { chat: settings.chat_format, emote_command: '* {name} {text}', msg_command_incoming: settings.whisper_format }[type]
    return listener.tell(format ? filled(format, speaker.username, text) : `[me -> ${target}] ${text}`)
  }
  const signed = Boolean(settings.signed_chat_limit && listener.client)
  listener.send('player_chat', {
    globalIndex: listener.linesHeard++,
    senderUuid: speaker.uuid,
    index: 0,
    signature: signed ? randomBytes(256) : undefined,
    plainMessage: text,
    timestamp: BigInt(Date.now()),
    salt: 0n,
    previousMessages: [],
    filterType: 0,
    type: chatType(type),
    networkName: textTag(speaker.username),
    networkTargetName: target && textTag(target)
  })
  if (signed && ++listener.unacknowledged > settings.signed_chat_limit) listener.kick({ translate: 'multiplayer.disconnect.too_many_pending_chats' })
}

function say (speaker, text, type = 'chat') {
  speaker.world.record('chat_log', { from: speaker.username, text, to: null, time: Date.now() })
  for (const listener of speaker.world.players) relay(listener, speaker, text, type)
}

function whisper (speaker, name, text) {
  const listener = speaker.world.findPlayer(name)
  if (!listener) return speaker.tell({ translate: 'argument.entity.notfound.player', color: 'red' })
  speaker.world.record('chat_log', { from: speaker.username, text, to: listener.username, time: Date.now() })
  relay(speaker, speaker, text, 'msg_command_outgoing', listener.username)
  relay(listener, speaker, text, 'msg_command_incoming')
}

const askToLogIn = player => player.tell('Please, login with the command: /login <password>')

function runCommand (player, command) {
  player.world.record('commands', { player: player.username, text: command })
  const [name, ...words] = command.split(' ')
  if (name === 'login' && player.world.settings.password) {
    player.loggedIn ||= words.join(' ') === player.world.settings.password
    player.tell(player.loggedIn ? 'Successful login!' : 'Wrong password!')
  } else if (!player.loggedIn) {
    askToLogIn(player)
  } else if (['msg', 'tell', 'w'].includes(name) && words.length > 1) {
    whisper(player, words[0], words.slice(1).join(' '))
  } else if (name === 'me' && words.length > 0) {
    say(player, words.join(' '), 'emote_command')
  } else if (name === 'list') {
    const names = player.world.players.map(other => other.username)
    player.tell({ translate: 'commands.list.players', with: [names.length, 20, names.join(', ')] })
  } else {
    player.tell({ translate: 'command.unknown.command', color: 'red' })
    player.tell({ text: command, extra: [{ translate: 'command.context.here' }], color: 'red' })
  }
}

function acknowledge (player, count) {
  if (count < 0 || count > player.unacknowledged) {
    player.violate(`acknowledged ${count} of ${player.unacknowledged} signed lines`, { translate: 'multiplayer.disconnect.chat_validation_failed' })
  }
  player.unacknowledged -= count
}

/** Runs `act` if the line is legal, and counts it towards spam. */
function accept (player, text, act) {
  if ([...text].some(letter => letter < ' ' || letter === '\x7f' || letter === '§')) {
    return player.violate('sent illegal characters in chat', { translate: 'multiplayer.disconnect.illegal_characters' })
  }
  act()
  const { level, since } = player.spam ?? { level: 0, since: player.now() }
  player.spam = { level: Math.max(0, level - player.ticksSince(since)) + SPAM.perLine, since: player.now() }
  if (player.world.settings.spam_kick && player.spam.level > SPAM.limit) player.kick({ translate: 'disconnect.spam' })
}

/** Tells the player why a line is dropped, and returns false. */
function drop (player, key) {
  player.tell({ translate: `chat.disabled.${key}`, color: 'red' })
  return false
}

function isSignedAsRequired (player, packet) {
  if (player.chain) return isNextLink(player, packet.message, packet, packet.signature) || drop(player, 'invalid_signature')
  return !player.world.settings.enforce_secure_profile || drop(player, 'missingProfileKey')
}

function isCommandSignedAsRequired (player, packet) {
  const message = messageIn(packet.command)
  const [signed, ...others] = packet.argumentSignatures ?? []
  if (!signed) return !message || !player.world.settings.enforce_secure_profile || drop(player, 'invalid_command_signature')
  if (others.length > 0 || signed.argumentName !== message?.name) return drop(player, 'invalid_command_signature')
  return isNextLink(player, message.text, packet, signed.signature) || drop(player, 'invalid_signature')
}

const packets = {
  chat_session_update: startChain,

  chat_message (player, packet) {
    const { message, offset } = packet
    if (message.length > LONGEST_LINE) return player.violate(`sent a line of ${message.length} characters`)
    acknowledge(player, offset)
    accept(player, message, () => isSignedAsRequired(player, packet) && (player.loggedIn ? say(player, message) : askToLogIn(player)))
  },

  chat_command: (player, packet) => accept(player, packet.command, () => isCommandSignedAsRequired(player, packet) && runCommand(player, packet.command)),

  chat_command_signed (player, packet) {
    acknowledge(player, packet.messageCount)
    packets.chat_command(player, packet)
  },

  message_acknowledgement: (player, { count }) => acknowledge(player, count)
}

module.exports = { packets, say, whisper, sendDisguised, askToLogIn }
