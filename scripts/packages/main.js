// Lays out the folders that scripts/package packs: node main.js PROGRAM FOLDER OWNER/NAME
const { execFileSync } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { programName, launcherPackage, platformPackage, bundleManifest, serverJson } = require('./manifests')

const ROOT = path.join(__dirname, '../..')
const PLATFORM = `${process.platform}-${process.arch}`

const [program, output, repository] = process.argv.slice(2)
if (!/^[\w.-]+\/[\w.-]+$/.test(repository ?? '')) {
  console.error('error: give the program, a folder, and the repository as OWNER/NAME.')
  process.exit(1)
}

/**
 * @param {string} name
 * @param {string} file The folder's manifest.
 * @param {object} contents
 * @param {string[]} copied Files of the checkout.
 */
function makeFolder (name, file, contents, copied = []) {
  const folder = path.join(output, name)
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(path.join(folder, file), `${JSON.stringify(contents, null, 2)}\n`)
  for (const source of copied) fs.copyFileSync(path.join(ROOT, source), path.join(folder, path.basename(source)))
  return folder
}

const version = execFileSync(program, ['--version'], { encoding: 'utf8' }).trim().split(' ')[1]
const release = { version, repository }

makeFolder('launcher', 'package.json', launcherPackage(release), ['packaging/npm/launcher.js', 'README.md', 'LICENSE'])
const withProgram = [
  makeFolder('platform', 'package.json', platformPackage(release, PLATFORM), ['LICENSE']),
  makeFolder('bundle', 'manifest.json', bundleManifest(release, PLATFORM), ['LICENSE'])
]
for (const folder of withProgram) fs.copyFileSync(program, path.join(folder, programName(PLATFORM)))

const published = makeFolder('published', 'server.json', serverJson(release))
for (const script of ['install.sh', 'install.ps1']) {
  const text = fs.readFileSync(path.join(ROOT, 'packaging', script), 'utf8')
  const address = `https://github.com/${repository}/releases/download/v${version}`
  fs.writeFileSync(path.join(published, script), text.replace('@RELEASE@', address))
}
