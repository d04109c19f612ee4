// Compares game.json with the game's own data pack: node scripts/game-data/compare.js FOLDER
// FOLDER is `data/minecraft`, unpacked from the client's jar. It fails on anything that we hold and the game does not.
const fs = require('node:fs')
const path = require('node:path')

/** @type {any} */
const ours = JSON.parse(fs.readFileSync(path.join(__dirname, '../../bridge/game/src/data/game.json'), 'utf8'))
const folder = process.argv[2]
if (!folder || !fs.existsSync(path.join(folder, 'recipe'))) {
  console.error('Give the folder data/minecraft of the 26.1 client, such as after: unzip 26.1.jar "data/*"')
  process.exit(2)
}

/** @param {string} file @returns {any} */
const read = file => JSON.parse(fs.readFileSync(path.join(folder, `${file}.json`), 'utf8').replaceAll('minecraft:', ''))
const recipes = fs.readdirSync(path.join(folder, 'recipe')).map(file => read(`recipe/${path.parse(file).name}`))

/** The items that an ingredient stands for. @param {any} ingredient @returns {string[]} */
function members (ingredient) {
  if (Array.isArray(ingredient)) return ingredient.flatMap(members)
  return ingredient.startsWith('#') ? members(read(`tags/item/${ingredient.slice(1)}`).values) : [ingredient]
}

/** @param {string} type @param {string} input @param {string} output @param {number} count */
const converts = (type, input, output, count = 1) => recipes.some(recipe =>
  recipe.type === type && recipe.result.id === output && (recipe.result.count ?? 1) === count && members(recipe.ingredient).includes(input))

/** @param {any} recipe One of ours. @param {any} theirs */
function isSameRecipe (recipe, theirs) {
  if (theirs.result?.id !== recipe.item || (theirs.result.count ?? 1) !== recipe.count) return false
  /** @type {{cell: number, options: string[]}[]} */
  const slots = recipe.ingredients.flatMap((/** @type {any} */ part) => part.cells.map((/** @type {number} */ cell) => ({ cell, options: part.options })))
  /** @param {string[]} options @param {any} ingredient */
  const fits = (options, ingredient) => Boolean(ingredient) && options.every(option => members(ingredient).includes(option))
  if (theirs.type === 'crafting_shaped') {
    // The game drops a pattern's empty columns.
    const left = Math.min(...theirs.pattern.map((/** @type {string} */ row) => row.search(/\S|$/)))
    return slots.length === theirs.pattern.join('').replaceAll(' ', '').length &&
      slots.every(({ cell, options }) => fits(options, theirs.key[theirs.pattern[Math.floor(cell / 3)]?.[left + cell % 3]]))
  }
  const left = theirs.type === 'crafting_transmute' ? [theirs.input, theirs.material] : [...theirs.ingredients ?? []]
  const found = slots.every(({ options }) => {
    const index = left.findIndex(ingredient => fits(options, ingredient))
    return index >= 0 && left.splice(index, 1)
  })
  return found && left.length === 0
}

/** The items that a loot table can give by hand, or with shears. @param {any} node @param {boolean} shears @returns {string[]} */
function lootOf (node, shears) {
  const needsTool = (node.conditions ?? []).some((/** @type {any} */ condition) => {
    const text = JSON.stringify(condition)
    return condition.condition !== 'inverted' && /silk_touch|shears/.test(text) && !(shears && text.includes('shears'))
  })
  if (needsTool) return []
  if (node.type === 'loot_table') return lootOf(typeof node.value === 'string' ? read(`loot_table/${node.value}`) : node.value, shears)
  if (node.type === 'item') return [node.name]
  return [...node.pools ?? [], ...node.entries ?? [], ...node.children ?? []].flatMap(child => lootOf(child, shears))
}

/** @type {Record<string, {checked: number, wrong: string[]}>} */
const tally = {}
/** @param {string} kind @param {string} claim @param {boolean} holds */
function check (kind, claim, holds) {
  tally[kind] ??= { checked: 0, wrong: [] }
  tally[kind].checked++
  if (!holds) tally[kind].wrong.push(claim)
}

/** One of ours may stand for several of the game's, which differ in an ingredient. @param {any} recipe @returns {boolean} */
function isInGame (recipe) {
  if (recipes.some(theirs => isSameRecipe(recipe, theirs))) return true
  const index = recipe.ingredients.findIndex((/** @type {any} */ part) => part.options.length > 1)
  const part = recipe.ingredients[index]
  return index >= 0 && part.options.every((/** @type {string} */ option) =>
    isInGame({ ...recipe, ingredients: recipe.ingredients.with(index, { ...part, options: [option] }) }))
}

for (const recipe of ours.recipes) check('crafting', recipe.item, isInGame(recipe))
for (const { name, smelts_to: output, quick_furnace: quick, cuts = [] } of ours.items) {
  if (output) check('smelting', `${name} to ${output}`, converts('smelting', name, output))
  if (quick) check('quick furnaces', name, converts(quick === 'smoker' ? 'smoking' : 'blasting', name, output))
  for (const { item, count } of cuts) check('stonecutting', `${name} to ${count} ${item}`, converts('stonecutting', name, item, count))
}
for (const { name, natural, crop, drops = [], cutting } of ours.blocks) {
  if (!natural && !crop) continue
  const table = read(`loot_table/blocks/${name}`)
  for (const { item } of drops) check('block drops', `${name} gives ${item}`, lootOf(table, false).includes(item))
  if (cutting) check('shears', `${name} gives ${cutting}`, lootOf(table, true).includes(cutting))
}
for (const { name, drops = [] } of ours.mobs) {
  for (const { item } of drops) check('mob drops', `${name} gives ${item}`, lootOf(read(`loot_table/entities/${name}`), false).includes(item))
}

for (const [kind, { checked, wrong }] of Object.entries(tally)) {
  console.log(`${kind}: ${checked - wrong.length} of ${checked} agree${wrong.length ? `. Not: ${wrong.join('; ')}` : ''}`)
  if (wrong.length) process.exitCode = 1
}
