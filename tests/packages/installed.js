// What scripts/package made, installed into empty folders with no Rust on the PATH. scripts/test-package runs it.
const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { pathToFileURL } = require('node:url')
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio')
const { run, mcpArguments, connect, call } = require('../mcp/support')
const { makeHome } = require('../support/app')
const { startWorld, until } = require('../world/harness')

const DIST = path.join(__dirname, '../../dist')
const PATH = process.env.PATH.split(path.delimiter).filter(folder => !fs.existsSync(path.join(folder, 'cargo'))).join(path.delimiter)

test('npx runs the packed program, and an MCP client has it make an iron pickaxe', async t => {
  const home = makeHome()
  const options = { cwd: home.home, env: { HOME: home.home, PATH } }
  const packages = fs.readdirSync(path.join(DIST, 'npm')).map(file => path.join(DIST, 'npm', file))
  fs.writeFileSync(path.join(home.home, 'package.json'), '{}')
  execFileSync('npm', ['install', '--offline', '--no-audit', ...packages], options)

  const world = await startWorld('--terrain=natural', '--seed=1', '--settings={"furnace_speed":10}')
  const npx = ['--offline', '-y', 'echo-loop']
  const client = await connect(new StdioClientTransport({ command: 'npx', args: [...npx, ...mcpArguments(home, world.port)], ...options }))
  t.after(async () => {
    await client.close()
    execFileSync('npx', [...npx, 'stop', '--data-dir', home.dataDir], options)
    await world.stop()
  })
  await until('the bot is online', async () => (await call(client, 'status')).online)
  await call(client, 'obtain', { item: 'iron_pickaxe', wait_ms: 600000 }, { timeout: 600000 })
  assert.equal((await world.call('inventory', { player: 'Echo' })).filter(stack => stack.name === 'iron_pickaxe').length, 1)
})

test('the install script checks the archive before it installs', async () => {
  const { home } = makeHome()
  const archive = fs.readdirSync(DIST).find(file => file.endsWith('.tar.gz'))
  const release = path.join(home, 'release')
  fs.mkdirSync(release)
  fs.symlinkSync(path.join(DIST, archive), path.join(release, archive))
  const install = sums => {
    fs.writeFileSync(path.join(release, 'SHA256SUMS'), sums)
    return run('sh', [path.join(DIST, 'install.sh')], { HOME: home, PATH, ECHO_LOOP_RELEASE_URL: pathToFileURL(release).href })
  }
  const installed = path.join(home, '.local/bin/echo-loop')

  assert.match((await install(`${'0'.repeat(64)}  ${archive}\n`)).stderr, /does not match its checksum/)
  assert.ok(!fs.existsSync(installed))
  assert.equal((await install(execFileSync('shasum', ['-a', '256', archive], { cwd: DIST }))).code, 0)
  assert.match((await run(installed, ['--version'])).stdout, /^echo-loop /)
})
