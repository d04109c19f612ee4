// Whole plays from empty hands with no model, judged by the server: scripts/bench play items|nether|nights [--at-once N] [--count N] [--only A,B]
const { parseArgs } = require('node:util')
const { blocks, items, mobs, recipes } = require('../../bridge/game/src/data/game.json')
const { startWorld } = require('../world/harness.js')
const { hash } = require('../world/space.js')
const { sleep, startOurs } = require('./tools.js')
const { callTool, watch } = require('./trials.js')

const player = 'Echo'
const ITEM_SECONDS = 900
const NETHER_SECONDS = 3600
const [NOON, MORNING] = [6000, 24000]
const SAMPLE_SEED = 20
/** By the seed, from 1. */
const WOODS = ['oak', 'birch', 'spruce', 'acacia', 'dark_oak', 'jungle', 'cherry']
const LAND = /^(stone|deepslate|dirt|grass_block|sand|gravel|granite|andesite|short_grass|(deepslate_)?(coal|copper|iron|gold|lapis|redstone|diamond)_ore)$/
const ANIMALS = /^(cow|pig|sheep|chicken)$/

/** Everything that the overworld of that seed has the sources for. It reads the game's data, and does not ask the planner. */
function withinReach (seed) {
  const wood = WOODS[(seed - 1) % WOODS.length]
  const present = blocks.filter(({ name }) => LAND.test(name) || name === `${wood}_log` || name === `${wood}_leaves`)
  const sources = [...present, ...mobs.filter(({ name }) => ANIMALS.test(name))]
  const byHand = ['water_bucket', 'lava_bucket', 'milk_bucket', 'potion', 'obsidian', 'wheat', 'stripped_' + wood + '_log']
  const known = new Set([...sources.flatMap(({ drops = [], cutting }) => [...drops.map(({ item }) => item), cutting]).filter(Boolean), ...byHand])
  for (let before = 0; before < known.size;) {
    before = known.size
    for (const { item, ingredients } of recipes) if (ingredients.every(({ options }) => options.some(option => known.has(option)))) known.add(item)
    for (const { name, smelts_to: smelted } of items) {
      if (known.has(name) && smelted) known.add(smelted)
      if (known.has(name) && name.endsWith('_concrete_powder')) known.add(name.replace('_powder', ''))
    }
  }
  return known
}

/** Each item at most once, in a world that has what it takes. */
function sample (count) {
  const worlds = WOODS.map((_, index) => ({ seed: index + 1, known: withinReach(index + 1) }))
  const shuffled = items.toSorted((a, b) => hash(SAMPLE_SEED, a.id) - hash(SAMPLE_SEED, b.id))
  const trials = shuffled.flatMap(({ id, name }) => {
    const suitable = worlds.filter(({ known }) => known.has(name))
    return suitable.length > 0 ? [{ name, seed: suitable[id % suitable.length].seed }] : []
  })
  console.log(`${trials.length} items have their sources in the generated land.`)
  return trials.slice(0, count)
}

async function stage (seed, settings, play) {
  const world = await startWorld('--terrain=natural', `--seed=${seed}`, `--settings=${JSON.stringify(settings)}`)
  try {
    const app = await startOurs(world)
    return await play(world, app).finally(app.stop)
  } finally {
    await world.stop()
  }
}

/** Furnaces and crops are hurried, since waiting for them proves nothing. */
const obtaining = (limitSeconds, { name, seed, item = name }) => stage(seed, { furnace_speed: 10, random_tick_speed: 300 }, async (world, app) => {
  const { answer, seconds } = await watch(callTool(app, 'obtain', { item }), limitSeconds, () => sleep(1000))
  const has = (await world.call('inventory', { player })).some(stack => stack.name === item)
  const { dimension, deaths, position } = await world.call('player', { player })
  const isHome = dimension === 'overworld' && Math.hypot(...position.map((v, i) => v - world.spawn[i])) < 8
  const doing = answer.startsWith('no answer') ? ` ${JSON.stringify((await app.tool('status')).job)}` : ''
  return { has, isHome, deaths, text: `${Math.round(seconds)} s, ${has ? 'has it' : 'lacks it'}, ${isHome ? 'home' : 'away'}, ${deaths} deaths: ${answer}${doing}` }
})

const night = ({ seed }) => stage(seed, { spawn_monsters: true }, async world => {
  await world.call('set_time', { ticks: NOON })
  let mostMonsters = 0
  let leastHealth = 20
  for (let time = NOON; time >= NOON || time < 1000; time = await world.call('time')) {
    mostMonsters = Math.max(mostMonsters, (await world.call('entities')).filter(({ name }) => /zombie|skeleton|creeper|spider/.test(name)).length)
    leastHealth = Math.min(leastHealth, (await world.call('player', { player })).health)
    await sleep(2000)
  }
  const { deaths } = await world.call('player', { player })
  return { ok: deaths === 0 && mostMonsters > 0, text: `${deaths} deaths, least health ${Math.ceil(leastHealth)}, up to ${mostMonsters} monsters, until tick ${MORNING + 1000}` }
})

const worlds = count => Array.from({ length: count }, (_, index) => ({ name: `world ${index + 1}`, seed: index + 1 }))

const BENCHMARKS = {
  items: { count: 100, target: 90, trials: sample, play: trial => obtaining(ITEM_SECONDS, trial).then(end => ({ ...end, ok: end.has })) },
  nether: { count: 5, target: 3, trials: worlds, play: trial => obtaining(NETHER_SECONDS, { ...trial, item: 'quartz_block' }).then(end => ({ ...end, ok: end.has && end.isHome })) },
  nights: { count: 10, target: 9, trials: worlds, play: night }
}

async function main () {
  const { values, positionals: [name] } = parseArgs({ allowPositionals: true, options: { 'at-once': { type: 'string', default: '4' }, count: { type: 'string' }, only: { type: 'string' } } })
  if (!Object.hasOwn(BENCHMARKS, name)) throw new Error(`Choose from ${Object.keys(BENCHMARKS).join(', ')}.`)
  const { count, target, trials, play } = BENCHMARKS[name]
  const waiting = trials(Number(values.count ?? count)).filter(trial => values.only?.split(',').includes(trial.name) ?? true)
  const total = waiting.length
  let passed = 0
  await Promise.all(Array.from({ length: Number(values['at-once']) }, async () => {
    for (let trial; (trial = waiting.shift());) {
      const { ok, text } = await play(trial).catch(error => ({ ok: false, text: error.message.slice(0, 300) }))
      passed += Number(ok)
      console.log(`${ok ? 'ok  ' : 'FAIL'} ${trial.name} (seed ${trial.seed}): ${text}`)
    }
  }))
  console.log(`${name}: ${passed} of ${total}. The target is ${target} of ${count}.`)
}

main().catch(error => {
  console.error(error.message)
  process.exit(1)
})
