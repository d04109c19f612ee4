// Builds every schematic in a folder on generated land, and checks each block by the server's word.
// docs/building.md has the method.
const fs = require('node:fs')
const path = require('node:path')
const { parseArgs } = require('node:util')
const { startWorld } = require('../world/harness.js')
const { plus } = require('../world/space.js')
const { readSchematic } = require('./schematic.js')
const { benchHome, cpuDuring, figure, medianOf, report, startOurs, timed } = require('./tools.js')

const USAGE = `Usage: scripts/bench build FOLDER [options]
FOLDER holds .schem, .litematic or structure .nbt files.
  --only A,B     only the files whose names hold one of these, and "growth" for the trial of size
  --jobs N       trials at once (2)
  --seed N       of the land (1)
  --creative     in creative mode, with empty hands`

const BOT = 'Echo'
const KIT = { diamond_pickaxe: 1, diamond_axe: 1, diamond_shovel: 1, dirt: 64, bread: 16 }
const TARGET_PACE = 3
/** Two floors, of which the second has ten times the blocks. */
const FLOORS = [[8, 8], [32, 20]]

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, jobs: { type: 'string', default: '2' }, seed: { type: 'string', default: '1' }, creative: { type: 'boolean' } }
})

/** Runs `play` with a world and a bot of its own. */
async function staged (terrain, files, play) {
  const world = await startWorld(`--terrain=${terrain}`, `--seed=${flags.seed}`, '--settings={"daylight_cycle":false}')
  const home = benchHome()
  home.env.RUST_LOG = process.env.RUST_LOG
  fs.mkdirSync(path.join(home.dataDir, 'schematics'))
  for (const file of files) fs.copyFileSync(file, path.join(home.dataDir, 'schematics', path.basename(file)))
  const app = await startOurs(world, undefined, home)
  const give = (item, count) => world.call('give', { player: BOT, item, count })
  try {
    if (flags.creative) await world.call('set_game_mode', { player: BOT, mode: 'creative' })
    else for (const [item, count] of Object.entries(KIT)) await give(item, count)
    return await play(world, app, async request => {
      const { materials } = await app.tool('build', { ...request, preview: true })
      if (!flags.creative) for (const { name, count } of materials) await give(name, count)
    })
  } finally {
    if (process.env.RUST_LOG) console.error(app.log())
    await app.stop()
    await world.stop()
  }
}

/** As a job, since a build can outlast an HTTP request. Returns the error, if there is one. */
async function build (app, request) {
  const { job } = await app.tool('start_job', { tool: 'build', arguments: request })
  for (;;) {
    const { state, error } = await app.tool('job_status', { job, wait_ms: 20000 })
    if (state !== 'running') return error
  }
}

async function differences (world, cells, corner) {
  const wrong = []
  for (const { at, name, properties } of cells) {
    const there = await world.call('block', { at: plus(corner, at) })
    const keys = there.name === name ? Object.keys(properties).filter(key => there.properties[key] !== properties[key]) : null
    if (!keys) wrong.push(`${name} at ${at} is ${there.name}`)
    else if (keys.length > 0) wrong.push(`${name} at ${at} has ${keys.map(key => `${key}=${there.properties[key]}`)}`)
  }
  return wrong
}

/** The blocks that the bot placed outside the plan and has left, and the items on the ground. */
async function litter (world, cells, corner) {
  const planned = new Set(cells.map(({ at }) => String(plus(corner, at))))
  const left = new Set()
  for (const { at, block } of await world.call('placed', { player: BOT })) {
    if (!planned.has(String(at)) && (await world.call('block', { at })).name === block) left.add(String(at))
  }
  return { scaffolding: left.size, drops: (await world.call('entities')).filter(entity => entity.item).length }
}

const buildFile = file => staged('natural', [file], async (world, app, stock) => {
  const cells = await readSchematic(file)
  const { level_spot: at } = await app.tool('survey')
  const request = { schematic: path.basename(file), at }
  await stock(request)
  let error
  const seconds = await timed(async () => { error = await build(app, request) }) / 1000
  const corner = [at.x, at.y, at.z]
  const wrong = await differences(world, cells, corner)
  const { scaffolding, drops } = await litter(world, cells, corner)
  const blocks = cells.filter(({ name }) => name !== 'air').length
  const dug = (await world.call('broken', { player: BOT })).length
  const ok = wrong.length + scaffolding + drops === 0 && !error
  console.log(`${ok ? 'ok  ' : 'MISS'} ${path.basename(file)}: ${blocks} blocks and ${dug} dug in ${figure(seconds)} s, ${figure(blocks / seconds)} a second; ` +
    `${wrong.length} wrong, ${scaffolding} of scaffolding and ${drops} drops left. ${wrong.slice(0, 12).join('; ')} ${error ? JSON.stringify(error) : ''}`)
  return { ok, blocks, seconds }
})

const floor = ([width, length], y = 64) => ({ at: { x: 2, y, z: 2 }, shapes: [{ shape: 'floor', from: [0, 0, 0], to: [width - 1, 0, length - 1], block: 'stone_bricks' }] })

/** All of the process's time counts as planning, so the figure is an upper bound. */
const buildFloor = size => staged('flat', [], async (world, app, stock) => {
  await stock(floor(size))
  let seconds
  const [share] = await cpuDuring([app.pid], async () => {
    seconds = await timed(async () => {
      const error = await build(app, floor(size))
      if (error) throw new Error(JSON.stringify(error))
    }) / 1000
  })
  const blocks = size[0] * size[1]
  return { pace: blocks / seconds, cpuMs: share * seconds * 10 / blocks }
})

/** The time to draw, order, cost and picture a solid box, for each thousand blocks. */
const previewBoxes = heights => staged('flat', [], async (world, app) => {
  const times = []
  for (const height of heights) {
    const shapes = [{ shape: 'box', from: [0, 0, 0], to: [99, height - 1, 99], block: 'stone' }]
    times.push(await medianOf(3, async () => (await app.timedTool('build', { at: { x: -50, y: 64, z: -50 }, shapes, preview: true })).ms) / (10 * height))
  }
  return times
})

async function main () {
  if (positionals.length !== 1 || !/^[1-9]\d*$/.test(flags.jobs)) throw new Error(USAGE)
  const folder = path.resolve(process.env.CALLED_FROM ?? '.', positionals[0])
  const isChosen = name => flags.only?.split(',').some(part => name.includes(part)) ?? true
  const names = fs.readdirSync(folder).sort().filter(name => /\.(schem|litematic|nbt)$/i.test(name))
  if (names.length === 0) throw new Error(`${folder} holds no .schem, .litematic or .nbt file.`)
  const queue = names.filter(isChosen)
  const results = []
  await Promise.all(Array.from({ length: Number(flags.jobs) }, async () => {
    while (queue.length > 0) {
      const name = queue.shift()
      results.push(await buildFile(path.join(folder, name)).catch(error => console.log(`MISS ${name}: ${error.message}`) ?? { ok: false, blocks: 0, seconds: 0 }))
    }
  }))
  const growth = isChosen('growth') && { floors: await Promise.all(FLOORS.map(buildFloor)), previews: await previewBoxes([5, 50]) }
  const verdict = pace => `${TARGET_PACE}: ${pace >= TARGET_PACE ? 'met' : 'missed'}`
  const sum = field => results.reduce((total, result) => total + Number(result[field]), 0)
  console.log('\n| Measure | Ours | Against | Ratio | Target |\n|---|---|---|---|---|')
  if (results.length > 0) {
    console.log(`| Schematics with every block right and nothing left | ${sum('ok')} of ${results.length} | | | all: ${sum('ok') === results.length ? 'met' : 'missed'} |`)
    console.log(`| Their blocks a second | ${figure(sum('blocks') / sum('seconds'))} | | | ${verdict(sum('blocks') / sum('seconds'))} |`)
  }
  if (growth) {
    const { floors: [small, large], previews } = growth
    console.log(`| Blocks a second on a floor of 640 | ${figure(large.pace)} | | | ${verdict(large.pace)} |`)
    report('CPU time for each block of that floor, against one of 64', 'ms', large.cpuMs, small.cpuMs, 1.25)
    report('A preview of 500,000 blocks for each thousand, against one of 50,000', 'ms', previews[1], previews[0], 1.25)
  }
  if (sum('ok') < results.length) process.exitCode = 1
}

main().catch(error => {
  console.error(error.message)
  process.exit(1)
})
