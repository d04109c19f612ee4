// bot.inventory.
const { snapshot } = require('./host.cjs')
const { entry, names } = require('./data.cjs')
const { strict } = require('./strict.cjs')

const [FIRST_SLOT, HOTBAR, OFF_HAND] = [9, 36, 45]

/** @param {{id: number, name: string, count: number, slot: number}} stack */
function item ({ id, name, count, slot }) {
  const { displayName, stackSize } = entry('items', id)
  return { type: id, name, count, slot, displayName, stackSize }
}

/** @returns {ReturnType<typeof item>[]} */
const everything = () => snapshot().inventory.map(item)

/** Without the armour and the off hand, as in mineflayer. */
const items = () => everything().filter(({ slot }) => slot >= FIRST_SLOT && slot < OFF_HAND)

/** @param {unknown} what */
function stacksOf (what) {
  const wanted = names('items', what)
  return items().filter(({ name }) => wanted.includes(name))
}

const heldItem = () => everything().find(({ slot }) => slot === HOTBAR + snapshot().selected_slot) ?? null

const inventory = strict('bot.inventory', {
  items,
  /** @param {unknown} what */
  count: what => stacksOf(what).reduce((sum, { count }) => sum + count, 0),
  /** @param {unknown} what */
  findInventoryItem: what => stacksOf(what)[0] ?? null,
  emptySlotCount: () => OFF_HAND - FIRST_SLOT - items().length,
  get slots () {
    const slots = Array(OFF_HAND + 1).fill(null)
    for (const stack of everything()) slots[stack.slot] = stack
    return slots
  }
})

module.exports = { inventory, heldItem }
