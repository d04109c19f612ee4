// Enchantments, as the component that an item carries.
const { data, bare, registryId } = require('../data')
const { plus, cellsBetween, seeded } = require('../space')

const ARMOUR = /_(helmet|chestplate|leggings|boots)$/
/** By minecraft-data's category. */
const SUITED = {
  mining: /_(pickaxe|axe|shovel|hoe)$|^shears$/, mining_loot: /_(pickaxe|axe|shovel|hoe)$/, sharp_weapon: /_(sword|axe)$/, weapon: /_(sword|axe)$/, armor: ARMOUR, bow: /^bow$/, fishing: /^fishing_rod$/
}
/** What a table can offer: the power that level 1 takes, and that each further level adds. The game has more. */
const OFFERED = { efficiency: [1, 10], unbreaking: [5, 8], fortune: [15, 9], sharpness: [1, 11], protection: [1, 11], power: [1, 10], lure: [15, 9] }

/** `levels` is such as `{efficiency: 5}`. */
function enchantmentsComponent (levels) {
  const enchantments = Object.entries(levels).map(([name, level]) => ({ id: registryId('enchantment', bare(name)), level }))
  return { type: 'enchantments', data: { enchantments } }
}

/** 0 without the enchantment, or with no item. */
function enchantmentLevel (item, name) {
  const listed = item?.components.find(component => component.type === 'enchantments')?.data.enchantments
  return listed?.find(({ id }) => id === registryId('enchantment', name))?.level ?? 0
}

/** Such as `{efficiency: 5}`, of a book too. */
function enchantmentsOf (item) {
  const listed = item.components.find(component => component.type.endsWith('enchantments'))?.data.enchantments ?? []
  const { entries } = data.loginPacket.dimensionCodec['minecraft:enchantment']
  return Object.fromEntries(listed.map(({ id, level }) => [bare(entries[id].key), level]))
}

function withEnchantments (item, levels) {
  const others = item.components.filter(component => !component.type.endsWith('enchantments'))
  const type = item.name === 'enchanted_book' ? 'stored_enchantments' : 'enchantments'
  return { ...item, components: Object.keys(levels).length > 0 ? [...others, { ...enchantmentsComponent(levels), type }] : others }
}

function suits (name, item) {
  const { category } = data.enchantmentsByName[name]
  if (/^(enchanted_)?book$/.test(item.name)) return true
  return category === 'durability' ? Boolean(data.itemsByName[item.name].maxDurability) : Boolean(SUITED[category]?.test(item.name))
}

const clashes = (name, other) => name !== other && data.enchantmentsByName[name].exclude.includes(other)

/** An enchanting table's choice, from 0 to 2: its cost by the game's formula, and one enchantment. */
function offerFor ({ player, cell, own: [item] }, choice) {
  if (!item || Object.keys(enchantmentsOf(item)).length > 0) return null
  const random = seeded(player.id, player.enchantments ?? 0, choice)
  const roll = bound => Math.floor(random() * bound)
  const ring = [...cellsBetween(plus(cell, [-2, 0, -2]), plus(cell, [2, 1, 2]))].filter(([x, , z]) => Math.abs(x - cell[0]) === 2 || Math.abs(z - cell[2]) === 2)
  const shelves = Math.min(15, ring.filter(near => player.level.block(near).name === 'bookshelf').length)
  const base = roll(8) + 1 + (shelves >> 1) + roll(shelves + 1)
  const cost = [Math.max(Math.floor(base / 3), 1), Math.floor(base * 2 / 3) + 1, Math.max(base, shelves * 2)][choice]
  const power = cost + 1 + roll(4) + roll(4)
  const possible = Object.entries(OFFERED).filter(([name, [least]]) => suits(name, item) && power >= least)
  if (cost <= choice || possible.length === 0) return null
  const [name, [least, step]] = possible[roll(possible.length)]
  return { cost, levels: { [name]: Math.min(data.enchantmentsByName[name].maxLevel, 1 + Math.floor((power - least) / step)) } }
}

module.exports = { enchantmentsComponent, enchantmentLevel, enchantmentsOf, withEnchantments, suits, clashes, offerFor }
