// A group of settings that are saved together. It says that they are in effect only when they are.

/** @import { Field } from './fields.js' */
/** @import { Settings } from './types.js' */
import { Refused, post } from './api.js'
import { Control, overrideOf, valueOf } from './control.js'
import { button, el, guardUnsaved, messageOf, once, tell } from './dom.js'
import { showNotices } from './notices.js'

export class SettingsForm {
  /** Whether it is at work, or shows a problem. */
  needsAttention = false
  #output = el('output')
  #removeKey = button('Remove the key', () => this.#attempt(() => this.#forgetKey()), 'danger')
  #controls
  #isForModel
  #alsoExpected

  /** @param {string} title @param {Field[]} fields @param {Record<string, unknown>} [alsoExpected] Values that must still hold for a save. */
  constructor(title, fields, alsoExpected = {}) {
    this.#controls = fields.map((field) => new Control(field))
    this.#isForModel = fields.some(({ key }) => key === 'api_key')
    this.#alsoExpected = alsoExpected
    const buttons = el('div', 'row wrap', el('button', 'primary', 'Save'))
    if (this.#isForModel) buttons.append(button('Test', () => this.#attempt(() => this.#test()), ''), this.#removeKey)
    this.element = el('form', { ariaLabel: title }, el('h2', {}, title), ...this.#controls.map(({ element }) => element), buttons, this.#output)
    this.element.onsubmit = once(() => this.#attempt(() => this.#save()))
    this.element.oninput = () => tell(this.#output, '', '')
    guardUnsaved(() => this.element.isConnected && this.#edited().length > 0)
  }

  /** @param {Settings} settings */
  show(settings) {
    for (const control of this.#controls) control.show(settings)
    this.#removeKey.hidden = !settings.has_api_key
  }

  #edited() {
    return this.#controls.filter((control) => control.isEdited)
  }

  /** @param {string | undefined} key */
  #control(key) {
    return this.#controls.find(({ field }) => field.key === key)
  }

  #request() {
    const key = this.#control('api_key')
    const edited = this.#edited().filter((control) => control !== key)
    return {
      changes: Object.fromEntries(edited.map((control) => [control.field.key, control.value()])),
      expected: { ...this.#alsoExpected, ...Object.fromEntries(edited.map((control) => [control.field.key, control.seen])) },
      api_key: key?.value() ?? undefined,
    }
  }

  /** @param {() => Promise<['success' | 'warning' | '', string]>} act */
  async #attempt(act) {
    this.needsAttention = true
    for (const control of this.#controls) control.unmark()
    tell(this.#output, '', 'Working…')
    try {
      const [tone, text] = await act()
      tell(this.#output, tone, text)
      this.needsAttention = tone === 'warning'
    } catch (error) {
      await this.#showRefusal(error)
    }
  }

  /** @param {unknown} error */
  async #showRefusal(error) {
    const control = error instanceof Refused && this.#control(error.field)
    if (!control) return tell(this.#output, 'error', messageOf(error))
    tell(this.#output, 'error', `Nothing was saved. See “${control.field.label}”.`)
    if (!error.isStale) return control.mark(error.message)
    const typed = control.text
    control.show(await post('settings'), true)
    control.mark(`This was changed elsewhere, and now shows what is saved. You had “${typed}”. Make your change again.`)
  }

  /** @returns {Promise<['success' | 'warning' | '', string]>} */
  async #save() {
    const sent = new Map(this.#edited().map((control) => [control, control.text]))
    if (!sent.size) return ['', 'Nothing has changed.']
    const settings = await post('settings', this.#request())
    for (const [control, text] of sent) control.show(settings, control.text === text)
    this.show(settings)
    await showNotices()
    const obstacle = await this.#obstacle(settings, [...sent.keys()].map(({ field }) => field.key))
    return obstacle ? ['warning', `Saved. ${obstacle}`] : ['success', 'Saved, and in effect.']
  }

  /** @param {Settings} settings @param {string[]} keys @returns {Promise<string>} What keeps them from taking effect, or nothing. */
  async #obstacle(settings, keys) {
    const override = keys.map((key) => overrideOf(settings, key)).find(Boolean)
    if (override) return override
    const waits = (/** @type {string} */ key) => settings.awaiting_restart.some((waiting) => `${key}.`.startsWith(`${waiting}.`))
    if (keys.some(waits)) return 'It takes effect after a restart: “Restart now” is at the top.'
    if (!this.#isForModel) return ''
    if (valueOf(settings, 'no_llm')) {
      const cause = settings.set_by_flags.includes('no_llm') ? 'the bot was started with --no-llm' : '“Use no model” is ticked'
      return String(keys) === 'no_llm' ? '' : `The model is not in use, because ${cause}.`
    }
    if (settings.model_awaits_confirmation) return 'The model is not in use until you confirm the settings at the top.'
    return post('test-model').then(() => '', (error) => `The model does not work: ${messageOf(error)}`)
  }

  /** @returns {Promise<['success', string]>} */
  async #test() {
    const { verdict } = await post('test-model', this.#request())
    return ['success', `It works: ${verdict} has answered.${this.#edited().length ? ' Press Save to use it.' : ''}`]
  }

  /** @returns {Promise<['success', string]>} */
  async #forgetKey() {
    this.show(await post('settings', { api_key: '' }))
    return ['success', 'The key is removed.']
  }
}
