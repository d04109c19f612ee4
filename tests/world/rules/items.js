// Stacks, and what items do: dig, hit, protect and drop.
const { data, bare } = require('../data')
const { enchantmentLevel } = require('./enchantments')

/** @typedef {{name: string, count: number, damage: number, components: object[]}} Stack */

const DIG_SPEED = { wooden: 2, stone: 4, copper: 5, iron: 6, diamond: 8, netherite: 9, golden: 12 }
const DAMAGE_BONUS = { wooden: 0, golden: 0, stone: 1, copper: 1, iron: 2, diamond: 3, netherite: 4 }
/** Damage with the weakest material, and swings in a second. */
const WEAPONS = { sword: [4, 1.6], axe: [7, 0.9], pickaxe: [2, 1.2], shovel: [2.5, 1] }
const ARMOUR_PIECES = ['helmet', 'chestplate', 'leggings', 'boots']
const ARMOUR_POINTS = {
  leather: [1, 3, 2, 1], copper: [2, 4, 3, 1], golden: [2, 5, 3, 1], chainmail: [2, 5, 4, 1], iron: [2, 6, 5, 2], diamond: [3, 8, 6, 3], netherite: [3, 8, 6, 3]
}
/** Each crop's seed, and its age when ripe. */
const CROPS = { wheat: ['wheat_seeds', 7], carrots: ['carrot', 7], potatoes: ['potato', 7], beetroots: ['beetroot_seeds', 3], melon_stem: ['melon_seeds', 7], pumpkin_stem: ['pumpkin_seeds', 7] }
const DROP_COUNTS = { copper_ore: 2, lapis_ore: 4, redstone_ore: 4, clay: 4, melon: 3, glowstone: 2, snow_block: 4, bookshelf: 3 }
/** Blocks that Silk Touch takes whole, and that otherwise drop something else or nothing. */
const SILK_TOUCH_KEEPS = /_(ore|leaves|nylium)$|glass(_pane)?$|ice$|^(stone|deepslate|grass_block|podzol|mycelium|gravel|clay|melon|glowstone|snow_block|bookshelf)$/

/** @returns {Stack} */
function stack (name, count = 1, damage = 0, components = []) {
  if (!data.itemsByName[bare(name)]) throw new Error(`no item is named ${name}`)
  return { name: bare(name), count, damage, components }
}

/** Stacks are never edited in place, and an empty one is null. */
const sized = (item, count) => count > 0 ? { ...item, count } : null
const stackSize = item => data.itemsByName[item.name].stackSize
const alike = (a, b) => a.name === b.name && a.damage === b.damage && JSON.stringify(a.components) === JSON.stringify(b.components)

function toSlot (item) {
  if (!item) return { itemCount: 0 }
  const components = item.damage ? [...item.components, { type: 'damage', data: item.damage }] : item.components
  const itemId = data.itemsByName[item.name].id
  return { itemCount: item.count, itemId, addedComponentCount: components.length, removedComponentCount: 0, components, removeComponents: [] }
}

/** `['iron', 'pickaxe']`. */
const partsOf = item => item?.name.split('_') ?? []

/** The item after `player` has used it, or null if that broke it. Unbreaking spares it some of the wear. */
function worn (item, amount, player) {
  const limit = item && data.itemsByName[item.name].maxDurability
  if (!limit || player.gameMode === 'creative') return item
  const level = enchantmentLevel(item, 'unbreaking')
  const spared = level / (level + 1) * (armourSlot(item) ? 0.4 : 1)
  let { damage } = item
  for (let point = 0; point < amount; point++) if (level === 0 || player.world.random() >= spared) damage++
  return damage < limit ? { ...item, damage } : null
}

const canHarvest = (block, item) => !block.type.harvestTools || Boolean(item && block.type.harvestTools[data.itemsByName[item.name].id])

/** The share of a block that one tick of digging breaks, on the ground and out of water. `efficiency` speeds up the right tool only. */
function digRate (block, item, efficiency = 0) {
  if (block.type.hardness == null || block.type.hardness < 0) return 0
  const [material, tool] = partsOf(item)
  // minecraft-data files the blocks that need a better pickaxe under `incorrect_for_*`.
  const kinds = block.type.material.replace(/incorrect_for_\w+/, 'mineable/pickaxe')
  const listed = item && data.materials[kinds]?.[data.itemsByName[item.name].id]
  const speed = kinds.split(';').includes(`mineable/${tool}`) ? DIG_SPEED[material] : listed
  return (speed > 1 ? speed + efficiency : 1) / block.type.hardness / (canHarvest(block, item) ? 30 : 100)
}

/** @returns {Stack[]} */
function dropsOf (block, random, tool) {
  const { name, properties } = block
  if (enchantmentLevel(tool, 'silk_touch') > 0 && SILK_TOUCH_KEEPS.test(name)) return [stack(name)]
  if (tool?.name === 'shears' && /_leaves$|^(short_grass|fern|dead_bush|bush|vine|seagrass|cobweb|glow_lichen)$/.test(name)) return [stack(name)]
  if (name === 'campfire') return [stack('charcoal', 2)]
  if (name in CROPS) {
    const [seed, ripe] = CROPS[name]
    if (Number(properties.age) < ripe || name.endsWith('_stem')) return [stack(seed)]
    const produce = { wheat: 'wheat', beetroots: 'beetroot' }[name] ?? seed
    return [stack(produce), stack(seed, 1 + Math.floor(random() * 3))]
  }
  if (name === 'gravel') return [stack(random() < 0.1 ? 'flint' : 'gravel')]
  if (/^(short_grass|tall_grass|fern)$/.test(name)) return random() < 0.125 ? [stack('wheat_seeds')] : []
  if (name.endsWith('_leaves')) {
    const sapling = name.replace('leaves', 'sapling')
    return data.itemsByName[sapling] && random() < 0.05 ? [stack(sapling)] : []
  }
  if (/_(door|bed)$/.test(name)) return [stack(name)]
  const count = properties.type === 'double' ? 2 : DROP_COUNTS[name.replace('deepslate_', '')] ?? 1
  const fortune = name.endsWith('_ore') ? enchantmentLevel(tool, 'fortune') : 0
  const times = fortune > 0 ? Math.max(1, Math.floor(random() * (fortune + 2))) : 1
  return block.type.drops.filter(id => data.items[id]?.name !== 'air').map(id => stack(data.items[id].name, count * times))
}

function weapon (item) {
  const [material, tool] = partsOf(item)
  if (!(tool in WEAPONS)) return { damage: 1, cooldownTicks: 5, wear: 0 }
  const [damage, speed] = WEAPONS[tool]
  const bonus = DAMAGE_BONUS[material]
  const axeBonus = material === 'netherite' ? 3 : Math.sign(bonus) * 2
  return { damage: damage + (tool === 'axe' ? axeBonus : bonus), cooldownTicks: 20 / speed, wear: tool === 'sword' ? 1 : 2 }
}

/** The inventory slot in which an item is worn, if any. */
function armourSlot (item) {
  const piece = ARMOUR_PIECES.indexOf(partsOf(item)[1])
  return piece < 0 ? null : 5 + piece
}

const armourPoints = item => ARMOUR_POINTS[partsOf(item)[0]]?.[armourSlot(item) - 5] ?? 0

module.exports = {
  CROPS, stack, sized, stackSize, alike, toSlot, worn, canHarvest, digRate, dropsOf, weapon, armourSlot, armourPoints
}
