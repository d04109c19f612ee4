// Starts the page: sign-in, pages, the choice of bot, the theme, and keeping it all current.

/** @import { AppState, BotState } from './types.js' */
import { addressOf, chosenBot, chosenPage } from './address.js'
import { AWAY, SignedOut, pause, post, signIn, takeTokenFromLink } from './api.js'
import { showBuilds } from './builds.js'
import { showNameCodes } from './chat.js'
import { byId, fill, handler, messageOf, setText, toast } from './dom.js'
import { followFeed, reconnectFeed } from './feed.js'
import { showLiveMap } from './live-map.js'
import { showMemory } from './memory.js'
import { showNotices } from './notices.js'
import { showNow } from './now.js'
import { showQuestions } from './questions.js'
import { showSettings } from './settings.js'
import { showTasks } from './tasks.js'
import { showWelcome } from './welcome.js'

const REFRESH_MS = 700
/** A process that takes longer than this to tell its state is taken to hang. */
const SILENCE_MS = 5000
const THEME = 'echo-loop-theme'
const chooser = byId('bot', HTMLSelectElement)
const signInForm = byId('sign-in', HTMLFormElement)

/** What a page loads when it is opened. @type {Record<string, () => unknown>} */
const ON_OPEN = { memory: showMemory, settings: showSettings }
/** What it does with each new state. @type {Record<string, (state: AppState, bot: BotState) => unknown>} */
const ON_STATE = { live: showLive, tasks: showTasks, builds: showBuilds }

/** Nothing while signed out. @type {AppState | undefined} */
let latest
/** The address whose page has been opened. */
let opened = ''
let isAway = false
/** The parts of the page that wait for an answer. @type {Set<Function>} */
const loading = new Set()
/** Why a part could not be loaded the last time. @type {Map<Function, string>} */
const failures = new Map()

/** @param {AppState} state @param {BotState} bot */
function showLive(state, bot) {
  showNameCodes(state.name_codes)
  showNow(state, bot)
  showLiveMap(state, bot)
  load(showWelcome, state)
}

/**
 * Runs beside the polling, and never twice at once, so that one slow answer holds up nothing else.
 * @template {unknown[]} Input
 * @param {(...input: Input) => unknown} part
 * @param {Input} input
 */
async function load(part, ...input) {
  if (loading.has(part)) return
  loading.add(part)
  try {
    await part(...input)
    failures.delete(part)
  } catch (error) {
    failures.set(part, messageOf(error))
  }
  loading.delete(part)
  // A list that could not be read must not pass for an empty one.
  setText(byId('failures', HTMLElement), [...new Set(failures.values())].join('\n'))
}

/** @param {AppState} state @returns {BotState} The one in the address, which is corrected if it names none. */
function resolveBot({ bots }) {
  const named = bots.find(({ name }) => name.toLowerCase() === chosenBot().toLowerCase())
  const bot = named ?? bots[0]
  if (!named && chosenBot()) toast(`There is no bot named ${chosenBot()}, so this is ${bot.name}.`)
  if (location.hash !== addressOf(chosenPage(), bot.name)) history.replaceState(null, '', addressOf(chosenPage(), bot.name))
  return bot
}

function showAll() {
  signInForm.hidden = Boolean(latest)
  document.body.dataset.page = latest ? chosenPage() : ''
  for (const page of document.querySelectorAll('main')) page.hidden = page.id !== document.body.dataset.page
  if (!latest) return
  const bot = resolveBot(latest)
  for (const link of byId('pages', HTMLElement).querySelectorAll('a')) {
    link.href = addressOf(link.dataset.page ?? '')
    link.ariaCurrent = String(link.dataset.page === chosenPage())
  }
  fill(chooser, ...latest.bots.map(({ name }) => new Option(name)))
  if (chooser.value !== bot.name) chooser.value = bot.name
  chooser.hidden = latest.bots.length < 2
  if (!isAway) showLink(`${bot.name} is ${bot.status.online ? 'online' : 'offline'}`, bot.status.online ? 'good' : 'bad')
  followFeed(bot.name)
  showQuestions(latest.questions)
  if (opened !== location.hash) openPage()
  if (ON_STATE[chosenPage()]) load(ON_STATE[chosenPage()], latest, bot)
}

const openPage = handler(() => {
  opened = location.hash
  failures.clear()
  return ON_OPEN[chosenPage()]?.()
})

/** @param {string} text @param {string} tone */
function showLink(text, tone) {
  const pill = byId('link', HTMLElement)
  setText(pill, text)
  pill.className = `pill ${tone}`
}

/** @param {boolean} away */
function setAway(away) {
  if (away) showLink('Not answering', 'bad')
  if (away === isAway) return
  isAway = away
  document.body.classList.toggle('away', away)
  setText(byId('away', HTMLElement), away ? `${AWAY} This page shows how things last stood, and keeps trying.` : '')
  if (away) return
  opened = ''
  reconnectFeed()
}

async function refresh() {
  const silence = setTimeout(() => setAway(true), SILENCE_MS)
  latest = await post('state').finally(() => clearTimeout(silence))
  setAway(false)
  showAll()
  load(showNotices)
}

/** @param {unknown} error */
function showFailure(error) {
  setAway(!(error instanceof SignedOut))
  if (isAway) return
  latest = undefined
  opened = ''
  showLink('Signed out', 'busy')
  showAll()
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
chooser.onchange = () => (location.hash = addressOf(chosenPage(), chooser.value))
addEventListener('hashchange', () => {
  takeTokenFromLink()
  showAll()
})
// Another tab, or an editor, may have changed the settings meanwhile.
addEventListener('focus', () => latest && chosenPage() === 'settings' && openPage())

takeTokenFromLink()
for (; ; await pause(REFRESH_MS)) if (!document.hidden) await refresh().catch(showFailure)
