// One walk, or one iron pickaxe, on a fresh copy of a patch of real land. The server's word decides how it went.
const { request } = require('node:http')
const { json } = require('node:stream/consumers')
const { distance } = require('../world/space.js')
const { startWorld } = require('../world/harness.js')
const { benchHome, sleep, startOurs, startRival } = require('./tools.js')

const WALK_SECONDS = 90
const PICKAXE_SECONDS = 480
/** Both contenders are asked to come within one block of the goal's cell, which is within two of its middle. */
const [ASKED_RANGE, ARRIVED_WITHIN] = [1, 2]
const POCKETS = { dirt: 64, stone_pickaxe: 1, stone_axe: 1, stone_shovel: 1 }
const GROUND = /stone|dirt|grass_block|(gran|dior|andes|calc)ite$|tuff|deepslate|snow_block|gravel|sand|mud$|clay|_ore$/
const BUILT = /planks|stairs|slab|fence|door|glass|^stripped_|cobblestone|dirt_path|farmland|_bed$|_wool$|hay_block|bricks/
const player = 'Echo'

/** Gives the tool's answer or its error. `fetch` would give up after five minutes. */
function callTool (app, name, input) {
  const headers = { authorization: `Bearer ${app.token}`, 'content-type': 'application/json' }
  return new Promise((resolve, reject) => {
    request(`${app.url}/api/tool`, { method: 'POST', headers }, response => json(response).then(resolve, reject))
      .on('error', reject).end(JSON.stringify({ name, arguments: input }))
  }).then(answer => answer.error ?? answer.summary, error => error.message)
}

/** A contender that is an echo-loop binary. */
const echoLoop = (name, binary, config) => ({
  name,
  async join (world) {
    const home = benchHome(config)
    const app = await startOurs(world, ['--no-llm'], { ...home, binary: binary ?? home.binary })
    return {
      walk: ([x, y, z]) => callTool(app, 'move_to', { x, y, z, range: ASKED_RANGE }),
      obtain: item => callTool(app, 'obtain', { item }),
      stop: app.stop
    }
  }
})

const peer = {
  name: 'peer',
  async join (world) {
    const rival = await startRival(world, player)
    return { walk: to => rival.measure('walk', { to, range: ASKED_RANGE }).catch(error => error.message), stop: rival.stop }
  }
}

/** Runs `play` with the contender standing at `from`. */
async function stage (contender, { patch, from, viewDistance }, play) {
  const world = await startWorld(`--save=${patch.folder}`, `--spawn=${from}`, `--view-distance=${viewDistance}`, '--settings={"furnace_speed":10}')
  try {
    const bot = await contender.join(world)
    return await play(world, bot).finally(bot.stop)
  } finally {
    await world.stop()
  }
}

/** Waits for a job's answer, and calls `look` with the seconds so far ten times a second. */
async function watch (job, limitSeconds, look = () => {}) {
  const started = performance.now()
  const elapsed = () => (performance.now() - started) / 1000
  let answer
  job.then(text => { answer = String(text) })
  while (answer === undefined && elapsed() < limitSeconds) await Promise.all([look(elapsed()), sleep(100)])
  return { answer: answer ?? `no answer within ${limitSeconds} s`, seconds: elapsed() }
}

async function edits (world) {
  const [broken, placed, refusals] = await Promise.all(['broken', 'placed', 'refusals'].map(record => world.call(record, { player })))
  const own = new Set(placed.map(({ at }) => String(at)))
  const built = broken.filter(({ block, at }) => BUILT.test(block) && !own.has(String(at)))
  return { built, text: `broke ${broken.length} (${built.length} built), placed ${placed.length}, ${refusals.length} refusals` }
}

const whereabouts = ({ position, health, deaths }) => `ended at ${position.map(Math.floor)}, health ${Math.ceil(health)}, ${deaths} deaths`

/** Its time runs until the server first sees the player near the goal. */
const walk = (contender, trial) => stage(contender, trial, async (world, bot) => {
  for (const [item, count] of Object.entries(POCKETS)) await world.call('give', { player, item, count })
  await sleep(1000)
  let nearAfter
  const { answer, seconds } = await watch(bot.walk(trial.to.map(Math.floor)), WALK_SECONDS, async elapsed => {
    if (distance((await world.call('player', { player })).position, trial.to) < ARRIVED_WITHIN) nearAfter ??= elapsed
  })
  // A client answers before its last step has reached the server.
  await sleep(200)
  const state = await world.call('player', { player })
  const gap = distance(state.position, trial.to)
  const ok = gap < ARRIVED_WITHIN && state.deaths === 0
  return { ok, seconds: ok ? nearAfter ?? seconds : seconds, answer, seen: `${gap.toFixed(1)} from the goal, ${whereabouts(state)}, ${(await edits(world)).text}` }
})

const pickaxe = (contender, trial) => stage(contender, trial, async (world, bot) => {
  const { answer, seconds } = await watch(bot.obtain('iron_pickaxe'), PICKAXE_SECONDS)
  const state = await world.call('player', { player })
  const has = (await world.call('inventory', { player })).some(stack => stack.name === 'iron_pickaxe')
  const cover = (await world.call('blocks_above', { at: state.position })).filter(name => GROUND.test(name)).length
  // The bottom of an open shaft is not above ground.
  const isOut = distance(state.position, trial.from) < 4 || (cover === 0 && state.position[1] >= trial.from[1] - 3)
  const { built, text } = await edits(world)
  const ok = has && isOut && state.deaths === 0 && built.length === 0
  return { ok, seconds, answer, seen: `${has ? 'has it' : 'lacks it'}, under ${cover} blocks of ground, ${whereabouts(state)}, ${text}` }
})

module.exports = { callTool, watch, echoLoop, peer, walk, pickaxe }
