// The map of the Live page, where a click sends the bot.

/** @import { AppState, BotState } from './types.js' */
import { chosenBot } from './address.js'
import { order } from './api.js'
import { byId, toast } from './dom.js'
import { MapView } from './map.js'

const map = new MapView('send the bot there', async ({ x, z }) => {
  toast(`${chosenBot()} is going to ${x}, ${z}.`)
  await order(chosenBot(), `Go to ${x}, ${z}`, 'move_to', { x, z })
})
byId('map', HTMLElement).append(map.element)

/** @param {AppState} state @param {BotState} bot */
export const showLiveMap = (state, bot) => map.show(state, bot)
