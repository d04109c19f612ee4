// Starts the page: sign-in, pages, the choice of bot, the theme, and keeping it all current.

import { SignedOut, followFeed, pause, post, signIn, takeTokenFromLink } from './api.js'
import { addToChat, clearChat, showNameCodes, showQuestions, wireChat } from './chat.js'
import { byId, el, handler } from './dom.js'
import { addToLog, clearLog } from './log.js'
import { drawMap } from './map.js'
import { showMemory } from './memory.js'
import { showNotices } from './notices.js'
import { showNow } from './now.js'
import { showSettings, showWelcome } from './settings.js'

const REFRESH_MS = 700
const KEPT_ITEMS = 20_000
const THEME = 'echo-loop-theme'
/** @type {Record<string, () => unknown>} */
const PAGES = { live: replay, memory: showMemory, settings: showSettings }
const chooser = byId('bot', HTMLSelectElement)
const signInForm = byId('sign-in', HTMLFormElement)

/** @type {FeedItem[]} */
let items = []
let isSignedIn = false

/** @returns {string} */
const page = () => (Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : 'live')

const showPage = handler(() => {
  takeTokenFromLink()
  for (const name of Object.keys(PAGES)) byId(name, HTMLElement).hidden = !isSignedIn || name !== page()
  for (const link of document.querySelectorAll('a')) link.ariaCurrent = String(link.hash === `#${page()}`)
  return isSignedIn && PAGES[page()]()
})

/** @param {FeedItem} item */
function show(item) {
  if (item.bot !== chooser.value) return
  addToChat(item)
  addToLog(item)
}

function replay() {
  clearChat()
  clearLog()
  items.forEach(show)
}

/** @param {Set<number>} ids */
function dropItems(ids) {
  items = items.filter((item) => !ids.has(item.id))
  replay()
}

/** @param {string} text @param {string} tone */
function showLink(text, tone) {
  const pill = byId('link', HTMLElement)
  if (pill.textContent !== text) Object.assign(pill, { textContent: text, className: `pill ${tone}` })
}

/** @param {boolean} signedIn */
function setSignedIn(signedIn) {
  signInForm.hidden = signedIn
  if (isSignedIn === signedIn) return
  isSignedIn = signedIn
  showPage()
}

async function refresh() {
  /** @type {AppState} */
  const state = await post('state')
  const names = state.bots.map((bot) => bot.name)
  if (String(names) !== String([...chooser.options].map((option) => option.value))) {
    chooser.replaceChildren(...names.map((name) => el('option', {}, name)))
    chooser.hidden = names.length < 2
    replay()
  }
  setSignedIn(true)
  const bot = state.bots[chooser.selectedIndex]
  showLink(`${bot.name} is ${bot.status.online ? 'online' : 'offline'}`, bot.status.online ? 'good' : 'bad')
  await showNotices()
  await showWelcome(state, page() === 'live')
  if (page() !== 'live') return
  showQuestions(state.questions)
  showNameCodes(state.name_codes)
  showNow(state, bot)
  await drawMap(state, bot)
}

/** @param {unknown} error */
function showFailure(error) {
  if (error instanceof SignedOut) setSignedIn(false)
  showLink(error instanceof SignedOut ? 'Signed out' : 'Reconnecting', 'busy')
}

const root = document.documentElement
root.dataset.theme = localStorage.getItem(THEME) ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light')
byId('theme', HTMLElement).onclick = () => {
  root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark'
  localStorage.setItem(THEME, root.dataset.theme)
}
signInForm.onsubmit = handler(async () => {
  signIn(String(new FormData(signInForm).get('token')))
  signInForm.reset()
  await refresh()
})
chooser.onchange = replay
addEventListener('hashchange', showPage)
wireChat(() => chooser.value)
showPage()

followFeed(
  () => {
    items = []
    replay()
  },
  (item) => {
    if (item.kind === 'erased') return dropItems(new Set(item.data.ids))
    if (items.push(item) > KEPT_ITEMS) items = items.slice(KEPT_ITEMS / 2)
    show(item)
  },
)
for (; ; await pause(REFRESH_MS)) if (!document.hidden) await refresh().catch(showFailure)
