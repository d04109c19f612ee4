// The game's data, and block states by name.
const VERSION = '26.1'
const data = require('minecraft-data')(VERSION)
const { tags } = require('./tags')

/** @typedef {{id: number, name: string, type: any, properties: Record<string, string>, shapes: number[][]}} Block */

/** By the protocol's face number. */
const FACES = ['down', 'up', 'north', 'south', 'west', 'east']
const STEP = { down: [0, -1, 0], up: [0, 1, 0], north: [0, 0, -1], south: [0, 0, 1], west: [-1, 0, 0], east: [1, 0, 0] }
const OPPOSITE = { down: 'up', up: 'down', north: 'south', south: 'north', west: 'east', east: 'west' }

const bare = name => String(name).replace(/^minecraft:/, '')
const valuesOf = state => state.values ?? ['true', 'false']
const described = []

/** @returns {Block} */
function blockOf (id) {
  if (described[id]) return described[id]
  const type = data.blocksByStateId[id]
  const properties = {}
  let rest = id - type.minStateId
  for (const state of type.states.toReversed()) {
    properties[state.name] = valuesOf(state)[rest % state.num_values]
    rest = Math.floor(rest / state.num_values)
  }
  const shape = data.blockCollisionShapes.blocks[type.name]
  const shapes = data.blockCollisionShapes.shapes[Array.isArray(shape) ? shape[id - type.minStateId] : shape] ?? []
  return (described[id] = { id, name: type.name, type, properties, shapes })
}

/** Properties that are left out take their defaults, and those that the block lacks are ignored. */
function stateOf (name, properties = {}) {
  const type = data.blocksByName[bare(name)]
  if (!type) throw new Error(`no block is named ${name}`)
  const wanted = { ...blockOf(type.defaultState).properties, ...properties }
  return type.minStateId + type.states.reduce((offset, state) => {
    const index = valuesOf(state).indexOf(String(wanted[state.name]))
    if (index < 0) throw new Error(`${name} cannot have ${state.name}=${wanted[state.name]}`)
    return offset * state.num_values + index
  }, 0)
}

/** Reads `oak_stairs[facing=east,half=top]`. */
function parseState (text) {
  const [name, list] = text.replace(/]$/, '').split('[')
  return stateOf(name, Object.fromEntries(list ? list.split(',').map(pair => pair.trim().split('=')) : []))
}

const changed = (block, properties) => stateOf(block.name, { ...block.properties, ...properties })
const isFluid = block => block.name === 'water' || block.name === 'lava'
const isAir = block => tags.air.has(block.name)
const isWet = block => /^(water|bubble_column|kelp|kelp_plant|seagrass|tall_seagrass)$/.test(block.name) || block.properties.waterlogged === 'true'

/** An entry's number in a registry that the server sends at login. */
function registryId (registry, name) {
  const id = data.loginPacket.dimensionCodec[`minecraft:${registry}`].entries.findIndex(entry => bare(entry.key) === name)
  if (id < 0) throw new Error(`no ${registry} is named ${name}`)
  return id
}

/** A text component, given as a string or as JSON, in the NBT form that packets carry. */
function textTag (text) {
  const fields = part => Object.fromEntries(
    Object.entries(typeof part === 'object' ? part : { text: String(part) }).map(([key, value]) => [key, tag(value)]))
  const tag = value => {
    if (Array.isArray(value)) return { type: 'list', value: { type: 'compound', value: value.map(fields) } }
    if (typeof value === 'boolean') return { type: 'byte', value: Number(value) }
    return typeof value === 'object' ? { type: 'compound', value: fields(value) } : { type: 'string', value: String(value) }
  }
  return { type: 'compound', name: '', value: fields(text) }
}

module.exports = {
  VERSION, data, FACES, STEP, OPPOSITE, bare, blockOf, stateOf, parseState, changed, isAir, isFluid, isWet, registryId, textTag
}
