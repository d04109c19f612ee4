// A model's script, to edit, run again or save as a skill. Whatever is done with it keeps the rights that it had.

/** @import { Role } from './types.js' */
import { Refused, order, tool } from './api.js'
import { askFirst } from './dialog.js'
import { button, el, messageOf, once, tell } from './dom.js'

/**
 * @typedef {object} Author
 * @property {string} bot
 * @property {Role} role Of whoever the model was serving.
 * @property {string} key Names this script among all others.
 */

/** They outlast the log, which is drawn afresh for another bot or a new connection. @type {Map<string, string>} */
const edits = new Map()

/** @param {string} script @param {Author} author @returns {HTMLElement} */
export function scriptEditor(script, author) {
  const value = edits.get(author.key) ?? script
  const rows = Math.min(12, value.split('\n').length + 1)
  const code = el('textarea', { className: 'code', value, rows, spellcheck: false, ariaLabel: 'Script' })
  code.oninput = () => edits.set(author.key, code.value)
  const name = el('input', { placeholder: 'skill_name', ariaLabel: 'Skill name', required: true })
  const description = el('input', { placeholder: 'What it does', ariaLabel: 'Skill description', required: true })
  const output = el('output')

  /** @param {() => Promise<string>} act */
  const attempt = (act) => {
    tell(output, '', 'Working…')
    return act().then((outcome) => tell(output, '', outcome), (error) => tell(output, 'error', messageOf(error)))
  }
  const run = () => attempt(() => runAgain(code.value, author))
  const save = () => attempt(() => saveSkill({ name: name.value, description: description.value, code: code.value }, author))
  const naming = el('form', { className: 'row', hidden: true, onsubmit: once(save) }, name, description, el('button', 'primary', 'Save'))
  const offerName = () => {
    naming.hidden = false
    name.focus()
  }
  return el('div', {}, code, el('p', 'row', button('Run again', run), button('Save as a skill', offerName)), naming, output)
}

/** @param {string} code @param {Author} author @returns {Promise<string>} */
async function runAgain(code, { bot, role }) {
  const { value, logs } = await order(bot, 'Run again', 'run_script', { code }, role)
  return [...logs, value == null ? 'Finished.' : `Returned ${JSON.stringify(value)}`].join('\n')
}

/** @param {{ name: string, description: string, code: string }} skill @param {Author} author @returns {Promise<string>} */
async function saveSkill(skill, { bot, role }) {
  let outcome = 'Not saved.'
  const save = async () => (outcome = (await order(bot, 'Save as a skill', 'save_skill', skill, role)).summary)
  // The library takes buildHut and build_hut for one name, so it is the library that is asked.
  const old = await tool(bot, 'show_skill', { name: skill.name }).catch((error) => {
    if (!(error instanceof Refused)) throw error
  })
  if (!old) return save()
  const contents = [el('p', {}, `It is there already: ${old.description}`), el('pre', {}, old.code), el('p', {}, 'Its code is kept as an earlier version.')]
  await askFirst({ title: `Replace the skill ${old.name}?`, contents, action: 'Replace', act: save })
  return outcome
}
