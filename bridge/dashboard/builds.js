// The Builds page: what the bots have built, each with its picture and Undo.

/** @import { AppState, BotState, Tools } from './types.js' */
import { chosenBot } from './address.js'
import { order, tool } from './api.js'
import { askFirst } from './dialog.js'
import { button, byId, el, messageOf, picture, showRows, toast } from './dom.js'
import { showPlacing } from './placing.js'
import { coordinates, counted } from './words.js'

/** @typedef {Tools['structures']['structures'][number]} Structure */

/** Pictures are drawn one at a time, which leaves the browser connections for everything else. @type {Promise<unknown>} */
let drawing = Promise.resolve()
/** A structure may have changed while another page was open, so each visit draws it afresh. */
let visits = 0
addEventListener('hashchange', () => visits++)

/** @param {AppState} state @param {BotState} bot */
export async function showBuilds(state, bot) {
  const [{ structures }] = await Promise.all([tool(bot.name, 'structures'), showPlacing(state, bot)])
  const keyOf = (/** @type {Structure} */ structure) => JSON.stringify([visits, bot.name, bot.status.online, structure])
  if (bot.name === chosenBot()) showRows(byId('structures', HTMLElement), structures, keyOf, (structure) => card(bot.name, structure))
}

/** @param {string} bot @param {Structure} structure @returns {HTMLElement} */
function card(bot, { name, from, dimension, blocks, finished }) {
  const about = el('div', 'muted', [counted(blocks, 'block'), coordinates(from), dimension].join(' · '))
  const undo = button('Undo', () => askToUndo(bot, name), 'small danger')
  return el('li', {}, pictureOf(bot, name), el('div', 'row', el('div', 'grow', el('b', {}, name), about), !finished && el('span', 'pill busy', 'unfinished'), undo))
}

/** @param {string} bot @param {string} name @returns {HTMLElement} */
function pictureOf(bot, name) {
  const frame = el('div', 'frame muted', 'Drawing…')
  const draw = async () => {
    try {
      frame.replaceChildren(picture((await tool(bot, 'view', { structure: name })).png_base64, `A picture of ${name}`))
    } catch (error) {
      frame.replaceChildren(el('div', {}, el('p', {}, `No picture. ${messageOf(error)}`), button('Try again', draw)))
    }
  }
  drawing = drawing.then(draw)
  return frame
}

/** @param {string} bot @param {string} name */
function askToUndo(bot, name) {
  const all = el('input', { type: 'checkbox' })
  const contents = [
    el('p', {}, `${bot} takes back its latest work on it, and puts back what stood there before. What a player has changed since stays.`),
    el('label', 'inline', all, 'Take back every change, so that none of it is left'),
  ]
  const act = async () => {
    await order(bot, `Undo ${name}`, 'start_job', { tool: 'undo', arguments: { name, all: all.checked }, after: true })
    toast(`${bot} will undo ${name}. Tasks shows how far it is.`)
  }
  return askFirst({ title: `Undo ${name}?`, contents, action: 'Undo', act })
}
