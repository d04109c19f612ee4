// The Memory page.

import { post, send } from './api.js'
import { button, byId, el, handler, number, toast } from './dom.js'

const PAGE = 25
const CHART_DAYS = 45
const DAY_MS = 86_400_000
const form = byId('filter', HTMLFormElement)
let offset = 0
let latestLoad = 0

/** @param {string} name @returns {string} */
const field = (name) => String(new FormData(form).get(name) ?? '').trim()

/** @returns {Record<string, string | undefined>} */
function filter() {
  /** @param {string} name @param {string} time */
  const moment = (name, time) => (field(name) ? new Date(`${field(name)}T${time}`).toISOString() : undefined)
  const chosen = Object.fromEntries(['table', 'player', 'world'].map((name) => [name, field(name) || undefined]))
  return { ...chosen, since: moment('since', '00:00'), until: moment('until', '23:59:59.999') }
}

async function loadRows() {
  const load = ++latestLoad
  const query = field('query')
  /** @type {{ records: Row[], total?: number }} */
  const page = query
    ? { records: await post('memory', { op: 'search', query, filter: filter(), limit: PAGE }) }
    : await post('memory', { op: 'list', filter: filter(), offset, limit: PAGE })
  if (load !== latestLoad) return
  const end = offset + page.records.length
  byId('rows', HTMLElement).replaceChildren(...page.records.map(row))
  byId('newer', HTMLButtonElement).disabled = offset === 0
  byId('older', HTMLButtonElement).disabled = end >= (page.total ?? 0)
  const range = page.total ? `${number(offset + 1)}–${number(end)} of ${number(page.total)}` : ''
  byId('range', HTMLElement).textContent = query ? 'Best matches first' : range
}

/** @param {Row} record @returns {HTMLElement} */
function row(record) {
  const about = [new Date(record.time).toLocaleString(), record.player, record.world, record.private && 'private', record.source]
  const body = el('div', {}, el('p', {}, record.text), el('small', {}, about.filter(Boolean).join(' · ')))
  const actions = el('div', 'row')
  const item = el('li', {}, el('span', `pill ${record.table}`, record.table), body, actions)

  /** @param {string} label @param {() => object} request */
  const confirmWith = (label, request) => {
    const confirm = button(label, () => post('memory', request()).then(showMemory), 'small primary')
    actions.replaceChildren(confirm, button('Cancel', () => item.replaceWith(row(record))))
    confirm.focus()
  }
  const edit = () => {
    const text = el('textarea', { value: record.text, ariaLabel: 'Text', rows: 3 })
    body.replaceChildren(text)
    confirmWith('Save', () => ({ op: 'edit', id: record.id, text: text.value }))
    text.focus()
  }
  if (record.table === 'facts' || record.table === 'episodes') actions.append(button('Edit', edit))
  actions.append(button('Forget', () => confirmWith('Erase for good', () => ({ op: 'forget', id: record.id })), 'small danger'))
  return item
}

async function loadCounts() {
  /** @type {Stats} */
  const stats = await post('memory', { op: 'stats' })
  const totals = new Map(stats.days.map((day) => [day.day, day.episodes + day.facts + day.places + day.skills]))
  const dayAt = (/** @type {number} */ index) => new Date(Date.now() - (CHART_DAYS - 1 - index) * DAY_MS)
  const days = Array.from({ length: CHART_DAYS }, (_, index) => dayAt(index).toISOString().slice(0, 10))
  const most = Math.max(1, ...days.map((day) => totals.get(day) ?? 0))
  const bars = days.map((day) => {
    const bar = el('div', { title: `${day}: ${number(totals.get(day) ?? 0)} rows` })
    bar.style.height = `${(100 * (totals.get(day) ?? 0)) / most}%`
    return bar
  })
  const pills = Object.entries(stats.tables).map(([table, count]) => el('span', `pill ${table}`, `${table} ${number(count)}`))
  byId('counts', HTMLElement).replaceChildren(
    el('div', 'row wrap', ...pills, el('span', 'muted', `${number(Math.ceil(stats.bytes / 1000))} kB sealed · embeddings: ${stats.embeddings}`)),
    el('div', { className: 'chart', role: 'img', ariaLabel: `Rows for each of the last ${CHART_DAYS} days` }, ...bars),
    el('div', 'row', el('small', 'grow', days[0]), el('small', {}, 'today')),
  )
  offerChoices('player', stats.players)
  offerChoices('world', stats.worlds)
}

/** @param {string} name @param {string[]} choices */
function offerChoices(name, choices) {
  const select = form.elements.namedItem(name)
  if (!(select instanceof HTMLSelectElement)) return
  const chosen = select.value
  select.replaceChildren(select.options[0], ...choices.map((choice) => el('option', { selected: choice === chosen }, choice)))
}

async function download() {
  const format = byId('format', HTMLSelectElement).value
  const file = await (await send('export', { format, filter: filter() })).blob()
  const link = el('a', { href: URL.createObjectURL(file), download: `echo-loop-memory.${format}` })
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
  toast('Exported. That file is not sealed.')
}

/** @param {() => number} next @returns {(event?: Event) => Promise<void>} */
const turnTo = (next) =>
  handler(() => {
    offset = Math.max(0, next())
    return loadRows()
  })

form.onsubmit = turnTo(() => 0)
for (const choice of form.querySelectorAll('select, [type=date]')) choice.addEventListener('change', turnTo(() => 0))
byId('newer', HTMLElement).onclick = turnTo(() => offset - PAGE)
byId('older', HTMLElement).onclick = turnTo(() => offset + PAGE)
byId('export', HTMLElement).onclick = handler(download)

export async function showMemory() {
  await Promise.all([loadRows(), loadCounts()])
}
