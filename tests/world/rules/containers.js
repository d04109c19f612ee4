// What chests, barrels and furnaces hold, and how a furnace burns.
const { changed } = require('../data')
const { stack, sized } = require('./items')
const { brewOneTick } = require('./potions')
const { smelted, burnTicks } = require('./recipes')

const SLOT_COUNTS = { chest: 27, trapped_chest: 27, barrel: 27, furnace: 3, blast_furnace: 3, smoker: 3, brewing_stand: 5 }
const COOK_TICKS = 200

/** Null if the block holds nothing. */
function containerAt (level, cell) {
  const kind = level.block(cell).name
  if (!(kind in SLOT_COUNTS)) return null
  if (!level.containers.has(String(cell))) {
    level.containers.set(String(cell), { kind, cell, slots: Array(SLOT_COUNTS[kind]).fill(null), burn: 0, burnTotal: 0, cooked: 0 })
  }
  return level.containers.get(String(cell))
}

function burnOneTick (furnace) {
  const { slots } = furnace
  const [input, fuel, output] = slots
  const product = smelted(input, furnace.kind)
  const canCook = product && (!output || (output.name === product && output.count < 64))
  if (furnace.burn > 0) furnace.burn--
  if (furnace.burn === 0 && canCook && burnTicks(fuel) > 0) {
    furnace.burn = furnace.burnTotal = burnTicks(fuel)
    slots[1] = sized(fuel, fuel.count - 1)
  }
  furnace.cooked = furnace.burn > 0 && canCook ? furnace.cooked + 1 : 0
  if (furnace.cooked < COOK_TICKS) return
  furnace.cooked = 0
  slots[0] = sized(input, input.count - 1)
  slots[2] = stack(product, (output?.count ?? 0) + 1)
}

function tickFurnaces (level, speed) {
  for (const furnace of level.containers.values()) {
    if (furnace.kind === 'brewing_stand') for (let i = 0; i < speed; i++) brewOneTick(furnace)
    if (furnace.slots.length !== 3) continue
    // A blast furnace and a smoker cook, and burn their fuel, twice as fast.
    for (let i = 0; i < speed * (furnace.kind === 'furnace' ? 1 : 2); i++) burnOneTick(furnace)
    level.set(furnace.cell, changed(level.block(furnace.cell), { lit: furnace.burn > 0 }))
  }
}

/** The numbers that a container's window shows. */
function gauges (container) {
  if (container?.kind === 'brewing_stand') return [container.cooked, container.burn]
  return container?.slots.length === 3 ? [container.burn, container.burnTotal, container.cooked, COOK_TICKS] : []
}

module.exports = { containerAt, tickFurnaces, gauges }
