// Crafting, smelting and fuel.
const { data } = require('../data')
const { stack } = require('./items')

const WOODEN = /^(stripped_)?(oak|spruce|birch|jungle|acacia|dark_oak|mangrove|cherry|pale_oak|bamboo|crimson|warped)_/
const LOG = /^(?:stripped_)?(\w+)_(?:log|wood|stem|hyphae)$/
/** minecraft-data flattens ingredient tags. Each row is a tag's members, one of them, and the results that take any mix. */
const TAGS = [
  [/_planks$/, 'oak_planks', result => !WOODEN.test(result)],
  [LOG, 'oak_log', result => !WOODEN.test(result)],
  [/^(cobblestone|cobbled_deepslate|blackstone)$/, 'cobblestone', result => /^(stone_(sword|pickaxe|axe|shovel|hoe|spear)|furnace|brewing_stand)$/.test(result)],
  [/^(char)?coal$/, 'coal', result => result !== 'coal_block']
]
const SMELTED = {
  cobblestone: 'stone', stone: 'smooth_stone', cobbled_deepslate: 'deepslate', sand: 'glass', red_sand: 'glass', clay_ball: 'brick', clay: 'terracotta', netherrack: 'nether_brick', potato: 'baked_potato', kelp: 'dried_kelp', cactus: 'green_dye', sandstone: 'smooth_sandstone', ancient_debris: 'netherite_scrap'
}

/** Drops the empty rows and columns around a pattern. */
function shapeKey (rows) {
  const used = rows.flatMap((row, y) => row.flatMap((name, x) => name ? [[x, y, name]] : []))
  const [left, top] = [0, 1].map(axis => Math.min(...used.map(cell => cell[axis])))
  return used.map(([x, y, name]) => `${x - left},${y - top},${name}`).join(' ')
}

const looseKey = names => names.filter(Boolean).sort().join(' ')
let book

function readBook () {
  const results = new Map()
  const nameOf = id => id == null ? null : data.items[id].name
  for (const { inShape, ingredients, result } of Object.values(data.recipes).flat()) {
    const rows = inShape?.map(row => row.map(nameOf))
    const keys = rows ? [rows, rows.map(row => row.toReversed())].map(shapeKey) : [looseKey(ingredients.map(nameOf))]
    for (const key of keys) results.set(key, stack(nameOf(result.id), result.count))
  }
  return results
}

/** What a square grid of stacks makes, or null. */
function crafted (grid) {
  const names = grid.map(item => item?.name)
  if (!names.some(Boolean)) return null
  book ??= readBook()
  const width = Math.sqrt(grid.length)
  const find = cells => book.get(shapeKey(Array.from({ length: width }, (_, y) => cells.slice(y * width, (y + 1) * width)))) ?? book.get(looseKey(cells))
  const exact = find(names)
  if (exact) return exact
  const planks = `${looseKey(names).match(LOG)?.[1]}_planks`
  if (data.itemsByName[planks]) return stack(planks, 4)
  const tags = TAGS.filter(([members]) => names.some(name => name && members.test(name)))
  const mixed = find(names.map(name => name && (tags.find(([members]) => members.test(name))?.[1] ?? name)))
  return mixed && tags.every(([, , accepts]) => accepts(mixed.name)) ? mixed : null
}

/** The name of what a furnace makes of an item, if anything. */
function smelted (item) {
  const name = item?.name ?? ''
  const metal = name.match(/^(?:raw_|deepslate_)?(iron|gold|copper)(?:_ore)?$/)?.[1]
  if (metal) return `${metal}_ingot`
  if (/_(log|wood)$/.test(name)) return 'charcoal'
  return data.itemsByName[`cooked_${name}`] ? `cooked_${name}` : SMELTED[name]
}

function burnTicks (item) {
  const name = item?.name ?? ''
  if (/^(stripped_)?(crimson|warped)_/.test(name)) return 0
  if (name === 'stick' || /_(sapling|wool)$/.test(name)) return 100
  if (name.startsWith('wooden_')) return 200
  if (WOODEN.test(name) && name.endsWith('_slab')) return 150
  if (/_(planks|log|wood)$|^(crafting_table|chest|ladder)$/.test(name)) return 300
  return { coal: 1600, charcoal: 1600, coal_block: 16000, blaze_rod: 2400, dried_kelp_block: 4000, bamboo: 50 }[name] ?? 0
}

module.exports = { crafted, smelted, burnTicks }
