// @ts-check
// Reads the task files. docs/evaluation.md describes them.
const fs = require('node:fs')
const path = require('node:path')
const { problemWith } = require('./judge')

/**
 * @typedef {{ tool: string, arguments?: object, bot?: string }} ToolCall
 * @typedef {{ op: string } & Record<string, unknown>} WorldOperation
 * @typedef {object} Task
 * @property {string} id Its folder and its file's name, such as `everyday/bread`
 * @property {string} kind Its folder
 * @property {string[]} bots
 * @property {string} from The player who asks
 * @property {string} say
 * @property {(WorldOperation | ToolCall)[]} setup
 * @property {WorldOperation[]} then What happens once the bot has answered
 * @property {import('./judge').Check[]} expect
 * @property {(ToolCall | string)[]} right A model's replies that must pass: calls, and answers
 * @property {(ToolCall | string)[]} wrong Replies that must fail
 */

const SHIPPED = path.join(__dirname, 'tasks')
const DEFAULTS = { bots: ['Echo'], from: 'Sam', setup: [], then: [], right: [], wrong: [] }
const FIELDS = [...Object.keys(DEFAULTS), 'say', 'expect']

/**
 * @param {string} folder
 * @param {string} file
 * @returns {Task}
 */
function readTask (folder, file) {
  const id = file.replace(/\.json$/i, '').replaceAll(path.sep, '/')
  try {
    const task = { ...DEFAULTS, ...JSON.parse(new TextDecoder().decode(fs.readFileSync(path.join(folder, file)))) }
    const unknown = Object.keys(task).find(field => !FIELDS.includes(field))
    if (unknown) throw new Error(`it has no field "${unknown}". The fields are ${FIELDS.join(', ')}`)
    if (typeof task.say !== 'string') throw new Error('it needs "say": the line that the player says')
    if (!Array.isArray(task.expect) || task.expect.length === 0) throw new Error('it needs "expect": a list of checks')
    const problem = task.expect.map(problemWith).find(Boolean)
    if (problem) throw new Error(problem)
    return { ...task, id, kind: id.includes('/') ? id.split('/')[0] : 'other' }
  } catch (error) {
    throw new Error(`The task ${file} cannot be used: ${/** @type {Error} */ (error).message}.`, { cause: error })
  }
}

/**
 * The tasks whose ids hold one of the words, or all. The kinds take turns, so that a run that is cut short has some of each.
 * @param {string[]} words
 * @param {string} [folder]
 * @returns {Task[]}
 */
function loadTasks (words, folder = SHIPPED) {
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(file => /\.json$/i.test(file))
  const all = files.sort().map(file => readTask(folder, file))
  const unmatched = words.find(word => !all.some(task => task.id.includes(word)))
  if (unmatched) throw new Error(`No task's name holds "${unmatched}". --list shows them.`)
  if (all.length === 0) throw new Error(`${folder} holds no task files.`)
  const chosen = all.filter(task => words.length === 0 || words.some(word => task.id.includes(word)))
  /** @param {Task} task */
  const placeInKind = task => chosen.filter(other => other.kind === task.kind).indexOf(task)
  return chosen.toSorted((a, b) => placeInKind(a) - placeInKind(b))
}

module.exports = { loadTasks }
