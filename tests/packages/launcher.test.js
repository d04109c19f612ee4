// The npm launcher, laid out as npm would install it. tests/packages/installed.js tries the packed files.
const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { PLATFORMS, launcherPackage, serverJson } = require('../../scripts/packages/manifests')
const { run } = require('../mcp/support')
const { makeHome } = require('../support/app')

const ROOT = path.join(__dirname, '../..')

test('the launcher passes on arguments, output and the exit code, and names a package that is missing', async () => {
  const { home, binary, env } = makeHome()
  const launcher = path.join(home, 'node_modules/echo-loop/launcher.js')
  fs.cpSync(path.join(ROOT, 'packaging/npm/launcher.js'), launcher)
  const launch = (...args) => run(process.execPath, [launcher, ...args], env)
  const name = `echo-loop-${process.platform}-${process.arch}`
  assert.match((await launch('--version')).stderr, new RegExp(`${name} is missing`))

  fs.mkdirSync(path.join(home, 'node_modules', name))
  fs.symlinkSync(binary, path.join(home, 'node_modules', name, 'echo-loop'))
  assert.equal((await launch('--version')).stdout, execFileSync(binary, ['--version'], { encoding: 'utf8' }))
  const refused = await launch('no such $command')
  assert.deepEqual([refused.code, refused.stderr.includes('no such $command')], [2, true])
})

test('the workflow builds each platform that the launcher depends on, and the registry can verify the package', () => {
  const workflow = fs.readFileSync(path.join(ROOT, '.github/workflows/ci.yml'), 'utf8')
  assert.deepEqual([...workflow.matchAll(/platform: ([\w-]+)/g)].map(found => found[1]), PLATFORMS)
  const release = { version: '1.2.3', repository: 'someone/echo-loop' }
  assert.equal(launcherPackage(release).mcpName, serverJson(release).name)
  assert.ok(serverJson(release).description.length <= 100)
})
