// Errors for what mineflayer has and this API has not, each naming the nearest thing that works.
const { ask } = require('./host.cjs')

/** What to use instead, by name. @type {[RegExp, string][]} */
const INSTEAD = [
  [/^(craft|recipes(For|All)?)$/, 'await craftItem(bot, name, times) or tools.craft({item, count})'],
  [/^openFurnace$/, 'await smeltItem(bot, name, fuel, count)'],
  [/^(open(Chest|Container|Block)|transfer)$|(From|Into)Chest$|InsideChest$/, 'await tools.chest({x, y, z, put, take})'],
  [/^(addListener|awaitMessage)$/, 'bot.on or bot.once'],
  [/^(openVillager|trade)$/, 'await tools.trade({buy, sell, count})'],
  [/^(openAnvil|openEnchantmentTable)$/, 'await tools.anvil({item, add, name}) or tools.enchant({item})'],
  [/^(mount|moveVehicle|placeEntity)$/, 'await tools.sail({x, z})'],
  [/^(currentWindow|closeWindow|clickWindow)$/, 'await tools.window({clicks, close})'],
  [/ControlStates?$|^controlState$/, 'await tools.act_move({direction, ticks, sprint, jump, sneak}) or tools.act_jump()'],
  [/^(setQuickBarSlot|moveSlotItem|unequip|armorManager)$/, 'await bot.equip(item, destination)'],
  [/^(creative|setBlock)$/, 'await tools.obtain({item, count}) and tools.build({blocks})'],
  [/^(raycast|getBlock|blockAtCursor|blockInSight|canSeeBlock)$/, 'bot.blockAt(position) or bot.findBlocks(options)'],
  [/^(entityAtCursor|findPlayers?)$/, 'bot.nearestEntity(filter) or bot.players'],
  [/^(getPathTo|getPathFromTo)$/, 'await tools.act_plan_path({x, y, z})'],
  [/^(autoEat|eat)$/, 'await tools.eat() or bot.consume()'],
  [/^(experience|oxygenLevel|foodSaturation|isRaining|isSleeping)$/, 'await tools.status()'],
  [/^(tool|bestHarvestTool|digTime)$/, 'await bot.dig(block), which picks the tool'],
  [/^(Goal\w+)$/, 'GoalBlock, GoalNear, GoalXZ, GoalNearXZ, GoalFollow, GoalGetToBlock or GoalLookAtBlock'],
  [/^(fetch|process|fs|Buffer|XMLHttpRequest|WebSocket|window|document)$/, 'tools: a script has no files, network or environment']
]

/** Names that the language itself probes for. */
const PROBED = ['then', 'toJSON', 'prototype', 'inspect', 'asymmetricMatch']

/** A sentence with a leading space. @param {string} name @param {string[]} supported @returns {string} */
function advice (name, supported) {
  const instead = INSTEAD.find(([pattern]) => pattern.test(name))?.[1]
  if (instead) return ` Use ${instead}.`
  return ask('suggest', { typed: name, among: supported }) || ' Call script_api for what there is.'
}

/**
 * Makes reading a missing member an error.
 * @template {object} T
 * @param {string} label
 * @param {T} object
 * @param {object} supported Where to look for a name to suggest.
 * @returns {T}
 */
function strict (label, object, supported = object) {
  return new Proxy(object, {
    get (target, name, receiver) {
      if (typeof name === 'symbol' || name in target || PROBED.includes(name)) return Reflect.get(target, name, receiver)
      throw new TypeError(`${label}.${name} is not supported.${advice(name, Object.getOwnPropertyNames(supported))}`)
    }
  })
}

module.exports = { strict, advice }
