#!/usr/bin/env node
// Runs the program from the package that npm installed for this platform.
const { spawn } = require('node:child_process')

const PLATFORM = `${process.platform}-${process.arch}`
const PROGRAM = process.platform === 'win32' ? 'echo-loop.exe' : 'echo-loop'

/**
 * @param {string} message
 * @returns {never}
 */
function fail (message) {
  console.error(`error: ${message}`)
  process.exit(1)
}

/** @returns {string} */
function findProgram () {
  try {
    return require.resolve(`echo-loop-${PLATFORM}/${PROGRAM}`)
  } catch {
    return fail(`the package echo-loop-${PLATFORM} is missing. Install again without --omit=optional. If there is none for this system, build from source.`)
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: 'inherit' })
child.on('error', error => fail(`echo-loop did not start: ${error.message}`))
child.on('exit', code => process.exit(code ?? 1))
// A terminal sends Ctrl-C to both processes, and the program takes a second one as an order to end at once.
process.on('SIGINT', () => { if (!process.stdin.isTTY) child.kill('SIGINT') })
process.on('SIGTERM', () => child.kill('SIGTERM'))
