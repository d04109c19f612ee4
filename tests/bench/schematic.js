// Reads a schematic apart from echo-loop's own reader, so that a build can be checked against the file.
const fs = require('node:fs')
const nbt = require('prismarine-nbt')
const { bare, data } = require('../world/data.js')

const RENAMED = { grass: 'short_grass', grass_path: 'dirt_path', chain: 'iron_chain', cave_air: 'air', void_air: 'air' }

/** @typedef {{at: number[], name: string, properties: Record<string, string>}} Cell */

function fromText (text) {
  const [name, list] = text.replace(/]$/, '').split('[')
  return { Name: name, Properties: Object.fromEntries(list ? list.split(',').map(pair => pair.split('=')) : []) }
}

const placeOf = (index, [width, , length]) => [index % width, Math.floor(index / width / length), Math.floor(index / width) % length]

function sponge (root) {
  const { Palette: palette, Data: bytes = root.BlockData } = root.Blocks ?? root
  const states = Object.fromEntries(Object.entries(palette).map(([text, number]) => [number, fromText(text)]))
  const cells = []
  let number = 0
  let shift = 0
  for (const byte of bytes) {
    number |= (byte & 127) << shift
    shift += 7
    if (byte & 128) continue
    cells.push([placeOf(cells.length, [root.Width, root.Height, root.Length]), states[number]])
    number = shift = 0
  }
  return cells
}

function litematic (root) {
  const cells = Object.values(root.Regions).flatMap(({ Position, Size, BlockStatePalette: palette, BlockStates: longs }) => {
    const size = ['x', 'y', 'z'].map(axis => Math.abs(Size[axis]))
    const low = ['x', 'y', 'z'].map(axis => Position[axis] + Math.min(0, Size[axis] + 1))
    const bits = Math.max(2, Math.ceil(Math.log2(palette.length)))
    // Each long is read as its high half and then its low half.
    const bit = index => (longs[index >> 6][index & 32 ? 0 : 1] >>> (index & 31)) & 1
    return Array.from({ length: size[0] * size[1] * size[2] }, (_, index) => {
      const number = Array.from({ length: bits }, (_, place) => bit(index * bits + place) << place).reduce((a, b) => a | b)
      return [placeOf(index, size).map((along, axis) => along + low[axis]), palette[number]]
    })
  })
  const low = [0, 1, 2].map(axis => cells.reduce((least, [at]) => Math.min(least, at[axis]), Infinity))
  return cells.map(([at, state]) => [at.map((along, axis) => along - low[axis]), state])
}

const structure = root => root.blocks.map(({ pos, state, nbt }) => [pos, nbt?.final_state ? fromText(nbt.final_state) : (root.palette ?? root.palettes[0])[state]])

/** @returns {Promise<Cell[]>} Properties that this game's blocks lack are left out. */
async function readSchematic (file) {
  const whole = nbt.simplify((await nbt.parse(fs.readFileSync(file), 'big')).parsed)
  const root = whole.Schematic ?? whole
  return (root.Regions ? litematic : root.Width ? sponge : structure)(root).flatMap(([at, { Name, Properties = {} }]) => {
    const name = RENAMED[bare(Name)] ?? bare(Name)
    const isKnown = ([key]) => data.blocksByName[name]?.states.some(state => state.name === key)
    return name === 'structure_void' ? [] : [{ at, name, properties: Object.fromEntries(Object.entries(Properties).filter(isKnown)) }]
  })
}

module.exports = { readSchematic }
