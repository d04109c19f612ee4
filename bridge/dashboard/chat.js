// The Chat pane.

import { post } from './api.js'
import { button, byId, el, following, handler } from './dom.js'

const READING_MS = 1000
const list = byId('chat', HTMLElement)
const questionBox = byId('question', HTMLElement)
const codeBox = byId('name-codes', HTMLElement)

/** The reply of each running turn, as it streams in. @type {Map<number, { bubble: HTMLElement, reasoning: HTMLElement, text: HTMLElement }>} */
const drafts = new Map()

/** @param {() => string} chosenBot */
export function wireChat(chosenBot) {
  const form = byId('say', HTMLFormElement)
  form.onsubmit = handler(async () => {
    await post('chat', { bot: chosenBot(), text: new FormData(form).get('text') })
    form.reset()
  })
  byId('stop', HTMLElement).onclick = handler(() => post('chat', { bot: chosenBot(), text: 'stop' }))
}

export function clearChat() {
  list.replaceChildren()
  drafts.clear()
}

/** @param {FeedItem} item */
export function addToChat(item) {
  following(list, () => {
    const bubble = item.kind === 'turn' ? stream(item) : line(item)
    // Drafts stay last, where their replies will land.
    if (bubble) list.insertBefore(bubble, list.querySelector('.draft'))
  })
}

/** @param {string} kind @param {string} speaker @param {string} text @returns {HTMLElement} */
const said = (kind, speaker, text) => el('div', `bubble ${kind}`, speaker && el('b', {}, speaker), text)

/** @param {FeedItem} item @returns {HTMLElement | undefined} */
function line({ bot, kind, data }) {
  switch (kind === 'event' ? data.type : kind) {
    case 'console': return said('mine', '', data.text)
    case 'reply': case 'question': return said('bot', bot, data.text)
    case 'chat': return said('', data.whisper ? `${data.sender} whispers` : data.sender, data.text)
    case 'said': return said('bot', data.to ? `${bot} to ${data.to}` : `${bot}, in the game`, data.text)
    case 'server_message': return said('note', '', data.text)
    case 'offline': return said('note', '', data.reason)
    case 'spawn': return said('note', '', `${bot} entered the world`)
    default: return undefined
  }
}

/** A draft goes when its turn ends, since the whole reply follows. @param {FeedItem} item @returns {HTMLElement | undefined} */
function stream({ bot, data }) {
  let draft = drafts.get(data.turn)
  if (data.type === 'started') {
    const [reasoning, text] = [el('div', 'reasoning'), el('div', {}, '…')]
    draft = { bubble: el('div', { className: 'bubble bot draft', ariaBusy: 'true' }, el('b', {}, bot), reasoning, text), reasoning, text }
    drafts.set(data.turn, draft)
    return draft.bubble
  }
  if (!draft) return undefined
  if (data.type === 'step' || data.type === 'retry') {
    draft.reasoning.replaceChildren()
    draft.text.replaceChildren()
  }
  if (data.type === 'reasoning') draft.reasoning.append(data.delta)
  if (data.type === 'text') draft.text.append(data.delta)
  if (data.type === 'tool_call') draft.text.replaceChildren(el('code', 'muted', `${data.name}…`))
  if (data.type === 'ended') {
    draft.bubble.remove()
    drafts.delete(data.turn)
  }
  return undefined
}

/** @param {Question[]} questions */
export function showQuestions(questions) {
  const shown = questions.map(({ id }) => id).join()
  questionBox.hidden = !questions.length
  if (questionBox.dataset.shown === shown) return
  questionBox.dataset.shown = shown
  questionBox.replaceChildren(...questions.flatMap(ask))
}

/** @param {Question} question @returns {HTMLElement[]} */
function ask({ id, bot, text }) {
  const answer = (/** @type {boolean} */ allow) => () => post('answer', { id, allow })
  const approve = Object.assign(button('Approve', answer(true), 'primary'), { disabled: true })
  // A click that was meant for the question before must not land on this one.
  setTimeout(() => (approve.disabled = false), READING_MS)
  return [el('p', {}, `${bot}: ${text}`), el('div', 'row', approve, button('Refuse', answer(false), 'danger'))]
}

/** @param {AppState['name_codes']} codes */
export function showNameCodes(codes) {
  const shown = codes.map(({ command }) => command).join()
  codeBox.hidden = !codes.length
  if (codeBox.dataset.shown === shown) return
  codeBox.dataset.shown = shown
  codeBox.replaceChildren(...codes.map(({ player, command }) => el('p', {}, `${player} is a guest until they type this in the game: `, el('code', {}, command))))
}
