// A map around a bot: terrain from the `map` tool, with protected land, chests, places, paths and whoever is near.
// A spot is picked by a click, a tap, or the arrow keys and Enter.

/** @import { AppState, BotState, Snapshot } from './types.js' */
import { el, handler, setText } from './dom.js'
import { Land } from './land.js'

/** @typedef {{ x: number, z: number }} Spot */
/** @typedef {{ from: Spot, to: Spot }} Outline Both corners are within it. */

/** Pixels to a block. */
const BLOCK = 10
/** @type {Record<string, string>} */
const COLOURS = { bot: '#3dffab', player: '#6cb4ff', hostile: '#ff5a62', animal: '#fff3d6', mob: '#d9c7ff', place: '#ffc94d', chest: '#e08a2e' }
const PROTECTED = { fillStyle: '#7444c955', strokeStyle: '#d9c7ff' }
const CLOSED = { fillStyle: '#ff5a6240', strokeStyle: '#ff5a62' }
/** @type {Record<string, Spot>} */
const ARROWS = { ArrowUp: { x: 0, z: -1 }, ArrowDown: { x: 0, z: 1 }, ArrowLeft: { x: -1, z: 0 }, ArrowRight: { x: 1, z: 0 } }
const LONG_STEP = 5

export class MapView {
  /** What its owner wants drawn too. @type {Outline[]} */
  outlines = []
  #canvas = el('canvas', { className: 'map', width: 640, height: 480, tabIndex: 0, role: 'application' })
  #caption = el('small', { role: 'status' })
  #land = new Land()
  /** @type {{ state: AppState, me: Snapshot } | undefined} */
  #scene
  /** @type {Spot | undefined} */
  #cursor
  #help

  /** @param {string} purpose Completes "Click a spot to …". @param {(spot: Spot) => unknown} onPick */
  constructor(purpose, onPick) {
    this.#help = `Click a spot to ${purpose}, or use the arrow keys and Enter.`
    this.#canvas.ariaLabel = `Map of the surroundings, north up. ${this.#help}`
    const key = (/** @type {string} */ name, /** @type {string} */ text) => el('span', `key ${name}`, text)
    const legend = el('small', 'legend', key('protected', 'protected'), key('closed', 'closed by the server'), key('chest', 'chest'), key('place', 'place'))
    this.element = el('div', {}, this.#canvas, legend, this.#caption)
    const pick = handler(() => this.#cursor && onPick(this.#cursor))
    this.#canvas.onpointermove = (event) => this.#point(this.#spotUnder(event))
    this.#canvas.onpointerleave = (event) => event.pointerType === 'mouse' && this.#point(undefined)
    this.#canvas.onblur = () => this.#point(undefined)
    this.#canvas.onclick = (event) => {
      this.#point(this.#spotUnder(event))
      if (event.detail < 2) pick()
    }
    this.#canvas.onkeydown = (event) => {
      if (event.key in ARROWS) this.#step(event)
      if (['Enter', ' '].includes(event.key) && !event.repeat) pick(event)
    }
  }

  /** @param {AppState} state @param {BotState} bot */
  show(state, bot) {
    this.element.hidden = !bot.snapshot
    this.#scene = bot.snapshot ? { state, me: bot.snapshot } : undefined
    if (bot.snapshot) this.#land.keepFresh(bot.name, bot.snapshot.dimension, () => this.draw())
    this.draw()
  }

  /** @param {MouseEvent} event @returns {Spot | undefined} */
  #spotUnder({ offsetX, offsetY }) {
    const centre = this.#scene?.me.me.position
    const { width, clientWidth, clientHeight } = this.#canvas
    const blocksInAPixel = width / clientWidth / BLOCK
    return centre && { x: Math.floor(centre.x + (offsetX - clientWidth / 2) * blocksInAPixel), z: Math.floor(centre.z + (offsetY - clientHeight / 2) * blocksInAPixel) }
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    event.preventDefault()
    const from = this.#cursor ?? this.#scene?.me.me.position
    const { x, z } = ARROWS[event.key]
    const length = event.shiftKey ? LONG_STEP : 1
    this.#point(from && { x: Math.floor(from.x) + x * length, z: Math.floor(from.z) + z * length })
  }

  /** @param {Spot | undefined} spot */
  #point(spot) {
    this.#cursor = spot
    this.draw()
  }

  /** @param {Spot} spot @returns {[number, number]} Its place on the canvas. */
  #at({ x, z }) {
    const centre = this.#scene?.me.me.position ?? { x, z }
    return [this.#canvas.width / 2 + (x - centre.x) * BLOCK, this.#canvas.height / 2 + (z - centre.z) * BLOCK]
  }

  draw() {
    const pen = this.#canvas.getContext('2d')
    if (!pen || !this.#scene) return
    const { state, me } = this.#scene
    const team = state.bots.filter((other) => other.snapshot?.dimension === me.dimension)
    // A chest that has been opened is a place too, and is drawn as a chest.
    const places = state.places.filter((place) => place.dimension === me.dimension && (place.protected_radius || !place.name.startsWith('chest at ')))
    pen.clearRect(0, 0, this.#canvas.width, this.#canvas.height)
    pen.imageSmoothingEnabled = false
    const { terrain, chests } = this.#land
    if (terrain) pen.drawImage(terrain.image, ...this.#at(terrain.corner), terrain.blocks * BLOCK, terrain.blocks * BLOCK)

    for (const { position, protected_radius: radius } of places) {
      if (radius) shade(pen, PROTECTED, () => pen.arc(...this.#at(middleOf(position)), radius * BLOCK, 0, 2 * Math.PI))
    }
    for (const { centre, radius } of team.flatMap((bot) => bot.closed_land)) {
      this.#shadeSquare(pen, CLOSED, { from: { x: centre.x - radius, z: centre.z - radius }, to: { x: centre.x + radius, z: centre.z + radius } })
    }
    for (const outline of this.outlines) this.#shadeSquare(pen, { fillStyle: '#ffffff55', strokeStyle: '#fff' }, outline)
    for (const { path } of team) trace(pen, path.map((step) => this.#at(middleOf(step))))
    for (const { position } of chests) mark(pen, this.#at(middleOf(position)), 'chest', null)
    for (const { position, name } of places) mark(pen, this.#at(position), 'place', name)
    for (const entity of me.entities) {
      const isTeammate = team.some((other) => other.name === entity.username)
      if (entity.category in COLOURS && !isTeammate) mark(pen, this.#at(entity.position), entity.category, entity.username)
    }
    for (const { name, snapshot } of team) if (snapshot) mark(pen, this.#at(snapshot.me.position), 'bot', name)
    if (this.#cursor) this.#shadeSquare(pen, { fillStyle: '#fff', strokeStyle: '#0e1214' }, { from: this.#cursor, to: this.#cursor })
    setText(this.#caption, this.#cursor ? this.#describe(this.#cursor, places) : this.#help)
  }

  /** @param {CanvasRenderingContext2D} pen @param {typeof CLOSED} colours @param {Outline} outline */
  #shadeSquare(pen, colours, { from, to }) {
    shade(pen, colours, () => pen.rect(...this.#at(from), (to.x - from.x + 1) * BLOCK, (to.z - from.z + 1) * BLOCK))
  }

  /** @param {Spot} spot @param {AppState['places']} places @returns {string} */
  #describe(spot, places) {
    const distance = (/** @type {Spot} */ { x, z }) => Math.hypot(Math.floor(x) - spot.x, Math.floor(z) - spot.z)
    const guards = places.filter((place) => place.protected_radius && distance(place.position) <= place.protected_radius)
    const chest = this.#land.chests.find(({ position }) => distance(position) < 1.5)
    return [`x ${spot.x}, z ${spot.z}`, ...guards.map(({ name }) => `protected: ${name}`), chest && `chest: ${chest.contents}`].filter(Boolean).join(' · ')
  }
}

/** @param {Spot} block @returns {Spot} */
const middleOf = ({ x, z }) => ({ x: Math.floor(x) + 0.5, z: Math.floor(z) + 0.5 })

/** @param {CanvasRenderingContext2D} pen @param {typeof CLOSED} colours @param {() => void} outline */
function shade(pen, colours, outline) {
  Object.assign(pen, colours, { lineWidth: 2 })
  pen.beginPath()
  outline()
  pen.fill()
  pen.stroke()
}

/** @param {CanvasRenderingContext2D} pen @param {[number, number][]} points */
function trace(pen, points) {
  pen.beginPath()
  for (const point of points) pen.lineTo(...point)
  pen.setLineDash([7, 6])
  Object.assign(pen, { strokeStyle: '#fff', lineWidth: 3 })
  pen.stroke()
  pen.setLineDash([])
}

/** @param {CanvasRenderingContext2D} pen @param {[number, number]} point @param {string} kind @param {string | null} label */
function mark(pen, [x, y], kind, label) {
  const size = label ? 8 : 5
  Object.assign(pen, { fillStyle: COLOURS[kind], strokeStyle: '#0e1214', lineWidth: 4, lineJoin: 'round' })
  Object.assign(pen, { font: '600 18px system-ui, sans-serif', textAlign: 'center' })
  pen.beginPath()
  if (kind === 'place' || kind === 'chest') pen.rect(x - size, y - size, size * 2, size * 2)
  else pen.arc(x, y, size, 0, 2 * Math.PI)
  pen.stroke()
  pen.fill()
  if (!label) return
  // A bot often stands beside its player, so their names go on opposite sides.
  const line = kind === 'bot' ? y + 28 : y - 15
  pen.strokeText(label, x, line)
  pen.fillText(label, x, line)
}
