// How long the dashboard takes to open with an hour's history, against an empty one.
/* global document, requestAnimationFrame */
const { launch } = require('../dashboard/browser.js')
const { startModel } = require('../support/model.js')
const { startWorld } = require('../world/harness.js')
const { benchHome, medianOf, report, sleep, startOurs } = require('./tools.js')

/** One every half minute. */
const TURNS = 120
const ROUNDS = 11
const LIMITS = '[limits]\ndaily_tokens = 1000000000\nexchanges = 1000\n'

/** Each turn thinks for 500 words and calls a tool. It answers in 100 words, or every tenth time in 3,000. */
function talkativeModel () {
  let answers = 0
  return startModel(async function * ({ messages }) {
    const hasLooked = messages.some(({ role }) => role === 'tool')
    const words = hasLooked ? (++answers % 10 === 0 ? 3000 : 100) : 500
    for (let word = 0; word < words; word++) {
      if (word % 100 === 0) await sleep(5)
      yield hasLooked ? `word${word} ` : { thought: `word${word} ` }
    }
    if (!hasLooked) yield { tool: 'look_around', input: {} }
  })
}

/** Runs in the page. Answers with the time at which the frame after the first with `words` in both panes has begun. */
async function timeShown (words) {
  const frame = () => new Promise(resolve => requestAnimationFrame(resolve))
  while (!['#chat', '#log'].every(pane => document.querySelector(pane)?.textContent.includes(words) && document.querySelector(pane).clientHeight)) await frame()
  await frame()
  return performance.now()
}

async function measure (page, app, words) {
  await app.api('chat', { text: `remember that ${words}`, wait: true })
  const opening = await medianOf(ROUNDS, async () => {
    await page.reload({ waitUntil: 'commit' })
    return page.evaluate(timeShown, words)
  })
  const returning = await medianOf(ROUNDS, async () => {
    await page.getByRole('link', { name: 'Settings' }).click()
    await sleep(300)
    const left = await page.evaluate(() => {
      document.querySelector('a').click()
      return performance.now()
    })
    return await page.evaluate(timeShown, words) - left
  })
  return { opening, returning }
}

async function dashboard () {
  const [world, model, browser] = await Promise.all([startWorld(), talkativeModel(), launch()])
  const app = await startOurs(world, ['--owner', 'Sam', ...model.flags], benchHome(LIMITS))
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 } })).newPage()
  await page.goto(app.link)
  const empty = await measure(page, app, 'the hour begins')
  await page.goto('about:blank')
  for (let turn = 0; turn < TURNS; turn++) await app.api('chat', { text: `what do you make of it, number ${turn}?`, wait: true })
  await page.goto(app.link)
  const full = await measure(page, app, 'the hour is over')
  report('Opening the dashboard after an hour, against one line', 'ms', full.opening, empty.opening, 1.5)
  report('Returning to Live after an hour, against one line', 'ms', full.returning, empty.returning)
  await Promise.all([browser.close(), app.stop()])
  model.stop()
  await world.stop()
}

module.exports = { dashboard }
