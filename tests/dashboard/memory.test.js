// The Memory page.
const assert = require('node:assert/strict')
const { spawnSync } = require('node:child_process')
const fs = require('node:fs')
const { test } = require('node:test')
const { makeHome } = require('../support/app.js')
const { MARKUP, PHONE, downloaded, setUp } = require('./rig.js')

const rig = setUp('', () => ['--owner', 'Sam', '--no-llm'])
const memory = request => rig.app.api('memory', request)
const button = (name, within = rig.page) => within.getByRole('button', { name })
const row = (text, page = rig.page) => page.locator('#rows li', { hasText: text })
const range = text => rig.page.locator('#range').getByText(text, { exact: true }).waitFor()
const exported = async () => fs.readFileSync(await downloaded(button(/^Export/)), 'utf8').trim().split('\n').map(line => JSON.parse(line))

async function search (words) {
  await rig.page.getByLabel('Search by meaning').fill(words)
  await rig.page.keyboard.press('Enter')
}

test('a search is counted and paged, and Export writes its matches alone', async () => {
  const numbered = (count, record) => Array.from({ length: count }, (_, index) => ({ ...record, text: `${record.text} ${index}` }))
  const records = [
    ...numbered(60, { text: 'A birch grows by marker', player: 'Gus', private: true }),
    ...numbered(26, { text: 'Wheat is in barn', player: 'Kim' }),
    { id: 'newer', text: `The diamonds are in the loft ${MARKUP}` },
    { text: 'The diamonds are under the stairs', superseded_by: 'newer' }
  ]
  await memory({ op: 'import', records })
  await rig.open('Memory')
  await search('birch')
  await range('1–25 of 60, best matches first')
  await button('Next').click()
  await button('Next').click()
  await range('51–60 of 60, best matches first')

  await search('diamonds')
  await row(MARKUP).waitFor()
  await range('1–1 of 1, best matches first')
  assert.equal(await rig.page.locator('#memory img').count(), 0)
  assert.deepEqual((await exported()).map(({ id }) => id), ['newer'])
  await rig.page.getByText('Exported 1 row.').waitFor()
})

test('superseded rows are shown and exported only when they are asked for', async () => {
  await rig.page.getByLabel('Search by meaning').fill('')
  await range('1–25 of 87')
  assert.equal((await exported()).length, 87)
  await rig.page.getByLabel('Superseded too').check()
  await row('under the stairs').getByText('superseded').waitFor()
  assert.equal((await exported()).length, 88)
  await rig.page.getByLabel('Superseded too').uncheck()
})

test('saving one edit leaves another open', async () => {
  await rig.page.getByLabel('Player', { exact: true }).selectOption('Kim')
  await range('1–25 of 26')
  const [first, second] = [0, 1].map(index => rig.page.locator('#rows li').nth(index))
  for (const [item, text] of [[first, 'Rye is in the mill'], [second, 'Oats are in the shed']]) {
    await button('Edit', item).click()
    await item.getByLabel('Text').fill(text)
  }
  await button('Save', first).click()
  await rig.page.locator('#rows p', { hasText: 'Rye is in the mill' }).waitFor()
  await rig.open('Live')
  await rig.open('Memory')
  assert.equal(await rig.page.locator('#rows textarea').inputValue(), 'Oats are in the shed')
  await button('Save', rig.page.locator('#rows')).click()
  await rig.page.locator('#rows p', { hasText: 'Oats are in the shed' }).waitFor()
})

test('forgetting the last row of the last page keeps the filter, and turns back a page', async () => {
  await button('Next').click()
  await range('26–26 of 26')
  await button('Forget', rig.page.locator('#rows')).press('Enter')
  await rig.page.locator('dialog button:enabled', { hasText: 'Erase for good' }).press('Enter')
  await range('1–25 of 25')
  assert.equal(await rig.page.getByLabel('Player', { exact: true }).inputValue(), 'Kim')
})

test('on a phone, no quick second tap passes the confirmation', async () => {
  const page = await rig.newPage(PHONE)
  await rig.open('Memory', page)
  await row('in the loft', page).waitFor()
  // With the page's timers stopped, each tap follows at once, however slow the machine.
  await page.evaluate(() => { window.setTimeout = () => 0 })
  await button('Forget', row('in the loft', page)).tap()
  await button('Erase for good', page).tap({ force: true })
  await button('Cancel', page).tap()
  assert.equal((await memory({ op: 'search', query: 'loft' })).length, 1)
  await page.close()
})

test('a player is forgotten after a preview', async () => {
  await rig.page.getByLabel('Player to forget').fill('kim')
  await rig.page.keyboard.press('Enter')
  const dialog = rig.page.getByRole('dialog', { name: 'Forget kim?' })
  await dialog.getByText('This erases 25 rows').waitFor()
  await button('Erase for good', dialog).click()
  await range('1–25 of 61')
  assert.deepEqual((await memory({ op: 'stats' })).players, ['Gus'])
})

test('one button saves a backup that restores on another machine', async () => {
  const { page } = rig
  const passphrase = 'four plain words here'
  await page.getByText('Memory has no backup yet').waitFor()
  await button('Back up memory').click()
  await page.getByLabel('Passphrase').fill(passphrase)
  await page.getByLabel('The same again').fill('a slip')
  await page.keyboard.press('Enter')
  await page.getByText('The two passphrases differ').waitFor()
  await page.getByLabel('The same again').fill(passphrase)
  const file = await downloaded(button('Download the backup'))
  await page.getByText('Memory has no backup yet').waitFor({ state: 'detached' })

  const { binary, dataDir, env } = makeHome()
  const run = (...words) => spawnSync(binary, ['memory', ...words, '--data-dir', dataDir], { env: { ...env, ECHO_LOOP_BACKUP_PASSPHRASE: passphrase }, encoding: 'utf8' })
  assert.equal(run('restore', file).status, 0)
  assert.match(run('list', '--json').stdout, /The diamonds are in the loft/)
})
