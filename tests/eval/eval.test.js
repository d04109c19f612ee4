// The evaluation's own parts. `scripts/eval --prove` proves every judge, which takes too long for a test.
const assert = require('node:assert/strict')
const { execFile } = require('node:child_process')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { test } = require('node:test')
const { playScripted, prove } = require('./prove')
const { loadTasks } = require('./tasks')

const evaluate = (...args) => new Promise(resolve =>
  execFile(process.execPath, [path.join(__dirname, 'main.js'), ...args], (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr })))

function scratch (t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'eval-'))
  t.after(() => fs.rmSync(folder, { recursive: true }))
  return folder
}

test('there are at least 40 tasks, each with a right and a wrong answer, and the kinds take turns', () => {
  const tasks = loadTasks([])
  assert.ok(tasks.length >= 40 && tasks.every(task => task.right.length > 0 && task.wrong.length > 0))
  assert.deepEqual(tasks.slice(0, 6).map(task => task.kind), ['building', 'everyday', 'recall', 'refusal', 'steps', 'team'])
})

test('a judge passes the right answer and fails the wrong one', async () => {
  assert.deepEqual(await prove(loadTasks(['refusal/reserved'])[0]), [])
})

test("under the tree strategy the game's planner rules out a plan, and the world sees only the winner", async () => {
  const [task] = loadTasks(['steps/torches'])
  const give = { tool: 'give', arguments: { player: 'Sam', item: 'torch', count: 8 } }
  const { result, trace } = await playScripted(task, [give, ...task.right], 'tree')
  assert.equal(result.outcome, 'pass', result.reasons.join())
  const calls = trace.filter(item => item.kind === 'call').map(item => item.data)
  assert.deepEqual(calls.filter(call => call.tool === 'dry_run').map(call => call.result.possible), [false, true, true])
  assert.equal(calls.filter(call => call.tool === 'give').length, 1)
})

test('an outside agent takes a task over MCP, and a second run plays nothing again', async t => {
  const out = scratch(t)
  const args = ['--agent', `"${process.execPath}" "${path.join(__dirname, 'example-agent.js')}"`, '--out', out, 'everyday/count']
  const first = await evaluate(...args)
  assert.match(first.stdout, /\| agent \| all \| 1 of 1 \| 0 \| 0 \| 1 \|/, first.stderr)
  assert.equal(JSON.parse(fs.readFileSync(path.join(out, 'results.json'))).tasks[0].outcome, 'pass')
  assert.match(fs.readFileSync(path.join(out, 'traces/agent/everyday/count.jsonl'), 'utf8'), /"tool":"say".*"client":"example-agent"/)

  const second = await evaluate(...args)
  assert.ok(second.stdout === first.stdout && !second.stderr.includes('[1/1]'))
  assert.match((await evaluate('--agent', 'true', '--out', out)).stderr, /holds a run of something else/)
})

test('a task file that cannot be used is named, with the cause', async t => {
  const folder = scratch(t)
  fs.writeFileSync(path.join(folder, 'mine.json'), '\ufeff{ "say": "Hello", "expect": [{ "check": "holds", "item": "apple" }] }')
  assert.match((await evaluate('--tasks', folder, '--list')).stderr, /mine\.json cannot be used: the check "holds" needs "player"/)
})
