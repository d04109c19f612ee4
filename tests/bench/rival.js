// mineflayer with its pathfinder, as a process of its own: `rival.js PORT NAME`. Its parent sends it measurements to make.
const mineflayer = require('mineflayer')
const { pathfinder, Movements, goals } = require('mineflayer-pathfinder')

const [port, username] = process.argv.slice(2)
const bot = mineflayer.createBot({ host: '127.0.0.1', port: Number(port), username, version: '26.1', auth: 'offline' })
bot.loadPlugin(pathfinder)

const find = (block, count) => bot.findBlocks({ matching: bot.registry.blocksByName[block].id, maxDistance: 64, count })

const measurements = {
  async chunks () {
    await bot.waitForChunksToLoad()
  },
  find ({ block, limit }) {
    const started = performance.now()
    const found = find(block, limit).length
    return { ms: performance.now() - started, found }
  },
  plan ({ x, y, z }) {
    const movements = Object.assign(new Movements(bot), { canDig: false, allow1by1towers: false })
    const started = performance.now()
    const options = { timeout: 60000, tickTimeout: 60000 }
    const { result } = bot.pathfinder.getPathFromTo(movements, bot.entity.position, new goals.GoalBlock(x, y, z), options).next().value
    return { ms: performance.now() - started, found: result.status === 'success' }
  },
  /** With the pathfinder's defaults, which dig, build and jump. It starts again for as long as it gets somewhere. */
  async walk ({ to, range }) {
    bot.pathfinder.setMovements(new Movements(bot))
    for (;;) {
      const from = bot.entity.position.clone()
      const problem = await bot.pathfinder.goto(new goals.GoalNear(...to, range)).then(() => null, error => error.message)
      // After a search that ran out of time, it still walks the part that it found.
      while (bot.pathfinder.isMoving()) await bot.waitForTicks(1)
      if (!problem || bot.entity.position.distanceTo(from) < 3) return problem ?? 'Arrived.'
    }
  },
  // Loaded only here, so that it adds nothing to the idle figures.
  async collect ({ block, count }) {
    bot.loadPlugin(require('mineflayer-collectblock').plugin)
    // It loads its own helpers on a timer.
    while (!bot.tool) await bot.waitForTicks(1)
    const started = performance.now()
    const missing = () => count - bot.inventory.count(bot.registry.itemsByName[block].id)
    while (missing() > 0) await bot.collectBlock.collect(find(block, missing()).map(position => bot.blockAt(position)))
    return performance.now() - started
  }
}

bot.once('spawn', () => process.send({ spawned: true }))
process.on('message', async ({ name, input }) => process.send({ result: await measurements[name](input) }))
process.on('disconnect', () => process.exit())
