// What the benchmarks share: the two contenders, process statistics from /proc, and the printed table.
const { fork } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { setTimeout: sleep } = require('node:timers/promises')
const { makeHome, startApp } = require('../support/app.js')

const median = values => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

async function medianOf (times, measure) {
  const values = []
  while (values.length < times) values.push(await measure())
  return median(values)
}

async function timed (act) {
  const started = performance.now()
  await act()
  return performance.now() - started
}

async function startRival (world, name = 'Rival') {
  const started = performance.now()
  const child = fork(path.join(__dirname, 'rival.js'), [world.port, name])
  const ended = once(child, 'exit')
  const answer = async () => (await Promise.race([once(child, 'message'), ended.then(() => [null])]))[0] ?? Promise.reject(new Error('mineflayer ended'))
  await answer()
  return {
    pid: child.pid,
    startMs: performance.now() - started,
    async measure (name, input) {
      child.send({ name, input })
      return (await answer()).result
    },
    async stop () {
      child.kill()
      await ended
    }
  }
}

/** A home that shares this machine's cache, where the embedding model is kept. */
function benchHome (config) {
  const home = makeHome(config)
  const { XDG_CACHE_HOME = path.join(os.homedir(), '.cache'), SSL_CERT_FILE } = process.env
  Object.assign(home.env, { XDG_CACHE_HOME, SSL_CERT_FILE })
  return home
}

async function startOurs (world, flags = ['--no-llm'], home = benchHome()) {
  const started = performance.now()
  const app = await startApp(home, world.port, flags)
  return { ...app, startMs: await app.online() - started }
}

/** Uses the store and the embedding model for real. An import waits for the model. */
async function useMemory (app) {
  await app.api('memory', { op: 'import', records: [{ text: 'The farm is on the hill' }] })
  await app.tool('remember', { text: 'The base is by the river' })
  await app.tool('recall', { query: 'where is the base?' })
}

const team = size => Array.from({ length: size }, (_, index) => `[[bots]]\nusername = "Bot${index}"\n`).join('')

const residentMib = (pid, field = 'VmRSS') => Number(fs.readFileSync(`/proc/${pid}/status`, 'utf8').match(new RegExp(`${field}:\\s+(\\d+)`))[1]) / 1024

function cpuTicks (pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return Number(fields[11]) + Number(fields[12])
}

/** The percentage of a core that each process uses while `act` runs. A tick is a hundredth of a second. */
async function cpuDuring (pids, act) {
  const before = pids.map(cpuTicks)
  const seconds = await timed(act) / 1000
  return pids.map((pid, index) => (cpuTicks(pid) - before[index]) / seconds)
}

const figure = value => String(Number(value.toPrecision(3)))

function report (measure, unit, ours, theirs, target) {
  const ratio = ours / theirs
  const verdict = target === undefined ? '' : `${target}: ${ratio <= target ? 'met' : 'missed'}`
  console.log(`| ${measure} | ${figure(ours)} ${unit} | ${figure(theirs)} ${unit} | ${figure(ratio)} | ${verdict} |`)
}

module.exports = { benchHome, cpuDuring, figure, median, medianOf, report, residentMib, sleep, startOurs, startRival, team, timed, useMemory }
