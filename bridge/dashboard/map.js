// The live map: terrain from the `map` tool, with players, mobs, places and paths drawn over it.

import { tool } from './api.js'
import { byId } from './dom.js'

/** Wider than the canvas, since the bot walks on between two pictures. */
const RADIUS = 48
const BLOCK = 10
const TERRAIN_AGE_MS = 3000
/** @type {Record<string, string>} */
const COLOURS = { bot: '#3dffab', player: '#6cb4ff', hostile: '#ff5a62', animal: '#fff3d6', mob: '#d9c7ff', place: '#ffc94d' }
const canvas = byId('map', HTMLCanvasElement)

/** @type {{ image: HTMLImageElement, left: number, top: number, scale: number } | undefined} */
let terrain
let terrainTime = 0

/** @param {string} bot */
async function loadTerrain(bot) {
  terrainTime = Date.now()
  const map = await tool(bot, 'map', { radius: RADIUS, dots: false })
  const image = new Image()
  image.src = `data:image/png;base64,${map.png_base64}`
  await image.decode()
  terrain = { image, left: map.left, top: map.top, scale: map.scale }
}

/** @param {AppState} state @param {BotState} bot */
export async function drawMap(state, bot) {
  const pen = canvas.getContext('2d')
  const view = bot.snapshot
  canvas.hidden = !view
  if (!pen || !view) return
  if (Date.now() - terrainTime > TERRAIN_AGE_MS) await loadTerrain(bot.name).catch(() => (terrain = undefined))

  /** @param {{ x: number, z: number }} point @returns {[number, number]} */
  const at = ({ x, z }) => [canvas.width / 2 + (x - view.me.position.x) * BLOCK, canvas.height / 2 + (z - view.me.position.z) * BLOCK]
  pen.clearRect(0, 0, canvas.width, canvas.height)
  pen.imageSmoothingEnabled = false
  if (terrain) {
    const zoom = BLOCK / terrain.scale
    pen.drawImage(terrain.image, ...at({ x: terrain.left, z: terrain.top }), terrain.image.width * zoom, terrain.image.height * zoom)
  }

  const team = state.bots.filter((other) => other.snapshot?.dimension === view.dimension)
  for (const { path } of team) {
    pen.beginPath()
    for (const step of path) pen.lineTo(...at({ x: step.x + 0.5, z: step.z + 0.5 }))
    pen.setLineDash([7, 6])
    Object.assign(pen, { strokeStyle: '#fff', lineWidth: 3 })
    pen.stroke()
    pen.setLineDash([])
  }
  for (const place of state.places) {
    if (place.dimension === view.dimension) mark(pen, at(place.position), 'place', place.name)
  }
  for (const entity of view.entities) {
    const isTeammate = team.some((other) => other.name === entity.username)
    if (entity.category in COLOURS && !isTeammate) mark(pen, at(entity.position), entity.category, entity.username)
  }
  for (const { name, snapshot } of team) if (snapshot) mark(pen, at(snapshot.me.position), 'bot', name)
}

/** @param {CanvasRenderingContext2D} pen @param {[number, number]} point @param {string} kind @param {string | null} label */
function mark(pen, [x, y], kind, label) {
  const size = label ? 8 : 5
  Object.assign(pen, { fillStyle: COLOURS[kind], strokeStyle: '#0e1214', lineWidth: 4, lineJoin: 'round' })
  Object.assign(pen, { font: '600 18px system-ui, sans-serif', textAlign: 'center' })
  pen.beginPath()
  if (kind === 'place') pen.rect(x - size, y - size, size * 2, size * 2)
  else pen.arc(x, y, size, 0, 2 * Math.PI)
  pen.stroke()
  pen.fill()
  if (!label) return
  // A bot often stands beside its player, so their names go on opposite sides.
  const line = kind === 'bot' ? y + 28 : y - 15
  pen.strokeText(label, x, line)
  pen.fillText(label, x, line)
}
