// What the owner is told on every page until they act: settings that are not in use, and a key with no backup.

/** @import { Guarded } from './types.js' */
import { post } from './api.js'
import { backUp } from './backup.js'
import { button, byId, el, fill, toast } from './dom.js'
import { labelOf } from './fields.js'

/** @param {Guarded[]} settings @returns {HTMLElement} */
function askToConfirm(settings) {
  const confirm = () => post('confirm', { digests: settings.map(({ digest }) => digest) })
  return el(
    'div',
    {},
    el('p', 'error', 'The config file has new settings that send data away or run a program. They are not in use.'),
    ...settings.map(({ line }) => el('p', {}, el('code', {}, line))),
    button('I made them: confirm and restart', confirm, 'small primary'),
  )
}

/** @param {string[]} keys @returns {HTMLElement} */
function offerRestart(keys) {
  const restart = async () => {
    await post('restart')
    toast('Restarting…')
  }
  return el('div', 'row', el('span', {}, `Waiting for a restart: ${keys.map(labelOf).join(', ')}.`), button('Restart now', restart, 'small primary'))
}

/** @param {string} reminder @returns {HTMLElement} */
function offerBackup(reminder) {
  const why = el('details', {}, el('summary', {}, 'Memory has no backup yet. Why does that matter?'), reminder)
  return el('div', 'row muted', why, button('Back up', () => backUp().then(showNotices)))
}

export async function showNotices() {
  const { problem, unconfirmed, awaiting_restart: waiting, key_reminder: reminder } = await post('notices')
  fill(
    byId('waiting', HTMLElement),
    problem && el('p', 'error', problem),
    unconfirmed.length > 0 && askToConfirm(unconfirmed),
    waiting.length > 0 && offerRestart(waiting),
  )
  fill(byId('notices', HTMLElement), reminder && offerBackup(reminder))
}
