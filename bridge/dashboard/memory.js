// The Memory page: the filter, the pages of rows, and what acts on many rows.

/** @import { Record as Row, Stats } from './types.js' */
import { download, post } from './api.js'
import { backUp } from './backup.js'
import { askFirst } from './dialog.js'
import { byId, el, handler, once, showRows, toast } from './dom.js'
import { memoryRow } from './memory-row.js'
import { counted, number } from './words.js'

const PAGE = 25
/** As many as the store gives. */
const MOST_MATCHES = 1000
const CHART_DAYS = 45
const DAY_MS = 86_400_000
const form = byId('filter', HTMLFormElement)
const list = byId('rows', HTMLElement)
const players = byId('player-filter', HTMLSelectElement)

/** @typedef {ReturnType<typeof readForm>} Choice */

/** What is asked for. The form may hold words that have not been searched for yet. */
let choice = readForm()
let offset = 0
let latestLoad = 0
/** What the page shows, which is what Export writes. @type {{ choice: Choice, matches?: Row[] }} */
let shown = { choice }

function readForm() {
  const fields = new FormData(form)
  const field = (/** @type {string} */ name) => String(fields.get(name) ?? '').trim() || undefined
  /** @param {string} name @param {string} time */
  const moment = (name, time) => field(name) && new Date(`${field(name)}T${time}`).toISOString()
  const period = { since: moment('since', '00:00'), until: moment('until', '23:59:59.999') }
  const filter = { table: field('table'), player: field('player'), world: field('world'), superseded: fields.has('superseded'), ...period }
  return { query: field('query'), filter }
}

/** @param {Row[]} [known] The matches of the search, if they need not be found again. */
async function loadRows(known) {
  const load = ++latestLoad
  const { query, filter } = choice
  /** @type {Row[] | undefined} */
  const matches = query ? (known ?? (await post('memory', { op: 'search', query, filter, limit: MOST_MATCHES }))) : undefined
  /** @type {import('./types.js').Page} */
  const { records, total } = matches
    ? { records: matches.slice(offset, offset + PAGE), total: matches.length }
    : await post('memory', { op: 'list', filter, offset, limit: PAGE })
  if (load !== latestLoad) return
  if (offset > 0 && offset >= total) {
    // The last page has been forgotten.
    offset = Math.max(0, Math.ceil(total / PAGE) - 1) * PAGE
    return loadRows(matches)
  }
  shown = { choice, matches }
  showRows(list, records, (row) => `${row.id} ${row.superseded_by} ${row.text}`, (row) => memoryRow(row, afterChange))
  showRange(records.length, total, Boolean(matches))
}

/** @param {number} onPage @param {number} total @param {boolean} isSearch */
function showRange(onPage, total, isSearch) {
  const end = offset + onPage
  const found = total === MOST_MATCHES ? `the best ${number(total)} matches` : `${number(total)}, best matches first`
  byId('range', HTMLElement).textContent = total ? `${number(offset + 1)}–${number(end)} of ${isSearch ? found : number(total)}` : ''
  byId('previous', HTMLButtonElement).disabled = offset === 0
  byId('next', HTMLButtonElement).disabled = end >= total
  Object.assign(byId('export', HTMLButtonElement), { disabled: !total, textContent: `Export ${counted(total, 'row')}, unsealed` })
}

async function afterChange() {
  await showMemory()
  // The row that had the focus is gone.
  if (document.activeElement === document.body) list.focus({ preventScroll: true })
}

async function loadCounts() {
  /** @type {Stats} */
  const stats = await post('memory', { op: 'stats' })
  const totals = new Map(stats.days.map((day) => [day.day, day.episodes + day.facts + day.places + day.skills]))
  const dayAt = (/** @type {number} */ index) => new Date(Date.now() - (CHART_DAYS - 1 - index) * DAY_MS)
  const days = Array.from({ length: CHART_DAYS }, (_, index) => dayAt(index).toISOString().slice(0, 10))
  const most = Math.max(1, ...days.map((day) => totals.get(day) ?? 0))
  const bars = days.map((day) => {
    const bar = el('div', { title: `${day}: ${counted(totals.get(day) ?? 0, 'row')}` })
    bar.style.height = `${(100 * (totals.get(day) ?? 0)) / most}%`
    return bar
  })
  const pills = Object.entries(stats.tables).map(([table, count]) => el('span', `pill ${table}`, `${table} ${number(count)}`))
  byId('counts', HTMLElement).replaceChildren(
    el('div', 'row wrap', ...pills, el('span', 'muted', `${number(Math.ceil(stats.bytes / 1000))} kB sealed · embeddings: ${stats.embeddings}`)),
    el('div', { className: 'chart', role: 'img', ariaLabel: `Rows for each of the last ${CHART_DAYS} days` }, ...bars),
    el('div', 'row', el('small', 'grow', days[0]), el('small', {}, 'today')),
  )
  offerChoices(players, stats.players)
  offerChoices(byId('world-filter', HTMLSelectElement), stats.worlds)
  byId('players', HTMLElement).replaceChildren(...stats.players.map((player) => new Option(player)))
}

/** What is chosen stays, even when its last row has gone. @param {HTMLSelectElement} select @param {string[]} names */
function offerChoices(select, names) {
  const chosen = select.value
  const offered = !chosen || names.includes(chosen) ? names : [...names, chosen]
  select.replaceChildren(select.options[0], ...offered.map((name) => new Option(name, name, false, name === chosen)))
}

async function exportShown() {
  const format = byId('format', HTMLSelectElement).value
  const { filter } = shown.choice
  const request = { format, filter, ids: shown.matches?.map(({ id }) => id), current_only: !filter.superseded }
  const rows = await download('export', request, `echo-loop-memory.${format}`)
  toast(`Exported ${counted(rows, 'row')}. That file is not sealed.`)
}

async function forgetPlayer() {
  const name = byId('player-to-forget', HTMLInputElement)
  const player = name.value.trim()
  /** @type {import('./types.js').Preview} */
  const preview = await post('memory', { op: 'preview_forget_player', player })
  const sample = (/** @type {Row[]} */ rows) => rows.length > 0 && el('pre', {}, rows.map(({ text }) => text).join('\n'))
  const contents = [
    el('p', {}, `This erases ${counted(preview.total_erased, 'row')} in every world, and what the bots still hold of their words. It cannot be undone.`),
    sample(preview.erased),
    preview.total_kept > 0 && el('p', {}, `It keeps ${counted(preview.total_kept, 'row')}: protections, and rows in which the name may be an ordinary word.`),
    sample(preview.kept),
  ]
  const act = async () => {
    /** @type {import('./types.js').Forgotten} */
    const { forgotten } = await post('memory', { op: 'forget_player', player })
    toast(`Erased ${counted(forgotten, 'row')} about ${player}.`)
  }
  if (!(await askFirst({ title: `Forget ${player}?`, contents, action: 'Erase for good', act }))) return
  name.value = ''
  if (players.value.toLowerCase() === player.toLowerCase()) {
    players.value = ''
    choice = { ...choice, filter: { ...choice.filter, player: undefined } }
  }
  await showMemory()
}

const applyForm = handler(() => {
  choice = readForm()
  offset = 0
  return loadRows()
})

/** @param {number} pages */
const turn = (pages) =>
  handler(async () => {
    offset = Math.max(0, offset + pages * PAGE)
    await loadRows(shown.choice === choice ? shown.matches : undefined)
    form.scrollIntoView({ block: 'nearest' })
  })

form.onsubmit = applyForm
for (const input of form.querySelectorAll('select, [type=date], [type=checkbox]')) input.addEventListener('change', applyForm)
// Emptying the box ends the search.
form.addEventListener('input', () => choice.query && !readForm().query && applyForm())
byId('previous', HTMLElement).onclick = turn(-1)
byId('next', HTMLElement).onclick = turn(1)
byId('export', HTMLElement).onclick = once(exportShown)
byId('back-up', HTMLElement).onclick = once(backUp)
byId('forget-player', HTMLElement).onsubmit = once(forgetPlayer)

export async function showMemory() {
  await Promise.all([loadRows(), loadCounts()])
}
