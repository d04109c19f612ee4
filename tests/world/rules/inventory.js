// A player's items and open window, and keeping the client's copy of them in step.
const { textTag } = require('../data')
const { cubeAt, distanceToBox } = require('../space')
const { BENCHES } = require('./benches')
const { containerAt, gauges } = require('./containers')
const { sized, stackSize, alike, toSlot } = require('./items')

const HOTBAR = 36
const OFF_HAND = 45
/** Each window's number in the game's menu registry, and its title. */
const MENUS = {
  chest: [2, 'chest'], trapped_chest: [2, 'chest'], barrel: [2, 'barrel'], crafting_table: [12, 'crafting'], furnace: [14, 'furnace'],
  blast_furnace: [10, 'blast_furnace'], smoker: [22, 'smoker'], brewing_stand: [11, 'brewing'], stonecutter: [24, 'stonecutter'], smithing_table: [21, 'upgrade'],
  anvil: [8, 'repair'], enchanting_table: [13, 'enchant'], merchant: [19, 'merchant'], menu: [2, 'chest']
}
/** Stands for a slot that the client has wrong. */
const STALE = Symbol('stale')

const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i)
const same = (a, b) => a === b || Boolean(a && b && a !== STALE && a.count === b.count && alike(a, b))

/** A view of some slots of its own, followed by the player's 36. */
class Window {
  constructor (id, kind, own, carried, cell) {
    Object.assign(this, { id, kind, own, carried, cell })
    /** The first slot that shows the player's main inventory. */
    this.first = own === carried ? 9 : own.length
    this.size = own === carried ? 46 : own.length + 36
    this.bench = BENCHES[kind]
    /** The slots that a result is made from. */
    this.grid = this.bench?.inputs ?? []
    this.stateId = 0
    /** What the client believes is in each slot. */
    this.shown = Array(this.size).fill(null)
    this.shownGauges = []
  }

  get (slot) {
    return slot < this.first ? this.own[slot] : this.carried[slot - this.first + 9]
  }

  set (slot, item) {
    if (slot < this.first) this.own[slot] = item
    else this.carried[slot - this.first + 9] = item
    if (this.grid.includes(slot)) this.refresh()
  }

  /** Works out the result again. */
  refresh () {
    const { output, result } = this.bench
    const item = result(this)
    if (output < 0) return
    this.own[output] = item
    this.shown[output] = STALE
  }

  /** Tops up matching stacks, then takes empty slots. Returns what did not fit. */
  merge (item, slots) {
    let left = item.count
    for (const wantEmpty of [false, true]) {
      for (const slot of slots) {
        const there = this.get(slot)
        if (left === 0 || (wantEmpty ? there : !there || !alike(there, item))) continue
        const moved = Math.min(left, stackSize(item) - (there?.count ?? 0))
        this.set(slot, sized(item, (there?.count ?? 0) + moved))
        left -= moved
      }
    }
    return sized(item, left)
  }
}

class Inventory {
  constructor (player, slots = Array(46).fill(null)) {
    this.player = player
    this.slots = slots
    this.selected = 0
    this.cursor = null
    this.shownCursor = null
    this.lastWindowId = 0
    this.window = this.home = new Window(0, 'inventory', slots, slots)
  }

  handSlot (hand = 'main_hand') {
    return hand === 'off_hand' ? OFF_HAND : HOTBAR + this.selected
  }

  get held () {
    return this.slots[this.handSlot()]
  }

  useUp (slot) {
    if (this.player.gameMode !== 'creative') this.slots[slot] = sized(this.slots[slot], this.slots[slot].count - 1)
  }

  /** One of the stack becomes `item`, as a bucket does when it is filled. */
  exchange (slot, item) {
    this.useUp(slot)
    if (this.slots[slot]) this.addOrToss(item)
    else this.slots[slot] = item
  }

  /** Returns what did not fit. */
  add (item) {
    return this.home.merge(item, [...range(HOTBAR, OFF_HAND), ...range(9, HOTBAR)])
  }

  addOrToss (item) {
    this.player.toss(item && this.add(item))
  }

  /** Returns false if the block has no window. */
  open (cell) {
    const kind = this.player.level.block(cell).name
    if (kind in MENUS) this.openWindow(kind, { cell, own: containerAt(this.player.level, cell)?.slots })
    return kind in MENUS
  }

  /** A `merchant` has offers. A plugin's `menu` has a `title`, and its `own` slots never change. */
  openWindow (kind, { cell, own, merchant, title }) {
    if (this.window !== this.home) this.close(true)
    this.lastWindowId = this.lastWindowId % 100 + 1
    const bench = BENCHES[kind]
    own ??= Array(Math.max(bench.output, ...bench.inputs) + 1).fill(null)
    this.window = Object.assign(new Window(this.lastWindowId, kind, own, this.slots, cell), { player: this.player, merchant })
    const [inventoryType, key] = MENUS[kind]
    this.player.send('open_window', { windowId: this.window.id, inventoryType, windowTitle: textTag(title ?? { translate: `container.${key}` }) })
    this.sendAll()
    bench?.onOpen?.(this.window)
  }

  close (tellClient) {
    const { window, home, cursor } = this
    if (tellClient && window !== home) this.player.send('close_window', { windowId: window.id })
    for (let i = 0; i < 36; i++) home.shown[9 + i] = window.shown[window.first + i]
    this.window = home
    this.cursor = this.shownCursor = null
    this.addOrToss(cursor)
    for (const slot of window.grid) {
      const item = window.get(slot)
      if (item) window.set(slot, null)
      this.addOrToss(item)
    }
  }

  /** Notes what the client predicted for a click, so that only its mistakes are corrected. */
  notePrediction (changedSlots, cursorItem) {
    const judge = (guess, item) => {
      const slot = toSlot(item)
      const right = guess ? guess.itemId === slot.itemId && guess.itemCount === slot.itemCount && guess.components.length === slot.addedComponentCount : !item
      return right ? item : STALE
    }
    const { window } = this
    for (const { location, item } of changedSlots) {
      if (location >= 0 && location < window.size && window.shown[location] !== STALE) window.shown[location] = judge(item, window.get(location))
    }
    this.shownCursor = judge(cursorItem, this.cursor)
  }

  sendAll () {
    const { window } = this
    window.shown = range(0, window.size).map(slot => window.get(slot))
    this.shownCursor = this.cursor
    this.player.send('window_items', { windowId: window.id, stateId: ++window.stateId, items: window.shown.map(toSlot), carriedItem: toSlot(this.cursor) })
  }

  sendChanges () {
    const { player } = this
    const { cell, kind } = this.window
    if (cell && (player.level.block(cell).name !== kind || distanceToBox(player.eyes, cubeAt(cell)) > 8.5)) this.close(true)
    const { window } = this
    for (let slot = 0; slot < window.size; slot++) {
      const item = window.get(slot)
      if (!same(window.shown[slot], item)) player.send('set_slot', { windowId: window.id, stateId: ++window.stateId, slot, item: toSlot(item) })
      window.shown[slot] = item
    }
    if (!same(this.shownCursor, this.cursor)) player.send('set_cursor_item', { contents: toSlot(this.cursor) })
    this.shownCursor = this.cursor
    const numbers = window.gauges ?? gauges(window.cell && containerAt(player.level, window.cell))
    numbers.forEach((value, property) => {
      if (window.shownGauges[property] !== value) player.send('craft_progress_bar', { windowId: window.id, property, value })
      window.shownGauges[property] = value
    })
  }
}

module.exports = { Inventory, HOTBAR, OFF_HAND, range }
