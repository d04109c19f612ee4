// A human player, played by mineflayer and driven over the same kind of channel as the world.
const { once } = require('node:events')
const { parseArgs } = require('node:util')
const { createBot } = require('mineflayer')
const { answer, reportCrashes } = require('./channel')
const { VERSION, registryId } = require('./data')

const { values: flags } = parseArgs({ options: { port: { type: 'string' }, name: { type: 'string' } } })
const bot = createBot({ host: '127.0.0.1', port: Number(flags.port), username: flags.name, version: VERSION, auth: 'offline', hideErrors: true, checkTimeoutInterval: 600000 })
const [INCOMING, OUTGOING] = ['incoming', 'outgoing'].map(way => registryId('chat_type', `msg_command_${way}`))
let heard = []

const point = position => position?.toArray() ?? null
const plain = tag => require('prismarine-chat')(bot.registry).fromNotch(tag).toString()

function hear (from, text, { chatType }) {
  if (chatType !== OUTGOING) heard.push({ from, text, whisper: chatType === INCOMING })
}

/** Reads the world's default formats for chat that is relayed as system lines. */
function hearSystem (line) {
  const [, speaker, whisperer, text] = line.match(/^(?:<(\w+)>|\[(\w+) -> me]) (.*)$/s) ?? []
  heard.push({ from: speaker ?? whisperer ?? null, text: text ?? line, whisper: Boolean(whisperer) })
}

/** Loaded on first use, since most tests only talk. */
async function walk ({ to }) {
  const { pathfinder, Movements, goals } = require('mineflayer-pathfinder')
  if (!bot.pathfinder) {
    bot.loadPlugin(pathfinder)
    bot.pathfinder.setMovements(Object.assign(new Movements(bot), { canDig: false, allowSprinting: false, scafoldingBlocks: [] }))
    bot.pathfinder.thinkTimeout = 60000
  }
  await bot.pathfinder.goto(new goals.GoalBlock(...to.map(Math.floor)))
}

const operations = {
  walk,
  chat: ({ text }) => bot.chat(text),
  whisper: ({ to, text }) => bot.chat(`/msg ${to} ${text}`),
  position: () => point(bot.entity.position),
  sees: ({ player }) => point(bot.players[player]?.entity?.position),
  inventory: () => bot.inventory.slots.filter(Boolean).map(({ slot, name, count, durabilityUsed }) => ({ slot, name, count, damage: durabilityUsed ?? 0 })),
  heard: () => heard,
  forget_heard () {
    heard = []
  },
  attack ({ player }) {
    const target = bot.players[player]?.entity
    if (!target) throw new Error(`${player} is out of sight`)
    bot.attack(target)
  }
}

async function main () {
  const client = bot._client
  client.on('player_chat', packet => hear(plain(packet.networkName), packet.plainMessage, packet.type))
  client.on('profileless_chat', packet => hear(plain(packet.name), plain(packet.message), packet.type))
  client.on('system_chat', packet => hearSystem(plain(packet.content)))
  const refused = reason => { throw new Error(`${flags.name} could not join: ${JSON.stringify(reason)}`) }
  bot.once('end', refused)
  await once(bot, 'spawn')
  // A test may stop the world first.
  bot.off('end', refused).on('error', () => {})
  answer(operations, {})
}

reportCrashes()
main()
