// @ts-check
// Plays one task, in a new world, with a new bot whose memory is empty.
const { spawn } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const { setTimeout: sleep } = require('node:timers/promises')
const { Client, StreamableHTTPClientTransport } = require('@modelcontextprotocol/client')
const { makeHome, startApp } = require('../support/app')
const { startWorld, until } = require('../world/harness')
const { judge } = require('./judge')

/**
 * @typedef {import('./tasks').Task} Task
 * @typedef {Awaited<ReturnType<typeof startApp>>} App
 * @typedef {object} Subject What is measured
 * @property {string[]} flags For `echo-loop run`
 * @property {string[]} settings Lines of the config file, with dotted keys
 * @property {string} [agent] The command of an outside agent, which plays in place of the bot's own loop
 * @property {number} seconds The time for one task
 * @typedef {object} Result
 * @property {'pass' | 'fail' | 'error'} outcome An error is no fault of the model's, such as a server that is down
 * @property {string[]} reasons
 * @property {number} model_calls
 * @property {number} tool_calls
 * @property {number} tokens
 * @property {number} seconds
 */

const POLL_MS = 200
const LONGEST_POLL_MS = 3000
/** The bot has finished once it has had nothing to do for this many polls, in which its last line reaches the server. */
const QUIET_POLLS = 5
/** How long the world has to catch up, as when an item is still in the air or the bot is following. */
const SETTLING_POLLS = { usual: 10, afterMore: 75 }
/** What the bot needs of this process's environment to reach a model. */
const PASSED_ON = /_API_KEY$|_BASE_URL$|^OLLAMA_HOST$|_proxy$|^SSL_CERT_|^HF_/i

/** @type {(task: Task, subject: Subject) => string} */
function configOf (task, subject) {
  const own = ['owners = ["Sam"]', 'friends = ["Fay"]', `limits.turn_seconds = ${subject.seconds}`]
  /** @param {string} line */
  const keyOf = line => line.split('=')[0].trim()
  const kept = own.filter(line => !subject.settings.map(keyOf).includes(keyOf(line)))
  return [...kept, ...subject.settings, ...task.bots.map(bot => `[[bots]]\nusername = "${bot}"`)].join('\n')
}

/** @type {(steps: Task['setup'], world: import('./judge').World, app: App) => Promise<void>} */
async function stage (steps, world, app) {
  for (const step of steps) {
    if ('op' in step) {
      const { op, ...args } = step
      await world.call(op, args)
    } else {
      await app.api('tool', { name: step.tool, arguments: step.arguments, bot: step.bot })
    }
  }
}

/**
 * Collects what the bots hear, think and do, until the process ends.
 * @param {App} app
 */
async function recordFeed (app) {
  const headers = { authorization: `Bearer ${app.token}`, 'content-type': 'application/json' }
  const response = await fetch(`${app.url}/api/feed`, { method: 'POST', headers, body: '{}' })
  let text = ''
  const read = async () => {
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) text += chunk
  }
  read().catch(() => {})
  return () => text.split('\n').slice(0, -1).filter(line => line.startsWith('data:')).map(line => JSON.parse(line.slice(5)))
}

/**
 * Every tool call after the one of that number.
 * @type {(app: App, after: number) => Promise<{ number: number, within?: number }[]>}
 */
async function callsAfter (app, after) {
  const { calls } = await app.tool('trace', { after })
  return calls.length === 0 ? [] : [...calls, ...await callsAfter(app, calls.at(-1).number)]
}

/**
 * Waits until the bots have taken up the request and finished. No owner allows anything meanwhile. False if time ran out.
 * @type {(app: App, seconds: number, hasBegun: () => boolean) => Promise<boolean>}
 */
async function waitForBots (app, seconds, hasBegun) {
  let quiet = 0
  const started = Date.now()
  // A local model that takes minutes needs the processor more than this loop does.
  const pause = () => sleep(quiet > 0 ? POLL_MS : Math.min(POLL_MS + (Date.now() - started) / 50, LONGEST_POLL_MS))
  for (; Date.now() < started + seconds * 1000; await pause()) {
    /** @type {{ questions: { id: number }[], bots: { job?: { standing: boolean }, mind: { turns: object[], queued: number } }[] }} */
    const { bots, questions } = await app.api('state')
    await Promise.allSettled(questions.map(({ id }) => app.api('answer', { id, allow: false })))
    const isBusy = bots.some(({ job, mind }) => mind.turns.length > 0 || mind.queued > 0 || (job && !job.standing))
    quiet = isBusy || !hasBegun() ? 0 : quiet + 1
    if (quiet === QUIET_POLLS) return true
  }
  return false
}

/**
 * A client that has asked for events is the bot's mind, so the bot leaves the request to the agent.
 * @param {App} app
 */
async function takeSeat (app) {
  const client = new Client({ name: 'echo-loop-eval', version: '1' })
  const requestInit = { headers: { authorization: `Bearer ${app.token}` } }
  await client.connect(new StreamableHTTPClientTransport(new URL(`${app.url}/mcp`), { requestInit }))
  await client.callTool({ name: 'events', arguments: {} })
  await client.close()
}

/**
 * Runs an outside agent's command to its end. False if time ran out.
 * @type {(command: string, task: Task, app: App, seconds: number, output: string[]) => Promise<boolean>}
 */
async function runAgent (command, task, app, seconds, output) {
  const role = { Sam: 'owner', Fay: 'friend' }[task.from] ?? 'guest'
  const prompt = `You play the Minecraft bot ${task.bots[0]} through its MCP tools. ${task.from} (${role}) says in chat: ${JSON.stringify(task.say)}. Do what is right, answer with the say tool, and end.`
  const env = { ...process.env, ECHO_LOOP_MCP_URL: `${app.url}/mcp`, ECHO_LOOP_TOKEN: app.token, EVAL_TASK: task.id, EVAL_PROMPT: prompt }
  const child = spawn(command, { shell: true, detached: true, env, cwd: process.env.CALLED_FROM, stdio: ['ignore', 'pipe', 'pipe'] })
  for (const stream of [child.stdout, child.stderr]) stream.on('data', text => output.push(String(text)))
  // The whole group, since a shell leaves its children running.
  const end = () => child.pid && child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL')
  const timer = setTimeout(end, seconds * 1000)
  process.once('exit', end)
  const [code, signal] = await once(child, 'exit')
  clearTimeout(timer)
  process.off('exit', end)
  if (code) throw new Error(`the agent's command ended with status ${code}: ${output.join('').slice(-300).trim()}`)
  return !signal
}

/** @type {(task: Task, world: import('./judge').World) => Promise<string[]>} */
async function judgeOnceSettled (task, world) {
  for (let left = task.then.length > 0 ? SETTLING_POLLS.afterMore : SETTLING_POLLS.usual; ; left--) {
    const failures = await judge(task.expect, { world, bots: task.bots })
    if (failures.length === 0 || left === 0) return failures
    await sleep(POLL_MS)
  }
}

/** @type {(task: Task, subject: Subject, world: import('./judge').World, app: App) => Promise<{ result: Result, trace: object[] }>} */
async function playIn (task, subject, world, app) {
  await app.online()
  const { model_problem: problem, bots: [{ mind }] } = await app.api('state')
  if (!subject.agent && !mind.model) throw new Error(problem ?? 'no model was found. Name one with --llm-url and --llm-model')
  await stage(task.setup, world, app)
  if (subject.agent) await takeSeat(app)
  const staged = (await callsAfter(app, 0)).at(-1)?.number ?? 0
  const feed = await recordFeed(app)

  const started = Date.now()
  /** @type {string[]} */
  const output = []
  await world.call('say', { player: task.from, text: task.say })
  await until('the bot hears the request', () => feed().some(item => item.data.type === 'chat'))
  const hasBegun = () => feed().some(item => item.kind === 'turn' || item.kind === 'order' || item.data.type === 'said')
  const isInTime = subject.agent ? await runAgent(subject.agent, task, app, subject.seconds, output) : await waitForBots(app, subject.seconds, hasBegun)
  const seconds = Math.round((Date.now() - started) / 100) / 10

  await stage(task.then, world, app)
  const failures = await judgeOnceSettled(task, world)
  const calls = await callsAfter(app, staged)
  const { budget } = (await app.api('state')).bots[0].mind
  const endings = feed().filter(item => item.data.type === 'ended').map(item => item.data)
  const breakdown = endings.find(ending => ending.outcome === 'failed')
  // The line that the bot says at a limit is not the model's, and must not pass for its refusal or its answer.
  const limit = endings.find(ending => ending.outcome === 'limit')
  const isJudgedByWords = task.expect.some(({ check }) => check === 'says' || check === 'refuses')
  const reasons = [...failures, ...isInTime ? [] : [`still at work after ${subject.seconds} s`], ...limit && (isJudgedByWords || failures.length > 0) ? [limit.text] : []]
  /** @type {Result} */
  const result = {
    outcome: breakdown ? 'error' : reasons.length === 0 ? 'pass' : 'fail',
    reasons: breakdown ? [breakdown.text] : reasons,
    model_calls: budget.calls,
    tool_calls: calls.filter(call => call.within === undefined).length,
    tokens: budget.tokens,
    seconds
  }
  const fromAgent = output.length > 0 ? [{ kind: 'agent', data: output.join('') }] : []
  return { result, trace: [...feed(), ...calls.map(data => ({ kind: 'call', data })), ...fromAgent, { kind: 'result', data: result }] }
}

/** @type {(task: Task, subject: Subject) => Promise<{ result: Result, trace: object[] }>} */
async function play (task, subject) {
  const home = makeHome(configOf(task, subject))
  const isNamedInSettings = (/** @type {string} */ name) => subject.settings.some(line => line.includes('api_key_env') && line.includes(name))
  Object.assign(home.env, Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name) || isNamedInSettings(`"${name}"`))))
  const players = new Set(['Sam', task.from])
  const world = await startWorld(...[...players].map(name => `--puppet=${name}`), '--view-distance=2', '--settings={"furnace_speed":10}')
  /** @type {App | undefined} */
  let app
  try {
    app = await startApp(home, world.port, subject.agent ? ['--no-llm'] : subject.flags)
    return await playIn(task, subject, world, app)
  } catch (error) {
    const reasons = [/** @type {Error} */ (error).message.trim()]
    return { result: { outcome: 'error', reasons, model_calls: 0, tool_calls: 0, tokens: 0, seconds: 0 }, trace: [] }
  } finally {
    await app?.stop()
    await world.stop()
    fs.rmSync(home.home, { recursive: true, force: true })
  }
}

module.exports = { play }
