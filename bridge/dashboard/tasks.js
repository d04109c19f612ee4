// The Tasks page: the queue, the bot's own goal, and its standing orders.

/** @import { AppState, BotState, Tools } from './types.js' */
import { chosenBot } from './address.js'
import { tool } from './api.js'
import { askFirst } from './dialog.js'
import { button, byId, el, once, setText, showRows } from './dom.js'
import { spoken } from './words.js'

/** @typedef {Tools['list_jobs']['jobs'][number]} Job */
/** @typedef {Tools['list_standing_orders']['orders'][number]} StandingOrder */

/** @type {Record<string, string>} */
const TONES = { running: 'busy', on: 'good' }
const GOAL_TOOL = 'pursue_goal'
const LONGEST_SHOWN = 80
let latestLoad = 0

/** @param {AppState} _ @param {BotState} bot */
export const showTasks = (_, bot) => load(bot.name)

/** @param {string} bot */
async function load(bot) {
  const thisLoad = ++latestLoad
  const [{ jobs }, { orders }] = await Promise.all([tool(bot, 'list_jobs'), tool(bot, 'list_standing_orders')])
  if (bot !== chosenBot() || thisLoad !== latestLoad) return
  showJobs(byId('queue', HTMLElement), bot, jobs.filter((job) => job.tool !== GOAL_TOOL))
  showJobs(byId('goal', HTMLElement), bot, jobs.filter((job) => job.tool === GOAL_TOOL))
  const keyOf = (/** @type {StandingOrder} */ order) => JSON.stringify([bot, order.name, order.when, order.tool, order.arguments, order.by])
  const rows = showRows(byId('standing-orders', HTMLElement), orders, keyOf, (order) => standingOrderRow(bot, order))
  orders.forEach((order, index) => showState(rows[index], order.paused ? 'paused' : 'on', order.last_error))
}

/** @param {HTMLElement} list @param {string} bot @param {Job[]} jobs */
function showJobs(list, bot, jobs) {
  const rows = showRows(list, jobs, (job) => job.job, (job) => jobRow(bot, job))
  jobs.forEach((job, index) => showState(rows[index], job.state, job.error ?? job.progress))
}

/** @param {string} name @param {Record<string, unknown>} input @returns {string} A tool call in words. */
function describe(name, input) {
  const sentence = name === GOAL_TOOL ? input.goal : name === 'take_up' && input.message
  if (typeof sentence === 'string') return sentence
  const parts = Object.entries(input).map(([key, value]) => `${spoken(key)} ${shortened(value)}`)
  return [spoken(name), parts.join(', ')].filter(Boolean).join(': ')
}

/** @param {unknown} value @returns {string} */
function shortened(value) {
  const text = typeof value === 'string' ? value : JSON.stringify(value).replace(/["{}]/g, '').replace(/[:,]/g, '$& ')
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text
}

/** @param {string} bot @param {Job} job @returns {HTMLElement} */
function jobRow(bot, { job, tool: name, arguments: input, by }) {
  const setPaused = (/** @type {boolean} */ paused) => tool(bot, paused ? 'pause_job' : 'resume_job', { job })
  return row(bot, describe(name, input), `for ${by}`, setPaused, () => tool(bot, 'cancel_job', { job }))
}

/** @param {string} bot @param {StandingOrder} order @returns {HTMLElement} */
function standingOrderRow(bot, { name, when, tool: toolName, arguments: input, by }) {
  const about = `When: ${shortened(when)} · ${describe(toolName, input)} · set by ${by}`
  const act = () => tool(bot, 'remove_standing_order', { name })
  const remove = () => askFirst({ title: 'Remove this standing order?', contents: [el('p', {}, el('b', {}, name)), el('p', {}, about)], action: 'Remove', act })
  return row(bot, name, about, (paused) => tool(bot, 'pause_standing_order', { name, paused }), remove)
}

/**
 * @param {string} bot
 * @param {string} title
 * @param {string} about
 * @param {(paused: boolean) => Promise<unknown>} setPaused
 * @param {() => Promise<unknown>} remove
 * @returns {HTMLElement}
 */
function row(bot, title, about, setPaused, remove) {
  const reload = () => load(bot)
  const toggle = button('Pause', () => setPaused(item.dataset.state !== 'paused').then(reload), 'small toggle')
  const text = el('div', 'grow', el('b', {}, title), el('div', 'muted', about), el('div', 'remark'))
  const item = el('li', 'row wrap', el('span', 'pill'), text, el('div', 'row', toggle, button('Remove', () => remove().then(reload), 'small danger')))
  return item
}

/** The row stays the same element, so that a click or the focus is never lost. @param {HTMLElement} item @param {string} state @param {string | null | undefined} remark */
function showState(item, state, remark) {
  const [pill, note, toggle] = item.querySelectorAll('.pill, .remark, .toggle')
  item.dataset.state = state
  pill.className = `pill ${TONES[state] ?? ''}`
  setText(pill, state)
  setText(note, remark ?? '')
  setText(toggle, state === 'paused' ? 'Resume' : 'Pause')
}

byId('set-goal', HTMLElement).onsubmit = once(async () => {
  const goal = byId('new-goal', HTMLInputElement)
  await tool(chosenBot(), 'set_goal', { goal: goal.value })
  goal.value = ''
  await load(chosenBot())
})
