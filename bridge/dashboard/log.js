// The Action log: each turn and each order as a timeline.

/** @import { Event, FeedItem, Order, OrderResult, TurnEvent } from './types.js' */
import { arrange, byId, el } from './dom.js'
import { Pane } from './pane.js'
import { CallStep, TextStep } from './steps.js'
import { clock, duration, number } from './words.js'

/** @type {Record<string, string>} */
const TONES = { answered: 'good', done: 'good', limit: 'bad', failed: 'bad', refused: 'bad' }
/** The room that a heading or a step takes, in characters. */
const LINE_SIZE = 150
const pane = new Pane(byId('log', HTMLElement))

class Timeline {
  /** @type {(CallStep | TextStep)[]} */
  steps = []
  /** @type {{ outcome: string, cost: string } | undefined} */
  end
  /** @type {{ article: HTMLElement, verdict: HTMLElement, steps: HTMLElement, cost: HTMLElement } | undefined} */
  #view

  /** @param {string} title @param {string} by @param {number} began */
  constructor(title, by, began) {
    this.title = title
    this.by = by
    this.began = began
  }

  size() {
    return LINE_SIZE * (3 + this.steps.length)
  }

  draw() {
    this.#view ??= this.#frame()
    arrange(this.#view.steps, this.steps.map((step) => step.draw()))
    if (this.end) {
      this.#view.verdict.replaceChildren(el('span', `pill ${TONES[this.end.outcome] ?? ''}`, this.end.outcome))
      this.#view.cost.textContent = this.end.cost
    }
    return this.#view.article
  }

  #frame() {
    const heading = el('div', 'grow', el('b', {}, this.title), el('div', 'muted', `${this.by} · ${clock(this.began)}`))
    const verdict = el('div', {}, el('span', 'pill busy if-connected', 'working'), el('span', 'pill if-away', 'unknown'))
    const steps = el('ol', 'steps')
    const cost = el('small')
    return { article: el('article', 'turn', el('div', 'row', heading, verdict), steps, cost), verdict, steps, cost }
  }
}

/** Those that are running, by the number of the turn. @type {Map<number, Timeline>} */
const turns = new Map()
/** Those that are running, by the id of their first item. @type {Map<number, Timeline>} */
const orders = new Map()

export function clearLog() {
  pane.clear()
  turns.clear()
  orders.clear()
}

/** @param {FeedItem} item */
export function addToLog(item) {
  if (item.kind === 'turn') advanceTurn(item, item.data)
  if (item.kind === 'order_started') orders.set(item.id, beginOrder(item.data, Date.parse(item.time)))
  if (item.kind === 'order') endOrder(item.data, Date.parse(item.time))
  if (item.kind === 'event') addEvent(item.data)
}

/** @param {FeedItem} item @param {TurnEvent} event */
function advanceTurn(item, event) {
  const now = Date.parse(item.time)
  if (event.type === 'started') {
    const turn = new Timeline(event.goal, event.by, now)
    turns.set(event.turn, turn)
    pane.add(turn)
  }
  const turn = turns.get(event.turn)
  if (!turn) return
  pane.changed(turn)
  const remark = (/** @type {string} */ label, /** @type {string} */ text) => void turn.steps.push(new TextStep(label, text))
  switch (event.type) {
    case 'observed': return remark('observed', event.text)
    case 'reasoning': return extend(turn, 'thought', event.delta)
    case 'text': return extend(turn, 'said', event.delta)
    case 'steered': return remark('heard', event.text)
    case 'retry': return remark('retry', `${event.reason} Waiting ${duration(event.seconds * 1000)}.`)
    case 'compacted': return remark('compacted', event.layer)
    case 'reflecting': return remark('reflecting', 'Checking the outcome against the world.')
    case 'tool_call': {
      const author = { bot: item.bot, role: event.role, key: `${item.id} ${item.time}` }
      return void turn.steps.push(new CallStep(event.name, event.arguments, now, author))
    }
    case 'tool_result': {
      const call = turn.steps.filter((step) => step instanceof CallStep).find((step) => step.name === event.name && !step.result)
      return call?.finish(event.ok ? 'good' : 'bad', event.output, now)
    }
    case 'ended':
      // The report's text takes the place of the same words as they streamed in.
      if (streamed(turn, 'said') && event.outcome === 'answered') turn.steps.pop()
      if (event.text) remark('said', event.text)
      turn.end = { outcome: event.outcome, cost: `${duration(now - turn.began)} · model calls: ${event.steps} · tokens: ${number(event.tokens)}` }
      turns.delete(event.turn)
  }
}

/** @param {Timeline} turn @param {string} label @returns {TextStep | undefined} Its last step, if that has this label. */
function streamed(turn, label) {
  const last = turn.steps.at(-1)
  return last instanceof TextStep && last.label === label ? last : undefined
}

/** @param {Timeline} turn @param {string} label @param {string} delta */
function extend(turn, label, delta) {
  const step = streamed(turn, label)
  if (step) step.text += delta
  else if (delta.trim()) turn.steps.push(new TextStep(label, delta))
}

/** @param {Order} order @param {number} began @returns {Timeline} */
function beginOrder(order, began) {
  const timeline = new Timeline(order.line, order.by, began)
  timeline.steps.push(new CallStep(order.tool, JSON.stringify(order.arguments), began))
  pane.add(timeline)
  return timeline
}

/** @param {OrderResult} result @param {number} now */
function endOrder(result, now) {
  const timeline = orders.get(result.started) ?? beginOrder(result, now - result.milliseconds)
  orders.delete(result.started)
  const [call] = timeline.steps
  if (call instanceof CallStep) call.finish(TONES[result.outcome] ?? 'ended', result.output, now)
  timeline.end = { outcome: result.outcome, cost: 'An order, with no model' }
  pane.changed(timeline)
}

/** What happens outside any turn. @param {Event} event */
function addEvent(event) {
  const note = (/** @type {string} */ text) => pane.add({ size: () => LINE_SIZE, draw: () => el('p', 'muted', text) })
  if (event.type === 'reflex') note(`Reflex: ${event.action}`)
  if (event.type === 'death') note(`Died: ${event.message}`)
  if (event.type === 'job_ended' && event.by === 'an MCP client') note(`MCP: ${event.tool} ${event.ok ? 'finished' : 'failed'}. ${event.outcome}`)
}
