// The Live page, with two bots and a scripted model.
const assert = require('node:assert/strict')
const { test } = require('node:test')
const { until } = require('../world/harness.js')
const { MARKUP, PHONE, TWO_BOTS, callThenSay, isInSight, setUp } = require('./rig.js')

const rig = setUp(`friends = ["Fay"]\n${TWO_BOTS}`, ({ model }) => ['--owner', 'Sam', ...model.flags])
const { say, open, turn } = rig
const chat = () => rig.page.locator('#chat')
const press = (name, within = rig.page) => within.getByRole('button', { name, exact: true }).click()
const ended = (words, outcome = 'answered') => turn(words).locator('.pill', { hasText: outcome }).waitFor()
const isAtEnd = () => chat().evaluate(box => box.scrollHeight - box.scrollTop - box.clientHeight < 5)

async function choose (bot) {
  await rig.page.getByLabel('Bot', { exact: true }).selectOption(bot)
  await rig.page.getByText(`${bot} is online`).waitFor()
}

test('the page needs the token, and its link signs the owner in', async () => {
  const { app } = rig
  assert.match((await fetch(app.url)).headers.get('content-security-policy'), /default-src 'none'; script-src 'self'/)
  const page = await rig.newPage(PHONE, app.url)
  await page.getByRole('heading', { name: 'Sign in' }).waitFor()
  const post = headers => fetch(`${app.url}/api/state`, { method: 'POST', headers })
  assert.equal((await post({})).status, 401)
  assert.equal((await post({ authorization: `Bearer ${app.token}`, origin: 'https://elsewhere.example' })).status, 403)
  await page.goto(app.link)
  await page.getByText('Echo is online').waitFor()
  assert.ok(!page.url().includes(app.token))
  assert.ok(await isInSight(page.getByLabel('Message')))
  for (const name of ['Tasks', 'Builds', 'Memory', 'Settings', 'Live']) {
    await open(name, page)
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360), `${name} fits a phone`)
  }
  await page.close()
})

test('reasoning and the reply stream in', async () => {
  const rest = Promise.withResolvers()
  rig.reply = async function * () {
    yield * [{ thought: 'They want a greeting.' }, 'Hello from ']
    yield await rest.promise
  }
  await say('say hello')
  await chat().locator('.draft', { hasText: 'They want a greeting.' }).getByText('Hello from').waitFor()
  rest.resolve('the practice world.')
  await chat().locator('.bot:not(.draft)', { hasText: 'Hello from the practice world.' }).waitFor()
  await ended('say hello')
})

test('markup from players and models stays text', async () => {
  rig.reply = () => [{ thought: MARKUP }, `model ${MARKUP}`]
  await rig.world.call('say', { player: 'Sam', text: `Echo, player ${MARKUP}` })
  await chat().getByText(`player ${MARKUP}`).waitFor()
  await rig.page.locator('#log .thought', { hasText: MARKUP }).waitFor()
  await ended('player <img')
  assert.equal(await rig.page.locator('#live img').count(), 0)
  assert.equal(await rig.page.title(), 'echo-loop')
})

test('long streams leave the earlier chat of every bot, and a reload draws only the end', async () => {
  await rig.app.api('chat', { bot: 'Ada', text: 'inventory', wait: true })
  rig.reply = async function * () {
    for (let word = 0; word < 3000; word++) {
      if (word % 200 === 0) await new Promise(resolve => setTimeout(resolve, 5))
      yield { thought: `word${word} ` }
    }
    yield 'A long answer. '.repeat(250)
  }
  for (const round of [1, 2, 3]) await rig.app.api('chat', { text: `think hard ${round}`, wait: true })
  await rig.page.reload()
  await ended('think hard 3')
  assert.equal(await chat().getByText('say hello').count(), 0)
  assert.ok(await isAtEnd())
  await chat().focus()
  await rig.page.keyboard.press('Home')
  await chat().getByText('say hello').waitFor()
  await choose('Ada')
  await chat().locator('.mine', { hasText: 'inventory' }).waitFor()
  assert.equal(await turn('think hard').count(), 0)
})

test('a reload keeps the bot, whose order shows while it runs, and reads "stopped" after Stop', async () => {
  await say('go to 60 64 0')
  await rig.page.reload()
  await turn('go to 60').getByText('working').waitFor()
  assert.match(rig.page.url(), /#live\/Ada$/)
  await press('Stop')
  await ended('go to 60', 'stopped')
  await until('Ada stands still', async () => !(await rig.app.api('state')).bots[1].job)
  await choose('Echo')
})

test('a question belongs to its bot on every page, and the chat follows on after it', async () => {
  const { page } = rig
  await rig.world.call('give', { player: 'Echo', item: 'diamond', count: 5 })
  await page.locator('#now').getByText('5 diamond').waitFor()
  rig.reply = callThenSay('drop', { item: 'diamond', count: 1 }, 'First I will ask.')
  await say('throw away a gem')
  await page.locator('#question').getByText('Echo asks').waitFor()
  await chat().locator('.bot:not(.draft)', { hasText: 'First I will ask.' }).waitFor()
  await until('the chat is at its end', isAtEnd)

  await choose('Ada')
  await page.getByText('Echo is waiting for an answer').waitFor()
  assert.equal(await page.getByRole('button', { name: 'Approve' }).count(), 0)
  rig.reply = () => ['Finished.']
  await say('yes')
  await ended('yes')
  assert.equal((await rig.app.api('state')).question.bot, 'Echo')

  await open('Memory')
  await page.getByRole('link', { name: 'Switch to Echo' }).click()
  await press('Approve')
  await open('Live')
  await ended('throw away a gem')
  assert.equal(await rig.count('diamond'), 4)
  await until('the chat is at its end', isAtEnd)
})

test('a refused script asks again when it is run again, and the log shows that', async () => {
  const diamonds = await rig.count('diamond')
  rig.reply = callThenSay('run_script', { code: 'await tools.drop({ item: "diamond", count: 2 })' })
  await say('tidy up with a script')
  await press('Refuse')
  await ended('tidy up with a script')
  await press('Run again', turn('tidy up with a script'))
  await rig.page.locator('#log .turn', { hasText: 'the owner' }).filter({ hasText: 'Run again' }).last().getByText('working').waitFor()
  await press('Refuse')
  await turn('tidy up with a script').locator('output.error').waitFor()
  assert.ok(await rig.count('diamond') >= diamonds)
})

test('a script keeps its edits, shows its value, and replaces a skill only when told to', async () => {
  await rig.app.tool('save_skill', { name: 'doSums', description: 'The first one', code: 'return 1' })
  await rig.world.call('add_puppet', { name: 'Fay' })
  rig.reply = callThenSay('run_script', { code: 'return 6 * 7' })
  await rig.world.call('say', { player: 'Fay', text: 'Echo, do some sums' })
  const sums = turn('do some sums')
  await ended('do some sums')
  await sums.getByText('Returned 42').waitFor()
  await sums.getByLabel('Script', { exact: true }).fill('return 6 * 9')
  await open('Settings')
  await choose('Ada')
  await choose('Echo')
  await open('Live')
  await press('Run again', sums)
  await sums.getByText('Returned 54').waitFor()

  await press('Save as a skill', sums)
  await sums.getByLabel('Skill name').fill('do_sums')
  await sums.getByLabel('Skill description').fill('Multiplies')
  await rig.page.keyboard.press('Enter')
  const dialog = rig.page.getByRole('dialog', { name: 'Replace the skill doSums?' })
  await press('Cancel', dialog)
  await sums.getByText('Not saved.').waitFor()
  assert.equal((await rig.app.tool('run_skill', { name: 'doSums' })).value, 1)

  await sums.getByLabel('Skill name').fill('times')
  await press('Save', sums)
  await sums.getByText('Saved times').waitFor()
  assert.equal((await rig.app.tool('run_skill', { name: 'times' })).value, 54)
  assert.equal((await rig.app.tool('show_skill', { name: 'times' })).author_role, 'friend')
})

test('a double click sends once, and what is forgotten leaves the open page', async () => {
  await rig.page.getByLabel('Message').fill('remember that the attic key is under the mat')
  await rig.page.getByRole('button', { name: 'Send' }).dblclick()
  await ended('under the mat', 'done')
  assert.equal(await chat().locator('.mine', { hasText: 'under the mat' }).count(), 1)
  const [{ id }] = await rig.app.api('memory', { op: 'search', query: 'attic key', filter: { table: 'facts' } })
  await rig.app.api('memory', { op: 'forget', id })
  for (const pane of ['#chat', '#log']) await rig.page.locator(pane).getByText('under the mat').first().waitFor({ state: 'detached' })
})

test('the code that confirms a name is shown until it is whispered', async () => {
  await rig.app.api('settings', { changes: { trust_names: false } })
  await rig.world.call('say', { player: 'Sam', text: 'status', to: 'Echo' })
  const code = rig.page.locator('#name-codes p', { hasText: 'Sam' }).locator('code')
  await rig.world.call('say', { player: 'Sam', text: (await code.textContent()).replace('/msg Echo ', ''), to: 'Echo' })
  await code.waitFor({ state: 'detached' })
})

test('a hung process is not shown as online or working, and Stop ends a turn whose model is silent', { skip: process.platform === 'win32' }, async t => {
  const { page, app } = rig
  rig.reply = () => [new Promise(() => {})]
  await say('think for ever')
  await turn('think for ever').getByText('working').waitFor()
  const wake = () => process.kill(app.pid, 'SIGCONT')
  t.after(wake)
  process.kill(app.pid, 'SIGSTOP')
  await page.locator('#link', { hasText: 'Not answering' }).waitFor()
  await turn('think for ever').getByText('unknown').waitFor()
  assert.ok(await page.locator('#now').isHidden())
  wake()
  await turn('think for ever').getByText('working').waitFor()
  await press('Stop')
  await ended('think for ever', 'stopped')
})

test('an offline bot has no inventory to show, and a dead process is told of in plain words', async () => {
  const { page } = rig
  await rig.world.stop()
  await page.getByText('Echo is offline').waitFor()
  await page.getByText('Not known while the bot is offline').waitFor()
  await rig.app.stop()
  await page.locator('#link', { hasText: 'Not answering' }).waitFor()
  await say('are you there?')
  await page.locator('#toast', { hasText: 'echo-loop is not answering' }).waitFor()
  assert.equal(await page.getByLabel('Message').inputValue(), 'are you there?')
})
