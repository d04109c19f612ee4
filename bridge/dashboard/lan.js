// The worlds that are open to LAN, each with a button to join it.

/** @import { OpenWorld } from './types.js' */
import { post } from './api.js'
import { button, el, messageOf, setText, showRows, toast } from './dom.js'

export class LanWorlds {
  #list = el('ul', 'list')
  #note = el('p', { className: 'muted', role: 'status' })
  #isListening = false
  element = el('div', {}, this.#list, this.#note)

  /** Takes two seconds. */
  async listen() {
    if (this.#isListening) return
    this.#isListening = true
    this.#note.textContent ||= 'Listening…'
    try {
      const worlds = await post('lan')
      showRows(this.#list, worlds, (world) => JSON.stringify(world), worldRow)
      const none = 'None is heard. In Minecraft, press Esc, choose Open to LAN, and then Start LAN World.'
      setText(this.#note, worlds.length ? 'Anyone on your network can announce a world, so join only one that you know.' : none)
    } catch (error) {
      setText(this.#note, messageOf(error))
    }
    this.#isListening = false
  }
}

/** @param {OpenWorld} world @returns {HTMLElement} */
function worldRow({ name, address }) {
  const join = async () => {
    toast(`Joining ${name}…`)
    await post('join-lan', { address })
  }
  return el('li', 'row', el('div', 'grow', el('b', {}, name), el('div', 'muted', address)), button('Join', join, 'small primary'))
}
