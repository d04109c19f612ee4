// The delay that echo-loop adds around a model call, and how it copes with ten times the usual load and rows.
const { startModel } = require('../support/model.js')
const { startWorld, until } = require('../world/harness.js')
const { benchHome, cpuDuring, figure, median, medianOf, report, residentMib, sleep, startOurs, timed } = require('./tools.js')

const WORDS = 'river base chest iron farm wheat tower cave north south bridge torch village horse gold door roof well'.split(' ')
const sentence = index => `${[1, 7, 53, 411, 3001].map(step => WORDS[Math.floor(index / step) % WORDS.length]).join(' ')} ${index}`
const sentences = count => Array.from({ length: count }, (_, index) => ({ text: sentence(index) }))

/** Timed by the world's chat log, so both figures include one crossing of the socket. */
async function delay () {
  for (const embeddings of ['none', 'english']) {
    const [world, model] = await Promise.all([startWorld('--puppet=Sam'), startModel(() => ['Fine.'])])
    const ours = await startOurs(world, ['--owner', 'Sam', '--embeddings', embeddings, ...model.flags])
    await ours.api('memory', { op: 'import', records: sentences(1000) })
    const [toModel, toChat] = [[], []]
    for (let round = 0; round < 15; round++) {
      await sleep(1500)
      await world.call('say', { player: 'Sam', text: `Echo, how is the ${WORDS[round]}?` })
      await sleep(500)
      const log = await until('the answer', async () => (await world.call('chat_log')).length === round * 2 + 2 && world.call('chat_log'))
      toModel.push(model.requests[round].arrived - log.at(-2).time)
      toChat.push(log.at(-1).time - model.requests[round].answered)
    }
    console.log(`\nWith embeddings ${embeddings}: chat line to model request ${figure(median(toModel))} ms, reply to chat ${figure(median(toChat))} ms\n`)
    await ours.stop()
    model.stop()
    await world.stop()
  }
}

async function underLoad (factor) {
  const world = await startWorld('--puppet=Sam', '--settings={"spam_kick":false}')
  const ours = await startOurs(world, ['--no-llm'], benchHome())
  await ours.api('memory', { op: 'import', records: sentences(1000 * factor) })
  for (let index = 0; index < 20 * factor; index++) await world.call('summon', { kind: 'cow', at: [index % 20 * 2 - 19.5, 64, Math.floor(index / 20) * 2 + 6.5] })
  const [cpu] = await cpuDuring([ours.pid], async () => {
    for (let line = 0; line < 8 * factor; line++) await Promise.all([world.call('say', { player: 'Sam', text: sentence(line) }), sleep(5000 / factor)])
  })
  const look = await medianOf(21, async () => (await ours.timedTool('look_around')).ms)
  const recall = await medianOf(21, async () => (await ours.timedTool('recall', { query: 'the iron chest by the river' })).ms)
  const memory = residentMib(ours.pid)
  await ours.stop()
  await world.stop()
  return { cpu, look, recall, memory }
}

async function growth () {
  const [usual, tenfold] = [await underLoad(1), await underLoad(10)]
  const measures = { memory: ['resident memory', 'MiB'], cpu: ['CPU', '% of a core'], look: ['`look_around`', 'ms'], recall: ['`recall`', 'ms'] }
  for (const [key, [name, unit]] of Object.entries(measures)) report(`Tenfold load, against the usual: ${name}`, unit, tenfold[key], usual[key])
}

/** The requests that the dashboard's Memory page makes. */
async function browsing (rows) {
  const world = await startWorld()
  const ours = await startOurs(world)
  await ours.api('memory', { op: 'import', records: sentences(rows) })
  const time = request => medianOf(11, () => timed(() => ours.api('memory', request)))
  const times = {
    'last page': await time({ op: 'list', offset: rows - 25, limit: 25 }),
    search: await time({ op: 'search', query: 'the iron chest by the river', limit: 25 }),
    counts: await time({ op: 'stats' })
  }
  await ours.stop()
  await world.stop()
  return times
}

async function browse () {
  const [few, many] = [await browsing(10000), await browsing(100000)]
  for (const name of Object.keys(few)) report(`Dashboard at 100,000 rows, against 10,000: ${name}`, 'ms', many[name], few[name])
}

module.exports = { growth, delay, browse }
