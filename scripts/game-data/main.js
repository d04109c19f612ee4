// Writes bridge/game/src/data/game.json. With --check, fails if that file is out of date.
const fs = require('node:fs')
const path = require('node:path')
const { VERSION } = require('./source')

const FILE = path.join(__dirname, '../../bridge/game/src/data/game.json')

/** @type {Record<string, object[]>} */
const tables = { blocks: require('./blocks'), items: require('./items'), mobs: require('./mobs'), recipes: require('./recipes') }

/** @param {object} row */
const line = row => JSON.stringify(row, (_, value) => (Array.isArray(value) && value.length === 0 ? undefined : value))

const sections = Object.entries(tables).map(([name, rows]) => `"${name}":[\n${rows.map(line).join(',\n')}\n]`)
const text = `{"version":"${VERSION}",\n${sections.join(',\n')}}\n`

if (!process.argv.includes('--check')) {
  fs.writeFileSync(FILE, text)
} else if (fs.readFileSync(FILE, 'utf8') !== text) {
  console.error(`${FILE} is out of date. Run: node scripts/game-data/main.js`)
  process.exitCode = 1
}
