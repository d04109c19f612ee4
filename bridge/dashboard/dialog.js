// Asks before an act that cannot be taken back, or that needs something typed.

/** @import { Child } from './dom.js' */
import { armedLater, button, el, messageOf, once, tell } from './dom.js'

/**
 * @typedef {object} Asking
 * @property {string} title
 * @property {Child[]} contents
 * @property {string} action The label of the button that goes ahead.
 * @property {() => unknown} act If it fails, the dialog stays open and says why.
 * @property {boolean} [isHarmless] Otherwise the button waits a moment, so that a double tap cannot pass it.
 */

/** @param {Asking} asking @returns {Promise<boolean>} Whether the act was done. */
export function askFirst({ title, contents, action, act, isHarmless }) {
  const output = el('output')
  const goAhead = isHarmless ? el('button', 'primary', action) : armedLater(el('button', 'destroy', action))
  const cancel = button('Cancel', () => dialog.close(), '')
  const form = el('form', {}, el('h2', {}, title), ...contents, el('div', 'row', cancel, goAhead), output)
  const dialog = el('dialog', { ariaLabel: title }, form)
  form.onsubmit = once(async () => {
    tell(output, '', 'Working…')
    // What has begun cannot be called off, so the dialog stays until it has ended.
    cancel.disabled = true
    try {
      await act()
      dialog.close('done')
    } catch (error) {
      tell(output, 'error', messageOf(error))
      cancel.disabled = false
    }
  })
  dialog.oncancel = (event) => cancel.disabled && event.preventDefault()
  document.body.append(dialog)
  dialog.showModal()
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove()
      resolve(dialog.returnValue === 'done')
    }
  })
}
