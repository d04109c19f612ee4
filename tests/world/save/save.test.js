// Real saves, in the forms that the game writes them. Each test makes its own small one.
const assert = require('node:assert/strict')
const { spawnSync } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { test, after } = require('node:test')
const { deflateSync, gzipSync } = require('node:zlib')
const { createBot } = require('mineflayer')
const nbt = require('prismarine-nbt')
const { Vec3 } = require('vec3')
const { registryId } = require('../data')
const { startWorld } = require('../harness')
const { containerAt } = require('../rules/containers')
const { World } = require('../world')
const { Save } = require('.')

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'saves-'))
after(() => fs.rmSync(scratch, { recursive: true }))

/** Numbers become ints, and an array of bigints a long array. */
function tag (value) {
  if (typeof value !== 'object') return { type: typeof value === 'string' ? 'string' : 'int', value }
  if (!Array.isArray(value)) return { type: 'compound', value: Object.fromEntries(Object.entries(value).map(([key, part]) => [key, tag(part)])) }
  if (typeof value[0] === 'bigint') return { type: 'longArray', value: value.map(long => [long >> 32n, long].map(half => Number(BigInt.asIntN(32, half)))) }
  return { type: 'list', value: { type: tag(value[0]).type, value: value.map(part => tag(part).value) } }
}
const encoded = value => nbt.writeUncompressed({ name: '', ...tag(value) })

function packed (palette, count, bits, placeOf) {
  const perLong = Math.floor(64 / bits)
  const data = Array(Math.ceil(count / perLong)).fill(0n)
  for (let cell = 0; cell < count; cell++) data[Math.floor(cell / perLong)] |= BigInt(placeOf(cell)) << BigInt(cell % perLong * bits)
  return { palette, data }
}

const named = name => ({ Name: `minecraft:${name}` })

/** Ground at y = 64, and `things` in a row along x on top of it. The biome is desert from y = 72 up. */
function chunk (things = [], { entry = named, ground = 'grass_block', biome = 'forest', ...more } = {}) {
  const palette = [entry('air'), entry(ground), ...things]
  const blocks = packed(palette, 4096, Math.max(4, Math.ceil(Math.log2(palette.length))), cell => cell < 256 ? 1 : cell - 256 < things.length ? cell - 254 : 0)
  const biomes = packed([`minecraft:${biome}`, 'minecraft:desert'], 64, 1, cell => Number(cell >= 32))
  return { Status: 'minecraft:full', sections: [{ Y: -5 }, { Y: 4, block_states: blocks, biomes }], ...more }
}

/** The chunks lie along x from 0, 0. Each is NBT, or `[compression, bytes]`. */
function region (...chunks) {
  const header = Buffer.alloc(8192)
  const sectors = chunks.map((saved, slot) => {
    const [compression, bytes] = Array.isArray(saved) ? saved : [2, deflateSync(encoded(saved))]
    const sector = Buffer.alloc(4096)
    header.writeUInt32BE((2 + slot) << 8 | 1, slot * 4)
    sector.writeUInt32BE(bytes.length + 1)
    sector[4] = compression
    bytes.copy(sector, 5)
    return sector
  })
  return Buffer.concat([header, ...sectors])
}

const levelDat = Data => gzipSync(encoded({ Data }))

function folderWith (files) {
  const folder = fs.mkdtempSync(path.join(scratch, 'a world '))
  for (const [name, bytes] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), bytes)
  }
  return folder
}

const open = files => new World({ save: new Save(folderWith(files)) })
const row = (world, length) => Array.from({ length }, (_, x) => world.home.block([x & 15, 65, x >> 4]).name)

test('a client sees the saved blocks and biomes, and the save is never written to', async () => {
  const stairs = { Name: 'minecraft:oak_stairs', Properties: { facing: 'east', half: 'top' } }
  const files = { 'region/r.0.0.mca': region(chunk([stairs])), 'region/r.-1.0.mca': '', 'level.dat': levelDat({ DataVersion: 2860, SpawnX: 3, SpawnY: 20, SpawnZ: 5 }) }
  const folder = folderWith(files)
  const world = await startWorld(`--save=${folder}`, '--view-distance=1')
  assert.deepEqual(world.spawn, [3.5, 65, 5.5])
  const bot = createBot({ host: '127.0.0.1', port: world.port, username: 'Tester', version: '26.1' })
  await once(bot, 'spawn')
  await world.call('set_block', { at: [1, 64, 1], block: 'air' })
  const { facing, half } = bot.blockAt(new Vec3(0, 65, 0)).getProperties()
  assert.deepEqual([facing, half], ['east', 'top'])
  assert.deepEqual([71, 72].map(y => bot.world.getBiome(new Vec3(0, y, 0))), ['forest', 'desert'].map(name => registryId('worldgen/biome', name)))
  assert.equal(bot.blockAt(new Vec3(-1, 65, 0)).name, 'barrier')
  await world.stop()
  for (const [name, bytes] of Object.entries(files)) assert.deepEqual(fs.readFileSync(path.join(folder, name)), Buffer.from(bytes))
  assert.equal(fs.readdirSync(folder, { recursive: true }).length, 4)
})

test('a palette of more than sixteen blocks is read', () => {
  const colours = 'white orange magenta yellow lime pink gray cyan purple blue brown green red black'.split(' ')
  const names = colours.flatMap(colour => [`${colour}_wool`, `${colour}_concrete`])
  assert.deepEqual(row(open({ 'region/r.0.0.mca': region(chunk(names.map(named))) }), names.length), names)
})

test('a 26.3 save is read from its new folder and palette, with stand-ins counted', () => {
  const entry = name => ({ '': `minecraft:${name}` })
  const things = [{ id: 'minecraft:poplar_log', properties: { axis: 'x' } }, ...['red_poplar_leaves', 'sulfur', 'sulfur', 'sulfur_spike'].map(entry)]
  const plain = chunk([], { entry: name => `minecraft:${name}`, biome: 'dappled_forest' })
  const world = open({
    'dimensions/minecraft/overworld/region/r.0.0.mca': region(chunk(things, { entry }), plain),
    'level.dat': levelDat({ DataVersion: 5023, spawn: { pos: [20, 65, 4], dimension: 'minecraft:overworld' } })
  })
  assert.deepEqual(world.spawn, [20.5, 65, 4.5])
  assert.deepEqual(row(world, 5), ['oak_log', 'oak_leaves', 'stone', 'stone', 'pointed_dripstone'])
  assert.equal(world.home.block([0, 65, 0]).properties.axis, 'x')
  assert.deepEqual(world.save.standIns(), { poplar_log: 1, red_poplar_leaves: 1, sulfur: 2, sulfur_spike: 1 })
})

test('renamed blocks are no stand-ins, and chests keep their items', () => {
  const chest = { x: 2, y: 65, z: 0, Items: [{ Slot: 3, id: 'minecraft:bread', Count: 5 }] }
  const world = open({ 'region/r.0.0.mca': region(chunk(['grass', 'chain', 'chest'].map(named), { block_entities: [chest] })) })
  assert.deepEqual(row(world, 2), ['short_grass', 'iron_chain'])
  assert.deepEqual(world.save.standIns(), {})
  assert.equal(containerAt(world.home, [2, 65, 0]).slots[3].count, 5)
})

test('with no level.dat, players start on open ground', () => {
  const world = open({ 'region/r.0.0.mca': region(chunk(), chunk([], { ground: 'water' }), chunk([], { ground: 'oak_leaves' })) })
  assert.deepEqual(world.spawn, [8.5, 65, 8.5])
})

test('a Nether that is kept as a world of its own is played as the Nether', () => {
  assert.equal(open({ 'region/r.0.0.mca': region(chunk([], { ground: 'netherrack', biome: 'nether_wastes' })) }).home.name, 'the_nether')
})

test('gzipped, plain and oversized chunks are read, and an unfinished one is walled off', () => {
  const bytes = encoded(chunk())
  const world = open({
    'region/r.0.0.mca': region([1, gzipSync(bytes)], [3, bytes], [130, Buffer.alloc(0)], chunk([], { Status: 'minecraft:carvers' })),
    'region/c.2.0.mcc': deflateSync(bytes)
  })
  assert.deepEqual([0, 16, 32, 48].map(x => world.home.block([x, 64, 0]).name), ['grass_block', 'grass_block', 'grass_block', 'barrier'])
})

test('a save that cannot be played is refused with the cause', () => {
  const sound = region(chunk())
  const short = { Status: 'full', sections: [{ Y: 4, block_states: { palette: [named('air'), named('stone')], data: [1n] } }] }
  const refusals = [
    [{ 'level.dat': 'x', 'db/CURRENT': '' }, /Bedrock Edition/],
    [{ 'level.dat': levelDat({ DataVersion: 2586, Version: { Name: '1.16.5' } }), 'region/r.0.0.mca': sound }, /1\.16\.5, which is older than 1\.18/],
    [{ 'region/r.0.0.mca': region({ Level: { Status: 'full' } }) }, /before Minecraft 1\.18.*Optimize World/],
    [{ 'region/r.0.0.mcr': sound }, /older than 1\.18/],
    [{ 'level.dat': 'not gzip', 'region/r.0.0.mca': sound }, /level\.dat is damaged.*level\.dat_old/],
    [{ 'region/r.0.0.mca': sound.subarray(0, 100) }, /r\.0\.0\.mca is damaged.*cut short/],
    [{ 'region/r.0.0.mca': sound.subarray(0, 8200) }, /r\.0\.0\.mca is damaged at chunk 0, 0.*cut short/],
    [{ 'region/r.0.0.mca': region(chunk(), [2, Buffer.from('rubbish')]) }, /damaged at chunk 1, 0/],
    [{ 'region/r.0.0.mca': region(short) }, /wrong length/],
    [{ 'region/r.0.0.mca': region([4, Buffer.from('LZ4Block')]) }, /LZ4.*region-file-compression/],
    [{ 'region/r.0.0.mca': '' }, /no finished land/],
    [{ 'New World/level.dat': '' }, /holds worlds.*New World/],
    [{ 'notes.txt': '' }, /not a Java Edition world/]
  ]
  for (const [files, cause] of refusals) assert.throws(() => open(files), cause)
  assert.throws(() => new Save(path.join(folderWith({ 'world.zip': '' }), 'world.zip')), /unpacking/)
})

test('the command line prints a refusal with no stack trace', () => {
  const { status, stderr } = spawnSync(process.execPath, [path.join(__dirname, '../main.js'), '--save', path.join(scratch, 'missing')], { encoding: 'utf8' })
  assert.equal(status, 1)
  assert.match(stderr, /^error: There is no folder .*missing\. [^\n]*\n$/)
})
