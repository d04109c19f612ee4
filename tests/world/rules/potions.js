// Potions, and what brews them.
const { stack, sized } = require('./items')

/** In the order of the game's registry. */
const POTIONS = ('water mundane thick awkward night_vision long_night_vision invisibility long_invisibility leaping long_leaping strong_leaping ' +
  'fire_resistance long_fire_resistance swiftness long_swiftness strong_swiftness slowness long_slowness strong_slowness turtle_master ' +
  'long_turtle_master strong_turtle_master water_breathing long_water_breathing healing strong_healing harming strong_harming poison long_poison ' +
  'strong_poison regeneration long_regeneration strong_regeneration strength long_strength strong_strength weakness long_weakness luck ' +
  'slow_falling long_slow_falling wind_charged weaving oozing infested').split(' ')
const FROM_WATER = { nether_wart: 'awkward', glowstone_dust: 'thick', redstone: 'mundane', fermented_spider_eye: 'weakness' }
/** In water, each of these gives a mundane potion. */
const STARTERS = { sugar: 'swiftness', rabbit_foot: 'leaping', glistering_melon_slice: 'healing', spider_eye: 'poison', ghast_tear: 'regeneration', blaze_powder: 'strength', magma_cream: 'fire_resistance', breeze_rod: 'wind_charged', slime_block: 'oozing', stone: 'infested', cobweb: 'weaving' }
const FROM_AWKWARD = { ...STARTERS, golden_carrot: 'night_vision', pufferfish: 'water_breathing', turtle_helmet: 'turtle_master', phantom_membrane: 'slow_falling' }
const CORRUPTED = { night_vision: 'invisibility', leaping: 'slowness', swiftness: 'slowness', healing: 'harming', poison: 'harming' }
const BREWING_TICKS = 400
const [INGREDIENT, FUEL] = [3, 4]

function potion (name, bottle = 'potion') {
  return stack(bottle, 1, 0, [{ type: 'potion_contents', data: { potionId: POTIONS.indexOf(name), customEffects: [] } }])
}

const potionIn = item => POTIONS[item?.components.find(component => component.type === 'potion_contents')?.data.potionId]

function mixture (base, ingredient) {
  if (base === 'water') return FROM_WATER[ingredient] ?? (ingredient in STARTERS ? 'mundane' : undefined)
  if (base === 'awkward') return FROM_AWKWARD[ingredient]
  return { redstone: `long_${base}`, glowstone_dust: `strong_${base}`, fermented_spider_eye: CORRUPTED[base] }[ingredient]
}

/** Null if the ingredient does nothing to it. */
function brewed (bottle, ingredient) {
  const base = potionIn(bottle)
  if (!base) return null
  if (ingredient === 'gunpowder' && bottle.name === 'potion') return potion(base, 'splash_potion')
  return POTIONS.includes(mixture(base, ingredient)) ? potion(mixture(base, ingredient), bottle.name) : null
}

function brewOneTick (stand) {
  const { slots } = stand
  if (stand.burn === 0 && slots[FUEL]) {
    stand.burn = 20
    slots[FUEL] = sized(slots[FUEL], slots[FUEL].count - 1)
  }
  const results = slots.slice(0, 3).map(bottle => brewed(bottle, slots[INGREDIENT]?.name))
  if (!results.some(Boolean)) return Object.assign(stand, { cooked: 0 })
  if (stand.cooked === 0) return stand.burn > 0 && Object.assign(stand, { burn: stand.burn - 1, cooked: BREWING_TICKS })
  if (--stand.cooked > 0) return
  results.forEach((result, slot) => { slots[slot] = result ?? slots[slot] })
  slots[INGREDIENT] = sized(slots[INGREDIENT], slots[INGREDIENT].count - 1)
}

module.exports = { potion, potionIn, brewOneTick }
