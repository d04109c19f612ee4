// The stonecutter, which minecraft-data lacks. It makes from one block what a chain of one-ingredient recipes would.
const { data, loot } = require('./source')
const recipes = require('./recipes')

const SHAPED = /_(slab|stairs|wall|bricks|tiles|pillar|grate)$|(^|_)(polished|cut|chiseled)_/
const NOT_CUT = /_(button|pressure_plate)$|^cracked_|^resin_bricks$/

/** @param {string} name */
const isStone = name => /pickaxe|incorrect_for/.test(data.blocksByName[name]?.material ?? '')
/** @param {string} name */
const isWaxed = name => name.startsWith('waxed_')

/** The shapes that are one recipe away from a stone, or from its slab. @param {string} stone */
function shapesOf (stone) {
  const made = recipes.filter(({ item, ingredients: [first, ...others] }) =>
    others.length === 0 && first.options.includes(stone) && first.cells.length > 1 &&
    isStone(item) && SHAPED.test(item) && !NOT_CUT.test(item) && isWaxed(item) === isWaxed(stone))
  return made.map(({ item }) => item)
}

/** @param {string} name */
function cutsOf (name) {
  if (!isStone(name) || /_slab$|^chiseled_|_pillar$|^packed_mud$/.test(name)) return []
  const shapes = new Set(shapesOf(name))
  for (const shape of shapes) shapesOf(shape).forEach(next => shapes.add(next))
  // Cut sandstone makes stairs only at a crafting table.
  if (/^cut_.*sandstone$/.test(name)) shapes.delete(`${name.slice(4)}_stairs`)
  // A whole block of copper gives four.
  const share = /^(waxed_)?(copper_block|(exposed|weathered|oxidized)_copper)$/.test(name) ? 4 : 1
  return loot(Object.fromEntries([...shapes].map(shape => [shape, share * (shape.endsWith('_slab') ? 2 : 1)])))
}

module.exports = { cutsOf }
