// The input for one setting, with its note and its refusal.

/** @import { Field } from './fields.js' */
/** @import { Settings } from './types.js' */
import { Refused } from './api.js'
import { el } from './dom.js'

/** The key in `[[bots]]` that beats a shared one, by how the shared key starts. */
const OWN_KEYS = Object.entries({ username: 'username', account: 'account', owners: 'owners', friends: 'friends', 'agent.persona': 'persona', 'model.': 'model', api_key: 'model' })
let lastId = 0

/** @param {Settings} settings @param {string} key @returns {any} */
export const valueOf = (settings, key) => key.split('.').reduce((/** @type {any} */ parent, name) => parent?.[name], settings.config) ?? null

/** @param {Settings} settings @param {string} key @returns {string} Why the file's value is not the one in use, or nothing. */
export function overrideOf(settings, key) {
  if (settings.set_by_flags.includes(key)) return `A flag${key === 'server' ? ', or the LAN world that was joined,' : ''} sets this, and beats this page.`
  if (key === 'api_key' && settings.has_key_variable) return 'ECHO_LOOP_API_KEY is set, and beats this page for the server that it was set for.'
  const ownKey = OWN_KEYS.find(([start]) => key.startsWith(start))?.[1]
  /** @type {Record<string, unknown>[]} */
  const bots = valueOf(settings, 'bots')
  const names = bots.filter((bot) => ownKey && bot[ownKey] != null).map((bot) => bot.username)
  return names.length ? `${names.join(' and ')} ${names.length === 1 ? 'has its own' : 'have their own'} in [[bots]], which beats this.` : ''
}

export class Control {
  /** The saved value that the input began from. @type {unknown} */
  seen = null
  /** The input's text at that time. */
  #seenText = ''
  #note = el('small', { id: `note-${++lastId}` })
  #refusal = el('small', { id: `refusal-${lastId}`, className: 'error', role: 'alert' })
  #input

  /** @param {Field} field */
  constructor(field) {
    this.field = field
    this.#input = inputFor(field)
    this.#seenText = this.text
    this.#input.setAttribute('aria-describedby', `${this.#refusal.id} ${this.#note.id}`)
    this.#input.addEventListener('input', () => this.unmark())
    const label = field.kind === 'switch' ? el('label', 'inline', this.#input, field.label) : el('label', {}, field.label, this.#input)
    this.element = el('div', 'field', label, this.#refusal, this.#note)
  }

  get text() {
    return this.field.kind === 'switch' && 'checked' in this.#input ? String(this.#input.checked) : this.#input.value
  }

  get isEdited() {
    return this.text !== this.#seenText
  }

  /** What has been typed stays, unless it `isReplaced`. @param {Settings} settings @param {boolean} [isReplaced] */
  show(settings, isReplaced = false) {
    const { key, kind, hint } = this.field
    this.#input.disabled = settings.set_by_flags.includes(key)
    this.#note.textContent = overrideOf(settings, key) || (hint ?? '')
    if (kind === 'secret') this.#input.setAttribute('placeholder', settings.has_api_key ? 'A key is stored' : '')
    if (this.isEdited && !isReplaced && !this.#input.disabled) return
    this.seen = valueOf(settings, key)
    const text = Array.isArray(this.seen) ? this.seen.join(', ') : String(this.seen ?? '')
    Object.assign(this.#input, kind === 'switch' ? { checked: this.seen } : { value: text })
    this.#seenText = this.text
  }

  /** @returns {unknown} Null for the default. The process reads a list of names. */
  value() {
    const text = this.text.trim()
    if (this.field.kind === 'switch') return text === 'true'
    if (!text) return null
    if (this.field.kind !== 'number') return text
    const digits = text.normalize('NFKC')
    if (/^\d{1,15}$|^\d{1,3}([,. '_])\d{3}(\1\d{3}){0,3}$/.test(digits)) return Number(digits.replace(/\D/g, ''))
    throw new Refused(400, { error: 'Give a whole number, such as 500.', field: this.field.key })
  }

  /** @param {string} refusal */
  mark(refusal) {
    // The process calls a setting by its key in the file.
    const key = this.field.key.split('.').at(-1)
    this.#refusal.textContent = refusal.startsWith(`${key} `) ? this.field.label + refusal.slice(key?.length) : refusal
    this.#input.ariaInvalid = 'true'
    this.#input.focus()
  }

  unmark() {
    this.#refusal.textContent = ''
    this.#input.ariaInvalid = null
  }
}

/** @param {Field} field @returns {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} */
function inputFor({ kind }) {
  if (Array.isArray(kind)) return el('select', {}, ...kind.map((choice) => new Option(choice || 'automatic', choice)))
  if (kind === 'long') return el('textarea', { rows: 3 })
  if (kind === 'switch') return el('input', { type: 'checkbox' })
  if (kind === 'secret') return el('input', { type: 'password', autocomplete: 'off' })
  return el('input', { type: 'text', inputMode: kind === 'number' ? 'numeric' : 'text', autocapitalize: 'off', spellcheck: false })
}
