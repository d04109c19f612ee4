// Effects, and the attributes that effects, enchantments and sprinting change.
const { data, bare } = require('../data')
const { enchantmentLevel } = require('./enchantments')

const [ADD, MULTIPLY_TOTAL] = [0, 2]
const HEAD = 5
const BASES = { 'generic.movement_speed': Math.fround(0.1), 'generic.attack_speed': 4, mining_efficiency: 0, submerged_mining_speed: 0.2 }
/** The attribute that each level of an effect scales, and by how much. */
const EFFECT_MODIFIERS = {
  speed: ['generic.movement_speed', 0.2],
  slowness: ['generic.movement_speed', -0.15],
  haste: ['generic.attack_speed', 0.1],
  mining_fatigue: ['generic.attack_speed', -0.1]
}
const SHOWN_WITH_ICON = 6
const ENDLESS = -1

function effectId (name) {
  const effect = data.effectsArray.find(effect => effect.name.toLowerCase() === name.replaceAll('_', ''))
  if (!effect) throw new Error(`no effect is named ${name}`)
  return effect.id
}

/** 0 without the effect. */
const effectLevel = (player, name) => player.effects.get(name)?.level ?? 0

/** Level 0 takes the effect away. With no `ticks` it never ends. */
function setEffect (player, name, level, ticks) {
  const about = { entityId: player.id, effectId: effectId(bare(name)) }
  if (level === 0) {
    player.effects.delete(bare(name))
    return player.send('remove_entity_effect', about)
  }
  player.effects.set(bare(name), { level, until: player.world.age + (ticks ?? Infinity) })
  player.send('entity_effect', { ...about, amplifier: level - 1, duration: ticks ?? ENDLESS, flags: SHOWN_WITH_ICON })
}

function tickEffects (player) {
  for (const [name, { until }] of player.effects) if (player.world.age >= until) setEffect(player, name, 0)
}

function modifiersOf (player, attribute) {
  const modifiers = []
  const add = (on, id, amount, operation) => on === attribute && amount !== 0 && modifiers.push({ uuid: `minecraft:${id}`, amount, operation })
  for (const [name, [on, perLevel]] of Object.entries(EFFECT_MODIFIERS)) add(on, `effect.${name}`, perLevel * effectLevel(player, name), MULTIPLY_TOTAL)
  const efficiency = enchantmentLevel(player.inventory.held, 'efficiency')
  add('mining_efficiency', 'enchantment.efficiency/mainhand', efficiency > 0 ? efficiency ** 2 + 1 : 0, ADD)
  add('submerged_mining_speed', 'enchantment.aqua_affinity/head', 4 * enchantmentLevel(player.inventory.slots[HEAD], 'aqua_affinity'), MULTIPLY_TOTAL)
  add('generic.movement_speed', 'sprinting', player.sprinting ? 0.3 : 0, MULTIPLY_TOTAL)
  return modifiers
}

function attributeValue (player, attribute) {
  const modifiers = modifiersOf(player, attribute)
  const added = modifiers.filter(({ operation }) => operation === ADD).reduce((value, { amount }) => value + amount, BASES[attribute])
  return Math.max(0, modifiers.filter(({ operation }) => operation === MULTIPLY_TOTAL).reduce((value, { amount }) => value * (1 + amount), added))
}

/** Tells a client of each of its attributes that has changed. */
function sendAttributes (player) {
  if (!player.client) return
  for (const [key, value] of Object.entries(BASES)) {
    const modifiers = modifiersOf(player, key)
    const shown = JSON.stringify(modifiers)
    if (shown !== (player.shownAttributes[key] ?? '[]')) player.send('entity_update_attributes', { entityId: player.id, properties: [{ key, value, modifiers }] })
    player.shownAttributes[key] = shown
  }
}

module.exports = { effectLevel, setEffect, tickEffects, attributeValue, sendAttributes }
