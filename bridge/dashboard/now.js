// "The bot now": everything in that pane but the map.

/** @import { AppState, BotState, Snapshot } from './types.js' */
import { byId, el, fill } from './dom.js'
import { coordinates, spoken } from './words.js'

const FULL = 20
const brief = new Intl.NumberFormat('en', { notation: 'compact' }).format

/** @param {string} label @param {number} value @param {number} most @param {string} [tone] @returns {HTMLElement} */
function meter(label, value, most, tone = '') {
  const filled = el('div')
  filled.style.width = `${Math.min(100, (100 * value) / Math.max(1, most))}%`
  return el('div', `meter ${tone}`, el('div', 'row', el('b', 'grow', label), `${brief(value)} / ${brief(most)}`), el('div', 'bar', filled))
}

/** @param {Snapshot | null} snapshot @returns {HTMLElement} */
function inventory(snapshot) {
  if (!snapshot) return el('p', 'muted', 'Not known while the bot is offline')
  /** @type {Map<string, number>} */
  const carried = new Map()
  for (const { name, count } of snapshot.inventory) carried.set(name, (carried.get(name) ?? 0) + count)
  const items = [...carried].map(([name, count]) => el('li', {}, el('b', {}, String(count)), ` ${spoken(name)}`))
  return items.length ? el('ul', 'items', ...items) : el('p', 'muted', 'Empty')
}

/** @param {AppState} state @param {BotState} bot */
export function showNow(state, { snapshot, status, job, mind }) {
  fill(
    byId('vitals', HTMLElement),
    el('div', 'muted', [state.server, snapshot?.dimension, snapshot && coordinates(snapshot.me.position)].filter(Boolean).join(' · ')),
    snapshot
      ? el('div', 'meters', meter('Health', Math.ceil(snapshot.health), FULL, 'bad'), meter('Food', snapshot.food, FULL, 'busy'))
      : el('p', 'error', status.reason ?? 'Offline.'),
  )

  const { plan, budget } = mind
  const steps = plan?.steps.map((text, index) => el('li', index < plan.done ? 'done' : '', `${index < plan.done ? '✓' : '○'} ${text}`))
  fill(
    byId('now', HTMLElement),
    el('h3', {}, 'Job'),
    job ? el('p', {}, el('span', 'pill busy', job.tool), ` for ${job.by}`, job.progress && `: ${job.progress}`) : el('p', 'muted', 'Idle'),
    mind.goal && el('p', {}, mind.goal),
    steps && el('ol', 'plan', ...steps),
    el('h3', {}, 'Inventory'),
    inventory(snapshot),
    el('h3', {}, 'Today’s budget'),
    el('div', 'meters', meter('Calls', budget.calls, budget.daily_calls), meter('Tokens', budget.tokens, budget.daily_tokens)),
    el('div', 'muted', mind.model ?? state.model_problem ?? 'No model: built-in orders only.'),
  )
}
