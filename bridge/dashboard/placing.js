// Takes a schematic or a design from a drop to a build: choose it, say where, preview it, and place it.

/** @import { AppState, BotState, Tools } from './types.js' */
import { addressOf, chosenBot } from './address.js'
import { order, post, tool } from './api.js'
import { byId, el, fill, handler, messageOf, once, picture, tell } from './dom.js'
import { MapView } from './map.js'
import { number, spoken } from './words.js'

/** As the process allows. A browser takes a refusal in the middle of an upload for a lost connection. */
const LARGEST_FILE = 64 << 20
/** How far from the bot the first spot lies, so that the bot is not standing in it. */
const FIRST_OFFSET = 3
const form = byId('placing', HTMLFormElement)
const fields = /** @type {Record<'x' | 'y' | 'z' | 'supply' | 'standIns', HTMLInputElement> & Record<'plan' | 'rotate', HTMLSelectElement>} */ (/** @type {unknown} */ (form.elements))
const outcome = byId('placing-outcome', HTMLElement)
const previewBox = byId('preview', HTMLElement)
const place = byId('place', HTMLButtonElement)
const map = new MapView('put its lowest corner there', (spot) => moveTo(spot).then(preview))
byId('site', HTMLElement).append(map.element)

/** What the preview on show is of. Nothing else can be built. @type {{ bot: string, input: object, name: string } | undefined} */
let previewed
let latestPreview = 0
/** @type {BotState | undefined} */
let shownBot
let hasListed = false

/** @param {AppState} state @param {BotState} bot */
export async function showPlacing(state, bot) {
  if (previewed && previewed.bot !== bot.name) withdrawPreview()
  shownBot = bot
  map.show(state, bot)
  if (!hasListed) await listPlans()
}

async function listPlans() {
  const { schematics, designs } = await tool(chosenBot(), 'schematics')
  const chosen = fields.plan.value
  /** @param {string} label @param {string} kind @param {{ name: string }[]} plans */
  const group = (label, kind, plans) => plans.length > 0 && el('optgroup', { label }, ...plans.map(({ name }) => new Option(name, `${kind}:${name}`)))
  fill(fields.plan, group('Schematics', 'schematic', schematics), group('Designs', 'design', designs))
  if (chosen) fields.plan.value = chosen
  hasListed = true
}

/** @param {{ x: number, z: number }} spot */
async function moveTo({ x, z }) {
  const { y } = await post('ground', { bot: chosenBot(), x, z })
  for (const [axis, value] of /** @type {const} */ ([['x', x], ['y', y], ['z', z]])) fields[axis].value = String(value)
}

function withdrawPreview() {
  latestPreview++
  previewed = undefined
  place.disabled = true
  previewBox.classList.add('outdated')
  map.outlines = []
}

async function preview() {
  withdrawPreview()
  const thisPreview = latestPreview
  const bot = chosenBot()
  tell(outcome, '', 'Working…')
  try {
    const here = shownBot?.snapshot?.me.position
    if (!here) throw new Error(`${bot} is offline, and a preview needs to see the land.`)
    if (!fields.x.value && !fields.z.value) await moveTo({ x: Math.floor(here.x) + FIRST_OFFSET, z: Math.floor(here.z) + FIRST_OFFSET })
    if (!form.reportValidity()) return tell(outcome, '', '')
    const [kind, name] = fields.plan.value.split(/:(.*)/)
    const at = { x: fields.x.valueAsNumber, y: fields.y.valueAsNumber, z: fields.z.valueAsNumber }
    const input = { [kind]: name, at, rotate: Number(fields.rotate.value), supply: fields.supply.checked, stand_ins: fields.standIns.checked }
    const result = await tool(bot, 'build', { ...input, preview: true })
    if (thisPreview !== latestPreview) return
    previewed = { bot, input, name }
    showPreview(name, result)
  } catch (error) {
    if (thisPreview === latestPreview) tell(outcome, 'error', messageOf(error))
  }
}

/** @param {string} name @param {Tools['build']} result */
function showPreview(name, { summary, materials, png_base64: png, from, to }) {
  const rows = materials?.map(materialRow) ?? []
  const table = el('table', {}, el('tr', {}, ...['Material', 'Needed', 'At hand'].map((title) => el('th', {}, title))), ...rows)
  previewBox.replaceChildren(el('div', {}, png && picture(png, `A picture of ${name}`), el('p', {}, summary), rows.length > 0 && table))
  previewBox.classList.remove('outdated')
  map.outlines = from && to ? [{ from, to }] : []
  map.draw()
  place.disabled = false
  tell(outcome, '', '')
}

/** @param {NonNullable<Tools['build']['materials']>[number]} material @returns {HTMLElement} */
function materialRow({ name, count, have, stand_in: standIn }) {
  const cells = [spoken(standIn ? `${name} (stand-in: ${standIn})` : name), number(count), number(have)]
  return el('tr', have < count ? 'short' : '', ...cells.map((text) => el('td', {}, text)))
}

async function build() {
  if (!previewed) return
  const { bot, input, name } = previewed
  await order(bot, `Build ${name}`, 'start_job', { tool: 'build', arguments: input, after: true })
  withdrawPreview()
  tell(outcome, 'success', `${bot} will build ${name}. Tasks shows how far it is.`)
}

/** @param {File | undefined} file */
async function take(file) {
  if (!file) return
  location.hash = addressOf('builds')
  withdrawPreview()
  tell(outcome, '', `Reading ${file.name}…`)
  try {
    if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than ${LARGEST_FILE >> 20} MiB. Save a smaller part of it.`)
    const { name } = await post(`schematic?name=${encodeURIComponent(file.name)}`, file)
    await listPlans()
    fields.plan.value = `schematic:${name}`
  } catch (error) {
    return tell(outcome, 'error', messageOf(error))
  }
  await preview()
}

const picker = byId('schematic-file', HTMLInputElement)
picker.onchange = handler(() => take(picker.files?.[0]).finally(() => (picker.value = '')))
form.noValidate = true
form.onsubmit = once(preview)
form.oninput = withdrawPreview
// Files may have been put in the folder by hand.
addEventListener('hashchange', () => (hasListed = false))
place.onclick = once(build)

/** @param {DragEvent} event @returns {boolean} */
const carriesFile = (event) => Boolean(document.body.dataset.page && event.dataTransfer?.types.includes('Files'))
addEventListener('dragover', (event) => carriesFile(event) && event.preventDefault())
addEventListener('drop', (event) => carriesFile(event) && handler(() => take(event.dataTransfer?.files[0]))(event))
