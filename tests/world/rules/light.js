// Light, worked out for one cell when a rule asks. Clients are sent none.
const { STEP } = require('../data')
const { plus } = require('../space')

const BRIGHTEST = 15
/** No generated land or tree is higher than this above a cell that has open sky. */
const SKY_SEARCH = 48

const glow = block => block.properties.lit === 'false' ? 0 : block.type.emitLight
const isOpaque = block => block.type.filterLight >= BRIGHTEST

function seesSky (level, [x, y, z]) {
  if (level.name !== 'overworld') return false
  for (let up = 0; up < SKY_SEARCH; up++) if (level.block([x, y + up, z]).type.filterLight > 0) return false
  return true
}

/** Whether light of at least `least` reaches the cell, where `shines` gives each cell's own. It loses one a step. */
function reaches (level, start, least, shines) {
  const seen = new Set([String(start)])
  let frontier = [start]
  for (let steps = 0; steps <= BRIGHTEST - least; steps++) {
    if (frontier.some(cell => shines(cell) - steps >= least)) return true
    const open = frontier.filter(cell => steps === 0 || !isOpaque(level.block(cell)))
    frontier = open.flatMap(cell => Object.values(STEP).map(step => plus(cell, step))).filter(cell => !seen.has(String(cell)) && seen.add(String(cell)))
  }
  return false
}

const hasBlockLight = (level, cell, least = 1) => reaches(level, cell, least, near => glow(level.block(near)))
/** As at noon. */
const hasSkyLight = (level, cell, least) => reaches(level, cell, least, near => seesSky(level, near) ? BRIGHTEST : 0)

/** How much dimmer than at noon the sky is, from 0 to 11. */
function skyDarkness (time) {
  const day = ((time / 24000 - 0.25) % 1 + 1) % 1
  const angle = (2 * day + 0.5 - Math.cos(day * Math.PI) / 2) / 3
  return Math.floor(11 * (0.5 - 2 * Math.max(-0.25, Math.min(0.25, Math.cos(angle * 2 * Math.PI)))))
}

module.exports = { seesSky, hasBlockLight, hasSkyLight, skyDarkness }
