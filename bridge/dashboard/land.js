// What a map shows that changes slowly: the terrain, and the chests.

/** @import { BlockPos } from './types.js' */
import { tool } from './api.js'
import { spoken } from './words.js'

/** Wider than the map, since the bot walks on between two pictures. */
const RADIUS = 48
const FRESH_MS = 3000
const MOST_CHESTS = 64

export class Land {
  /** @type {{ image: HTMLImageElement, corner: { x: number, z: number }, blocks: number } | undefined} */
  terrain
  /** @type {{ position: BlockPos, contents: string }[]} */
  chests = []
  /** The bot and the dimension that it was asked for. */
  #whose = ''
  #staleAt = 0

  /** @param {string} bot @param {string} dimension @param {() => void} onLoad */
  async keepFresh(bot, dimension, onLoad) {
    const whose = `${bot} ${dimension}`
    if (whose === this.#whose && Date.now() < this.#staleAt) return
    if (whose !== this.#whose) Object.assign(this, { terrain: undefined, chests: [] })
    this.#whose = whose
    this.#staleAt = Infinity
    // A bot that has just gone offline has neither.
    const [terrain, chests] = await Promise.all([loadTerrain(bot).catch(() => undefined), loadChests(bot, dimension).catch(() => [])])
    if (whose !== this.#whose) return
    Object.assign(this, { terrain, chests })
    this.#staleAt = Date.now() + FRESH_MS
    onLoad()
  }
}

/** @param {string} bot @returns {Promise<Land['terrain']>} */
async function loadTerrain(bot) {
  const map = await tool(bot, 'map', { radius: RADIUS, dots: false })
  const image = new Image()
  image.src = `data:image/png;base64,${map.png_base64}`
  await image.decode()
  return { image, corner: { x: map.left, z: map.top }, blocks: map.size / map.scale }
}

/** Those that the bot has looked into, then those that it only sees. @param {string} bot @param {string} dimension @returns {Promise<Land['chests']>} */
async function loadChests(bot, dimension) {
  const [stock, near] = await Promise.all([tool(bot, 'stock'), tool(bot, 'find_blocks', { block: 'chest', radius: RADIUS, limit: MOST_CHESTS })])
  const opened = stock.chests.filter((chest) => chest.dimension === dimension)
  return [
    ...opened.map(({ position, items }) => ({ position, contents: items.map(({ name, count }) => `${count} ${spoken(name)}`).join(', ') || 'empty' })),
    ...near.blocks.map((position) => ({ position, contents: 'not opened yet' })),
  ]
}
