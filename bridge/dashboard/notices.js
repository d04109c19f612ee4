// What the owner is told on every page until they act: a key with no backup, and settings to confirm.

import { post } from './api.js'
import { button, byId, el } from './dom.js'

/** @typedef {{ line: string, digest: string }} Guarded */

let shown = ''

/** @param {Guarded[]} settings @returns {HTMLElement} */
function askToConfirm(settings) {
  const confirm = () => post('confirm', { digests: settings.map(({ digest }) => digest) })
  return el(
    'div',
    { role: 'alert' },
    el('p', 'error', 'The config file has new settings that send data away or run a program. They are not in use.'),
    ...settings.map(({ line }) => el('p', {}, el('code', {}, line))),
    button('I made them: confirm and restart', confirm, 'small primary'),
  )
}

export async function showNotices() {
  /** @type {{ key_reminder: string | null, unconfirmed: Guarded[] }} */
  const notices = await post('notices')
  if (shown === JSON.stringify(notices)) return
  shown = JSON.stringify(notices)
  const box = byId('notices', HTMLElement)
  box.replaceChildren()
  if (notices.unconfirmed.length) box.append(askToConfirm(notices.unconfirmed))
  if (notices.key_reminder) box.append(el('small', {}, notices.key_reminder))
  box.hidden = !box.hasChildNodes()
}
