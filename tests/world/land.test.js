// Natural terrain and recipes, without a server.
const assert = require('node:assert/strict')
const { test } = require('node:test')
const { stack } = require('./rules/items')
const { crafted } = require('./rules/recipes')
const { cellsBetween, plus } = require('./space')
const { World } = require('./world')

function census (seed) {
  const { levels: { overworld }, spawn } = new World({ terrain: 'natural', seed })
  const counts = {}
  for (const cell of cellsBetween(plus(spawn, [-24, -100, -24]), plus(spawn, [24, 20, 24]))) {
    const { name } = overworld.block(cell)
    counts[name] = (counts[name] ?? 0) + 1
  }
  assert.equal(overworld.block(plus(spawn, [0, -1, 0])).name, 'grass_block')
  return counts
}

test('each seed has wood, iron and diamond near its spawn point, and repeats', () => {
  const worlds = Array.from({ length: 10 }, (_, i) => census(i + 1))
  const woods = worlds.map(counts => Object.keys(counts).find(name => name.endsWith('_log')))
  assert.ok(woods.every(Boolean), `woods: ${woods}`)
  assert.equal(new Set(woods).size, 7)
  for (const counts of worlds) assert.ok(counts.iron_ore >= 3 && counts.diamond_ore + counts.deepslate_diamond_ore >= 3)
  assert.deepEqual(census(1), worlds[0])
})

test('recipes take any mix of a tag, unless the result names a wood', () => {
  const make = (...names) => crafted(names.map(name => name && stack(name)))?.name
  assert.equal(make('oak_planks', 'birch_planks', 'cherry_planks', 'oak_planks'), 'crafting_table')
  assert.equal(make(null, 'charcoal', null, 'stick'), 'torch')
  assert.equal(make(null, null, null, 'stripped_birch_wood'), 'birch_planks')
  assert.equal(make('oak_planks', 'birch_planks', null, null), undefined)
})
