// JSON lines on stdin and stdout: `{id, op, args}` in, and `{id, result}` or `{id, error}` out.
const { createInterface } = require('node:readline')

/** The id under which a program reports that it has started. */
const READY = 0

const print = message => process.stdout.write(`${JSON.stringify(message)}\n`)

/** Reports a crash on stdout too, where it fails the test. */
function reportCrashes () {
  process.on('uncaughtException', error => {
    console.error(error)
    print({ fault: error.stack })
    process.exit(1)
  })
}

/** Answers requests until stdin closes, and then ends the process unless it should `stay`. */
function answer (operations, ready, stay = false) {
  print({ id: READY, result: ready })
  createInterface({ input: process.stdin }).on('line', async line => {
    let id = null
    try {
      const request = JSON.parse(line)
      id = request.id
      if (!Object.hasOwn(operations, request.op)) throw new Error(`no operation is named ${request.op}`)
      print({ id, result: await operations[request.op](request.args ?? {}) ?? null })
    } catch (error) {
      print({ id, error: error.message })
    }
  }).on('close', () => stay || process.stdout.write('', () => process.exit(0)))
}

module.exports = { print, answer, reportCrashes }
