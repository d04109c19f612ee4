// What follows from a block's change, at once or on a later tick.
const { STEP, stateOf } = require('../data')
const { plus } = require('../space')
const { flow, react } = require('./fluids')
const { growsAtRandom, grow } = require('./growth')
const { checkPortal } = require('./portals')

/** The game gives each section of 4,096 blocks `random_tick_speed` random ticks in a game tick. */
const SECTION_BLOCKS = 4096

/** A change that a test stages wakes no neighbour, as with the game's `/fill … strict`. */
function afterChange (level, cell) {
  const block = level.block(cell)
  for (const [cells, belongs] of [[level.growing, growsAtRandom(block)], [level.portals, block.name === 'nether_portal']]) {
    if (belongs) cells.set(String(cell), cell)
    else cells.delete(String(cell))
  }
  if (level.world.staging) return
  for (const near of [cell, ...Object.values(STEP).map(step => plus(cell, step))]) {
    react(level, near)
    if (near !== cell) checkPortal(level, near)
    checkStem(level, near)
  }
}

/** A stem whose fruit has gone grows another. */
function checkStem (level, cell) {
  const { name, properties } = level.block(cell)
  const fruit = name.match(/^attached_(\w+)_stem$/)?.[1]
  if (fruit && level.block(plus(cell, STEP[properties.facing])).name !== fruit) level.set(cell, stateOf(`${fruit}_stem`, { age: 7 }))
}

function tickBlocks (level) {
  const { world } = level
  for (const [key, { cell, due }] of [...level.scheduled]) {
    if (due > world.age) continue
    level.scheduled.delete(key)
    flow(level, cell)
  }
  const chance = world.settings.random_tick_speed / SECTION_BLOCKS
  if (chance === 0) return
  for (const cell of [...level.growing.values()]) if (world.random() < chance) grow(level, cell)
}

module.exports = { afterChange, tickBlocks }
