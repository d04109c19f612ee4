// Windows that work out a result from what is put in them, and give their contents back when they close.
const { items } = require('../../../bridge/game/src/data/game.json')
const { data, textTag } = require('../data')
const { enchantmentsOf, withEnchantments, suits, offerFor, clashes } = require('./enchantments')
const { stack, sized, toSlot } = require('./items')
const { crafted } = require('./recipes')

const TOO_EXPENSIVE = 40
const MENDS = { wooden: /_planks$/, stone: /^(cobblestone|cobbled_deepslate|blackstone)$/, leather: /^leather$/, diamond: /^diamond$/, golden: /^gold_ingot$/, iron: /^iron_ingot$/, copper: /^copper_ingot$/, netherite: /^netherite_ingot$/ }

const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i)
const shrink = (window, slot, count) => window.set(slot, window.get(slot) && sized(window.get(slot), window.get(slot).count - count))
const component = (item, type) => item?.components.find(part => part.type === type)?.data
const withComponent = (item, type, value) => ({ ...item, components: [...item.components.filter(part => part.type !== type), ...value ? [{ type, data: value }] : []] })

function setLevel (player, level) {
  player.experience = level
  player.send('experience', { experienceBar: 0, level, totalExperience: 0 })
}

const crafting = width => ({
  inputs: range(1, width * width + 1),
  output: 0,
  result: window => crafted(window.grid.map(slot => window.get(slot))),
  onTake (window) {
    const emptied = window.grid.filter(slot => window.get(slot)?.name.endsWith('_bucket'))
    window.grid.forEach(slot => shrink(window, slot, 1))
    emptied.forEach(slot => window.set(slot, stack('bucket')))
  }
})

/** The stonecutter's recipes are the bot's own table, which scripts/game-data/compare.js holds to the game's. */
const cutsOf = item => (items.find(({ name }) => name === item?.name)?.cuts ?? []).toSorted((a, b) => a.item.localeCompare(b.item))

const stonecutter = {
  inputs: [0],
  output: 1,
  result (window) {
    if (window.get(0) && window.get(0).name !== window.stone) Object.assign(window, { stone: window.get(0).name, choice: -1 })
    const cut = cutsOf(window.get(0))[window.choice]
    return cut ? stack(cut.item, cut.count) : null
  },
  onButton (window, choice) {
    if (choice < cutsOf(window.get(0)).length) window.choice = choice
  },
  onTake: window => shrink(window, 0, 1)
}

const smithingTable = {
  inputs: [0, 1, 2],
  output: 3,
  result (window) {
    const [template, base, addition] = window.own
    const name = base?.name.replace(/^diamond_/, 'netherite_')
    const fits = template?.name === 'netherite_upgrade_smithing_template' && addition?.name === 'netherite_ingot' && name !== base?.name
    return fits && data.itemsByName[name]?.stackSize === 1 ? { ...base, name } : null
  },
  onTake: window => window.grid.forEach(slot => shrink(window, slot, 1))
}

/** The mended or enchanted item, its price, and how many of the addition it uses. Null if they do not go together. */
function combine (base, addition) {
  const limit = data.itemsByName[base.name].maxDurability
  let { damage } = base
  if (limit && MENDS[base.name.split('_')[0]]?.test(addition.name)) {
    const used = Math.min(addition.count, Math.ceil(damage / Math.floor(limit / 4)))
    return used > 0 ? { item: { ...base, damage: Math.max(0, damage - used * Math.floor(limit / 4)) }, price: used, used } : null
  }
  const isBook = addition.name === 'enchanted_book'
  if (!isBook && !(limit && addition.name === base.name)) return null
  if (!isBook) damage = Math.max(0, damage - (limit - addition.damage) - Math.floor(limit * 12 / 100))
  let price = damage < base.damage ? 2 : 0
  const levels = enchantmentsOf(base)
  for (const [name, level] of Object.entries(enchantmentsOf(addition))) {
    if (!suits(name, base) || Object.keys(levels).some(other => clashes(name, other))) continue
    const { maxLevel, weight } = data.enchantmentsByName[name]
    levels[name] = Math.min(maxLevel, levels[name] === level ? level + 1 : Math.max(level, levels[name] ?? 0))
    price += Math.max(1, { 10: 1, 5: 2, 2: 4, 1: 8 }[weight] >> Number(isBook)) * levels[name]
  }
  return price > 0 ? { item: withEnchantments({ ...base, damage }, levels), price, used: addition.count } : null
}

const anvil = {
  inputs: [0, 1],
  output: 2,
  result (window) {
    const [base, addition] = window.own
    const work = base && (addition ? combine(base, addition) : { item: base, price: 0, used: 0 })
    window.gauges = [0]
    if (!work) return null
    // With nothing typed, an item loses its name.
    const name = window.name?.trim() ? textTag(window.name) : undefined
    const isRenamed = JSON.stringify(name) !== JSON.stringify(component(base, 'custom_name'))
    const priors = [base, addition].map(item => component(item, 'repair_cost') ?? 0)
    if (work.price === 0 && !isRenamed) return null
    const cost = work.price + Number(isRenamed) + priors[0] + priors[1]
    Object.assign(window, { gauges: [work.price === 0 ? Math.min(cost, TOO_EXPENSIVE - 1) : cost], used: work.used })
    const prior = work.price > 0 ? 2 * Math.max(...priors) + 1 : priors[0]
    return window.gauges[0] < TOO_EXPENSIVE ? withComponent(withComponent(work.item, 'custom_name', name), 'repair_cost', prior) : null
  },
  mayTake: ({ player, gauges }) => (player.experience ?? 0) >= gauges[0],
  onTake (window) {
    setLevel(window.player, window.player.experience - window.gauges[0])
    shrink(window, 1, window.used)
    window.set(0, null)
  }
}

const enchantingTable = {
  inputs: [0, 1],
  output: -1,
  limit: slot => slot === 0 ? 1 : Infinity,
  accepts: (slot, item) => slot === 0 || item.name === 'lapis_lazuli',
  result (window) {
    window.gauges = [0, 1, 2].map(choice => offerFor(window, choice)?.cost ?? 0)
  },
  onButton (window, choice) {
    const { player } = window
    const offer = choice < 3 && offerFor(window, choice)
    if (!offer || (window.get(1)?.count ?? 0) <= choice || (player.experience ?? 0) < Math.max(offer.cost, choice + 1)) {
      return player.refuse(`chose enchantment ${choice}, which it cannot have`)
    }
    const item = window.get(0)
    setLevel(player, player.experience - choice - 1)
    player.enchantments = (player.enchantments ?? 0) + 1
    shrink(window, 1, choice + 1)
    window.set(0, withEnchantments(item.name === 'book' ? { ...item, name: 'enchanted_book' } : item, offer.levels))
  }
}

const pays = (item, cost) => cost ? item?.name === cost.name && item.count >= cost.count : !item

const merchant = {
  inputs: [0, 1],
  output: 2,
  result (window) {
    const { offers } = window.merchant
    const isPaid = offer => offer.uses < offer.maxUses && pays(window.get(0), offer.price[0]) && pays(window.get(1), offer.price[1])
    window.offer = (window.choice > 0 ? [offers[window.choice]] : offers).find(isPaid)
    return window.offer?.goods ?? null
  },
  onOpen ({ player, id, merchant }) {
    const cost = item => item && { itemId: toSlot(item).itemId, itemCount: item.count, components: [] }
    const trades = merchant.offers.map(({ price, goods, uses, maxUses }) => ({
      inputItem1: cost(price[0]), outputItem: toSlot(goods), inputItem2: cost(price[1]), tradeDisabled: uses >= maxUses, nbTradeUses: uses, maximumNbTradeUses: maxUses, xp: 1, specialPrice: 0, priceMultiplier: 0.05, demand: 0
    }))
    player.send('trade_list', { windowId: id, trades, villagerLevel: 1, experience: 0, isRegularVillager: true, canRestock: true })
  },
  onTake (window) {
    const { offer } = window
    offer.uses++
    offer.price.forEach((cost, slot) => shrink(window, slot, cost.count))
  }
}

/** Gives back the last payment, and lays out a stack of each thing that this offer costs. */
function selectTrade (window, choice) {
  const offer = window.merchant.offers[choice]
  if (!offer) return
  window.choice = choice
  const carried = range(window.first, window.size)
  for (const slot of window.grid) if (window.get(slot)) window.set(slot, window.merge(window.get(slot), carried.toReversed()))
  offer.price.forEach((cost, slot) => {
    for (const source of carried) if (window.get(source)?.name === cost.name) window.set(source, window.merge(window.get(source), [slot]))
  })
}

const BENCHES = { inventory: crafting(2), crafting_table: crafting(3), stonecutter, smithing_table: smithingTable, anvil, enchanting_table: enchantingTable, merchant }

const packets = {
  enchant_item (player, { windowId, enchantment }) {
    const { window } = player.inventory
    if (windowId !== window.id || !window.bench?.onButton) return player.refuse(`pressed button ${enchantment} in a window that has none`)
    window.bench.onButton(window, enchantment)
    window.refresh()
  },

  name_item (player, { name }) {
    const { window } = player.inventory
    if (window.kind !== 'anvil' || name.length > 50) return player.refuse('typed a name where none is taken')
    window.name = name
    window.refresh()
  },

  select_trade (player, { slot }) {
    const { window } = player.inventory
    if (window.kind !== 'merchant') return player.refuse('chose a trade with no merchant')
    selectTrade(window, slot)
    window.refresh()
  }
}

module.exports = { BENCHES, packets, setLevel }
