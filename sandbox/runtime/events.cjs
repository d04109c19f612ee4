// mineflayer's events, read from the `events` tool for as long as anything listens.
const { call, callInBackground } = require('./loop.cjs')
const { players } = require('./entities.cjs')

const LONGEST_WAIT_MS = 55000

/** @param {string} username */
const player = username => players()[username] ?? { username, entity: null }

/**
 * What each of our events is to mineflayer: a name, and the listener's arguments.
 * @type {Record<string, (event: any) => [string, ...unknown[]]>}
 */
const AS_MINEFLAYER = {
  chat: ({ whisper, sender, text }) => [whisper ? 'whisper' : 'chat', sender, text],
  server_message: ({ text }) => ['messagestr', text],
  harm: () => ['health'],
  death: () => ['death'],
  spawn: () => ['spawn'],
  offline: ({ reason }) => ['end', reason],
  player_joined: event => ['playerJoined', player(event.player)],
  player_left: event => ['playerLeft', player(event.player)]
}
const NAMES = ['chat', 'whisper', 'messagestr', 'health', 'death', 'spawn', 'end', 'playerJoined', 'playerLeft']

/** @typedef {(...args: any[]) => unknown} Listener */
/** @type {{name: string, listener: Listener, isOnce: boolean}[]} */
let listeners = []
let isListening = false

/** A listener that throws fails the script, as in Node. */
async function listen () {
  isListening = true
  const types = Object.keys(AS_MINEFLAYER)
  let { cursor } = await call('events', { types })
  while (listeners.length > 0) {
    const page = await callInBackground('events', { types, after: cursor, wait_ms: LONGEST_WAIT_MS })
    cursor = page.cursor
    for (const event of page.events) emit(...AS_MINEFLAYER[event.type](event))
  }
  isListening = false
}

/** @param {string} name @param {unknown[]} values */
function emit (name, ...values) {
  const hearing = listeners.filter(entry => entry.name === name)
  listeners = listeners.filter(entry => !(entry.isOnce && hearing.includes(entry)))
  for (const { listener } of hearing) listener(...values)
}

/** @param {boolean} isOnce @returns {(name: string, listener: Listener) => void} */
const adding = isOnce => (name, listener) => {
  if (!NAMES.includes(name)) {
    throw new TypeError(`The event ${String(name)} is not supported. There are ${NAMES.join(', ')}. For the rest, use tools.events or setInterval.`)
  }
  if (typeof listener !== 'function') throw new TypeError('A listener is a function.')
  listeners.push({ name, listener, isOnce })
  if (!isListening) listen()
}

/** @param {string} name @param {Listener} listener */
function off (name, listener) {
  listeners = listeners.filter(entry => entry.name !== name || entry.listener !== listener)
}

module.exports = { on: adding(false), once: adding(true), off }
