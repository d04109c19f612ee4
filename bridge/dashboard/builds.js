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

/** @param {AppState} state @param {BotState} bot */
export async function showBuilds(state, bot) {
  const placing = showPlacing(state, bot)
  const { structures } = await tool(bot.name, 'structures')
  const keyOf = (/** @type {Structure} */ structure) => JSON.stringify([bot.name, bot.status.online, structure])
  if (bot.name === chosenBot()) showRows(byId('structures', HTMLElement), structures.toReversed(), keyOf, (structure) => card(bot.name, structure))
  await placing
}

/** @param {string} bot @param {Structure} structure @returns {HTMLElement} */
function card(bot, { name, from, dimension, blocks, finished }) {
  const frame = el('div', 'frame muted', 'Drawing…')
  const show = (/** @type {Node | string} */ contents) => frame.replaceChildren(contents)
  drawing = drawing.then(() => tool(bot, 'view', { structure: name })).then(({ png_base64: png }) => show(picture(png, `A picture of ${name}`)), (error) => show(messageOf(error)))
  const undo = () => {
    const contents = [el('p', {}, `${bot} takes it down and puts back what stood there before. What a player has changed since stays.`)]
    const act = async () => {
      await order(bot, `Undo ${name}`, 'start_job', { tool: 'undo', arguments: { name }, after: true })
      toast(`${bot} will undo ${name}. Tasks shows how far it is.`)
    }
    return askFirst({ title: `Undo ${name}?`, contents, action: 'Undo', act })
  }
  const about = el('div', 'muted', [counted(blocks, 'block'), coordinates(from), dimension].join(' · '))
  return el('li', {}, frame, el('div', 'row', el('div', 'grow', el('b', {}, name), about), !finished && el('span', 'pill busy', 'unfinished'), button('Undo', undo, 'small danger')))
}
