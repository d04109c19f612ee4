// The message files are whole: every line is in each language, with the same values, and fit for a player.
const assert = require('node:assert/strict')
const fs = require('node:fs')
const path = require('node:path')
const { test } = require('node:test')
const { parse, Visitor } = require('@fluent/syntax')

const ROOT = path.join(__dirname, '..')
const LANGUAGES = fs.readdirSync(path.join(ROOT, 'locales'))
const read = (...parts) => fs.readFileSync(path.join(ROOT, ...parts), 'utf8')

class Parts extends Visitor {
  values = new Set()
  text = ''
  visitVariableReference (node) { this.values.add(node.id.name) }
  visitTextElement (node) { this.text += node.value + ' ' }
}

function partsOf (node) {
  const parts = new Parts()
  parts.visit(node)
  return parts
}

function messagesOf (language, file) {
  const { body } = parse(read('locales', language, file), {})
  assert.deepEqual(body.filter(entry => entry.type === 'Junk').map(junk => junk.content), [], `${language}/${file}`)
  const messages = body.filter(entry => entry.type === 'Message')
  const byId = new Map(messages.map(message => [message.id.name, message]))
  assert.equal(byId.size, messages.length, `${language}/${file} has an id twice`)
  return byId
}

const FILES = fs.readdirSync(path.join(ROOT, 'locales/en')).filter(file => file.endsWith('.ftl'))

test('each language has every message, and uses no value that English lacks', () => {
  for (const file of FILES) {
    const english = messagesOf('en', file)
    for (const language of LANGUAGES) {
      const translated = messagesOf(language, file)
      assert.deepEqual([...translated.keys()].sort(), [...english.keys()].sort(), `${language}/${file}`)
      for (const [id, message] of translated) {
        const known = partsOf(english.get(id)).values
        assert.deepEqual([...partsOf(message).values].filter(value => !known.has(value)), [], `${language}/${file}: ${id}`)
      }
    }
  }
})

test('no line for a player names a tool or an argument', () => {
  // An owner who must change a setting needs its name.
  const settings = read('docs/agent.md') + read('docs/models.md')
  const unfit = []
  for (const language of LANGUAGES) {
    for (const [id, message] of FILES.flatMap(file => [...messagesOf(language, file)])) {
      const { text, values } = partsOf(message.value)
      const codeNames = (text.match(/\b[a-z]+(?:_[a-z]+)+\b/g) ?? []).filter(name => !settings.includes(`\n| \`${name}\` |`))
      if (codeNames.length > 0 || values.has('tool') || /\bUse (obtain|collect|craft|build)\b/.test(text)) unfit.push(`${language}: ${id}`)
    }
  }
  assert.deepEqual(unfit, [])
})

test('every message that the code uses is in one of its crate\'s files', () => {
  const missing = []
  for (const crate of ['bridge', 'bridge/agent', 'bridge/game', 'bridge/tools', 'memory', 'sandbox']) {
    const files = fs.readdirSync(path.join(ROOT, crate, 'src'), { recursive: true }).filter(file => file.endsWith('.rs'))
    const code = files.map(file => read(crate, 'src', file).replace(/^\s*\/\/.*$/gm, '')).join('\n')
    const names = [...(code.match(/messages!\("[./]+":([^)]*)\)/)?.[1] ?? '').matchAll(/"([\w-]+)"/g)]
    const messages = names.flatMap(([, name]) => [...messagesOf('en', `${name}.ftl`).keys()])
    missing.push(...messages.filter((id, index) => messages.indexOf(id) !== index).map(id => `${crate}: ${id} is in two files`))
    for (const [, id] of code.matchAll(/words!\(\s*"([\w-]+)"/g)) if (!messages.includes(id)) missing.push(`${crate}: ${id}`)
  }
  assert.deepEqual(missing, [])
})
