// `run --lan`, with announcements sent on loopback.
const assert = require('node:assert/strict')
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const { test } = require('node:test')
const { NEEDS_LINUX, standIn } = require('../support/https.js')
const { startWorld, until } = require('../world/harness.js')
const { NEWER, announce, github, homeWithJava } = require('./support.js')

/** `typed` is all that its user types. */
function run (t, home, flags, typed = '') {
  const args = ['run', ...flags, '--data-dir', home.dataDir, '--listen', '127.0.0.1:0', '--no-llm', '--embeddings', 'none']
  const child = spawn(home.binary, args, { env: home.env, stdio: ['pipe', 'ignore', 'pipe'] })
  const app = { log: '', ended: once(child, 'close') }
  child.stderr.on('data', text => { app.log += text })
  child.stdin.end(typed)
  t.after(() => child.kill() && app.ended)
  return app
}

async function worldFor (t, settings = {}) {
  const world = await startWorld('--puppet=Sam', `--settings=${JSON.stringify({ authentication: 'lan', ...settings })}`)
  t.after(() => world.stop())
  return world
}

const hasEcho = async world => (await world.call('players')).includes('Echo')

test('one command joins a newer LAN world, obeys its owner, and follows the world to a new port', NEEDS_LINUX, async t => {
  const home = homeWithJava(undefined, '25')
  const [first, second] = await Promise.all([1, 2].map(() => worldFor(t, { status_version: NEWER })))
  const worlds = []
  await Promise.all([standIn(t, home, github()), announce(t, home, worlds)])
  const app = run(t, home, ['--lan', '--owner', 'Sam'])
  await until('it says how to open a world', () => app.log.includes('Open to LAN'))
  worlds[0] = { name: 'Sam - Home', port: first.port }
  await until('it joins', () => app.log.includes('is in the world'))
  await first.call('say', { player: 'Sam', text: 'Echo, status' })
  await until('it answers', async () => (await first.call('chat_log', { player: 'Echo' })).some(line => line.text.includes('Health')))

  await first.stop()
  worlds[0] = { name: 'Sam - Home', port: second.port }
  await until('it joins again', () => hasEcho(second))
})

test('among several worlds it joins the one that is chosen, and none unasked', async t => {
  const home = homeWithJava()
  const [sams, others] = await Promise.all([worldFor(t), worldFor(t)])
  await announce(t, home, [{ name: 'Gus - Other', port: others.port }, { name: 'Sam - Home', port: sams.port }])
  const unanswered = run(t, home, ['--lan'])
  assert.deepEqual(await unanswered.ended, [1, null])
  assert.match(unanswered.log, /Several worlds.*1\. "Gus - Other".*2\. "Sam - Home" at localhost:\d+.*--server/s)

  run(t, home, ['--lan'], 'both\n2\n')
  await until('it joins', () => hasEcho(sams))
  assert.equal((await others.call('connections')).total, 0)
})
