// The helpers that Voyager-style skills call. Each takes the bot first, which may be left out.
const { call, traced } = require('./loop.cjs')
const { bot } = require('./bot.cjs')
const { named } = require('./data.cjs')
const { walk } = require('./goals.cjs')
const { Vec3, point, cell } = require('./vec3.cjs')

const LEG_BLOCKS = 12
const LEG_SLACK = 4
/** Failed legs in a row that show the bot to be shut in. */
const BLOCKED_LEGS = 4

/** @param {(...args: any[]) => Promise<any>} helper @returns {(...args: any[]) => Promise<any>} */
const botFirst = helper => traced(async (...args) => helper(...(args[0] === bot ? args.slice(1) : args)))

/** @param {unknown} direction @param {number} seconds @param {() => unknown} callback */
async function exploreUntil (direction, seconds, callback) {
  if (typeof callback !== 'function') throw new TypeError('Call it as exploreUntil(bot, direction, seconds, callback).')
  const end = Date.now() + 1000 * (seconds ?? 60)
  const { x, z } = point(direction)
  let leg = (x || z ? new Vec3(x, 0, z) : new Vec3(1, 0, 0)).normalize().scale(LEG_BLOCKS)
  for (let blocked = 0; ;) {
    const found = await callback()
    if (found) return found
    if (Date.now() >= end) return null
    const next = cell(bot.entity.position.plus(leg))
    try {
      await walk('act_goto_xz', { x: next.x, z: next.z, range: LEG_SLACK })
      blocked = 0
    } catch (/** @type {any} */ error) {
      if (error.kind !== 'failed' || ++blocked === BLOCKED_LEGS) throw error
      leg = new Vec3(-leg.z, 0, leg.x)
    }
  }
}

module.exports = {
  mineBlock: botFirst((block, count = 1) => call('collect', { block, count })),
  // Voyager counts how often the recipe is made, not the items.
  craftItem: botFirst((item, times = 1) =>
    call('craft', { item, count: Math.ceil(times) * (named('items', String(item))?.craftYield ?? 1) })),
  smeltItem: botFirst((item, fuel, count) => call('smelt', { item, count: count ?? (typeof fuel === 'number' ? fuel : 1) })),
  placeItem: botFirst((block, position) => call('place_block', { ...cell(position), block })),
  killMob: botFirst(target => call('attack', { target })),
  exploreUntil: botFirst(exploreUntil)
}
