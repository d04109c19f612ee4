// Reaching a server of another version, against stand-ins for Java, ViaProxy and GitHub.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { microsoft } = require('../login/microsoft.js')
const { command } = require('../mcp/support.js')
const { startApp } = require('../support/app.js')
const { NEEDS_LINUX, standIn } = require('../support/https.js')
const { startWorld, until } = require('../world/harness.js')
const { JAR, NEWER, github, homeWithJava, proxyRuns } = require('./support.js')

async function scene (t, { settings, config, java = '21.0.4' } = {}) {
  const home = homeWithJava(config, java)
  const world = await startWorld('--puppet=Sam', `--settings=${JSON.stringify({ status_version: NEWER, ...settings })}`)
  const [releases, accounts] = [github(), microsoft(world)]
  t.after(() => world.stop())
  await standIn(t, home, releases, accounts)
  async function start (...flags) {
    const app = await startApp(home, world.port, ['--no-llm', ...flags])
    t.after(() => app.stop())
    return app
  }
  const doctor = () => command(home, 'doctor', '--server', `127.0.0.1:${world.port}`, '--no-llm', '--embeddings', 'none')
  /** Both commands must name the cause. */
  async function isRefused (cause) {
    const app = await start()
    await until(`the log says ${cause}`, () => cause.test(app.log()))
    await app.stop()
    const { code, stdout } = await doctor()
    assert.match(stdout.match(/^FAIL +version.*/m)[0], cause)
    assert.equal(code, 1)
  }
  return { home, world, releases, accounts, start, doctor, isRefused }
}

test('the newest release is fetched once, runs without our secrets, and is started again when it ends', NEEDS_LINUX, async t => {
  const { home, releases, start, doctor } = await scene(t)
  home.env.OPENAI_API_KEY = 'sk-hidden'
  const app = await start()
  await app.online()
  assert.match(app.log(), /will fetch ViaProxy 9\.0\.1 from https:\/\/github\.com\/.* and run it/)
  const [{ pid, args, env }] = proxyRuns(home)
  assert.match(args.join(' '), /cli --bind-address 127\.0\.0\.1:\d+ .*--auth-method OPENAUTHMOD$/)
  assert.ok(!args.includes('--target-version'))
  assert.doesNotMatch(JSON.stringify(env), /sk-hidden|ECHO_LOOP/)

  process.kill(pid)
  await until('it runs again', () => proxyRuns(home).length === 2)
  await app.online()
  await app.stop()
  assert.throws(() => process.kill(proxyRuns(home)[1].pid, 0), /ESRCH/)

  releases.down = true
  assert.match((await doctor()).stdout, /^ok +version +ViaProxy translates 26\.1 to 26\.3/m)
  assert.equal(releases.downloads.length, 2)
})

test('an account is proved through the proxy, and only once', NEEDS_LINUX, async t => {
  const { home, world, accounts, start } = await scene(t, { config: 'account = "microsoft"', settings: { authentication: 'online', enforce_secure_profile: true } })
  await command(home, 'login')
  const app = await start()
  await app.online()
  await until('it has a key', async () => (await world.call('player', { player: 'AccountName' })).has_chat_key)
  await app.tool('say', { message: 'psst', to: 'Sam' })

  await world.call('configure', { login_query: { channel: 'oam:join', text: 'abc123' } })
  await world.call('kick', { player: 'AccountName' })
  await until('it leaves', () => /asked twice for proof/.test(app.log()))
  assert.equal(accounts.count('/session/minecraft/join'), 2)
})

test('a jar of the user\'s own is run where it lies, and a hidden version is taken from the refusal', NEEDS_LINUX, async t => {
  const { home, world, releases, start } = await scene(t)
  fs.writeFileSync(path.join(home.home, 'ViaProxy.jar'), JAR)
  const own = await start('--viaproxy', path.join(home.home, 'ViaProxy.jar'))
  await own.online()
  await own.stop()
  assert.deepEqual([proxyRuns(home, '.').length, releases.downloads], [1, []])

  await world.call('configure', { hide_status: true })
  await (await start()).online()
  assert.match(proxyRuns(home)[0].args.join(' '), /--target-version 26\.3/)
})

test('no Java, or an old one, is named with the next step', NEEDS_LINUX, async t => {
  await (await scene(t, { java: null })).isRefused(/26\.3.*needs Java 17.*Install it/)
  await (await scene(t, { java: '1.8.0_402' })).isRefused(/is Java 8\. Install it/)
})

test('a download that is off, fails or is not the published file runs nothing', NEEDS_LINUX, async t => {
  const off = await scene(t, { config: 'viaproxy_download = false' })
  await off.isRefused(/viaproxy_download is off.*--viaproxy/)
  assert.deepEqual(off.releases.downloads, [])

  const { home, releases, isRefused } = await scene(t)
  releases.down = true
  await isRefused(/Could not fetch ViaProxy 3\.4\.14.*Check the network/)
  Object.assign(releases, { down: false, served: 'another file' })
  await isRefused(/ViaProxy 9\.0\.1.*does not match its published SHA-256/)
  // With no digest to go by, it takes the pinned release, which the stand-in cannot forge.
  Object.assign(releases, { digests: false, served: JAR })
  await isRefused(/ViaProxy 3\.4\.14.*does not match/)
  assert.deepEqual(fs.readdirSync(path.join(home.home, '.cache/echo-loop/viaproxy')), [])
})

test('a version that the jar does not know is named with the next step', NEEDS_LINUX, async t => {
  const { isRefused } = await scene(t, { settings: { status_version: { name: '26.9', protocol: 799 } } })
  await isRefused(/does not know the server's version.*newer one/)
})
