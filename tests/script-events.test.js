// A script's listeners, against the built binary and a server.
const assert = require('node:assert/strict')
const { test } = require('node:test')
const { makeHome, startApp } = require('./support/app.js')
const { startWorld, until } = require('./world/harness.js')

test('a script hears chat through bot.on, and a listener does not keep it running', async t => {
  const world = await startWorld('--puppet=Sam')
  const app = await startApp(makeHome(), world.port)
  t.after(() => app.stop().then(world.stop))
  await app.online()
  const run = async code => JSON.stringify(await app.tool('run_script', { code }))
  const script = run(`
    const heard = []
    bot.on('chat', (name, text) => heard.push(name + ' said ' + text))
    const left = new Promise(resolve => bot.once('playerLeft', resolve))
    await sleep(500)
    await bot.chat('listening')
    return [(await left).username, heard]`)
  await until('the script listens', async () => (await world.call('chat_log')).some(({ text }) => text === 'listening'))
  await world.call('say', { player: 'Sam', text: 'nice weather' })
  await world.call('kick', { player: 'Sam' })
  assert.match(await script, /Sam said nice weather/)
  assert.match(await run("bot.on('chat', () => {}); return 'ended'"), /ended/)
})
