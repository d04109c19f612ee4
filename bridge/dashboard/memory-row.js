// One row of the Memory page, which can be edited or forgotten.

/** @import { Record as Row } from './types.js' */
import { post } from './api.js'
import { askFirst } from './dialog.js'
import { button, el, guardUnsaved } from './dom.js'

/** The edits that are open, by id. They outlast a search or a turn of the page. @type {Map<string, string>} */
const edits = new Map()
guardUnsaved(() => edits.size > 0)

/** @param {Row} record @param {() => Promise<void>} onChange @returns {HTMLElement} */
export function memoryRow(record, onChange) {
  const { id, table } = record
  const body = el('div')
  const actions = el('div', 'row')

  function showText() {
    edits.delete(id)
    const marks = [record.private && 'private', record.superseded_by && 'superseded']
    const about = [new Date(record.time).toLocaleString(), record.player, record.world, ...marks, record.source]
    body.replaceChildren(el('p', {}, record.text), el('small', {}, about.filter(Boolean).join(' · ')))
    const canEdit = table === 'facts' || table === 'episodes'
    actions.replaceChildren(...(canEdit ? [button('Edit', () => showEditor().focus())] : []), button('Forget', forget, 'small danger'))
  }

  function showEditor() {
    const text = el('textarea', { value: edits.get(id) ?? record.text, ariaLabel: 'Text', rows: 3 })
    text.oninput = () => edits.set(id, text.value)
    const close = () => {
      showText()
      actions.querySelector('button')?.focus()
    }
    const save = async () => {
      await post('memory', { op: 'edit', id, text: text.value })
      close()
      await onChange()
    }
    body.replaceChildren(text)
    actions.replaceChildren(button('Save', save, 'small primary'), button('Cancel', close))
    return text
  }

  async function forget() {
    const contents = [el('pre', {}, record.text), el('p', {}, 'The lines that it came from go too. It cannot be undone.')]
    const act = () => post('memory', { op: 'forget', id })
    if (await askFirst({ title: 'Forget this?', contents, action: 'Erase for good', act })) await onChange()
  }

  if (edits.has(id)) showEditor()
  else showText()
  return el('li', record.superseded_by ? 'superseded' : '', el('span', `pill ${table}`, table), body, actions)
}
