// echo-loop beside mineflayer, in the same world and run.
const assert = require('node:assert/strict')
const { startWorld } = require('../world/harness.js')
const { benchHome, cpuDuring, median, medianOf, report, residentMib, sleep, startOurs, startRival, team, timed, useMemory } = require('./tools.js')

// The tests' launcher would turn embeddings off.
const DEFAULTS = ['--no-llm', '--embeddings', 'english']

const natural = () => startWorld('--terrain=natural', '--seed=1', '--view-distance=6')
const stopAll = async (world, ...bots) => {
  await Promise.all(bots.map(bot => bot.stop()))
  await world.stop()
}

async function idle () {
  const world = await natural()
  const [ours, rival] = [await startOurs(world, DEFAULTS), await startRival(world)]
  await useMemory(ours)
  await sleep(20000)
  const [ourCpu, rivalCpu] = await cpuDuring([ours.pid, rival.pid], () => sleep(60000))
  report('Resident memory, idle, store open', 'MiB', residentMib(ours.pid), residentMib(rival.pid), 0.7)
  report('The same, less the pages of program files', 'MiB', residentMib(ours.pid, 'RssAnon'), residentMib(rival.pid, 'RssAnon'))
  report('Idle CPU', '% of a core', ourCpu, rivalCpu, 0.4)
  await stopAll(world, ours, rival)
}

async function start () {
  const [world, home, ours, theirs] = [await natural(), benchHome(), [], []]
  // The first round makes the key and the world's chunks, and is not counted.
  for (let round = 0; round < 6; round++) {
    for (const [times, begin] of [[ours, () => startOurs(world, DEFAULTS, home)], [theirs, () => startRival(world)]]) {
      const bot = await begin()
      times.push(bot.startMs)
      await bot.stop()
    }
  }
  report('Process start to online', 'ms', median(ours.slice(1)), median(theirs.slice(1)), 0.2)
  await world.stop()
}

async function find () {
  const world = await natural()
  const [ours, rival] = [await startOurs(world, DEFAULTS), await startRival(world)]
  await rival.measure('chunks')
  await sleep(3000)
  for (const [kind, block, expected] of [['an absent', 'sponge', 0], ['a common', 'stone', 64]]) {
    const ourMs = await medianOf(101, async () => {
      const { ms, result } = await ours.timedTool('find_blocks', { block, radius: 64, limit: 64 })
      assert.equal(result.blocks.length, expected)
      return ms
    })
    const theirMs = await medianOf(21, async () => {
      const { ms, found } = await rival.measure('find', { block, limit: 64 })
      assert.equal(found, expected)
      return ms
    })
    report(`\`find_blocks\`, radius 64, ${kind} block`, 'ms', ourMs, theirMs, 0.02)
  }
  await stopAll(world, ours, rival)
}

async function path () {
  const world = await startWorld('--view-distance=8')
  // Nine walls across the way, each with its gap on the other side.
  for (let wall = 1; wall <= 9; wall++) {
    const [from, to] = wall % 2 ? [-40, 10] : [-10, 40]
    await world.call('fill', { from: [wall * 10, 64, from], to: [wall * 10, 66, to], block: 'stone' })
  }
  const [ours, rival] = [await startOurs(world, DEFAULTS, benchHome('[game]\nview_distance = 8')), await startRival(world)]
  await rival.measure('chunks')
  await sleep(3000)
  const goal = { x: 100, y: 64, z: 0 }
  const ourMs = await medianOf(21, async () => {
    const { ms, result } = await ours.timedTool('act_plan_path', goal)
    assert.ok(result.found)
    return ms
  })
  const theirMs = await medianOf(7, async () => {
    const { ms, found } = await rival.measure('plan', goal)
    assert.ok(found)
    return ms
  })
  report('Planning a 100-block path', 'ms', ourMs, theirMs, 0.2)
  await stopAll(world, ours, rival)
}

/** A flat world with oaks of four logs on a grid around the spawn point. */
async function orchard () {
  const world = await startWorld()
  for (const x of [-15, -9, -3, 3, 9, 15]) for (const z of [-9, -3, 3, 9]) await world.call('tree', { at: [x, 64, z], wood: 'oak', height: 4 })
  return world
}

async function ourCollecting (bots, logs) {
  const world = await orchard()
  const ours = await startOurs(world, DEFAULTS, benchHome(team(bots)))
  const names = Array.from({ length: bots }, (_, index) => `Bot${index}`)
  const ms = await timed(() => Promise.all(names.map(name => ours.tool('collect', { block: 'oak_log', count: logs / bots }, name))))
  const stacks = (await Promise.all(names.map(player => world.call('inventory', { player })))).flat()
  assert.ok(stacks.reduce((sum, stack) => sum + (stack.name === 'oak_log' ? stack.count : 0), 0) >= logs)
  await stopAll(world, ours)
  return ms / 1000
}

async function collect () {
  const world = await orchard()
  const rival = await startRival(world)
  await rival.measure('chunks')
  const [ours, theirMs] = await Promise.all([ourCollecting(1, 16), rival.measure('collect', { block: 'oak_log', count: 16 })])
  report('Collecting 16 logs by hand', 's', ours, theirMs / 1000, 1)
  await stopAll(world, rival)
}

async function teamwork () {
  const [three, one] = await Promise.all([ourCollecting(3, 48), ourCollecting(1, 48)])
  report('48 logs: three bots, against one of ours', 's', three, one, 0.5)
}

async function eight () {
  const world = await natural()
  const [ours, rivals] = [await startOurs(world, DEFAULTS, benchHome(team(8))), []]
  while (rivals.length < 8) rivals.push(await startRival(world, `Rival${rivals.length}`))
  await useMemory(ours)
  await sleep(80000)
  report('Eight idle bots', 'MiB', residentMib(ours.pid), rivals.reduce((sum, rival) => sum + residentMib(rival.pid), 0), 0.25)
  await stopAll(world, ours, ...rivals)
}

module.exports = { idle, start, find, path, collect, teamwork, eight }
