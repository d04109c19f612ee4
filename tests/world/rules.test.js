// The practice world's rules, as mineflayer meets them.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const { test, before, after, beforeEach } = require('node:test')
const { createBot } = require('mineflayer')
const { Vec3 } = require('vec3')
const { data } = require('./data')
const { startWorld, startHuman, until } = require('./harness')

let world, bot
const player = 'Tester'
const at = cell => bot.blockAt(new Vec3(...cell))
const me = () => world.call('player', { player })
const nameAt = async cell => (await world.call('block', { at: cell })).name
const count = async item => (await world.call('inventory', { player })).filter(stack => stack.name === item).reduce((sum, stack) => sum + stack.count, 0)
const refused = pattern => until(`a refusal like ${pattern}`, async () => (await world.call('refusals')).some(({ text }) => pattern.test(text)))
const dig = (status, [x, y, z]) => bot._client.write('block_dig', { status, location: { x, y, z }, face: 1, sequence: 0 })
const click = ([x, y, z]) => bot._client.write('block_place', { hand: 'main_hand', location: { x, y, z }, direction: 1, cursorX: 0.5, cursorY: 1, cursorZ: 0.5, insideBlock: false, worldBorderHit: false, sequence: 0 })
const connect = username => createBot({ host: '127.0.0.1', port: world.port, username, version: '26.1', hideErrors: true, checkTimeoutInterval: 600000 })

async function join (username) {
  const joining = connect(username)
  await once(joining, 'spawn')
  return joining
}

async function hold (item, amount = 1) {
  await world.call('give', { player, item, count: amount, slot: 36 + bot.quickBarSlot })
}

before(async () => {
  world = await startWorld('--puppet=Sam', '--settings={"furnace_speed":20}')
  bot = await join(player)
})

after(() => world.stop())

beforeEach(async () => {
  await world.call('fill', { from: [-4, 64, -4], to: [2, 68, 4], block: 'air' })
  await world.call('teleport', { player, to: [0.5, 64, 0.5] })
  await world.call('clear', { player })
  await world.call('set_vitals', { player, health: 20, food: 20 })
  await until('the player stands', () => bot.entity.onGround)
})

test('a dig must be in reach and take its time', async () => {
  await world.call('set_block', { at: [1, 64, 0], block: 'obsidian' })
  dig(0, [1, 64, 0])
  dig(2, [1, 64, 0])
  dig(0, [9, 63, 0])
  await refused(/obsidian.*too early/)
  await refused(/9,63,0.*out of reach/)
  assert.equal(await nameAt([1, 64, 0]), 'obsidian')
})

test('stone drops only for a pickaxe, which wears', async () => {
  await world.call('set_block', { at: [1, 64, 0], block: 'stone' })
  await hold('iron_pickaxe')
  await bot.dig(at([1, 64, 0]))
  await world.call('teleport', { player, to: [1.5, 64, 0.5] })
  await until('the drop is picked up', () => count('cobblestone'))
  assert.equal((await world.call('inventory', { player })).find(stack => stack.name === 'iron_pickaxe').damage, 1)
})

test('a placement needs a face, room and permission', async () => {
  await hold('stone', 4)
  click([2, 66, 0])
  await refused(/no supporting face/)
  click([0, 63, 0])
  await refused(/Tester is in the way/)
  await world.call('configure', { reject_placements: { from: [2, 0, 2], to: [2, 99, 2] } })
  click([2, 63, 2])
  await refused(/protected/)
  click([2, 63, 0])
  await until('the block is placed', async () => await nameAt([2, 64, 0]) === 'stone')
  assert.equal(await count('stone'), 3)
})

test('a door has two halves that open together', async () => {
  await hold('oak_door')
  await bot.placeBlock(at([-2, 63, 0]), new Vec3(0, 1, 0))
  await until('the upper half appears', () => at([-2, 65, 0]).name === 'oak_door')
  await bot.activateBlock(at([-2, 65, 0]))
  await until('the door opens', () => at([-2, 64, 0]).getProperties().open)
  assert.equal(at([-2, 64, 0]).getProperties().facing, 'west')
})

test('walking through a wall is undone', async () => {
  await world.call('fill', { from: [1, 64, 0], to: [1, 65, 0], block: 'stone' })
  bot._client.write('position', { x: 1.5, y: 64, z: 0.5, flags: { onGround: true } })
  await refused(/into a block/)
  assert.deepEqual((await me()).position, [0.5, 64, 0.5])
})

test('a table crafts, a furnace smelts and a chest keeps', async () => {
  for (const [x, block] of [[-1, 'crafting_table'], [-2, 'furnace'], [-3, 'chest']]) await world.call('set_block', { at: [x, 64, 2], block })
  for (const [item, amount] of [['birch_planks', 3], ['stick', 2], ['raw_iron', 2], ['coal', 1]]) await world.call('give', { player, item, count: amount })
  const id = name => data.itemsByName[name].id
  await bot.craft(bot.recipesFor(id('wooden_pickaxe'), null, 1, true)[0], 1, at([-1, 64, 2]))
  await until('the pickaxe is made', () => count('wooden_pickaxe'))
  const furnace = await bot.openFurnace(at([-2, 64, 2]))
  await furnace.putFuel(id('coal'), null, 1)
  await furnace.putInput(id('raw_iron'), null, 2)
  await until('both are smelted', () => furnace.outputItem()?.count === 2)
  await furnace.takeOutput()
  furnace.close()
  const chest = await bot.openContainer(at([-3, 64, 2]))
  await chest.deposit(id('iron_ingot'), null, 2)
  chest.close()
  await until('the chest holds them', async () => (await world.call('container', { at: [-3, 64, 2] }))[0]?.count === 2)
})

test('eating takes one item and restores food', async () => {
  await world.call('set_vitals', { player, food: 10 })
  await hold('bread', 2)
  bot.activateItem()
  await until('the bread is eaten', () => bot.food === 15)
  assert.equal(await count('bread'), 1)
})

test('a long fall hurts, and water takes breath', async () => {
  await world.call('teleport', { player, to: [0.5, 72, 0.5] })
  await until('the player lands', () => bot.health === 15)
  await world.call('fill', { from: [0, 64, 0], to: [0, 66, 0], block: 'water' })
  await until('breath runs down', async () => (await me()).air < 295)
})

test('a zombie attacks and can be killed', async () => {
  await hold('diamond_sword')
  const id = await world.call('summon', { kind: 'zombie', at: [-2.5, 64, 0.5], health: 5 })
  await until('the zombie strikes', () => bot.health < 20)
  await until('the zombie dies', async () => {
    bot.attack(bot.entities[id])
    await bot.waitForTicks(13)
    return !(await world.call('entities')).some(entity => entity.id === id)
  })
})

test('enchantments and effects change a dig, and reach the client as attributes', async () => {
  const shown = []
  bot._client.on('entity_update_attributes', ({ properties: [{ key, modifiers }] }) => shown.push(`${key} ${modifiers.map(({ amount }) => amount)}`))
  await world.call('fill', { from: [1, 64, 0], to: [1, 65, 0], block: 'stone' })
  await world.call('give', { player, item: 'diamond_pickaxe', slot: 36 + bot.quickBarSlot, enchantments: { efficiency: 5, silk_touch: 1 } })
  await world.call('effect', { player, effect: 'slowness', level: 2 })
  assert.deepEqual(shown, ['mining_efficiency 26', 'generic.movement_speed -0.3'])
  await world.call('effect', { player, effect: 'slowness', level: 0 })
  dig(0, [1, 65, 0])
  // Efficiency V breaks stone at a touch only with Haste II.
  await world.call('effect', { player, effect: 'haste', level: 2 })
  dig(0, [1, 64, 0])
  await until('stone drops as itself', () => count('stone'))
  assert.equal(await nameAt([1, 65, 0]), 'stone')
  await world.call('effect', { player, effect: 'haste', level: 0 })
})

test('leaf litter gives way to a block, and a puppet is seen to place one', async () => {
  await world.call('set_block', { at: [2, 64, 0], block: 'leaf_litter' })
  await hold('stone')
  click([2, 63, 0])
  await until('the block is placed', async () => await nameAt([2, 64, 0]) === 'stone')
  const swung = once(bot, 'entitySwingArm')
  await world.call('place', { player: 'Sam', at: [2, 65, 0], block: 'dirt' })
  assert.equal((await swung)[0].heldItem.name, 'dirt')
  assert.equal(at([2, 65, 0]).name, 'dirt')
})

test('a landing tramples farmland, and seagrass breaks a fall', async () => {
  await world.call('set_block', { at: [-3, 63, -3], block: 'farmland' })
  await world.call('set_block', { at: [-3, 64, -3], block: 'wheat' })
  await world.call('teleport', { player, to: [-2.5, 66, -2.5] })
  await until('the field is trampled', async () => (await world.call('trampled')).length === 1)
  assert.deepEqual([await nameAt([-3, 63, -3]), await nameAt([-3, 64, -3])], ['dirt', 'air'])
  await world.call('set_block', { at: [0, 64, 0], block: 'tall_seagrass' })
  await world.call('teleport', { player, to: [0.5, 72, 0.5] })
  await until('the player sinks', async () => (await me()).position[1] === 64)
  assert.equal((await me()).health, 20)
})

test('a charged sword blow sweeps a bystander', async () => {
  await hold('iron_sword')
  const ids = []
  for (const z of [0.5, 1.5, 3.5]) ids.push(await world.call('summon', { kind: 'pig', at: [-1.5, 64, z], still: true }))
  await bot.waitForTicks(14)
  bot.attack(bot.entities[ids[0]])
  const healths = async () => (await world.call('entities')).filter(({ id }) => ids.includes(id)).map(({ health }) => health)
  await until('the blow lands', async () => (await healths())[0] < 10)
  assert.deepEqual(await healths(), [4, 9, 10])
  for (const id of ids) await world.call('remove_entity', { id })
})

test('the spawn area and claims refuse a dig, and say why', async () => {
  await world.call('set_block', { at: [2, 64, 0], block: 'poppy' })
  await world.call('configure', { spawn_protection: 2 })
  dig(0, [2, 64, 0])
  assert.equal(String((await once(bot, 'actionBar'))[0]), '2, 64, 0 is under spawn protection')
  await world.call('configure', { spawn_protection: 0, claims: [{ owner: 'Sam', from: [2, 0, 0], to: [2, 99, 0] }] })
  dig(0, [2, 64, 0])
  assert.match((await once(bot, 'messagestr'))[0], /Sam's permission/)
  assert.equal(await nameAt([2, 64, 0]), 'poppy')
  await world.call('configure', { claims: [] })
})

test('creative mode makes items and breaks at a touch, and adventure mode breaks nothing', async () => {
  await world.call('set_block', { at: [1, 64, 0], block: 'obsidian' })
  await world.call('set_game_mode', { player, mode: 'adventure' })
  dig(0, [1, 64, 0])
  await refused(/adventure mode/)
  await world.call('set_game_mode', { player, mode: 'creative' })
  const item = { itemId: data.itemsByName.glass.id, itemCount: 1, addedComponentCount: 0, removedComponentCount: 0, components: [], removeComponents: [] }
  bot._client.write('set_creative_slot', { slot: 36 + bot.quickBarSlot, item })
  dig(0, [1, 64, 0])
  click([1, 63, 0])
  await until('glass takes its place', async () => await nameAt([1, 64, 0]) === 'glass')
  await world.call('damage', { player, amount: 5 })
  assert.deepEqual([await count('glass'), (await me()).health], [1, 20])
  await world.call('set_game_mode', { player, mode: 'survival' })
})

test('a bed passes the night', async () => {
  await world.call('set_block', { at: [-1, 64, 1], block: 'red_bed[facing=west]' })
  await world.call('set_time', { ticks: 13000 })
  click([-1, 64, 1])
  await until('the player sleeps', async () => (await me()).sleeping)
  await until('morning', async () => await world.call('time') === 0 && !(await me()).sleeping)
})

test('a player changes dimension, dies there and comes back', async () => {
  await world.call('change_dimension', { player, dimension: 'the_nether' })
  assert.equal(at([0, 63, 0]).name, 'netherrack')
  await world.call('kill', { player })
  await until('the respawn', async () => (await me()).dimension === 'overworld' && bot.health === 20)
  assert.equal((await me()).deaths, 1)
})

test('a human hears chat and whispers through every relay, and walks', async () => {
  const human = await startHuman(world, 'Alex')
  for (const relay of ['system', 'disguised', 'player']) {
    await world.call('configure', { chat_relay: relay })
    await human.call('forget_heard')
    await world.call('say', { player: 'Sam', text: 'hello' })
    await world.call('say', { player: 'Sam', text: 'psst', to: 'Alex' })
    await until('both lines arrive', async () => (await human.call('heard')).length === 2)
    assert.deepEqual(await human.call('heard'), [{ from: 'Sam', text: 'hello', whisper: false }, { from: 'Sam', text: 'psst', whisper: true }])
  }
  await human.call('walk', { to: [0.5, 64, -5.5] })
  assert.ok((await world.call('player', { player: 'Alex' })).position[2] < -4)
  await human.stop()
})

test('spam is kicked', async () => {
  const spammer = await join('Spammer')
  for (let i = 0; i < 40; i++) spammer.chat(`line ${i}`)
  assert.match(JSON.stringify(await once(spammer, 'kicked')), /disconnect.spam/)
})

test('an attack with a four-byte id is a violation', async () => {
  await world.call('configure', { expect_violations: true })
  const broken = await join('Broken')
  const attack = broken._client.serializer.createPacketBuffer({ name: 'attack', params: { entityId: 0 } })
  broken._client.writeRaw(Buffer.concat([attack, Buffer.from([0, 0, 1])]))
  await once(broken, 'kicked')
  assert.match((await world.call('violations', { player: 'Broken' }))[0].text, /attack has 3 bytes too many/)
  await world.call('configure', { expect_violations: false })
})

test('joining can be refused, or need a pack, a code of conduct and a password', async () => {
  await world.call('configure', { refuse_login: { translate: 'multiplayer.disconnect.not_whitelisted' } })
  assert.match(String(await once(connect('Stranger'), 'kicked')), /not_whitelisted/)
  await world.call('configure', { refuse_login: null, resource_pack: true, code_of_conduct: true, password: 'sesame' })
  const guest = connect('Guest')
  await once(guest, 'spawn')
  assert.equal((await world.call('player', { player: 'Guest' })).logged_in, false)
  guest.chat('/login sesame')
  await until('the login', async () => (await world.call('player', { player: 'Guest' })).logged_in)
})

test('a silent server says nothing and keeps the socket open', async () => {
  await world.call('configure', { silent: true })
  const lines = []
  bot.on('messagestr', line => lines.push(line))
  await world.call('system_chat', { text: 'unheard' })
  assert.ok((await world.call('players')).includes(player))
  const ended = once(bot, 'end')
  await world.call('configure', { silent: false })
  await ended
  assert.deepEqual(lines, [])
})
