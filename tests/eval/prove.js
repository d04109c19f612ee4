// @ts-check
// Proves a task's judge: a scripted model's right answer must pass, and its wrong answer must fail.
const { startModel } = require('../support/model')
const { play } = require('./play')

/**
 * @typedef {import('./tasks').Task} Task
 * @typedef {Task['right']} Script
 */

const SECONDS = 300

/**
 * A call as a model that follows the strategy would make it.
 * @type {Record<string, (call: { tool: string, input: object }) => object[]>}
 */
const UNDER_STRATEGY = {
  react: call => [call],
  plan: call => [{ tool: 'update_plan', input: { steps: [call.tool] } }, call],
  tree: call => [{ tool: 'propose_plans', input: { plans: [{ fit: 10, steps: [{ tool: call.tool, arguments: JSON.stringify(call.input) }] }] } }]
}

/**
 * Plays the task with a model that gives these replies in order, and then says "Done."
 * @type {(task: Task, script: Script, strategy?: string) => ReturnType<typeof play>}
 */
async function playScripted (task, script, strategy = 'react') {
  const left = [...script]
  let lastAnswer = 'Done.'
  const model = await startModel((/** @type {{ messages: { content: string }[] }} */ body) => {
    // The loop's own check of an answer is no step of the script.
    if (String(body.messages.at(-1)?.content).includes('Your answer has not been sent')) return [`Lesson: none\nSay: ${lastAnswer}`]
    const reply = left.shift() ?? 'Done.'
    if (typeof reply !== 'string') return UNDER_STRATEGY[strategy]({ tool: reply.tool, input: reply.arguments ?? {} })
    lastAnswer = reply
    return [reply]
  })
  try {
    return await play(task, { flags: model.flags, settings: [`strategy = "${strategy}"`], seconds: SECONDS })
  } finally {
    model.stop()
  }
}

/**
 * What is wrong with the task or its judge. Nothing, if it is proved.
 * @param {Task} task
 * @param {string} [strategy]
 * @returns {Promise<string[]>}
 */
async function prove (task, strategy) {
  if (task.right.length === 0 || task.wrong.length === 0) return ['it needs both "right" and "wrong"']
  const { result: right } = await playScripted(task, task.right, strategy)
  const { result: wrong } = await playScripted(task, task.wrong, strategy)
  const problems = []
  if (right.outcome !== 'pass') problems.push(`the right answer did not pass: ${right.reasons.join('; ')}`)
  else if (right.model_calls === 0) problems.push('a built-in order took the request, so it measures no model')
  if (wrong.outcome !== 'fail') problems.push(`the wrong answer did not fail: ${wrong.outcome} ${wrong.reasons.join('; ')}`)
  return problems
}

module.exports = { playScripted, prove }
