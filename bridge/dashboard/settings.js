// The Settings page. Its forms are made once, so that what was typed is still there after a visit to another page.

/** @import { Grant, Settings } from './types.js' */
import { post } from './api.js'
import { valueOf } from './control.js'
import { arrange, button, byId, el, fill, messageOf, showRows, toast } from './dom.js'
import { SECTIONS, botFields } from './fields.js'
import { SettingsForm } from './form.js'
import { LanWorlds } from './lan.js'

const about = el('section', 'card')
const granted = el('ul', { className: 'list', ariaLabel: 'Roles given in the game' })
granted.dataset.empty = 'Nobody has claimed the bot, or been trusted with “trust NAME”.'
const grantedCard = el('section', 'card', el('h2', {}, 'Roles given in the game'), granted)
const lan = new LanWorlds()
const lanCard = el('section', 'card', el('h2', {}, 'Worlds open to LAN'), lan.element, button('Look for worlds', () => lan.listen()))
/** What follows a section. @type {Record<string, HTMLElement>} */
const COMPANIONS = { Server: lanCard, Roles: grantedCard }

/** @type {Map<string, SettingsForm>} */
const forms = new Map()

/** @param {Settings} settings @param {ConstructorParameters<typeof SettingsForm>} parts @returns {HTMLElement} */
function card(settings, ...parts) {
  const key = JSON.stringify(parts)
  const form = forms.get(key) ?? new SettingsForm(...parts)
  forms.set(key, form)
  form.element.className = 'card'
  form.show(settings)
  return form.element
}

/** @param {Settings} settings @returns {HTMLElement[]} One for each listed bot. */
function botCards(settings) {
  /** @type {{ username: string }[]} */
  const bots = settings.set_by_flags.includes('bots') ? [] : valueOf(settings, 'bots')
  return bots.map(({ username }, index) => card(settings, `Bot ${username}`, botFields(index), { [`bots.${index}.username`]: username }))
}

/** @param {Grant} grant @returns {HTMLElement} */
function grantRow({ name, role, by }) {
  const remove = async () => {
    await post('revoke', { player: name, role })
    toast(`${name} has lost the role that was given in the game.`)
    await showSettings()
  }
  const how = role === 'owner' ? 'Owner by a claim, where no owners are set' : `Friend${by ? `, trusted by ${by}` : ''}`
  return el('li', 'row', el('div', 'grow', el('b', {}, name), el('div', 'muted', how)), button('Remove', remove, 'small danger'))
}

export async function showSettings() {
  const page = byId('settings', HTMLElement)
  try {
    const settings = await post('settings')
    fill(about, el('h2', {}, 'File'), el('p', {}, 'Every other setting is in:'), el('pre', {}, settings.file))
    showRows(granted, settings.granted, (grant) => JSON.stringify(grant), grantRow)
    const sections = Object.entries(SECTIONS).flatMap(([title, fields]) => [card(settings, title, fields), COMPANIONS[title] ?? []].flat())
    arrange(page, [...sections, ...botCards(settings), about])
  } catch (error) {
    fill(about, el('h2', {}, 'File'), el('p', 'error', messageOf(error)))
    if (!about.isConnected) page.append(about)
  }
}
