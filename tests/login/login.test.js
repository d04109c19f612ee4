const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { setTimeout: sleep } = require('node:timers/promises')
const { command } = require('../mcp/support.js')
const { makeHome, startApp } = require('../support/app.js')
const { startWorld } = require('../world/harness.js')
const { startMicrosoft } = require('./microsoft.js')

// Only on Linux does SSL_CERT_FILE choose whom to trust.
test('a login is sealed, renewed once it expires, and used to join', { skip: process.platform !== 'linux' }, async t => {
  const home = makeHome('account = "microsoft"')
  const [microsoft, world] = await Promise.all([startMicrosoft(home.home), startWorld()])
  t.after(() => Promise.all([microsoft.stop(), world.stop()]))
  Object.assign(home.env, microsoft.env)

  const { code, stdout, stderr } = await command(home, 'login')
  assert.equal(code, 0, stderr)
  assert.match(stderr, /Open https:\/\/link.example and enter the code ABCD1234/)
  assert.match(stdout, /Echo is signed in as AccountName/)
  assert.doesNotMatch(stdout + stderr, /secret-/)

  await sleep(3100)
  const renewals = microsoft.renewals()
  for (let start = 0; start < 2; start++) {
    const app = await startApp(home, world.port)
    t.after(() => app.stop())
    await app.online()
    assert.deepEqual(await world.call('players'), ['AccountName'])
    await app.stop()
  }
  assert.equal(microsoft.renewals(), renewals + 1)
  const files = fs.readdirSync(home.home, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  assert.deepEqual(files.filter(file => fs.readFileSync(path.join(file.parentPath, file.name)).includes('secret-')), [])
})
