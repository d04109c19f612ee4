// Writes the page's types from the JSON Schema that the binary serves: `node tests/dashboard/types.js`.
const fs = require('node:fs')
const path = require('node:path')
const { makeHome, startApp } = require('../support/app.js')
const { startWorld } = require('../world/harness.js')

const FILE = path.join(__dirname, '../../bridge/dashboard/types.d.ts')
const BANNER = '// What the process sends to the page. `node tests/dashboard/types.js` writes this file from the Rust types.'
/** The tools whose results the page reads. */
const TOOLS = ['build', 'find_blocks', 'list_jobs', 'list_standing_orders', 'map', 'run_script', 'save_skill', 'schematics', 'show_skill', 'stock', 'structures', 'view']

function tidy (key, value) {
  // Rewording a comment in Rust must not outdate the file.
  if (key === 'description' && typeof value === 'string') return undefined
  // The generator misreads an object or a list whose `type` also allows null.
  const isNullable = Array.isArray(value?.type) && (value.properties || value.items)
  return isNullable ? { anyOf: [{ ...value, type: value.type[0] }, { type: 'null' }] } : value
}

async function typesOf (app) {
  const { compile } = await import('json-schema-to-typescript')
  const { routes, tools } = JSON.parse(JSON.stringify(await app.api('schema'), tidy))
  const results = { type: 'object', required: TOOLS, properties: Object.fromEntries(TOOLS.map(name => [name, tools[name]])) }
  const options = { additionalProperties: false, bannerComment: '', style: { semi: false, singleQuote: true, printWidth: 160 } }
  return [BANNER, '', await compile(routes, 'Answers', options), await compile(results, 'Tools', options)].join('\n')
}

async function main () {
  const world = await startWorld()
  const app = await startApp(makeHome(), world.port)
  fs.writeFileSync(FILE, await typesOf(app).finally(app.stop))
  await world.stop()
}

if (require.main === module) main()

module.exports = { FILE, typesOf }
