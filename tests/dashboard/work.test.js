// The map, and the Tasks and Builds pages.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { until } = require('../world/harness.js')
const { MARKUP, PHONE, setUp } = require('./rig.js')
const { FILE, typesOf } = require('./types.js')

const rig = setUp('', ({ model }) => ['--owner', 'Sam', ...model.flags])
const press = (name, within = rig.page) => within.getByRole('button', { name, exact: true }).click()
const stateIs = (row, state) => row.locator('.pill', { hasText: new RegExp(`^${state}$`) }).waitFor()
const position = async () => (await rig.world.call('player', { player: 'Echo' })).position
const isNear = async (x, z) => position().then(at => Math.hypot(at[0] - x - 0.5, at[2] - z - 0.5) < 2.5)

/** Where a block is within the map's canvas, which is 64 blocks wide with the bot in its middle. */
async function pointOf (map, x, z) {
  await until('the bot stands still', async () => !(await rig.app.api('state')).bots[0].job)
  const at = await position()
  await map.page().locator('#vitals', { hasText: at.map(Math.floor).join(', ') }).waitFor()
  const { width, height } = await map.boundingBox()
  return { x: width / 2 + (x + 0.5 - at[0]) * width / 64, y: height / 2 + (z + 0.5 - at[2]) * width / 64 }
}

const colourAt = (map, { x, y }) => map.evaluate((canvas, [x, y]) => {
  const scale = canvas.width / canvas.clientWidth
  return [...canvas.getContext('2d').getImageData(x * scale, y * scale, 1, 1).data]
}, [x, y])

/** Drops a file on the page, as a browser does for one that is dragged from a folder. */
const drop = (name, bytes) => rig.page.evaluate(([name, bytes]) => {
  const dataTransfer = new DataTransfer()
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
  document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
}, [name, [...bytes]])

test('the page\'s types are those of the binary', async () => {
  assert.equal(fs.readFileSync(FILE, 'utf8'), await typesOf(rig.app), 'Run `node tests/dashboard/types.js`.')
})

test('the map shows protected land and chests', async () => {
  const { page, world, app } = rig
  await world.call('set_block', { at: [3, 64, -2], block: 'chest' })
  await world.call('stock', { at: [3, 64, -2], item: 'bread', count: 7 })
  await app.api('chat', { text: 'check the chest at 3 64 -2', wait: true })
  // So that no name is drawn over the chest.
  await world.call('teleport', { player: 'Sam', to: [0.5, 64, -12.5] })
  await world.call('teleport', { player: 'Echo', to: [0.5, 64, 2.5] })
  await app.tool('save_place', { name: 'garden', x: -12, y: 64, z: 10 })
  await app.tool('protect', { place: 'garden', radius: 6 })
  const map = page.locator('#map canvas')
  const [chest, garden, open] = [await pointOf(map, 3, -2), await pointOf(map, -15, 13), await pointOf(map, 15, 13)]
  await map.hover({ position: chest })
  await page.locator('#map').getByText('chest: 7 bread').waitFor()
  await map.hover({ position: garden })
  await page.locator('#map').getByText('protected: garden').waitFor()
  await page.mouse.move(0, 0)
  await until('the chest is drawn', async () => String(await colourAt(map, chest)) === '224,138,46,255')
  assert.notDeepEqual(await colourAt(map, garden), await colourAt(map, open))
})

test('a click, a tap or the keyboard sends the bot to a spot', async () => {
  const map = rig.page.locator('#map canvas')
  await map.click({ position: await pointOf(map, 6, 4) })
  await rig.turn('Go to 6, 4').getByText('done').waitFor()
  assert.ok(await isNear(6, 4))

  await pointOf(map, 0, 0)
  const [x, , z] = (await position()).map(Math.floor)
  await rig.page.mouse.move(0, 0)
  for (const key of ['Shift+ArrowDown', 'ArrowRight', 'Enter']) await map.press(key)
  await rig.turn(`Go to ${x + 1}, ${z + 5}`).getByText('done').waitFor()

  const phone = await rig.newPage(PHONE)
  const small = phone.locator('#map canvas')
  await small.tap({ position: await pointOf(small, 2, 5) })
  await until('it has gone there', () => isNear(2, 5))
  await phone.close()
})

test('the queue is shown, and a job is paused, resumed and removed', async () => {
  await rig.app.tool('start_job', { tool: 'move_to', arguments: { x: 900, y: 64, z: 0 } })
  await rig.app.tool('start_job', { tool: 'say', arguments: { message: MARKUP }, after: true })
  await rig.open('Tasks')
  const [walk, word] = ['move to', MARKUP.slice(0, 20)].map(hasText => rig.page.locator('#queue li', { hasText }))
  await stateIs(walk, 'running')
  await stateIs(word, 'queued')
  await press('Pause', walk)
  await stateIs(walk, 'paused')
  assert.equal((await rig.app.api('state')).bots[0].job, null)
  await walk.getByRole('button', { name: 'Resume', disabled: false }).waitFor()
  await rig.page.keyboard.press('Enter')
  await stateIs(walk, 'running')
  for (const row of [word, walk]) {
    await press('Remove', row)
    await row.waitFor({ state: 'detached' })
  }
  assert.deepEqual((await rig.app.tool('list_jobs')).jobs, [])
})

test('a standing order is paused and removed', async () => {
  await rig.app.tool('standing_order', { name: 'curfew', when: 'dusk', tool: 'say', arguments: { message: MARKUP } })
  const row = rig.page.locator('#standing-orders li', { hasText: 'curfew' })
  await stateIs(row, 'on')
  assert.equal(await rig.page.locator('#tasks img').count(), 0)
  await press('Pause', row)
  await stateIs(row, 'paused')
  assert.ok((await rig.app.tool('list_standing_orders')).orders[0].paused)
  await press('Remove', row)
  await press('Remove', rig.page.getByRole('dialog'))
  await row.waitFor({ state: 'detached' })
  assert.deepEqual((await rig.app.tool('list_standing_orders')).orders, [])
})

test('the bot is given a goal, which is paused and removed', async () => {
  rig.reply = () => [new Promise(() => {})]
  await rig.page.getByLabel('New goal').fill('stock the chest')
  await rig.page.keyboard.press('Enter')
  const row = rig.page.locator('#goal li', { hasText: 'stock the chest' })
  await rig.page.locator('#goal .pill', { hasText: 'running' }).waitFor()
  await press('Pause', row)
  await stateIs(row, 'paused')
  await press('Remove', row)
  await row.waitFor({ state: 'detached' })
  assert.deepEqual((await rig.app.tool('list_jobs')).jobs, [])
})

test('a schematic is dropped on the page, previewed, placed, pictured and undone', async () => {
  const { page, world, app } = rig
  const folder = path.join(rig.home.dataDir, 'schematics')
  const planks = () => world.call('count_blocks', { from: [20, 64, 20], to: [21, 65, 20], block: 'oak_planks' })
  await world.call('teleport', { player: 'Echo', to: [20.5, 64, 17.5] })
  await world.call('fill', { from: [25, 64, 15], to: [26, 65, 15], block: 'oak_planks' })
  await world.call('give', { player: 'Echo', item: 'oak_planks', count: 4 })
  await world.call('give', { player: 'Echo', item: 'diamond_axe' })
  await app.tool('save_schematic', { name: 'made', from: { x: 25, y: 64, z: 15 }, to: { x: 26, y: 65, z: 15 } })
  const bytes = fs.readFileSync(path.join(folder, 'made.schem'))
  fs.rmSync(path.join(folder, 'made.schem'))

  await drop('broken.schem', bytes.subarray(0, 30))
  await page.locator('#placing-outcome.error').waitFor()
  assert.deepEqual(fs.readdirSync(folder), [])

  await drop('Little wall.schem', bytes)
  const preview = page.getByRole('region', { name: 'Preview' })
  await preview.getByRole('img', { name: 'A picture of Little_wall' }).waitFor()
  for (const [axis, value] of [['x', '20'], ['y', '64'], ['z', '20']]) await page.locator('#placing').getByLabel(axis, { exact: true }).fill(value)
  assert.ok(await page.getByRole('button', { name: 'Build it here' }).isDisabled())
  await press('Preview')
  await preview.getByRole('row', { name: 'oak planks 4 4' }).waitFor()
  assert.equal(await planks(), 0)
  await press('Build it here')
  await until('the wall stands', async () => await planks() === 4)

  const card = page.locator('#structures li', { hasText: 'Little_wall' })
  await card.getByText('unfinished').waitFor({ state: 'detached' })
  await until('its picture is drawn', () => card.getByRole('img').evaluate(image => image.naturalWidth > 0))
  await press('Undo', card)
  await press('Undo', page.getByRole('dialog'))
  await until('the wall is gone', async () => await planks() === 0)
  await card.waitFor({ state: 'detached' })
})
