// The Settings page, and the first steps that reuse its forms.

import { post } from './api.js'
import { button, byId, el, messageOf, toast } from './dom.js'

/** @type {Field} */
const OWNERS = ['owners', 'Owners', 'names', 'Minecraft names or UUIDs, with commas. They can do everything.']
/** @type {Field[]} */
const MODEL = [
  ['model.url', 'URL', 'text', 'Such as https://api.openai.com/v1, or http://localhost:11434/v1 for Ollama.'],
  ['model.model', 'Model name', 'text'],
  ['model.api', 'API', ['', 'chat', 'responses', 'anthropic']],
]
/** @type {Record<string, Field[]>} */
const SECTIONS = {
  Model: [...MODEL, ['no_llm', 'Use no model', 'switch']],
  Server: [
    ['server', 'Address', 'text'],
    ['username', 'Bot’s name', 'text'],
    ['account', 'Account', ['offline', 'microsoft'], 'Run “echo-loop login” first for Microsoft.'],
    ['world', 'World', 'text', 'Whose memories to use. Leave it empty for one world for each host.'],
  ],
  Roles: [OWNERS, ['friends', 'Friends', 'names', 'They can give orders. Everyone else can only talk.']],
  Persona: [
    ['agent.persona', 'Character', 'long'],
    ['agent.language', 'Language', 'text', 'Leave it empty to answer in the player’s.'],
    ['agent.plan_mode', 'Ask before carrying out a plan', 'switch'],
  ],
  Reflexes: [
    ['game.reflexes.eat', 'Eat when hungry', 'switch'],
    ['game.reflexes.defend', 'Fight back', 'switch'],
    ['game.reflexes.flee', 'Flee from creepers, and at low health', 'switch'],
    ['game.reflexes.escape', 'Leave lava, fire and deep water', 'switch'],
    ['game.reflexes.armour', 'Wear the best armour', 'switch'],
    ['game.reflexes.pick_up', 'Pick up nearby drops', 'switch'],
    ['game.reflexes.look', 'Look at whoever speaks', 'switch'],
  ],
  Limits: [
    ['limits.daily_calls', 'Model calls a day', 'number'],
    ['limits.daily_tokens', 'Tokens a day', 'number'],
    ['limits.steps', 'Model calls in a turn', 'number'],
    ['limits.turn_tokens', 'Tokens in a turn', 'number'],
    ['limits.turn_seconds', 'Seconds of thinking in a turn', 'number'],
  ],
}

/** @param {Field} field @param {Settings} settings @returns {{ label: HTMLElement, change: () => [string, unknown][] }} */
function control([key, title, kind, hint], settings) {
  const value = key.split('.').reduce((/** @type {any} */ parent, name) => parent?.[name], settings.config)
  const disabled = settings.set_by_flags.includes(key)
  const note = disabled ? 'Set by a flag, which beats this page.' : hint
  if (kind === 'switch') {
    const box = el('input', { type: 'checkbox', checked: value, disabled })
    return { label: el('label', 'inline', box, title, note && el('small', {}, note)), change: () => (box.checked === value ? [] : [[key, box.checked]]) }
  }
  const shown = Array.isArray(value) ? value.join(', ') : String(value ?? '')
  const input = Array.isArray(kind)
    ? el('select', { disabled }, ...kind.map((choice) => el('option', { value: choice, selected: choice === shown }, choice || 'automatic')))
    : kind === 'long'
      ? el('textarea', { value: shown, rows: 3, disabled })
      : el('input', { type: kind === 'number' ? 'number' : 'text', value: shown, disabled })
  const typed = () => {
    const text = input.value.trim()
    if (!text) return null
    return kind === 'number' ? Number(text) : kind === 'names' ? text.split(/[\s,]+/).filter(Boolean) : text
  }
  return { label: el('label', {}, title, input, note && el('small', {}, note)), change: () => (input.value === shown ? [] : [[key, typed()]]) }
}

/** @param {string} title @param {Field[]} fields @param {Settings} settings @param {(saved: Settings) => void} onSaved @returns {HTMLFormElement} */
function section(title, fields, settings, onSaved) {
  const controls = fields.map((field) => control(field, settings))
  const isModel = fields.includes(MODEL[0])
  const key = el('input', { type: 'password', autocomplete: 'off', placeholder: settings.has_api_key ? 'A key is stored' : '' })
  const output = el('output')
  /** @param {string} route @param {(answer: any) => void} onAnswer @param {object} [more] */
  const send = async (route, onAnswer, more) => {
    const changes = Object.fromEntries(controls.flatMap(({ change }) => change()))
    Object.assign(output, { className: '', textContent: 'Working…' })
    await post(route, { changes, api_key: key.value || undefined, ...more })
      .then(onAnswer)
      .catch((error) => Object.assign(output, { className: 'error', textContent: messageOf(error) }))
  }
  const saved = (/** @type {Settings} */ answer) => {
    const next = Object.assign(section(title, fields, answer, onSaved), { className: form.className })
    form.replaceWith(next)
    next.querySelector('button')?.focus()
    toast(answer.awaiting_restart.length ? 'Saved. Some settings wait for a restart.' : 'Saved, and in effect.')
    onSaved(answer)
  }
  const test = () => send('test-model', ({ verdict }) => (output.textContent = verdict))
  const form = el(
    'form',
    { ariaLabel: title },
    el('h2', {}, title),
    ...controls.map(({ label }) => label),
    isModel && el('label', {}, 'API key', key, el('small', {}, 'It is stored sealed, and only ever sent to that URL.')),
    el(
      'div',
      'row',
      el('button', 'primary', 'Save'),
      isModel && button('Test', test, ''),
      isModel && settings.has_api_key && button('Remove the key', () => send('settings', saved, { api_key: '' }), 'danger'),
    ),
    output,
  )
  form.onsubmit = (event) => {
    event.preventDefault()
    send('settings', saved)
  }
  return form
}

/** @param {Settings} settings @returns {Record<string, Field[]>} A section for each listed bot. */
function botSections(settings) {
  /** @type {{ username: string }[]} */
  const bots = settings.set_by_flags.includes('bots') ? [] : settings.config.bots
  const hint = 'Leave it empty to use the shared one.'
  return Object.fromEntries(
    bots.map((bot, index) => [`Bot ${bot.username}`, [[`bots.${index}.persona`, 'Character', 'long', hint], [`bots.${index}.owners`, 'Owners', 'names', hint]]]),
  )
}

export async function showSettings() {
  /** @type {Settings} */
  const settings = await post('settings')
  const about = el('section', 'card')
  const restart = async () => {
    await post('restart')
    showAbout({ ...settings, awaiting_restart: [] })
  }
  const showAbout = (/** @type {Settings} */ { file, awaiting_restart: waiting }) => {
    about.replaceChildren(el('h2', {}, 'File'), el('p', {}, 'Every other setting is in:'), el('pre', {}, file))
    if (waiting.length) about.append(el('p', {}, `Waiting for a restart: ${waiting.join(', ')}.`), button('Restart now', restart, 'primary'))
  }
  showAbout(settings)
  const forms = Object.entries({ ...SECTIONS, ...botSections(settings) }).map(([title, fields]) => section(title, fields, settings, showAbout))
  byId('settings', HTMLElement).replaceChildren(about, ...forms.map((form) => Object.assign(form, { className: 'card' })))
}

let welcomeStep = ''

/** Asks for an owner, and then for a model, for as long as either is missing. @param {AppState} state @param {boolean} isVisible */
export async function showWelcome(state, isVisible) {
  const box = byId('welcome', HTMLElement)
  const lacksOwner = state.bots.every((bot) => !bot.owners.length)
  const lacksModel = !state.no_llm && state.bots.every((bot) => !bot.mind.model)
  const step = lacksOwner ? 'owner' : lacksModel ? 'model' : ''
  box.hidden = !step || !isVisible
  if (step === welcomeStep) return
  const settings = await post('settings')
  welcomeStep = step
  const claim = state.claim_code && el('p', 'muted', 'Or type this in the game: ', el('code', {}, `/msg ${state.bots[0].name} claim ${state.claim_code}`))
  const skip = button('Go on without a model', () => post('settings', { changes: { no_llm: true } }))
  if (step === 'owner') box.replaceChildren(section('Step 1 of 2: who owns the bot?', [OWNERS], settings, () => {}), el('p'), claim || '')
  if (step === 'model') box.replaceChildren(section('Step 2 of 2: choose a model', MODEL, settings, () => {}), el('p'), skip)
}
