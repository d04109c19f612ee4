// @ts-check
// A run's folder: its results as JSON and as a table, and each task's trace.
const fs = require('node:fs')
const path = require('node:path')
const { isDeepStrictEqual } = require('node:util')

/** @typedef {import('./play').Result & { task: string, kind: string, strategy: string }} Row */

const VERSION = 1

/** @type {(file: string, text: string) => void} */
function writeWhole (file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(`${file}.part`, text)
  fs.renameSync(`${file}.part`, file)
}

/**
 * One line for each strategy and kind, and for each strategy in all. Errors are left out of the figures.
 * @param {Row[]} rows
 */
function summarise (rows) {
  return Object.entries(Object.groupBy(rows, row => row.strategy)).flatMap(([strategy, own = []]) => {
    const kinds = Object.entries(Object.groupBy(own, row => row.kind)).sort(([a], [b]) => a.localeCompare(b))
    return [...kinds, /** @type {[string, Row[]]} */ (['all', own])].map(([kind, all = []]) => {
      const played = all.filter(row => row.outcome !== 'error')
      /** @param {'model_calls' | 'tool_calls' | 'tokens' | 'seconds'} field */
      const mean = field => Math.round(10 * played.reduce((sum, row) => sum + row[field], 0) / Math.max(1, played.length)) / 10
      const counts = { passed: played.filter(row => row.outcome === 'pass').length, played: played.length, errors: all.length - played.length }
      return { strategy, kind, ...counts, model_calls: mean('model_calls'), tool_calls: mean('tool_calls'), tokens: mean('tokens'), seconds: mean('seconds') }
    })
  })
}

class Results {
  /**
   * Takes up the results that the folder holds, if they are of the same subject.
   * @param {string} folder
   * @param {object} subject
   */
  constructor (folder, subject) {
    this.folder = folder
    this.subject = subject
    /** @type {Row[]} */
    this.rows = []
    const file = path.join(folder, 'results.json')
    if (!fs.existsSync(file)) return
    const earlier = JSON.parse(fs.readFileSync(file, 'utf8'))
    if (earlier.version !== VERSION || !isDeepStrictEqual(earlier.subject, subject)) {
      throw new Error(`${folder} holds a run of something else: ${JSON.stringify(earlier.subject)}. Choose another folder with --out.`)
    }
    this.rows = earlier.tasks
  }

  /** @type {(task: string, strategy: string) => boolean} */
  has = (task, strategy) => this.rows.some(row => row.task === task && row.strategy === strategy && row.outcome !== 'error')

  /**
   * @param {Row} row
   * @param {object[]} trace
   */
  add (row, trace) {
    this.rows = [...this.rows.filter(other => other.task !== row.task || other.strategy !== row.strategy), row]
    writeWhole(path.join(this.folder, 'traces', row.strategy, `${row.task}.jsonl`), trace.map(item => `${JSON.stringify(item)}\n`).join(''))
    const all = { version: VERSION, subject: this.subject, summary: summarise(this.rows), tasks: this.rows }
    writeWhole(path.join(this.folder, 'results.json'), `${JSON.stringify(all, null, 2)}\n`)
    writeWhole(path.join(this.folder, 'results.md'), this.table())
  }

  /** In Markdown. The last four columns are means for a task. */
  table () {
    const lines = summarise(this.rows).map(line =>
      [line.strategy, line.kind, `${line.passed} of ${line.played}`, line.errors, line.model_calls, line.tool_calls, Math.round(line.tokens), line.seconds])
    const heading = ['Strategy', 'Tasks', 'Passed', 'Errors', 'Model calls', 'Tool calls', 'Tokens', 'Seconds']
    return [heading, heading.map(() => '---'), ...lines].map(cells => `| ${cells.join(' | ')} |\n`).join('')
  }
}

module.exports = { Results }
