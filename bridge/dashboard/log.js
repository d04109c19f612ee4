// The Action log: each turn as a timeline.

import { tool } from './api.js'
import { button, byId, duration, el, following, messageOf, number } from './dom.js'

/**
 * @typedef {object} Turn
 * @property {number} began
 * @property {HTMLElement} steps
 * @property {HTMLElement} verdict
 * @property {HTMLElement} [thought] The reasoning that is streaming in.
 * @property {{ name: string, began: number, step: HTMLElement }[]} calls Those that have no result yet.
 */

/** @type {Record<string, string>} */
const TONES = { answered: 'good', done: 'good', stopped: '', limit: 'bad', failed: 'bad' }
const list = byId('log', HTMLElement)
/** @type {Map<number, Turn>} */
const turns = new Map()

export function clearLog() {
  list.replaceChildren()
  turns.clear()
}

/** @param {FeedItem} item */
export function addToLog(item) {
  following(list, () => {
    if (item.kind === 'turn') advance(item)
    if (item.kind === 'order') addOrder(item)
    if (item.kind === 'event') addEvent(item.data)
  })
}

/** @param {string} title @param {string} by @param {number} began @returns {Turn} */
function open(title, by, began) {
  const [steps, verdict] = [el('ol', 'steps'), el('span', 'pill busy', 'working')]
  const heading = el('div', 'grow', el('b', {}, title), el('div', 'muted', `${by} · ${new Date(began).toLocaleTimeString()}`))
  list.append(el('article', 'turn', el('div', 'row', heading, verdict), steps))
  return { began, steps, verdict, calls: [] }
}

/** @param {Turn} turn @param {string} outcome @param {string} cost */
function close(turn, outcome, cost) {
  Object.assign(turn.verdict, { textContent: outcome, className: `pill ${TONES[outcome] ?? ''}` })
  turn.steps.after(el('small', {}, cost))
}

/** One line that opens to the whole text. @param {string} label @param {string} text @returns {HTMLElement} */
const folded = (label, text) => el('details', {}, el('summary', {}, el('b', {}, label), el('code', 'muted', text.slice(0, 200))), el('pre', {}, text))

/** @param {Turn} turn @param {string} kind @param {...(Node | string)} contents @returns {HTMLElement} */
const step = (turn, kind, ...contents) => turn.steps.appendChild(el('li', `step ${kind}`, ...contents))

/** @param {Turn} turn @param {string} label @param {string} text @returns {HTMLElement} */
const remark = (turn, label, text) => step(turn, '', el('b', {}, label), text)

/** @param {FeedItem} item */
function advance({ bot, data, time }) {
  const now = Date.parse(time)
  if (data.type === 'started') turns.set(data.turn, open(data.goal, data.by, now))
  const turn = turns.get(data.turn)
  if (!turn) return
  if (data.type !== 'reasoning') turn.thought = undefined
  switch (data.type) {
    case 'observed': return step(turn, '', folded('observed', data.text))
    case 'reasoning': return (turn.thought ??= step(turn, 'thought reasoning', el('b', {}, 'thought'))).append(data.delta)
    case 'steered': return remark(turn, 'heard', data.text)
    case 'retry': return remark(turn, 'retry', `${data.reason} Waiting ${duration(data.seconds * 1000)}.`)
    case 'compacted': return remark(turn, 'compacted', data.layer)
    case 'reflecting': return remark(turn, 'reflecting', 'Checking the outcome against the world.')
    case 'tool_call': return turn.calls.push({ name: data.name, began: now, step: addCall(turn, bot, data.name, data.arguments) })
    case 'tool_result': {
      const call = turn.calls.find(({ name }) => name === data.name)
      turn.calls = turn.calls.filter((other) => other !== call)
      return call && addResult(call.step, data.ok, data.output, now - call.began)
    }
    case 'ended':
      if (data.text) step(turn, 'answer', el('b', {}, 'said'), data.text)
      close(turn, data.outcome, `${duration(now - turn.began)} · model calls: ${data.steps} · tokens: ${number(data.tokens)}`)
      return turns.delete(data.turn)
  }
}

/** @param {Turn} turn @param {string} bot @param {string} name @param {string} input @returns {HTMLElement} */
function addCall(turn, bot, name, input) {
  const code = name === 'run_script' ? parsed(input).code : undefined
  return typeof code === 'string' ? step(turn, 'call', el('b', {}, name), editor(bot, code)) : step(turn, 'call', folded(name, input))
}

/** @param {HTMLElement} call @param {boolean} ok @param {string} output @param {number} ms */
function addResult(call, ok, output, ms) {
  const { summary, logs } = parsed(output)
  call.classList.add(ok ? 'good' : 'bad')
  call.prepend(el('time', {}, duration(ms)))
  if (Array.isArray(logs) && logs.length) call.append(el('pre', {}, logs.join('\n')))
  call.append(ok && typeof summary !== 'string' && output.startsWith('{') ? folded('→', output) : el('div', ok ? '' : 'error', String(summary ?? output)))
}

/** @param {string} text @returns {Record<string, unknown>} */
function parsed(text) {
  try {
    return Object(JSON.parse(text))
  } catch {
    return {}
  }
}

/** @param {FeedItem} item */
function addOrder({ bot, data, time }) {
  const turn = open(data.line, data.by, Date.parse(time) - data.milliseconds)
  addResult(addCall(turn, bot, data.tool, JSON.stringify(data.arguments)), data.ok, data.output, data.milliseconds)
  close(turn, data.ok ? 'done' : 'failed', 'Built-in order, with no model')
}

/** What happens outside any turn. @param {FeedItem['data']} event */
function addEvent(event) {
  const note = (/** @type {string} */ text) => list.append(el('p', 'muted', text))
  if (event.type === 'reflex') note(`Reflex: ${event.action}`)
  if (event.type === 'death') note(`Died: ${event.message}`)
  if (event.type === 'job_ended' && event.by === 'an MCP client') note(`MCP: ${event.tool} ${event.ok ? 'finished' : 'failed'}. ${event.outcome}`)
}

/** @param {string} bot @param {string} script @returns {HTMLElement} */
function editor(bot, script) {
  const rows = Math.min(12, script.split('\n').length)
  const code = el('textarea', { className: 'code', value: script, rows, spellcheck: false, ariaLabel: 'Script' })
  const name = el('input', { placeholder: 'skill_name', ariaLabel: 'Skill name' })
  const description = el('input', { placeholder: 'What it does', ariaLabel: 'Skill description' })
  const output = el('output')
  /** @param {string} toolName @param {object} input @param {(result: any) => string} describe */
  const attempt = async (toolName, input, describe) => {
    output.textContent = 'Working…'
    output.textContent = await tool(bot, toolName, { ...input, code: code.value }).then(describe, messageOf)
  }
  const run = () => attempt('run_script', {}, ({ value, logs }) => [...logs, `Returned ${JSON.stringify(value)}`].join('\n'))
  const save = () => attempt('save_skill', { name: name.value, description: description.value }, () => `Saved ${name.value}.`)
  const naming = el('div', { className: 'row', hidden: true }, name, description, button('Save', save, 'primary'))
  const offerName = () => {
    naming.hidden = false
    name.focus()
  }
  return el('div', {}, code, el('p', 'row', button('Run again', run), button('Save as a skill', offerName)), naming, output)
}
