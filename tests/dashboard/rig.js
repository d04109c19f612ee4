// A practice world, a scripted model, the binary and a browser, for one file of tests.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { after, before } = require('node:test')
const { announce } = require('../join/support.js')
const { makeHome, startApp } = require('../support/app.js')
const { startModel } = require('../support/model.js')
const { startWorld } = require('../world/harness.js')
const { launch } = require('./browser.js')

const MARKUP = '<img src=x onerror="document.title=`broken`">'
const TWO_BOTS = '[[bots]]\nusername = "Echo"\n[[bots]]\nusername = "Ada"\n'
const DESKTOP = { viewport: { width: 1280, height: 800 } }
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true }

/** `flags(rig)` gives those of `run`. Set `rig.reply` to script the model, and fill `rig.lanWorlds` to announce some. */
function setUp (config, flags) {
  const faults = []
  const endings = []
  const rig = {
    reply: () => ['OK.'],
    lanWorlds: [],
    /** A browser of its own, signed in unless an address is given. */
    async newPage (device = DESKTOP, address = rig.app.link) {
      const page = await (await rig.browser.newContext(device)).newPage()
      page.setDefaultTimeout(90000)
      page.on('pageerror', error => faults.push(error.stack))
      page.on('console', message => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()))
      await page.goto(address)
      return page
    },
    async say (text, page = rig.page) {
      await page.getByLabel('Message').fill(text)
      await page.keyboard.press('Enter')
    },
    async open (name, page = rig.page) {
      await page.getByRole('link', { name, exact: true }).click()
      await page.locator(`#${name.toLowerCase()}`).waitFor()
    },
    /** The newest entry of the action log with these words. */
    turn: (words, page = rig.page) => page.locator('#log .turn', { hasText: words }).last(),
    configFile: () => path.join(rig.home.dataDir, 'config.toml'),
    configText: () => fs.readFileSync(rig.configFile(), 'utf8'),
    count: async (item, player = 'Echo') => (await rig.world.call('inventory', { player })).find(stack => stack.name === item)?.count ?? 0
  }
  before(async () => {
    [rig.world, rig.model, rig.browser] = await Promise.all([startWorld('--puppet=Sam'), startModel(body => rig.reply(body)), launch()])
    rig.home = makeHome(config)
    // The search for a local model goes to the stand-in, at a path where it finds none.
    rig.home.env.OLLAMA_HOST = rig.model.url.replace('/v1', '/none')
    await announce({ after: end => endings.push(end) }, rig.home, rig.lanWorlds)
    rig.app = await startApp(rig.home, rig.world.port, flags(rig))
    await rig.app.online()
    rig.page = await rig.newPage()
  })
  after(async () => {
    await Promise.all([rig.browser?.close(), rig.app?.stop()])
    rig.model?.stop()
    endings.forEach(end => end())
    await rig.world?.stop()
    assert.deepEqual(faults, [])
  })
  return rig
}

/** A model that makes one call for each request, and then says that it has finished. */
const callThenSay = (tool, input, ...before) => body => body.messages.some(({ role }) => role === 'tool') ? ['Finished.'] : [...before, { tool, input }]

async function isInSight (locator) {
  const [box, { width, height }] = [await locator.boundingBox(), locator.page().viewportSize()]
  return box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height
}

/** The file that a click on `button` saves. */
async function downloaded (button) {
  const [download] = await Promise.all([button.page().waitForEvent('download'), button.click()])
  return download.path()
}

module.exports = { MARKUP, TWO_BOTS, DESKTOP, PHONE, setUp, callThenSay, isInSight, downloaded }
