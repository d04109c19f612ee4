// The first steps: a world, an owner and a model, for as long as one is missing.

/** @import { AppState } from './types.js' */
import { post } from './api.js'
import { button, byId, el, fill } from './dom.js'
import { MODEL, OWNERS } from './fields.js'
import { SettingsForm } from './form.js'
import { LanWorlds } from './lan.js'

const DISMISSED = 'echo-loop-first-steps-dismissed'
const box = byId('welcome', HTMLElement)
const lan = new LanWorlds()
const ownerForm = new SettingsForm('Step 1 of 2: who owns the bot?', [OWNERS])
const modelForm = new SettingsForm('Step 2 of 2: choose a model', MODEL)
const claim = el('p', 'muted')
const skip = button('Go on without a model', () => post('settings', { changes: { no_llm: true } }))
const worldStep = el('div', 'first-step', el('h2', {}, 'Join a world that is open to LAN'), lan.element)
const ownerStep = el('div', 'first-step', ownerForm.element, claim)
const modelStep = el('div', 'first-step', modelForm.element, skip)

function dismiss() {
  localStorage.setItem(DISMISSED, 'true')
  box.hidden = true
  byId('message', HTMLElement).focus()
}

box.append(el('div', 'row', el('b', 'grow', 'First steps'), el('small', {}, 'All of this is in Settings too.'), button('Dismiss', dismiss)), worldStep, ownerStep, modelStep)
let shownStep = ''

/** @param {AppState} state */
export async function showWelcome(state) {
  if (localStorage.getItem(DISMISSED)) return
  // A server elsewhere is one that the user has chosen.
  const lacksWorld = state.bots.every((bot) => !bot.status.online) && /^(localhost|127\.0\.0\.1):/.test(state.server)
  const lacksOwner = state.bots.every((bot) => !bot.owners.length)
  // A model that was saved and does not work is still missing.
  const lacksModel = !state.no_llm && (state.bots.every((bot) => !bot.mind.model) || modelForm.needsAttention)
  const step = lacksOwner ? 'owner' : lacksModel ? 'model' : ''
  if (step && step !== shownStep) {
    // A file with a mistake has a notice of its own.
    const settings = await post('settings').catch(() => undefined)
    if (!settings) return
    for (const form of [ownerForm, modelForm]) form.show(settings)
  }
  shownStep = step
  fill(claim, state.claim_code && el('span', {}, 'Or type this in the game: ', el('code', {}, `/msg ${state.bots[0].name} claim ${state.claim_code}`)))
  worldStep.hidden = !lacksWorld
  ownerStep.hidden = step !== 'owner'
  modelStep.hidden = step !== 'model'
  box.hidden = !lacksWorld && !step
  if (lacksWorld) lan.listen()
}
