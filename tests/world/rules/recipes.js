// Crafting, smelting and fuel.
const { data } = require('../data')
const { stack } = require('./items')

const WOODEN = /^(stripped_)?(oak|spruce|birch|jungle|acacia|dark_oak|mangrove|cherry|pale_oak|bamboo|crimson|warped)_/
const LOG = /^(?:stripped_)?(\w+)_(?:log|wood|stem|hyphae|(?<=bamboo_)block)$/
/** minecraft-data flattens ingredient tags. Each row is a tag's members, one of them, and the results that take any mix. */
const TAGS = [
  [/_planks$/, 'oak_planks', result => !WOODEN.test(result)],
  [LOG, 'oak_log', result => !WOODEN.test(result)],
  [/^(cobblestone|cobbled_deepslate|blackstone)$/, 'cobblestone', result => /^(stone_(sword|pickaxe|axe|shovel|hoe|spear)|furnace|brewing_stand)$/.test(result)],
  [/^soul_(sand|soil)$/, 'soul_sand', result => result.startsWith('soul_')],
  [/^(char)?coal$/, 'coal', result => result !== 'coal_block']
]
const SMELTED = {
  cobblestone: 'stone', stone: 'smooth_stone', cobbled_deepslate: 'deepslate', sand: 'glass', red_sand: 'glass', clay_ball: 'brick', clay: 'terracotta', netherrack: 'nether_brick', potato: 'baked_potato', kelp: 'dried_kelp', cactus: 'green_dye', sandstone: 'smooth_sandstone', ancient_debris: 'netherite_scrap', quartz_block: 'smooth_quartz', sea_pickle: 'lime_dye',
  wet_sponge: 'sponge', resin_clump: 'resin_brick', chorus_fruit: 'popped_chorus_fruit', nether_quartz_ore: 'quartz'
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

/** A dye turns any other colour of these to its own. minecraft-data lists one colour for each. */
function dyed (names) {
  const colour = names.find(name => name.endsWith('_dye'))?.slice(0, -4)
  const [, before, kind] = names.map(name => name.match(/^(?:(?!moss|pale)(\w+?)_)?(wool|bed|carpet|harness|bundle|shulker_box)$/)).find(Boolean) ?? []
  return names.length === 2 && colour && kind && before !== colour ? stack(`${colour}_${kind}`) : null
}

/** What a square grid of stacks makes, or null. */
function crafted (grid) {
  const names = grid.map(item => item?.name)
  if (!names.some(Boolean)) return null
  book ??= readBook()
  const width = Math.sqrt(grid.length)
  const find = cells => book.get(shapeKey(Array.from({ length: width }, (_, y) => cells.slice(y * width, (y + 1) * width)))) ?? book.get(looseKey(cells))
  const exact = find(names) ?? dyed(names.filter(Boolean))
  if (exact) return exact
  const planks = `${looseKey(names).match(LOG)?.[1]}_planks`
  if (data.itemsByName[planks]) return stack(planks, planks === 'bamboo_planks' ? 2 : 4)
  const tags = TAGS.filter(([members]) => names.some(name => name && members.test(name)))
  const mixed = find(names.map(name => name && (tags.find(([members]) => members.test(name))?.[1] ?? name)))
  return mixed && tags.every(([, , accepts]) => accepts(mixed.name)) ? mixed : null
}

function product (name) {
  const metal = name.match(/^(?:raw_|deepslate_|nether_)?(iron|gold|copper)(?:_ore)?$/)?.[1]
  if (metal) return `${metal}_ingot`
  const gem = name.match(/^(?:deepslate_)?(coal|redstone|emerald|lapis|diamond)_ore$/)?.[1]
  if (gem) return gem.replace('lapis', 'lapis_lazuli')
  if (/_(log|wood)$/.test(name)) return 'charcoal'
  if (name.endsWith('_leaves')) return 'leaf_litter'
  const forms = [`cooked_${name}`, `cracked_${name}`, `smooth_${name}`, name.replace(/_terracotta$/, '_glazed_terracotta')]
  return SMELTED[name] ?? forms.find(form => form !== name && data.itemsByName[form])
}

/** The name of what a kind of furnace makes of an item, if anything. */
function smelted (item, kind = 'furnace') {
  const made = product(item?.name ?? '')
  const isTaken = { furnace: true, blast_furnace: /^raw_|_(ore|debris)$/.test(item?.name), smoker: made in data.foodsByName }[kind]
  return isTaken ? made : undefined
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
