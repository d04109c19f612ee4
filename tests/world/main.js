// The practice world's command line. See docs/practice-world.md.
const { parseArgs } = require('node:util')
const { print, answer, reportCrashes } = require('./channel')
const { operations } = require('./control')
const { serve } = require('./server')
const { plus } = require('./space')
const { World } = require('./world')

const { values: flags } = parseArgs({
  options: {
    port: { type: 'string', default: '0' },
    terrain: { type: 'string', default: 'flat' },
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

/** The ground in the column that holds `point`. */
function standingRoom (level, point) {
  let at = plus(point, [0, -8, 0])
  while ([0, 1].some(up => !/^(air|short_grass)$/.test(level.block(plus(at, [0, up, 0])).name))) at = plus(at, [0, 1, 0])
  return at
}

async function main () {
  const world = new World({ terrain: flags.terrain, seed: wholeNumber('seed'), viewDistance: wholeNumber('view-distance'), report: print })
  const ops = operations(world)
  await ops.configure(JSON.parse(flags.settings))
  flags.puppet.forEach((name, i) => world.join(name, null, standingRoom(world.levels.overworld, plus(world.spawn, [3, 0, 2 * i]))))
  answer(ops, { port: await serve(world, wholeNumber('port')), spawn: world.spawn }, flags.stay)
}

reportCrashes()
main()
