// Crafting. minecraft-data lists one recipe for each member of an ingredient tag, or for one member
// only. This folds them back, so that a slot takes every item that it takes in the game.
const { data, COLOURS, OVERWORLD_WOODS, NETHER_WOODS, itemName } = require('./source')

/** @typedef {{item: string, count: number, width: number, slots: string[][]}} Recipe Shapeless at width 0. */

/**
 * @param {any} raw One of minecraft-data's recipes.
 * @returns {Recipe}
 */
function read (raw) {
  /** @type {(number | null)[]} */
  const ids = raw.inShape?.flat() ?? raw.ingredients
  const slots = ids.map(id => (id === null ? [] : [itemName(id)]))
  return { item: itemName(raw.result.id), count: raw.result.count, width: raw.inShape?.[0].length ?? 0, slots }
}

/** @param {Recipe[]} variants */
function fold (variants) {
  const slots = variants[0].slots.map((_, index) => [...new Set(variants.flatMap(variant => variant.slots[index]))])
  // Two slots that vary in a shapeless recipe would be two recipes, not a tag.
  if (variants[0].width === 0 && slots.filter(slot => slot.length > 1).length > 1) return variants
  return [{ ...variants[0], slots }]
}

/**
 * @param {Recipe} recipe
 * @returns {(name: string) => string[]} Everything that may stand where minecraft-data names one item.
 */
const alternatives = ({ item, width }) => name => {
  const wood = item.replace(/_planks$/, '')
  if (wood !== item) {
    const forms = OVERWORLD_WOODS.includes(wood) ? ['log', 'wood'] : NETHER_WOODS.includes(wood) ? ['stem', 'hyphae'] : ['block']
    return forms.flatMap(form => [`${wood}_${form}`, `stripped_${wood}_${form}`])
  }
  const dyed = width === 0 && item.match(/_(wool|bed|carpet|harness)$/)?.[0]
  if (dyed && name.endsWith(dyed)) return COLOURS.map(colour => colour + dyed).filter(other => other !== item)
  return item === 'fire_charge' && name === 'coal' ? ['coal', 'charcoal'] : [name]
}

/** minecraft-data leaves out the recipes that keep an item's contents. @type {Recipe[]} */
const dyedContainers = ['shulker_box', 'bundle'].flatMap(kind =>
  COLOURS.map(colour => ({ item: `${colour}_${kind}`, count: 1, width: 0, slots: [[`${colour}_dye`], [kind]] }))
)

/** @param {Recipe} recipe */
function describe (recipe) {
  /** @type {Map<string, number[]>} */
  const cells = new Map()
  const width = recipe.width || (recipe.slots.length > 4 ? 3 : 2)
  recipe.slots.forEach((slot, index) => {
    const options = slot.flatMap(alternatives(recipe)).sort((a, b) => data.itemsByName[a].id - data.itemsByName[b].id).join(' ')
    if (options) cells.set(options, [...(cells.get(options) ?? []), Math.floor(index / width) * 3 + (index % width)])
  })
  const ingredients = [...cells].map(([options, cells]) => ({ options: options.split(' '), cells }))
  return { item: recipe.item, count: recipe.count, ingredients }
}

/** @type {Map<string, Recipe[]>} */
const byShape = new Map()
for (const recipe of Object.values(data.recipes).flat().map(read)) {
  const shape = JSON.stringify({ ...recipe, slots: recipe.slots.map(slot => slot.length) })
  byShape.set(shape, [...(byShape.get(shape) ?? []), recipe])
}

module.exports = [...[...byShape.values()].flatMap(fold), ...dyedContainers]
  .sort((a, b) => data.itemsByName[a.item].id - data.itemsByName[b.item].id)
  .map(describe)
