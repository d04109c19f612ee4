// Renders docs/tools.md from the list of tools that the running binary gives.

/** Each group that `--groups` takes, with its heading. */
const HEADINGS = {
  core: 'Always listed',
  look: 'Looking',
  move: 'Moving',
  gather: 'Gathering and making',
  items: 'Items and chests',
  build: 'Blocks and building',
  stations: 'Villagers and stations',
  farm: 'Fields and animals',
  fight: 'Fighting',
  talk: 'Talking',
  memory: 'Memory',
  scripts: 'Scripts and skills',
  jobs: 'Jobs and standing orders',
  team: 'Teams',
  guides: 'Guides'
}
const KINDS = { string: 'text', integer: 'whole number', number: 'number', boolean: 'true or false', object: 'object' }

/** What MCP adds to every tool that acts or takes long. The page says so once. */
const ADDED = ['wait_ms', 'inventory_change', 'ticks', 'job']

const cell = text => text.replaceAll('|', '\\|').replaceAll('\n', ' ')
const code = text => `\`${text}\``
const isAdded = ([name, field]) => ADDED.includes(name) && Object.keys(field).length === 1
const isRequired = (schema, name) => (schema.anyOf?.[0] ?? schema).required?.includes(name)

const choicesOf = schema => schema.enum ?? ('const' in schema ? [schema.const] : null)

/** What a schema allows, in words. That it may be null goes without saying. */
function kindOf (schema) {
  const choices = choicesOf(schema)
  if (choices) return choices.filter(choice => choice !== null).map(code).join(', ')
  if (schema.properties) return code(`{${Object.keys(schema.properties).join(', ')}}`)
  const arms = schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) ? schema.type.map(type => ({ ...schema, type })) : null)
  if (arms) return [...new Set(arms.filter(arm => arm.type !== 'null').map(kindOf))].join(arms.every(choicesOf) ? ', ' : ' or ')
  if (schema.type === 'array') return schema.items ? `list of ${kindOf(schema.items)}` : 'list'
  return KINDS[schema.type] ?? 'anything'
}

const fieldsOf = (schema, mayBeJob) => Object.entries(schema.properties ?? {}).filter(field => !(mayBeJob && isAdded(field)))

function signature ({ name, inputSchema }, mayBeJob) {
  const names = fieldsOf(inputSchema, mayBeJob).map(([field]) => isRequired(inputSchema, field) ? field : `${field}?`)
  return code(`${name}(${names.join(', ')})`)
}

function table (title, fields) {
  const rows = fields.map(([name, field]) => `| ${code(name)} | ${cell(kindOf(field))} | ${cell(field.description ?? '')} |`)
  return [`| ${title} | Kind | Meaning |`, '|---|---|---|', ...rows].join('\n')
}

/** Where no field needs explaining, a sentence is easier on the eye than a table. */
function describeFields (title, fields) {
  if (fields.length === 0) return []
  if (fields.some(([, field]) => field.description)) return [table(title, fields)]
  return [`${title} ${fields.map(([name, field]) => `${code(name)} (${kindOf(field)})`).join(', ')}.`]
}

function section (tool) {
  const { readOnlyHint, destructiveHint } = tool.annotations
  const note = readOnlyHint ? ' *It changes nothing.*' : destructiveHint ? ' *It can destroy or give away things.*' : ''
  const mayBeJob = 'anyOf' in tool.outputSchema
  return [
    `### ${tool.name}`,
    signature(tool, mayBeJob),
    tool.description + note,
    ...describeFields('Takes', fieldsOf(tool.inputSchema, mayBeJob)),
    ...describeFields('Returns', fieldsOf(tool.outputSchema, mayBeJob))
  ].join('\n\n')
}

/** A list for one group also holds the tools that are always listed, so each tool goes under the first group that lists it. */
async function grouped (list) {
  const placed = new Set()
  const groups = []
  for (const name of [...Object.keys(HEADINGS), undefined]) {
    const tools = (await list(name && `?groups=${name}`)).filter(tool => !placed.has(tool.name))
    for (const tool of tools) placed.add(tool.name)
    if (tools.length > 0) groups.push({ name, heading: HEADINGS[name] ?? 'Others', tools })
  }
  return groups
}

/** `list` gives the tools for an MCP address's query. */
async function renderReference (list) {
  const groups = await grouped(list)
  const own = groups.flatMap(({ tools }) => tools)
  const adapters = (await list('?compat=yuniko')).filter(({ name }) => !own.some(tool => tool.name === name))
  const links = tools => tools.map(({ name }) => `[${name}](#${name})`).join(', ')
  return `# Tools

Every tool that an [MCP](mcp.md) client sees. The bot's own model and [scripts](scripts.md) call the same ones, less a few that only a client needs.
The descriptions are the ones that a model reads, so "you" is the bot. \`?\` marks an argument that you may leave out.

- With several bots, a tool also takes \`bot\`.
- A tool that acts or takes long also takes \`wait_ms\`, and may [return a job](mcp.md#long-calls).
- An acting tool's result also has \`inventory_change\` and \`ticks\`.

| For | Group | Tools |
|---|---|---|
${groups.map(({ name, heading, tools }) => `| ${heading} | ${name ? code(name) : ''} | ${links(tools)} |`).join('\n')}

${groups.map(({ heading, tools }) => [`## ${heading}`, ...tools.map(section)].join('\n\n')).join('\n\n')}

## With \`--compat yuniko\`

These answer with a sentence rather than an object.

| Tool | Does |
|---|---|
${adapters.map(tool => `| ${signature(tool)} | ${cell(tool.description)} |`).join('\n')}

This page is generated: \`UPDATE_DOCS=1 node_modules/.bin/node --test tests/mcp/outside.test.js\` rewrites it from the built binary.
`
}

module.exports = { renderReference }
