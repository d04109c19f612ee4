// Downloads the whole of memory as one sealed file.

import { download } from './api.js'
import { askFirst } from './dialog.js'
import { el, toast } from './dom.js'
import { counted } from './words.js'

export function backUp() {
  const secret = () => el('input', { type: 'password', autocomplete: 'new-password', required: true })
  const passphrase = secret()
  const repeated = secret()
  const contents = [
    el('p', {}, 'The file holds every memory, the settings and the tokens. This passphrase alone opens it, with ', el('code', {}, 'echo-loop memory restore FILE'), '.'),
    el('label', {}, 'Passphrase', passphrase),
    el('label', {}, 'The same again', repeated),
  ]
  const act = async () => {
    if (passphrase.value !== repeated.value) throw new Error('The two passphrases differ. Type them again.')
    const name = `echo-loop-${new Date().toISOString().slice(0, 10)}.backup`
    const rows = await download('backup', { passphrase: passphrase.value }, name)
    toast(`Backed up ${counted(rows, 'row')} to ${name}. Keep it on another disk.`)
  }
  return askFirst({ title: 'Back up memory', contents, action: 'Download the backup', act, isHarmless: true })
}
