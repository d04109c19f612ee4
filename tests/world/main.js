// The practice world's command line. See docs/practice-world.md.
const { parseArgs } = require('node:util')
const { print, answer, reportCrashes } = require('./channel')
const { operations } = require('./control')
const { isWet } = require('./data')
const { Save, SaveError } = require('./save')
const { serve } = require('./server')
const { plus } = require('./space')
const { World } = require('./world')

const { values: flags } = parseArgs({
  options: {
    port: { type: 'string', default: '0' },
    terrain: { type: 'string', default: 'flat' },
    save: { type: 'string' },
    spawn: { type: 'string' },
    seed: { type: 'string', default: '0' },
    'view-distance': { type: 'string', default: '4' },
    puppet: { type: 'string', multiple: true, default: [] },
    settings: { type: 'string', default: '{}' },
    stay: { type: 'boolean', default: false }
  }
})

function wholeNumber (flag) {
  if (!/^\d+$/.test(flags[flag])) throw new Error(`--${flag} takes a whole number, not ${flags[flag]}`)
  return Number(flags[flag])
}

function chosenSpawn () {
  const point = flags.spawn?.split(',').map(part => Number.parseFloat(part))
  if (point && (point.length !== 3 || !point.every(Number.isFinite))) throw new SaveError(`--spawn takes X,Y,Z, such as 60,68,44, not ${flags.spawn}`)
  return point
}

/** The nearest place above or below `point` with a floor and room to stand. */
function standingRoom (level, point) {
  const isSolid = (at, up) => level.block(plus(at, [0, up, 0])).shapes.length > 0
  const heights = [0, 1, -1, 2, -2, 3, -3, 4, -4].map(up => plus(point, [0, up, 0]))
  return heights.find(at => isSolid(at, -1) && !isSolid(at, 0) && !isSolid(at, 1) && !isWet(level.block(plus(at, [0, 1, 0]))))
}

function describeStandIns (counts) {
  const kinds = Object.entries(counts).sort((a, b) => b[1] - a[1])
  const total = kinds.reduce((sum, [, count]) => sum + count, 0)
  const named = kinds.map(([name, count]) => `${count} ${name}`).join(', ')
  return total === 0 ? 'none near the spawn point' : `${total} blocks near the spawn point that 26.1 lacks: ${named}`
}

async function main () {
  const save = flags.save === undefined ? undefined : new Save(flags.save)
  const world = new World({ terrain: flags.terrain, save, spawn: chosenSpawn(), seed: wholeNumber('seed'), viewDistance: wholeNumber('view-distance'), report: print })
  if (save) console.error(`Stand-ins: ${describeStandIns(save.standIns())}`)
  const ops = operations(world)
  await ops.configure(JSON.parse(flags.settings))
  flags.puppet.forEach((name, i) => world.join(name, null, standingRoom(world.home, plus(world.spawn, [3, 0, 2 * i]))))
  answer(ops, { port: await serve(world, wholeNumber('port')), spawn: world.spawn, dimension: world.home.name }, flags.stay)
}

reportCrashes()
main().catch(error => {
  // A file that may not be read is the player's to mend too.
  if (!(error instanceof SaveError) && error.code !== 'EACCES') throw error
  console.error(`error: ${error.message}`)
  process.exit(1)
})
