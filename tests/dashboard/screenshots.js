// Plays a short scene with a scripted model, and saves a picture of every page: `screenshots.js FOLDER`.
const path = require('node:path')
const { makeHome, startApp } = require('../support/app.js')
const { startModel } = require('../support/model.js')
const { startWorld, until } = require('../world/harness.js')
const { launch } = require('./browser.js')

const SURVEY = `for (const ore of ['coal_ore', 'iron_ore']) {
  const matching = mcData.blocksByName[ore].id
  const search = { matching, maxDistance: 48 }
  console.log(ore, bot.findBlock(search).position)
}`
const STEPS = ['Find the nearest ore', 'Make a pickaxe', 'Gather logs for the hut']
const SCENE = [
  [{ thought: 'Sam wants tools and timber. First, what is nearby?' }, { tool: 'update_plan', input: { steps: STEPS } }, { tool: 'run_script', input: { code: SURVEY } }],
  [{ thought: 'There is ore below us, so a pickaxe comes next.' }, { tool: 'obtain', input: { item: 'wooden_pickaxe' } }],
  [{ tool: 'say', input: { message: 'Pickaxe done. Off to fetch the logs.' } }, { tool: 'update_plan', input: { steps: STEPS, done: 2 } }, { tool: 'collect', input: { block: 'log', count: 16 } }]
]

async function play (world, app) {
  const say = async text => {
    const heard = (await world.call('chat_log')).length
    await world.call('say', { player: 'Sam', text })
    await until('the answer', async () => (await world.call('chat_log')).length > heard + 1)
  }
  for (const [item, count] of [['bread', 6], ['torch', 12]]) await world.call('give', { player: 'Echo', item, count })
  await app.tool('move_to', { x: world.spawn[0] - 12, y: world.spawn[1], z: world.spawn[2] + 8, range: 4 })
  await say('Echo, call this place camp')
  await app.tool('move_to', { x: world.spawn[0] + 10, y: world.spawn[1], z: world.spawn[2] - 8, range: 4 })
  await say('Echo, remember that the hut goes by the lake')
  await app.tool('protect', { place: 'camp', radius: 7 })
  await app.tool('standing_order', { name: 'curfew', when: 'dusk', tool: 'go_to', arguments: { target: 'camp' } })
  await world.call('set_game_mode', { player: 'Ada', mode: 'creative' })
  await app.tool('build', { design: 'shelter' }, 'Ada')
  await say('Ada, come')
  await say('Echo, see what ore is near, make a pickaxe, then get logs for the hut')
  await app.tool('start_job', { tool: 'craft', arguments: { item: 'chest' }, after: true })
  await until('some logs are in', async () => /Collected [3-9]/.test((await app.tool('status')).job))
}

async function main (folder) {
  const world = await startWorld('--terrain=natural', '--seed=1', '--puppet=Sam')
  const model = await startModel(() => SCENE.shift() ?? ['All done.'])
  const app = await startApp(makeHome('[[bots]]\nusername = "Echo"\n[[bots]]\nusername = "Ada"\n'), world.port, ['--owner', 'Sam', ...model.flags])
  const browser = await launch()
  const page = await (await browser.newContext({ viewport: { width: 1440, height: 860 } })).newPage()
  await Promise.all([app.online(), page.goto(app.link)])
  await play(world, app)
  for (const [look, width] of [['dark', 1440], ['light', 1440], ['phone', 390]]) {
    await page.setViewportSize({ width, height: 860 })
    await page.getByRole('button', { name: 'Switch between light and dark' }).click()
    for (const name of ['Live', 'Tasks', 'Builds', 'Memory', 'Settings']) {
      await page.getByRole('link', { name, exact: true }).click()
      if (name === 'Builds') await page.getByRole('button', { name: 'Preview' }).click()
      await page.mouse.move(0, 0)
      await page.waitForTimeout(1500)
      await page.screenshot({ path: path.join(folder, `${name.toLowerCase()}-${look}.png`), fullPage: true })
    }
  }
  await Promise.all([browser.close(), app.stop()])
  model.stop()
  await world.stop()
}

main(process.argv[2] ?? '.').catch(error => {
  console.error(error)
  process.exit(1)
})
