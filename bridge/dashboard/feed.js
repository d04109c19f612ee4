// Follows the chosen bot's feed, and hands it to the chat and the action log.

/** @import { FeedItem } from './types.js' */
import { pause, send } from './api.js'
import { addToChat, clearChat } from './chat.js'
import { addToLog, clearLog } from './log.js'

const RETRY_MS = 1000
let following = { bot: '', connection: new AbortController() }

/** @param {string} bot */
export function followFeed(bot) {
  if (bot === following.bot) return
  showHistory([])
  following.bot = bot
  reconnectFeed()
}

/** Reads the history afresh. A connection can die without a word, as when a laptop sleeps. */
export async function reconnectFeed() {
  following.connection.abort()
  following = { bot: following.bot, connection: new AbortController() }
  const { bot, connection } = following
  while (bot && !connection.signal.aborted) {
    // The header says so when the process is away.
    await read(bot, connection.signal).catch(() => {})
    await pause(RETRY_MS)
  }
}

/** @param {string} bot @param {AbortSignal} signal */
async function read(bot, signal) {
  const response = await send('feed', { history: true, bot }, signal)
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader()
  /** Until the comment that ends it. @type {FeedItem[] | undefined} */
  let history = []
  let rest = ''
  for (let chunk = await reader?.read(); chunk?.value !== undefined && !signal.aborted; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n')
    rest = lines.pop() ?? ''
    for (const line of lines) {
      if (history && line === ': live') {
        showHistory(history)
        history = undefined
      }
      if (!line.startsWith('data:')) continue
      /** @type {FeedItem} */
      const item = JSON.parse(line.slice('data:'.length))
      if (history) history.push(item)
      else if (item.kind === 'erased') return void reconnectFeed()
      else show(item)
    }
  }
}

/** @param {FeedItem[]} items */
function showHistory(items) {
  clearChat()
  clearLog()
  items.forEach(show)
}

/** @param {FeedItem} item */
function show(item) {
  addToChat(item)
  addToLog(item)
}
