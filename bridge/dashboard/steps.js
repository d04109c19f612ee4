// The steps of a timeline. Each makes its element when it is first drawn.

/** @import { Author } from './script.js' */
import { el, setText } from './dom.js'
import { scriptEditor } from './script.js'
import { duration } from './words.js'

/** Longer words are folded into one line. */
const LONGEST_OPEN = 300

/** One line that opens to the whole text. @param {string} label @param {() => string} text @returns {{ element: HTMLElement, update: () => void }} */
function folded(label, text) {
  const start = el('code', 'muted')
  const whole = el('pre')
  const update = () => {
    setText(start, text().slice(0, 200))
    if (element.open) setText(whole, text())
  }
  const element = el('details', { ontoggle: update }, el('summary', {}, el('b', {}, label), start), whole)
  update()
  return { element, update }
}

/** Something that the model saw, thought or said. */
export class TextStep {
  /** @type {HTMLElement | undefined} */
  #item
  /** @type {ReturnType<typeof folded> | undefined} */
  #fold
  #drawnLength = -1

  /** @param {string} label @param {string} text It may grow. */
  constructor(label, text) {
    this.label = label
    this.text = text
  }

  draw() {
    this.#item ??= el('li', `step ${this.label}`)
    if (this.#drawnLength === this.text.length) return this.#item
    this.#drawnLength = this.text.length
    if (this.#fold) {
      this.#fold.update()
    } else if (this.label === 'observed' || this.text.length > LONGEST_OPEN) {
      this.#fold = folded(this.label, () => this.text)
      this.#item.replaceChildren(this.#fold.element)
    } else {
      this.#item.replaceChildren(el('b', {}, this.label), this.text)
    }
    return this.#item
  }
}

/** A tool call, and then its result. */
export class CallStep {
  /** @type {{ tone: string, output: string, ms: number } | undefined} */
  result
  /** @type {HTMLElement | undefined} */
  #item
  #showsResult = false

  /** @param {string} name @param {string} input JSON. @param {number} began @param {Author} [author] If a model made the call. */
  constructor(name, input, began, author) {
    this.name = name
    this.input = input
    this.began = began
    this.author = author
  }

  /** @param {string} tone @param {string} output @param {number} now */
  finish(tone, output, now) {
    this.result = { tone, output, ms: now - this.began }
  }

  draw() {
    this.#item ??= el('li', 'step call', ...this.#call())
    if (this.result && !this.#showsResult) {
      this.#showsResult = true
      this.#item.classList.add(this.result.tone)
      this.#item.prepend(el('time', {}, duration(this.result.ms)))
      this.#item.append(resultOf(this.result.output, this.result.tone === 'bad'))
    }
    return this.#item
  }

  #call() {
    const code = this.name === 'run_script' && parsed(this.input).code
    if (typeof code !== 'string') return [folded(this.name, () => this.input).element]
    return [el('b', {}, this.name), this.author ? scriptEditor(code, this.author) : el('pre', {}, code)]
  }
}

/** @param {string} output @param {boolean} isError @returns {HTMLElement} */
function resultOf(output, isError) {
  const { summary, logs, value } = parsed(output)
  const isBareJson = typeof summary !== 'string' && output.startsWith('{')
  return el(
    'div',
    {},
    Array.isArray(logs) && logs.length > 0 && el('pre', {}, logs.join('\n')),
    value != null && el('pre', {}, `Returned ${JSON.stringify(value)}`),
    isBareJson ? folded('→', () => output).element : el('div', isError ? 'error' : '', String(summary ?? output)),
  )
}

/** @param {string} text @returns {Record<string, unknown>} */
function parsed(text) {
  try {
    return Object(JSON.parse(text))
  } catch {
    return {}
  }
}
