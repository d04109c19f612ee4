// The rules that need no client, on a world that the test ticks itself.
const assert = require('node:assert/strict')
const { test } = require('node:test')
const { World } = require('./world')
const { parseState } = require('./data')
const { stack } = require('./rules/items')
const { skyDarkness } = require('./rules/light')
const { lightPortal } = require('./rules/portals')
const { crafted } = require('./rules/recipes')
const { tickSpawning } = require('./rules/spawning')
const { cellsBetween, distance } = require('./space')

function flat (settings = {}) {
  const world = new World({ report: assert.fail })
  Object.assign(world.settings, settings)
  const level = world.home
  return {
    world,
    level,
    set: (cell, block) => level.set(cell, parseState(block)),
    name: cell => level.block(cell).name,
    pass (ticks) {
      for (let tick = 0; tick < ticks; tick++) world.tick()
    }
  }
}

test('water runs seven blocks and lava three, and both dry up without their source', () => {
  for (const [fluid, reach] of [['water', 7], ['lava', 3]]) {
    const { set, name, pass } = flat()
    set([0, 64, 0], fluid)
    pass(200)
    assert.deepEqual([reach, reach + 1].map(x => name([x, 64, 0])), [fluid, 'air'])
    set([0, 64, 0], 'air')
    pass(400)
    assert.equal(name([1, 64, 0]), 'air')
  }
})

test('water heads for a hole, turns a source of lava to obsidian, and refills between two sources', () => {
  const { level, set, name, pass } = flat()
  set([3, 63, 0], 'lava')
  set([0, 64, 0], 'water')
  pass(12)
  assert.deepEqual([name([2, 64, 0]), name([-1, 64, 0])], ['water', 'air'])
  pass(10)
  assert.equal(name([3, 63, 0]), 'obsidian')
  for (const x of [40, 41, 42]) set([x, 63, 0], x === 41 ? 'air' : 'water')
  pass(20)
  assert.equal(level.block([41, 63, 0]).properties.level, '0')
})

test('a crop grows in the light and not in the dark, and bare dry farmland turns to dirt', () => {
  const { level, set, name, pass } = flat({ random_tick_speed: 4096 })
  for (const y of [64, 50]) {
    set([0, y - 1, 0], 'farmland')
    set([0, y, 0], 'wheat')
  }
  set([5, 63, 0], 'farmland')
  pass(400)
  assert.deepEqual([64, 50].map(y => level.block([0, y, 0]).properties.age), ['7', '0'])
  assert.equal(name([5, 63, 0]), 'dirt')
})

test('only a whole frame lights, and it goes out when the frame breaks', () => {
  const { level, set, name } = flat()
  for (const cell of cellsBetween([0, 64, 0], [3, 68, 0])) set(cell, 'obsidian')
  for (const cell of cellsBetween([1, 65, 0], [2, 67, 0])) set(cell, 'air')
  set([3, 66, 0], 'stone')
  assert.equal(lightPortal(level, [1, 65, 0]), false)
  set([3, 66, 0], 'obsidian')
  assert.equal(lightPortal(level, [1, 65, 0]), true)
  set([0, 65, 0], 'air')
  assert.equal(name([2, 67, 0]), 'air')
})

test('monsters appear at night, far from players and from torches', () => {
  assert.deepEqual([6000, 18000].map(skyDarkness), [0, 11])
  const { world, level, set } = flat({ spawn_monsters: true })
  const position = [0.5, 64, 0.5]
  for (let x = 0; x <= 64; x += 8) for (let z = -64; z <= 64; z += 8) set([x, 64, z], 'torch')
  world.players = [{ client: {}, world, level, position, chunks: new Map() }]
  for (const [time, expected] of [[6000, 0], [18000, 20]]) {
    world.time = time
    for (let tick = 0; tick < 3000; tick++) tickSpawning(world)
    assert.equal(world.entities.size, expected)
  }
  assert.ok([...world.entities.values()].every(monster => monster.position[0] < 0 && distance(monster.position, position) > 23))
})

test('any wool takes any other dye', () => {
  const dye = (wool, colour) => crafted([stack(wool), stack(`${colour}_dye`), null, null])?.name
  assert.deepEqual([dye('white_wool', 'red'), dye('blue_wool', 'white'), dye('red_wool', 'red')], ['red_wool', 'white_wool', undefined])
})
