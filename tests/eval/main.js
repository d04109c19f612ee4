// @ts-check
// The command line of scripts/eval.
const path = require('node:path')
const { parseArgs } = require('node:util')
const { play } = require('./play')
const { prove } = require('./prove')
const { Results } = require('./results')
const { loadTasks } = require('./tasks')

const USAGE = `Usage: scripts/eval [OPTIONS] [WORD...]

Plays each task whose name holds a WORD, or all of them. Run it again to go on where it stopped.

  --llm-url URL, --llm-model NAME, --llm-api API, --embeddings SOURCE
                      As for \`echo-loop run\`
  --strategy LIST     react, plan or tree, apart by commas [default: react]
  --set KEY=VALUE     A line of the config, such as model.context_tokens=8192. Repeatable
  --agent COMMAND     Measure an outside agent, which plays over MCP
  --out FOLDER        For the results and the traces [default: eval-results]
  --seconds N         The time for one task [default: 300]
  --minutes N         Start no task after this long
  --tasks FOLDER      Play your own task files
  --list              Name the tasks
  --prove             Check each judge with its scripted right and wrong answers`

const RUN_FLAGS = /** @type {const} */ (['llm-url', 'llm-model', 'llm-api', 'embeddings'])
const STRATEGIES = ['react', 'plan', 'tree']
/** After this many errors in a row, the rest would only repeat them. */
const MOST_ERRORS = 2

const TEXT = /** @type {const} */ ({ type: 'string' })
const SWITCH = /** @type {const} */ ({ type: 'boolean' })
const OPTIONS = /** @type {const} */ ({
  'llm-url': TEXT,
  'llm-model': TEXT,
  'llm-api': TEXT,
  embeddings: TEXT,
  strategy: { type: 'string', default: 'react' },
  set: { type: 'string', multiple: true },
  agent: TEXT,
  out: { type: 'string', default: 'eval-results' },
  seconds: { type: 'string', default: '300' },
  minutes: { type: 'string', default: 'Infinity' },
  tasks: TEXT,
  list: SWITCH,
  prove: SWITCH,
  help: { type: 'boolean', short: 'h' }
})

/** @type {(folder: string) => string} */
const fromCaller = folder => path.resolve(process.env.CALLED_FROM ?? '.', folder)

/** @type {(flag: string, typed: string) => number} */
function positive (flag, typed) {
  if (!(Number(typed) > 0)) throw new Error(`--${flag} takes a number above 0, not "${typed}".`)
  return Number(typed)
}

/**
 * A shell takes the quotes off a word, so they are put back.
 * @param {string} typed
 */
function settingLine (typed) {
  const [, key, value] = typed.match(/^\s*([\w.]+)\s*=\s*(.+)$/) ?? []
  if (!key) throw new Error(`--set takes KEY=VALUE, such as model.context_tokens=8192, not "${typed}".`)
  const isToml = /^(true$|false$|[-+]?[\d_.]+$|["'[{])/.test(value)
  return `${key} = ${isToml ? value : JSON.stringify(value)}`
}

/** @type {(tasks: import('./tasks').Task[], strategies: string[]) => Promise<boolean>} */
async function proveAll (tasks, strategies) {
  let proved = 0
  for (const task of tasks) {
    const problems = []
    for (const strategy of strategies) problems.push(...await prove(task, strategy))
    proved += Number(problems.length === 0)
    console.log(`${task.id}: ${problems.join('; ') || 'proved'}`)
  }
  console.log(`${proved} of ${tasks.length} judges proved`)
  return proved === tasks.length
}

/** @returns {Promise<boolean>} False if something other than the model went wrong */
async function main () {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true })
  if (values.help) {
    console.log(USAGE)
    return true
  }
  const tasks = loadTasks(positionals, values.tasks && fromCaller(values.tasks))
  if (values.list) {
    for (const task of tasks.toSorted((a, b) => a.id.localeCompare(b.id))) console.log(`${task.id.padEnd(28)} ${task.from}: ${task.say}`)
    return true
  }
  const asked = values.strategy.toLowerCase().split(',').map(name => name.trim())
  if (!asked.every(name => STRATEGIES.includes(name))) throw new Error(`--strategy takes ${STRATEGIES.join(', ')}, not "${values.strategy}".`)
  if (values.prove) return proveAll(tasks, asked)

  const flags = RUN_FLAGS.flatMap(flag => values[flag] === undefined ? [] : [`--${flag}`, values[flag]])
  const settings = (values.set ?? []).map(settingLine)
  const subject = { flags, settings, seconds: Math.ceil(positive('seconds', values.seconds)), ...values.agent && { agent: values.agent } }
  const results = new Results(fromCaller(values.out), subject)
  const plays = tasks.flatMap(task => (values.agent ? ['agent'] : asked).map(strategy => ({ task, strategy })))
  const end = Date.now() + positive('minutes', values.minutes) * 60000
  let errors = 0
  for (const [index, { task, strategy }] of plays.entries()) {
    if (results.has(task.id, strategy)) continue
    if (Date.now() > end || errors === MOST_ERRORS) {
      console.error('Stopped early. The same command goes on from here.')
      break
    }
    process.stderr.write(`[${index + 1}/${plays.length}] ${task.id} (${strategy}) `)
    const { result, trace } = await play(task, values.agent ? subject : { ...subject, settings: [...settings, `strategy = "${strategy}"`] })
    results.add({ task: task.id, kind: task.kind, strategy, ...result }, trace)
    errors = result.outcome === 'error' ? errors + 1 : 0
    console.error(`${result.outcome} in ${result.seconds} s${result.reasons.map(reason => `\n    ${reason}`).join('')}`)
  }
  console.log(results.table())
  console.error(`The results and traces are in ${results.folder}`)
  return results.rows.every(row => row.outcome !== 'error')
}

// Ending through `exit` also ends the bot and the agent of the task in hand.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130))
main().then(isSound => { process.exitCode = isSound ? 0 : 1 }, error => {
  console.error(`error: ${error.message}`)
  process.exitCode = 2
})
