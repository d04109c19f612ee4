// The first steps and the Settings page.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const { test } = require('node:test')
const { startWorld, until } = require('../world/harness.js')
const { MARKUP, PHONE, isInSight, setUp } = require('./rig.js')

const KEY = 'sk-only-for-the-model'
const COMMENTS = ['# Who may give orders.', '# my cousin']
const rig = setUp(`${COMMENTS[0]}\nfriends = ["Kim"] ${COMMENTS[1]}\n`, () => [])
const config = async () => (await rig.app.api('settings')).config
const form = (name, page = rig.page) => page.getByRole('form', { name })
const field = (section, label, page) => form(section, page).getByLabel(label, { exact: true })
const refusal = async input => input.page().locator(`#${(await input.getAttribute('aria-describedby')).split(' ')[0]}`)

/** Fills one field, saves with Enter, and waits for these words in the form. */
async function save (section, label, text, outcome, page = rig.page) {
  await field(section, label, page).fill(text)
  await form(section, page).getByRole('button', { name: 'Save' }).press('Enter')
  await form(section, page).getByText(outcome).first().waitFor()
}

test('the first steps leave the message box in sight, and can be dismissed for good', async () => {
  for (const page of [await rig.newPage(), await rig.newPage(PHONE)]) {
    await page.getByText('who owns the bot?').waitFor()
    await page.getByText('Memory has no backup yet').waitFor()
    assert.ok(await isInSight(page.getByLabel('Message')))
    await page.getByRole('button', { name: 'Dismiss' }).click()
    await page.reload()
    await page.locator('#now').getByText('Idle').waitFor()
    assert.ok(await page.locator('#welcome').isHidden())
    await page.close()
  }
})

test('the first run asks for an owner and a model, tells a wrong key from a right one, and seals it', async () => {
  const steps = rig.page.getByRole('region', { name: 'First steps' })
  rig.model.requireKey(KEY)
  await steps.getByLabel('Owners').fill('Sam')
  await rig.page.keyboard.press('Enter')
  await steps.getByLabel('URL').fill(rig.model.url)
  assert.ok(await isInSight(rig.page.getByLabel('Message')))
  await steps.getByLabel('API key').fill('sk-mistyped')
  await rig.page.keyboard.press('Enter')
  await steps.getByText(/^Saved. The model does not work: .*key/).waitFor()
  await steps.getByLabel('API key').fill(KEY)
  await steps.getByRole('button', { name: 'Test' }).click()
  await steps.getByText('It works: scripted').waitFor()
  await steps.getByRole('button', { name: 'Save' }).click()
  await steps.waitFor({ state: 'hidden' })
  const settings = await rig.app.api('settings')
  assert.ok(settings.has_api_key && !JSON.stringify(settings).includes(KEY) && !rig.configText().includes(KEY))
})

test('a setting takes effect without a restart, and says so only then', async () => {
  await rig.open('Settings')
  await save('Persona', 'Character', 'You are a gloomy lighthouse keeper.', 'Saved, and in effect.')
  await rig.app.api('chat', { text: 'how are you?', wait: true })
  assert.match(JSON.stringify(rig.model.requests.at(-1).body), /gloomy lighthouse keeper/)
  await field('Model', 'Use no model').check()
  await save('Model', 'Model name', 'scripted', 'The model is not in use, because “Use no model” is ticked.')
  assert.ok(await field('Server', 'Address').isDisabled())
  await form('Server').getByText('sets this, and beats this page').waitFor()
})

test('owners are read as people list them', async () => {
  for (const [typed, second] of [['Sam; Alex', 'Alex'], ['Sam and Bea', 'Bea'], ['Sam，Cid', 'Cid']]) {
    await save('Roles', 'Owners', typed, 'Saved, and in effect.')
    assert.deepEqual((await config()).owners, ['Sam', second])
  }
})

test('a refusal stands at its field, in plain words', async () => {
  for (const [section, label, text, words] of [
    ['Roles', 'Owners', 'Sam, Alex!', /"Alex!" is not a Minecraft name/],
    ['Limits', 'Model calls in a turn', '1.5', /^Give a whole number/],
    ['Limits', 'Model calls in a turn', '99999999999', /out of range/],
    ['Limits', 'Model calls in a turn', '0', /^Model calls in a turn is 0, and must be from 1/],
    ['Server', 'Bot’s name', 'My Bot', /Try My_Bot/]
  ]) {
    const input = field(section, label)
    const before = await input.inputValue()
    await save(section, label, text, 'Nothing was saved')
    assert.match(await (await refusal(input)).textContent(), words)
    assert.ok(await input.evaluate(it => it === document.activeElement && it.ariaInvalid === 'true'))
    await input.fill(before)
  }
  await save('Limits', 'Tokens a day', '3,000,000', 'Saved, and in effect.')
  assert.equal((await config()).limits.daily_tokens, 3000000)
})

test('emptying a field keeps the comments of the file', async () => {
  await save('Roles', 'Friends', '', 'Saved, and in effect.')
  assert.ok(COMMENTS.every(comment => rig.configText().includes(comment)) && !rig.configText().includes('Kim'), rig.configText())
})

test('what was typed outlasts a visit to another page, and cannot bring a removed owner back', async () => {
  await field('Roles', 'Owners').fill('Sam, Cid, Dee')
  await rig.app.api('settings', { changes: { owners: ['Sam'] } })
  await rig.open('Live')
  await rig.open('Settings')
  assert.equal(await field('Roles', 'Owners').inputValue(), 'Sam, Cid, Dee')
  await field('Roles', 'Owners').press('Enter')
  await form('Roles').getByText('This was changed elsewhere').waitFor()
  assert.deepEqual((await config()).owners, ['Sam'])
  assert.equal(await field('Roles', 'Owners').inputValue(), 'Sam')
})

test('a friend who was trusted in the game is listed, and can be removed', async () => {
  await rig.world.call('add_puppet', { name: 'Fay' })
  await rig.app.api('chat', { text: 'trust Fay', wait: true })
  await rig.page.reload()
  const fay = rig.page.getByRole('list', { name: 'Roles given in the game' }).locator('li', { hasText: 'Fay' })
  await fay.getByText('trusted by Sam').waitFor()
  await fay.getByRole('button', { name: 'Remove' }).click()
  await fay.waitFor({ state: 'detached' })
  assert.deepEqual((await rig.app.api('settings')).granted, [])
})

test('"Restart now" is in sight, and neither a mistake in the file nor a failed start ends the bot', async () => {
  const page = await rig.newPage(PHONE)
  const restart = page.getByRole('button', { name: 'Restart now' })
  await rig.open('Settings', page)
  await save('Server', 'World', 'second', 'It takes effect after a restart', page)
  assert.ok(await isInSight(restart))

  const sound = rig.configText()
  fs.writeFileSync(rig.configFile(), `usrname = "Ada"\n${sound}`)
  await assert.rejects(rig.app.api('restart'), /Nothing was restarted.*line 1/)
  await page.getByText(/The config file has a mistake.*line 1/).waitFor()

  fs.writeFileSync(rig.configFile(), sound)
  await rig.app.api('settings', { changes: { viaproxy: `${rig.home.home}/missing.jar` } })
  await restart.tap()
  await page.getByText('The restart failed, so the earlier settings are in use').waitFor()
  assert.equal((await rig.app.api('state')).world, 'default')

  await rig.app.api('settings', { changes: { viaproxy: null } })
  await restart.tap()
  await until('the new world is in use', () => rig.app.api('state').then(state => state.world === 'second', () => false))
  await restart.waitFor({ state: 'detached' })
  await page.close()
})

test('with no world to be in, those open to LAN are offered, and a click joins one', async t => {
  const lan = await startWorld()
  t.after(() => lan.stop())
  await rig.world.stop()
  rig.lanWorlds.push({ name: `Sam - ${MARKUP}`, port: lan.port })
  await rig.open('Live')
  await rig.page.locator('#welcome li', { hasText: MARKUP }).getByRole('button', { name: 'Join' }).click()
  await until('it joins', async () => (await lan.call('players')).includes('Echo'))
  await rig.page.getByText('Echo is online').waitFor()
  await rig.say('inventory')
  await rig.turn('inventory').getByText('done').waitFor()
})
