// Walks and iron pickaxes on land that the real game generated. docs/performance.md has the method.
const fs = require('node:fs')
const path = require('node:path')
const { parseArgs } = require('node:util')
const { median, report } = require('./tools.js')
const { echoLoop, peer, pickaxe, walk } = require('./trials.js')

const USAGE = `Usage: scripts/bench terrain FOLDER [options]
FOLDER is a save with a points.json, or a folder of such saves.
  --patch A,B          only these saves
  --only KIND          walks or pickaxes
  --pick 0,2           only these walks and spawns of each save
  --jobs N             trials at once (2)
  --fair-play BOOL     true or false, for [game] fair_play
  --against BINARY     also plays another echo-loop, with its default settings
  --no-peer            leaves out mineflayer-pathfinder
  --view-distance N    in chunks (6)`

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    patch: { type: 'string' },
    only: { type: 'string' },
    pick: { type: 'string' },
    jobs: { type: 'string', default: '2' },
    'fair-play': { type: 'string' },
    against: { type: 'string' },
    'no-peer': { type: 'boolean', default: false },
    'view-distance': { type: 'string', default: '6' }
  }
})

/** scripts/bench has moved to the checkout's root, away from where the path was typed. */
const typedPath = typed => path.resolve(process.env.CALLED_FROM ?? '.', typed)

function findPatches (folder) {
  const hasPoints = candidate => fs.existsSync(path.join(candidate, 'points.json'))
  const folders = hasPoints(folder) ? [folder] : fs.readdirSync(folder).sort().map(name => path.join(folder, name)).filter(hasPoints)
  const patches = folders.map(folder => ({ ...JSON.parse(fs.readFileSync(path.join(folder, 'points.json'), 'utf8')), folder, name: path.basename(folder) }))
  if (patches.length === 0) throw new Error(`Neither ${folder} nor a folder in it has a points.json.`)
  const names = patches.map(patch => patch.name)
  const wanted = flags.patch?.split(',') ?? names
  const unknown = wanted.find(name => !names.includes(name))
  if (unknown) throw new Error(`No save is named ${unknown}. Choose from ${names.join(', ')}.`)
  return patches.filter(patch => wanted.includes(patch.name))
}

function listTrials (patches) {
  const viewDistance = flags['view-distance']
  const trials = patches.flatMap(patch => [
    ...(patch.walks ?? []).map(([from, to], index) => ({ kind: 'walks', play: walk, patch, index, from, to, viewDistance })),
    // The Nether has no iron ore.
    ...(patch.dimension ? [] : patch.spawns ?? []).map((from, index) => ({ kind: 'pickaxes', play: pickaxe, patch, index, from, viewDistance }))
  ])
  const picked = trials.filter(({ kind, index }) => kind === (flags.only ?? kind) && (flags.pick?.split(',').includes(String(index)) ?? true))
  return picked.map(trial => ({ ...trial, results: {} }))
}

/** A trial's contenders are next to each other in the queue, so that they meet the same load. */
async function playAll (trials, contenders) {
  const queue = trials.flatMap(trial => contenders.filter(contender => contender !== peer || trial.kind === 'walks').map(contender => ({ trial, contender })))
  async function work () {
    while (queue.length > 0) {
      const { trial, contender } = queue.shift()
      const result = await trial.play(contender, trial).catch(error => ({ ok: false, seconds: 0, seen: 'the trial broke', answer: error.message }))
      trial.results[contender.name] = result
      const where = `${trial.patch.name} ${trial.kind} ${trial.index} (${trial.from}${trial.to ? ` to ${trial.to}` : ''})`
      console.log(`${result.ok ? 'ok  ' : 'MISS'} ${contender.name} ${where}: ${result.seconds.toFixed(1)} s, ${result.seen}${result.ok ? '' : `. Answer: ${result.answer}`}`)
    }
  }
  await Promise.all(Array.from({ length: Number(flags.jobs) }, work))
}

/** `targets` holds the share of trials that must succeed, and the ratio of times against each other contender. */
function summarise (trials, [successes, time], targets) {
  if (trials.length === 0) return
  const others = Object.keys(trials[0].results).filter(name => name !== 'ours')
  const count = name => trials.filter(({ results }) => results[name].ok).length
  const theirs = others.map(name => `${count(name)} (${name})`).join(', ')
  const verdict = count('ours') >= targets.share * trials.length ? 'met' : 'missed'
  console.log(`| ${successes} | ${count('ours')} of ${trials.length} | ${theirs} | | ${targets.share * 100}%: ${verdict} |`)
  const finished = trials.filter(({ results }) => results.ours.ok)
  const medianOf = (list, name) => median(list.map(({ results }) => results[name].seconds))
  if (finished.length > 0) console.log(`| ${time} | ${medianOf(finished, 'ours').toFixed(1)} s | | | |`)
  for (const name of others) {
    const both = finished.filter(({ results }) => results[name].ok)
    if (both.length > 0) report(`The same, on the ${both.length} that the ${name} finished too`, 's', medianOf(both, 'ours'), medianOf(both, name), targets[name])
  }
}

async function main () {
  const isValid = positionals.length === 1 && /^[1-9]\d*$/.test(flags.jobs) &&
    [undefined, 'walks', 'pickaxes'].includes(flags.only) && [undefined, 'true', 'false'].includes(flags['fair-play'])
  if (!isValid) throw new Error(USAGE)
  const trials = listTrials(findPatches(typedPath(positionals[0])))
  if (trials.length === 0) throw new Error('Those options leave no trial to play.')
  const contenders = [echoLoop('ours', undefined, flags['fair-play'] && `[game]\nfair_play = ${flags['fair-play']}\n`)]
  if (!flags['no-peer']) contenders.push(peer)
  if (flags.against) contenders.push(echoLoop('baseline', fs.realpathSync(typedPath(flags.against))))
  await playAll(trials, contenders)
  console.log('\n| Measure | Ours | Against | Ratio | Target |\n|---|---|---|---|---|')
  const of = wanted => trials.filter(({ kind }) => kind === wanted)
  summarise(of('walks'), ['Walks that arrive', 'Median time of a walk'], { share: 0.95, peer: 0.9 })
  summarise(of('pickaxes'), ['Iron pickaxe from empty hands, and back above ground', 'Median time for that'], { share: 1, baseline: 0.833 })
}

main().catch(error => {
  console.error(error.message)
  process.exit(1)
})
