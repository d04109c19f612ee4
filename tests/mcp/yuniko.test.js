// `--compat yuniko`, from a stdio client of a resident that was started without it.
const assert = require('node:assert/strict')
const { test, before, after, beforeEach } = require('node:test')
const { until } = require('../world/harness')
const { LEGACY, SPAWN, call, failure, startScene } = require('./support')

/** Each tool of yuniko-software/minecraft-mcp-server 2.0.4, with its arguments. */
const SIGNATURES = {
  'get-position': '',
  'move-to-position': 'x y z range? timeoutMs?',
  'look-at': 'x y z',
  jump: '',
  'move-in-direction': 'direction duration?',
  'fly-to': 'x y z',
  'list-inventory': '',
  'find-item': 'nameOrType',
  'equip-item': 'itemName destination?',
  'place-block': 'x y z faceDirection?',
  'dig-block': 'x y z',
  'get-block-info': 'x y z',
  'find-block': 'blockType maxDistance?',
  'find-entity': 'type? maxDistance?',
  'send-chat': 'message',
  'read-chat': 'count?',
  'detect-gamemode': '',
  'list-recipes': 'outputItem?',
  'craft-item': 'outputItem amount?',
  'get-recipe': 'itemName',
  'can-craft': 'itemName',
  'smelt-item': 'x y z inputItem inputCount? fuelItem fuelCount? takeOutput? timeoutMs?'
}
const player = 'Echo'
let scene, world, client

const ask = (name, input) => call(client, name, input)
const give = (item, count) => world.call('give', { player, item, count })
const nameAt = async at => (await world.call('block', { at })).name
const carried = async item => (await world.call('inventory', { player })).find(stack => stack.name === item)?.count

before(async () => {
  scene = await startScene()
  world = scene.world
  client = await scene.stdio(LEGACY, '--compat', 'yuniko')
})

after(() => scene.stop())

beforeEach(async () => {
  await world.call('teleport', { player, to: SPAWN })
  await world.call('clear', { player })
})

test('the 22 tools have their own names and arguments, and only this client sees them', async () => {
  const ours = (await (await scene.http()).listTools()).tools.map(tool => tool.name)
  const added = (await client.listTools()).tools.filter(tool => !ours.includes(tool.name))
  const signature = ({ properties, required = [] }) => Object.keys(properties).map(name => required.includes(name) ? name : `${name}?`).join(' ')
  assert.deepEqual(Object.fromEntries(added.map(tool => [tool.name, signature(tool.inputSchema)])), SIGNATURES)
})

test('looking', async () => {
  assert.equal(await ask('get-position'), 'Current position: (0, 64, 0)')
  assert.equal(await ask('detect-gamemode'), 'Bot gamemode: "survival"')
  await world.call('set_block', { at: [-5, 64, -2], block: 'gold_block' })
  assert.match(await ask('get-block-info', { x: '-4.5', y: '64', z: -2 }), /^Found gold_block \(type: \d+\) at position \(-5, 64, -2\)$/)
  assert.equal(await ask('find-block', { blockType: 'gold_block' }), 'Found gold_block at position (-5, 64, -2)')
  assert.equal(await ask('find-block', { blockType: 'gold_block', maxDistance: '3' }), 'No gold_block found within 3 blocks')
  await world.call('summon', { kind: 'cow', at: [-6.5, 64, 6.5], still: true })
  assert.equal(await ask('find-entity', { type: 'mob' }), 'Found cow at position (-7, 64, 6)')
  assert.equal(await ask('find-entity'), 'Found player at position (3, 64, 0)')
})

test('moving', async () => {
  assert.match(await ask('move-to-position', { x: '0', y: 64, z: 5 }), /^Successfully moved/)
  assert.ok((await scene.position())[2] > 3)
  await ask('look-at', { x: 100, y: 65.6, z: 5 })
  await ask('move-in-direction', { direction: 'forward', duration: '500' })
  assert.ok((await scene.position())[0] > 1.5)
  assert.equal(await ask('jump'), 'Successfully jumped')
  assert.match(await ask('fly-to', { x: 0, y: 64, z: 2 }), /^Walked/)
  assert.match(await failure(client, 'move-to-position', { x: 0, y: 64, z: 50, timeoutMs: 300 }), /out of time/)
})

test('equipping, placing and digging', async () => {
  assert.equal(await ask('list-inventory'), 'Inventory is empty')
  assert.match(await failure(client, 'place-block', { x: -2, y: 64, z: 0 }), /equip-item/)
  await world.call('give', { player, item: 'oak_log', count: 2, slot: 20 })
  assert.match(await ask('list-inventory'), /- oak_log \(x2\) in slot 20/)
  assert.equal(await ask('find-item', { nameOrType: 'LOG' }), 'Found 2 oak_log in inventory (slot 20)')
  assert.equal(await ask('equip-item', { itemName: 'log' }), 'Equipped oak_log to hand')
  await ask('place-block', { x: -2, y: 64, z: 0 })
  await ask('place-block', { x: -2, y: 64, z: 1, faceDirection: 'north' })
  assert.equal((await world.call('block', { at: [-2, 64, 1] })).properties.axis, 'z')
  assert.equal(await ask('dig-block', { x: -2, y: 64, z: 0 }), 'Dug oak_log at (-2, 64, 0)')
  assert.equal(await nameAt([-2, 64, 0]), 'air')
})

test('crafting and smelting', async () => {
  await give('birch_log', 2)
  assert.match(await ask('list-recipes', { outputItem: 'planks' }), /1\. birch_planks \(x4\)\n {3}Ingredients: birch_log x1/)
  assert.match(await ask('get-recipe', { itemName: 'furnace' }), /furnace \(x1\) \[missing: 8]/)
  assert.match(await ask('can-craft', { itemName: 'crafting_table' }), /^Cannot craft crafting_table/)
  assert.equal(await ask('craft-item', { outputItem: 'birch_planks', amount: 2 }), 'Successfully crafted birch_planks 2 time(s)')
  assert.equal(await carried('birch_planks'), 8)
  assert.match(await ask('can-craft', { itemName: 'crafting_table' }), /^Yes/)
  await world.call('set_block', { at: [0, 64, -3], block: 'furnace' })
  await give('raw_iron', 2)
  await give('coal', 1)
  assert.match(await ask('smelt-item', { x: 0, y: 64, z: -3, inputItem: 'raw_iron', inputCount: 2, fuelItem: 'coal' }), /iron.ingot/)
  assert.equal(await carried('iron_ingot'), 2)
})

test('chat', async () => {
  await world.call('say', { player: 'Sam', text: 'nice day' })
  await until('the line is read', async () => /^Found 1 chat message\(s\):\n\n1\. \S+Z - Sam: nice day\n/.test(await ask('read-chat')))
  assert.equal(await ask('send-chat', { message: 'it is' }), 'Sent message: "it is"')
  await until('the answer is heard', async () => (await world.call('chat_log', { player })).some(line => line.text === 'it is'))
})
