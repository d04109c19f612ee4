// Renders docs/tools.md from the list of tools that the running binary gives.

const cell = text => text.replaceAll('|', '\\|').replaceAll('\n', ' ')

/** A schema in brief, much as TypeScript would write it. */
function typeOf (schema, depth = 0) {
  const choices = schema.enum ?? ('const' in schema ? [schema.const] : null)
  if (choices) return choices.map(choice => JSON.stringify(choice)).join(' | ')
  const arms = schema.anyOf ?? schema.oneOf
  if (arms && !schema.properties) return [...new Set(arms.map(arm => typeOf(arm, depth)))].join(' | ')
  if (schema.type === 'array') return `[${typeOf(schema.items ?? {}, depth)}]`
  if (!schema.properties || depth > 1) return schema.type ?? 'any'
  return `{${Object.entries(schema.properties).map(([name, field]) => `${name}: ${typeOf(field, depth + 1)}`).join(', ')}}`
}

/** What MCP adds to every tool that acts or takes long. The page says so once. */
const ADDED = ['wait_ms', 'inventory_change', 'ticks', 'job']
const isAdded = ([name, field]) => ADDED.includes(name) && Object.keys(field).length === 1

const mark = (schema, name) => (schema.anyOf?.[0] ?? schema).required?.includes(name) ? name : `${name}?`
const signature = ({ name, inputSchema }) => `${name}(${Object.keys(inputSchema.properties).map(field => mark(inputSchema, field)).join(', ')})`

function rows (direction, schema, mayBeJob) {
  return Object.entries(schema.properties ?? {}).filter(field => !(mayBeJob && isAdded(field))).map(([name, field]) =>
    `| ${direction} | \`${mark(schema, name)}\` | \`${cell(typeOf(field))}\` | ${cell(field.description ?? '')} |`)
}

function section (tool) {
  const { readOnlyHint, destructiveHint } = tool.annotations
  const note = readOnlyHint ? ' *Read-only.*' : destructiveHint ? ' *Destructive.*' : ''
  const mayBeJob = 'anyOf' in tool.outputSchema
  const table = ['| | Field | Type | Notes |', '|---|---|---|---|', ...rows('in', tool.inputSchema, mayBeJob), ...rows('out', tool.outputSchema, mayBeJob)]
  return `### ${tool.name}\n\n${tool.description}${note}\n\n${table.join('\n')}\n`
}

function renderReference (tools, withAdapters) {
  const adapters = withAdapters.filter(({ name }) => !tools.some(tool => tool.name === name))
  return `# Tools

Every tool that an [MCP](mcp.md) client sees. The bot's own model and [scripts](scripts.md) call the same ones, less a few that only a client needs.
\`?\` marks an optional field. With several bots, tools also take \`bot\`. A tool that acts or takes long also takes \`wait_ms\`,
and may [return a job](mcp.md#long-calls). An acting tool's result also has \`inventory_change\` and \`ticks\`.

This page is generated: \`UPDATE_DOCS=1 node_modules/.bin/node --test tests/mcp/outside.test.js\` rewrites it from the built binary.

${tools.map(({ name }) => `[${name}](#${name})`).join(' · ')}

## Reference

${tools.map(section).join('\n')}
## With \`--compat yuniko\`

These answer with a sentence rather than an object.

| Tool | Does |
|---|---|
${adapters.map(tool => `| \`${signature(tool)}\` | ${cell(tool.description)} |`).join('\n')}
`
}

module.exports = { renderReference }
