// Whoever starts the bot through MCP sees no terminal, so the instructions carry what it would have shown.
const assert = require('node:assert/strict')
const path = require('node:path')
const { test } = require('node:test')
const { command, startScene } = require('./support')

test('a client is told about the key file until there is a backup', async t => {
  const scene = await startScene()
  t.after(() => scene.stop())
  assert.match((await scene.stdio()).getInstructions(), /key file .*\.key, and has no backup/)
  scene.home.env.ECHO_LOOP_BACKUP_PASSPHRASE = 'several plain words'
  assert.equal((await command(scene.home, 'memory', 'backup', path.join(scene.home.home, 'backup'))).code, 0)
  assert.doesNotMatch((await scene.stdio()).getInstructions(), /key file/)
})
