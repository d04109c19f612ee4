// The Chat pane.

/** @import { Entry } from './pane.js' */
/** @import { FeedItem, NameCode, TurnEvent } from './types.js' */
import { chosenBot } from './address.js'
import { post } from './api.js'
import { byId, el, fill, handler, setText } from './dom.js'
import { Pane } from './pane.js'

/** The room that a bubble takes beside its words, in characters. */
const BUBBLE_SIZE = 120
const pane = new Pane(byId('chat', HTMLElement))
const message = byId('message', HTMLInputElement)

/** The reply of a running turn, as it streams in. */
class Draft {
  staysLast = true
  reasoning = ''
  text = ''
  tool = ''
  /** @type {{ bubble: HTMLElement, parts: HTMLElement[] } | undefined} */
  #view
  #bot

  /** @param {string} bot */
  constructor(bot) {
    this.#bot = bot
  }

  size() {
    return BUBBLE_SIZE
  }

  draw() {
    if (!this.#view) {
      const parts = [el('div', 'reasoning'), el('div'), el('code', 'muted')]
      this.#view = { parts, bubble: el('div', { className: 'bubble bot draft if-connected', ariaBusy: 'true' }, el('b', {}, this.#bot), ...parts) }
    }
    const texts = [this.reasoning, this.text, this.text ? '' : `${this.tool}…`]
    this.#view.parts.forEach((part, index) => setText(part, texts[index]))
    return this.#view.bubble
  }
}

/** By turn. @type {Map<number, Draft>} */
const drafts = new Map()

export function clearChat() {
  pane.clear()
  drafts.clear()
}

/** @param {FeedItem} item */
export function addToChat(item) {
  if (item.kind === 'turn') return stream(item.bot, item.data)
  const entry = line(item)
  if (entry) pane.add(entry)
}

/** @param {string} kind @param {string} speaker @param {string} text @returns {Entry} */
const said = (kind, speaker, text) => ({
  size: () => BUBBLE_SIZE + text.length,
  draw: () => el('div', `bubble ${kind}`, speaker && el('b', {}, speaker), text),
})

/** @param {FeedItem} item @returns {Entry | undefined} */
function line({ bot, kind, data }) {
  if (kind === 'console') return said('mine', '', data.text)
  if (kind === 'reply' || kind === 'question') return said('bot', bot, data.text)
  if (kind !== 'event') return undefined
  switch (data.type) {
    case 'chat': return said('', data.whisper ? `${data.sender} whispers` : data.sender, data.text)
    case 'said': return said('bot', data.to ? `${bot} to ${data.to}` : `${bot}, in the game`, data.text)
    case 'server_message': return said('note', '', data.text)
    case 'offline': return said('note', '', data.reason)
    case 'spawn': return said('note', '', `${bot} entered the world`)
    default: return undefined
  }
}

/** @param {string} bot @param {TurnEvent} event */
function stream(bot, event) {
  if (event.type === 'started') {
    const draft = new Draft(bot)
    drafts.set(event.turn, draft)
    pane.add(draft)
  }
  const draft = drafts.get(event.turn)
  if (!draft) return
  switch (event.type) {
    case 'reasoning':
      draft.reasoning += event.delta
      break
    case 'text':
      draft.text += event.delta
      break
    case 'tool_call':
      // No reply will repeat what came before a call.
      if (draft.text.trim()) pane.add(said('bot', bot, draft.text.trim()))
      Object.assign(draft, { text: '', tool: event.name })
      break
    case 'step':
    case 'retry':
      Object.assign(draft, { reasoning: '', text: '', tool: '' })
      break
    case 'ended':
      // The whole reply follows.
      drafts.delete(event.turn)
      return pane.remove(draft)
  }
  pane.changed(draft)
}

/** @param {NameCode[]} codes */
export function showNameCodes(codes) {
  const line = (/** @type {NameCode} */ { player, command }) => el('p', {}, `${player} is a guest until they type this in the game: `, el('code', {}, command))
  fill(byId('name-codes', HTMLElement), ...codes.map(line))
}

/** @param {string} text */
function say(text) {
  pane.follow()
  return post('chat', { bot: chosenBot(), text })
}

byId('say', HTMLFormElement).onsubmit = handler(async () => {
  const text = message.value
  // The box is emptied at once, so the second click of a double click finds nothing to send.
  message.value = ''
  if (!text.trim()) return
  await say(text).catch((error) => {
    message.value ||= text
    throw error
  })
})
// Stop never waits for an earlier request.
byId('stop', HTMLElement).onclick = (event) => event.detail < 2 && handler(() => say('stop'))()
