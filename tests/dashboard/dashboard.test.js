const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { after, before, test } = require('node:test')
const { makeHome, startApp } = require('../support/app.js')
const { startModel } = require('../support/model.js')
const { startWorld, until } = require('../world/harness.js')
const { launch } = require('./browser.js')

const MARKUP = '<img src=x onerror="document.title=`broken`">'
const KEY = 'sk-only-for-the-model'
let world, model, home, app, browser, page
let reply = () => ['OK.']
const faults = []

const say = async text => {
  await page.getByLabel('Message').fill(text)
  await page.keyboard.press('Enter')
}
const open = name => page.getByRole('link', { name }).click()
const callThenSay = (tool, input) => body => body.messages.at(-1).role === 'tool' ? ['Finished.'] : [{ tool, input }]

before(async () => {
  [world, model, browser] = await Promise.all([startWorld('--puppet=Sam'), startModel(body => reply(body)), launch()])
  home = makeHome('# Kept.\n[[bots]]\nusername = "Echo"\n[[bots]]\nusername = "Ada"\n')
  // The search for a local model goes to the stand-in, at a path where it finds none.
  home.env.OLLAMA_HOST = model.url.replace('/v1', '/none')
  app = await startApp(home, world.port, [])
  await app.online()
  page = await browser.newPage()
  page.setDefaultTimeout(90000)
  page.on('pageerror', error => faults.push(error.message))
  page.on('console', message => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()))
})

after(async () => {
  await Promise.all([browser?.close(), app?.stop()])
  model?.stop()
  await world?.stop()
  assert.deepEqual(faults, [])
})

test('the page needs the token, and its link signs the owner in', async () => {
  const response = await page.goto(app.url)
  assert.match(response.headers()['content-security-policy'], /default-src 'none'; script-src 'self'/)
  await page.getByRole('heading', { name: 'Sign in' }).waitFor()
  const post = headers => fetch(`${app.url}/api/state`, { method: 'POST', headers })
  assert.equal((await post({})).status, 401)
  assert.equal((await post({ authorization: `Bearer ${app.token}`, origin: 'https://elsewhere.example' })).status, 403)
  await page.goto(app.link)
  await page.getByText('Echo is online').waitFor()
  assert.ok(!page.url().includes(app.token))
})

test('the first run asks for an owner and a model, and seals the key', async () => {
  const steps = page.getByRole('region', { name: 'First steps' })
  await steps.getByLabel('Owners').fill('Sam')
  await steps.getByRole('button', { name: 'Save' }).click()
  await steps.getByLabel(/^URL/).fill(model.url)
  await steps.getByLabel('API key').fill(KEY)
  await steps.getByRole('button', { name: 'Test' }).click()
  await steps.locator('output', { hasText: 'scripted' }).waitFor()
  await steps.getByRole('button', { name: 'Save' }).click()
  await steps.waitFor({ state: 'hidden' })
  const file = fs.readFileSync(path.join(home.dataDir, 'config.toml'), 'utf8')
  assert.ok(file.includes('# Kept.') && file.includes('owners = ["Sam"]') && !file.includes(KEY), file)
  const settings = await app.api('settings')
  assert.ok(settings.has_api_key && !JSON.stringify(settings).includes(KEY))
})

test('reasoning and the reply stream in', async () => {
  const rest = Promise.withResolvers()
  reply = async function * () {
    yield * [{ thought: 'They want a greeting.' }, 'Hello from ']
    yield await rest.promise
  }
  await say('say hello')
  await page.locator('#chat .draft', { hasText: 'They want a greeting.' }).getByText('Hello from').waitFor()
  rest.resolve('the practice world.')
  await page.locator('#chat .bot:not(.draft)', { hasText: 'Hello from the practice world.' }).waitFor()
  await page.locator('#log .turn', { hasText: 'say hello' }).getByText('answered').waitFor()
  assert.equal(model.requests.at(-1).headers.authorization, `Bearer ${KEY}`)
})

test('markup from players, models and memory stays text', async () => {
  reply = () => [{ thought: MARKUP }, `model ${MARKUP}`]
  await world.call('say', { player: 'Sam', text: `Echo, player ${MARKUP}` })
  await page.locator('#chat').getByText(`player ${MARKUP}`).waitFor()
  await page.locator('#log .thought', { hasText: MARKUP }).waitFor()
  await app.api('memory', { op: 'add', text: `row ${MARKUP}` })
  await open('Memory')
  await page.getByText(`row ${MARKUP}`).waitFor()
  assert.equal(await page.locator('main img').count(), 0)
  assert.equal(await page.title(), 'echo-loop')
})

test('a memory is found, edited, exported and forgotten', async () => {
  await app.api('memory', { op: 'add', text: 'The diamonds are under the stairs' })
  await page.getByLabel('Search by meaning').fill('diamond')
  await page.keyboard.press('Enter')
  await page.getByText('Best matches first').waitFor()
  const row = page.locator('#rows li').first()
  await row.getByRole('button', { name: 'Edit' }).click()
  await row.getByLabel('Text').fill('The diamonds are in the loft')
  await row.getByRole('button', { name: 'Save' }).click()
  await row.locator('p', { hasText: 'in the loft' }).waitFor()
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Export' }).click()])
  assert.match(fs.readFileSync(await download.path(), 'utf8'), /in the loft/)
  await row.getByRole('button', { name: 'Forget' }).click()
  await page.keyboard.press('Enter')
  await page.getByText('in the loft').waitFor({ state: 'detached' })
  assert.deepEqual(await app.api('memory', { op: 'search', query: 'diamonds' }), [])
})

test('a setting is checked, and takes effect without a restart', async () => {
  await open('Settings')
  const limits = page.getByRole('form', { name: 'Limits' })
  await limits.getByLabel('Model calls in a turn').fill('0')
  await page.keyboard.press('Enter')
  await limits.getByText('must be from 1').waitFor()
  await page.getByRole('form', { name: 'Persona' }).getByLabel('Character').fill('You are a gloomy lighthouse keeper.')
  await page.getByRole('form', { name: 'Persona' }).getByRole('button', { name: 'Save' }).click()
  await page.getByText('Saved, and in effect.').waitFor()
  await until('the persona is saved', async () => (await app.api('settings')).config.agent.persona)
  reply = () => ['Sigh.']
  await open('Live')
  await say('how are you?')
  await page.locator('#chat').getByText('Sigh.').waitFor()
  assert.match(JSON.stringify(model.requests.at(-1).body), /gloomy lighthouse keeper/)
})

test('a script can be edited, run again and saved as a skill', async () => {
  reply = callThenSay('run_script', { code: 'return 6 * 7' })
  await say('do some sums')
  const turn = page.locator('#log .turn', { hasText: 'do some sums' }).last()
  await turn.getByText('answered').waitFor()
  await turn.getByLabel('Script', { exact: true }).fill('return 6 * 9')
  await turn.getByRole('button', { name: 'Run again' }).click()
  await turn.getByText('Returned 54').waitFor()
  await turn.getByRole('button', { name: 'Save as a skill' }).click()
  await turn.getByLabel('Skill name').fill('sums')
  await turn.getByLabel('Skill description').fill('Multiplies')
  await turn.getByRole('button', { name: 'Save', exact: true }).click()
  await turn.getByText('Saved sums.').waitFor()
  assert.equal((await app.tool('run_skill', { name: 'sums' })).value, 54)
})

test('a destructive act waits for Approve or Refuse', async () => {
  await world.call('give', { player: 'Echo', item: 'diamond', count: 3 })
  await page.locator('#now').getByText('3 diamond').waitFor()
  const diamonds = async () => (await world.call('inventory', { player: 'Echo' })).find(stack => stack.name === 'diamond')?.count
  reply = body => body.messages.at(-1).content.includes('throw away') ? [{ tool: 'drop', input: { item: 'diamond', count: 1 } }] : ['Finished.']
  for (const [choice, left] of [['Refuse', 3], ['Approve', 2]]) {
    await say(`throw away a gem (${choice})`)
    await page.getByRole('button', { name: choice }).click()
    await page.locator('#log .turn', { hasText: `throw away a gem (${choice})` }).last().getByText('answered').waitFor()
    assert.equal(await diamonds(), left)
    await page.getByRole('button', { name: choice }).waitFor({ state: 'hidden' })
  }
})

test('what is forgotten leaves the open page', async () => {
  await say('remember that the attic key is under the mat')
  await page.locator('#chat').getByText('I will remember that.').waitFor()
  const [{ id }] = await app.api('memory', { op: 'search', query: 'attic key', filter: { table: 'facts' } })
  await app.api('memory', { op: 'forget', id })
  for (const pane of ['#chat', '#log']) await page.locator(pane).getByText('under the mat').first().waitFor({ state: 'detached' })
})

test('the code that confirms a name is shown until it is whispered', async () => {
  await app.api('settings', { changes: { trust_names: false } })
  await world.call('say', { player: 'Sam', text: 'status', to: 'Echo' })
  const command = await page.locator('#name-codes code').textContent()
  await world.call('say', { player: 'Sam', text: command.replace('/msg Echo ', ''), to: 'Echo' })
  await page.locator('#name-codes').waitFor({ state: 'hidden' })
})

test('Stop ends a turn whose model has not answered', async () => {
  reply = () => [new Promise(() => {})]
  await say('think for ever')
  const turn = page.locator('#log .turn', { hasText: 'think for ever' }).last()
  await turn.getByText('working').waitFor()
  await page.getByRole('button', { name: 'Stop' }).click()
  await turn.locator('.pill', { hasText: 'stopped' }).waitFor()
})

test('it switches bots, fits a phone, and comes back after a restart', async () => {
  await page.getByLabel('Bot', { exact: true }).selectOption('Ada')
  await page.getByText('Ada is online').waitFor()
  assert.equal(await page.locator('#log .turn').count(), 0)
  await page.setViewportSize({ width: 360, height: 740 })
  for (const name of ['Memory', 'Live', 'Settings']) {
    await open(name)
    await page.locator(`#${name.toLowerCase()}`).waitFor()
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name)
  }
  await page.getByRole('form', { name: 'Server' }).getByLabel(/^World/).fill('second')
  await page.keyboard.press('Enter')
  await page.getByRole('button', { name: 'Restart now' }).click()
  await until('the new world is in use', () => app.api('state').then(state => state.world === 'second', () => false))
  await app.online()
  await open('Live')
  await say('status')
  await page.locator('#chat').getByText('Health 20/20').waitFor()
})
