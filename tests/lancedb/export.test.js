// An export, opened with Python's lancedb. scripts/test installs it, and names its interpreter in ECHO_LOOP_PYTHON.
const assert = require('node:assert/strict')
const { execFile } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const http = require('node:http')
const path = require('node:path')
const { test } = require('node:test')
const run = require('node:util').promisify(execFile)
const { makeHome } = require('../support/app.js')

const letterCounts = text => [...'abcdefghijklmnopqrstuvwxyz'].map(letter => text.split(letter).length - 1)

test('Python filters and searches the four exported tables', async t => {
  const endpoint = http.createServer(async (request, response) => {
    const { input } = JSON.parse(Buffer.concat(await request.toArray()))
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: letterCounts(text) })) }))
  })
  await once(endpoint.listen(0, '127.0.0.1'), 'listening')
  t.after(() => endpoint.close())
  const home = makeHome(`[memory]\nembeddings = "http://127.0.0.1:${endpoint.address().port}"\nembedding_model = "letters"`)
  const memory = (...args) => run(home.binary, ['memory', ...args, '--data-dir', home.dataDir], { env: home.env })
  const rows = [{ text: 'apple' }, { text: 'mushroom', player: 'Sam' }, { text: 'dug a hole', table: 'episodes' }]
  const [file, folder] = ['rows.json', 'my rows 50%.lancedb'].map(name => path.join(home.home, name))
  fs.writeFileSync(file, JSON.stringify(rows))
  await memory('import', file)
  await memory('export', folder)

  const script = [path.join(__dirname, 'open_export.py'), path.basename(folder), JSON.stringify(letterCounts('elppa'))]
  const { stdout } = await run(process.env.ECHO_LOOP_PYTHON ?? 'python3', script, { cwd: home.home })
  const { distance, ...found } = JSON.parse(stdout)
  assert.deepEqual(found, {
    rows: { episodes: 1, facts: 2, places: 0, skills: 0 },
    vector_types: ['fixed_size_list<item: float>[26]'],
    by_sam: ['mushroom'],
    nearest: 'apple',
    model: 'letters at 127.0.0.1'
  })
  assert.ok(distance < 0.001, String(distance))
  await assert.rejects(memory('export', folder), /exists\. Remove it/)
})
