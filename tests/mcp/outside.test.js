// The Inspector's CLI, the official conformance suite, and the generated tool reference.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const fs = require('node:fs')
const http = require('node:http')
const path = require('node:path')
const { pipeline } = require('node:stream')
const { test, before, after } = require('node:test')
const { renderReference } = require('./reference')
const { MODERN, LEGACY, npmProgram, startScene } = require('./support')

const REFERENCE = path.join(__dirname, '../../docs/tools.md')
let scene

/** The suite cannot send a token, so this adds the test's own and passes everything else on unchanged. */
async function startSigner (app) {
  const signer = http.createServer((request, response) => {
    const headers = [...request.rawHeaders, 'authorization', `Bearer ${app.token}`]
    const onward = http.request(app.url + request.url, { method: request.method, headers, agent: false }, answer => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders()
      pipeline(answer, response, () => {})
    })
    request.pipe(onward).on('error', () => response.destroy())
  })
  await once(signer.listen(0, '127.0.0.1'), 'listening')
  return signer
}

before(async () => {
  scene = await startScene()
})

after(() => scene.stop())

for (const era of ['legacy', 'modern']) {
  test(`the Inspector finds no fault in the schemas and calls a tool, in the ${era} era`, async () => {
    const { app, home } = scene
    const inspect = (...args) => npmProgram(home, 'mcp-inspector', [
      '--cli', `${app.url}/mcp?compat=yuniko`, '--transport', 'http', '--protocol-era', era, ...args, '--header', `Authorization: Bearer ${app.token}`
    ])
    const listed = await inspect('--method', 'tools/list', '--strict')
    assert.equal(listed.code, 0, listed.stderr)
    assert.ok(JSON.parse(listed.stdout).tools.length > 50)
    const called = await inspect('--method', 'tools/call', '--tool-name', 'block_at', '--tool-args-json', '{"x":0,"y":63,"z":0}')
    assert.equal(JSON.parse(called.stdout).structuredContent.name, 'grass_block')
  })
}

for (const revision of [LEGACY, MODERN]) {
  test(`the conformance suite for ${revision} fails only where it needs its own fixtures`, async t => {
    const signer = await startSigner(scene.app)
    t.after(() => signer.close().closeAllConnections())
    const baseline = path.join(__dirname, `baseline-${revision}.yml`)
    const url = `http://127.0.0.1:${signer.address().port}/mcp`
    const { code, stdout, stderr } = await npmProgram(scene.home, 'conformance', ['server', '--url', url, '--requirements', revision, '--expected-failures', baseline])
    assert.equal(code, 0, stdout + stderr)
  })
}

test('docs/tools.md is current (UPDATE_DOCS=1 rewrites it)', async () => {
  const list = async query => (await (await scene.http(LEGACY, undefined, query)).listTools()).tools
  const page = await renderReference(list)
  if (process.env.UPDATE_DOCS) fs.writeFileSync(REFERENCE, page)
  assert.equal(fs.readFileSync(REFERENCE, 'utf8'), page)
})
