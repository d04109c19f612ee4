// A Microsoft account, against stand-ins for the services and an online-mode world.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { setTimeout: sleep } = require('node:timers/promises')
const { command } = require('../mcp/support.js')
const { makeHome, startApp } = require('../support/app.js')
const { NEEDS_LINUX, standIn } = require('../support/https.js')
const { startWorld, until } = require('../world/harness.js')
const { microsoft } = require('./microsoft.js')

const [SIGN_IN, JOIN] = ['/authentication/login_with_xbox', '/session/minecraft/join']
const player = 'AccountName'

async function scene (t, settings) {
  const home = makeHome('account = "microsoft"')
  const world = await startWorld('--puppet=Sam', `--settings=${JSON.stringify(settings)}`)
  const services = microsoft(world)
  t.after(() => world.stop())
  await standIn(t, home, services)
  async function start () {
    const app = await startApp(home, world.port)
    t.after(() => app.stop())
    return app
  }
  return { home, world, services, start }
}

test('a login is sealed, its game token is kept, and chat and whispers are signed in one chain', NEEDS_LINUX, async t => {
  const { home, world, services, start } = await scene(t, { authentication: 'online', enforce_secure_profile: true })
  const { code, stdout, stderr } = await command(home, 'login')
  assert.equal(code, 0, stderr)
  assert.match(stderr, /Open https:\/\/link.example and enter the code ABCD1234/)
  assert.match(stdout, /Echo is signed in as AccountName/)
  assert.doesNotMatch(stdout + stderr, /secret-/)

  const app = await start()
  const speak = async round => {
    await until('the bot is in, with a key', async () => (await app.tool('status')).online && (await world.call('player', { player }).catch(() => ({}))).has_chat_key)
    await app.tool('say', { message: `psst ${round} é`, to: 'Sam' })
    await app.tool('say', { message: `hello ${round}` })
  }
  await speak(1)
  await world.call('reconfigure', { player })
  await speak(2)
  await world.call('kick', { player })
  await speak(3)
  assert.deepEqual((await world.call('chat_log')).map(line => line.text), [1, 2, 3].flatMap(round => [`psst ${round} é`, `hello ${round}`]))
  assert.deepEqual([SIGN_IN, '/player/certificates', JOIN].map(services.count), [1, 1, 2])
  await app.stop()
  const files = fs.readdirSync(home.home, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  assert.deepEqual(files.filter(file => fs.readFileSync(path.join(file.parentPath, file.name)).includes('secret-')), [])
})

test('an expired login is renewed, and a passing fault is told from a refusal', NEEDS_LINUX, async t => {
  const { home, world, services, start } = await scene(t, { authentication: 'online' })
  services.gameTokenSeconds = 1
  await command(home, 'login')
  // The first Microsoft token ends with the second in which it was given.
  await sleep(1100)
  const faults = [
    [SIGN_IN, [429], /limiting how often/],
    [SIGN_IN, [503], /not at fault/],
    ['/xsts/authorize', [401, { XErr: 2148916238 }], /child's account/],
    ['/minecraft/profile', [404], /does not own Java Edition/]
  ]
  for (const [route, fault, reason] of faults) {
    services.faults = { [route]: fault }
    const app = await start()
    await until(`the status says ${reason}`, async () => reason.test((await app.tool('status')).reason))
    await app.stop()
  }
  assert.equal(services.count('/oauth20_token.srf'), 2)

  // A game token that Mojang no longer takes is replaced.
  Object.assign(services, { gameTokenSeconds: 86400, faults: { [JOIN]: [403, { error: 'ForbiddenOperationException', path: JOIN }] } })
  const signIns = services.count(SIGN_IN)
  const app = await start()
  await until('the token is refused', () => services.count(JOIN) > 0)
  services.faults = {}
  await app.online()
  assert.deepEqual([await world.call('players'), services.count(SIGN_IN)], [['Sam', player], signIns + 2])
})

test('a server that sends the proxy\'s query itself gets no proof of the account', NEEDS_LINUX, async t => {
  const { home, world, services, start } = await scene(t, { login_query: { channel: 'oam:join', text: 'abc123' } })
  await command(home, 'login')
  await (await start()).online()
  assert.deepEqual(await world.call('answers'), [{ player, text: 'oam:join not understood' }])
  assert.equal(services.count(JOIN), 0)
})
