// Clicks on a window's slots.
const { data } = require('../data')
const { HOTBAR, OFF_HAND, range } = require('./inventory')
const { stack, sized, stackSize, alike, armourSlot } = require('./items')
const { smelted, burnTicks } = require('./recipes')

const OUTSIDE = -999

const isResult = (window, slot) => slot === window.bench?.output
const isFurnace = window => /furnace$|^smoker$/.test(window.kind)
const isLocked = (window, slot) => isResult(window, slot) && window.bench.mayTake?.(window) === false
const isOutput = (window, slot) => isResult(window, slot) || (isFurnace(window) && slot === 2)

function accepts (window, slot, item) {
  if (isOutput(window, slot)) return false
  if (isFurnace(window) && slot === 1) return burnTicks(item) > 0
  if (window.kind === 'brewing_stand' && slot < 5) return slot === 3 || (slot === 4 ? item.name === 'blaze_powder' : /potion$|^glass_bottle$/.test(item.name))
  if (window.bench?.accepts && slot < window.first) return window.bench.accepts(slot, item)
  return window.kind === 'inventory' && slot >= 5 && slot <= 8 ? armourSlot(item) === slot : true
}

/** Taking a crafted result takes all of it, and uses up its ingredients. */
function take (window, slot, count) {
  const item = window.get(slot)
  if (!isResult(window, slot)) {
    window.set(slot, sized(item, item.count - count))
    return sized(item, count)
  }
  window.bench.onTake(window)
  return item
}

function putDown (inventory, slot, count) {
  const { window, cursor } = inventory
  const there = window.get(slot)
  if (!cursor || !accepts(window, slot, cursor) || (there && !alike(there, cursor))) return
  const moved = Math.min(count, cursor.count, Math.min(stackSize(cursor), window.bench?.limit?.(slot) ?? Infinity) - (there?.count ?? 0))
  window.set(slot, sized(cursor, (there?.count ?? 0) + moved))
  inventory.cursor = sized(cursor, cursor.count - moved)
}

function pickUp (inventory, slot, right) {
  const { window, cursor } = inventory
  if (slot === OUTSIDE && cursor) {
    inventory.player.toss(sized(cursor, right ? 1 : cursor.count))
    inventory.cursor = sized(cursor, right ? cursor.count - 1 : 0)
  }
  if (slot < 0) return
  const item = window.get(slot)
  if (!cursor) {
    if (item) inventory.cursor = take(window, slot, right ? Math.ceil(item.count / 2) : item.count)
  } else if (isOutput(window, slot)) {
    if (item && alike(item, cursor) && item.count + cursor.count <= stackSize(item)) {
      inventory.cursor = sized(item, cursor.count + take(window, slot, item.count).count)
    }
  } else if (!item || alike(item, cursor)) {
    putDown(inventory, slot, right ? 1 : cursor.count)
  } else if (accepts(window, slot, cursor)) {
    window.set(slot, cursor)
    inventory.cursor = item
  }
}

/** Where a shift-click sends an item. */
function destinations (window, slot, item) {
  const carried = range(window.first, window.first + 36)
  const isChest = window.first === 27
  if (!carried.includes(slot)) return isChest || isOutput(window, slot) ? carried.toReversed() : carried
  if (isChest) return range(0, 27)
  if (window.kind === 'crafting_table') return window.grid
  if (isFurnace(window) && smelted(item, window.kind)) return [0]
  if (isFurnace(window) && burnTicks(item)) return [1]
  if (window.kind === 'inventory' && armourSlot(item) && !window.get(armourSlot(item))) return [armourSlot(item)]
  if (window.kind === 'inventory' && item.name === 'shield' && !window.get(OFF_HAND)) return [OFF_HAND]
  return slot < window.first + 27 ? carried.slice(27) : carried.slice(0, 27)
}

function quickMove ({ window, player }, slot) {
  const item = slot >= 0 && window.get(slot)
  if (!item) return
  if (!isResult(window, slot)) return window.set(slot, window.merge(item, destinations(window, slot, item)))
  while (window.get(slot)?.name === item.name && !isLocked(window, slot)) {
    const left = window.merge(item, destinations(window, slot, item))
    if (left?.count === item.count) return
    take(window, slot, item.count)
    player.toss(left)
  }
}

function swap ({ window, slots }, slot, button) {
  if (slot < 0 || !(button === 40 || (button >= 0 && button < 9))) return
  const other = button === 40 ? OFF_HAND : HOTBAR + button
  const [item, incoming] = [window.get(slot), slots[other]]
  if (incoming && !accepts(window, slot, incoming)) return
  const taken = item && take(window, slot, item.count)
  if (incoming) window.set(slot, incoming)
  slots[other] = taken
}

function throwOut ({ window, cursor, player }, slot, whole) {
  const item = slot >= 0 && window.get(slot)
  if (item && !cursor) player.toss(take(window, slot, whole ? item.count : 1))
}

/** The button's low bits say start, add a slot or finish; the next says one each rather than an even split. */
function drag (inventory, slot, button) {
  if (button % 4 === 0) inventory.dragged = new Set()
  if (button % 4 === 1 && slot >= 0) inventory.dragged?.add(slot)
  if (button % 4 !== 2 || !inventory.dragged || !inventory.cursor) return
  const each = button & 4 ? 1 : Math.floor(inventory.cursor.count / inventory.dragged.size)
  for (const target of inventory.dragged) putDown(inventory, target, each)
  inventory.dragged = null
}

function gather (inventory) {
  const { window } = inventory
  for (let slot = 0; inventory.cursor && slot < window.size; slot++) {
    const [item, { cursor }] = [window.get(slot), inventory]
    if (!item || isResult(window, slot) || !alike(item, cursor) || cursor.count >= stackSize(cursor)) continue
    inventory.cursor = sized(cursor, cursor.count + take(window, slot, Math.min(item.count, stackSize(cursor) - cursor.count)).count)
  }
}

/** By the packet's mode. Cloning is for creative players. */
const MODES = [pickUp, quickMove, swap, () => {}, throwOut, drag, gather]

const packets = {
  window_click (player, { windowId, stateId, slot, mouseButton, mode, changedSlots, cursorItem }) {
    const { inventory } = player
    const { window } = inventory
    if (windowId !== window.id) return player.refuse(`clicked in window ${windowId}, which is not open`)
    if (!MODES[mode] || slot >= window.size || (slot < -1 && slot !== OUTSIDE)) return player.violate(`clicked slot ${slot} in mode ${mode}`)
    if (player.gameMode === 'spectator') return inventory.sendAll()
    if (window.kind === 'menu' && slot >= 0) player.world.record('answers', { player: player.username, text: `menu slot ${slot}` })
    if (window.kind === 'menu' || isLocked(window, slot)) return inventory.sendAll()
    const behind = stateId !== window.stateId
    MODES[mode](inventory, slot, mouseButton)
    inventory.notePrediction(changedSlots, cursorItem)
    if (behind) inventory.sendAll()
    else inventory.sendChanges()
  },

  close_window: player => player.inventory.close(false),

  held_item_slot (player, { slotId }) {
    if (slotId < 0 || slotId > 8) return player.violate(`selected hotbar slot ${slotId}`)
    if (slotId !== player.inventory.selected) player.eating = player.using = null
    player.inventory.selected = slotId
  },

  /** The client is trusted to have predicted this, so it gets no update. Components are dropped. */
  set_creative_slot (player, { slot, item: { itemId, itemCount } }) {
    if (player.gameMode !== 'creative') return player.refuse('made an item outside creative mode')
    if (itemCount > 0 && !data.items[itemId]) return player.violate(`made item ${itemId}`)
    const item = itemCount > 0 ? stack(data.items[itemId].name, itemCount) : null
    if (slot === 0 || slot > OFF_HAND || (item && itemCount > stackSize(item))) return player.refuse(`made ${itemCount} items in slot ${slot}`)
    if (slot < 0) return player.toss(item)
    const { home } = player.inventory
    home.set(slot, item)
    home.shown[slot] = item
  }
}

module.exports = { packets }
