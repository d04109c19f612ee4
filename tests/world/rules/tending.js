// What a held item does to the block that is clicked, short of being placed against it.
const { data, STEP, stateOf, changed, isAir } = require('../data')
const { plus } = require('../space')
const { growSapling } = require('./growth')
const { CROPS, stack, worn } = require('./items')
const { lightPortal } = require('./portals')

const SMOKE_HEIGHT = 5

function till ({ level, cell, block, face }) {
  if (!/^(dirt|grass_block|dirt_path)$/.test(block.name) || face === 'down' || !isAir(level.block(plus(cell, STEP.up)))) return false
  level.set(cell, stateOf('farmland'))
  return true
}

/** With a shield in the other hand, the click raises that instead. */
function strip ({ player, level, cell, block }) {
  const hasShield = player.inventory.slots[player.inventory.handSlot('off_hand')]?.name === 'shield'
  if (!data.blocksByName[`stripped_${block.name}`] || (hasShield && !player.sneaking)) return false
  level.set(cell, stateOf(`stripped_${block.name}`, block.properties))
  return true
}

function strikeSpark ({ level, cell, face }) {
  const spot = plus(cell, STEP[face])
  if (!isAir(level.block(spot))) return false
  if (!lightPortal(level, spot)) level.set(spot, stateOf('fire'))
  return true
}

/** There are no bees, so their anger at a nest with no smoke under it is noted as a refusal. */
function takeHoney ({ player, level, cell, block }) {
  if (block.properties.honey_level !== '5') return false
  const isSmoked = Array.from({ length: SMOKE_HEIGHT }, (_, i) => level.block(plus(cell, [0, -1 - i, 0]))).some(below => below.name.endsWith('campfire'))
  if (!isSmoked) player.refuse(`angered the bees at ${cell}`)
  level.set(cell, changed(block, { honey_level: 0 }))
  return true
}

function shear (use) {
  const { level, cell, block, face } = use
  const drop = item => level.world.drop(level, plus(plus(cell, [0.5, 0.3, 0.5]), STEP[face].map(v => v * 0.7)), item)
  if (block.name === 'pumpkin') {
    level.set(cell, stateOf('carved_pumpkin'))
    return drop(stack('pumpkin_seeds', 4))
  }
  return takeHoney(use) && drop(stack('honeycomb', 3))
}

function fertilise ({ level, cell, block }) {
  const { random } = level.world
  if (block.name.endsWith('_sapling') && 'stage' in block.properties) {
    if (random() < 0.45) growSapling(level, cell, block)
    return true
  }
  const ripe = CROPS[block.name]?.[1]
  if (!(Number(block.properties.age) < ripe)) return false
  const stages = Math.floor((2 + Math.floor(random() * 4)) / (block.name === 'beetroots' ? 3 : 1))
  level.set(cell, changed(block, { age: Math.min(ripe, Number(block.properties.age) + stages) }))
  return true
}

/** Each gives whether it worked. */
const TOOLS = [[/_hoe$/, till], [/_axe$/, strip], [/^flint_and_steel$/, strikeSpark], [/^shears$/, shear]]

/** Returns whether the item in `slot` worked on the block. */
function tend (player, slot, cell, face) {
  const { level, inventory } = player
  const item = inventory.slots[slot]
  const use = { player, level, cell, face, block: level.block(cell) }
  if (TOOLS.find(([kind]) => kind.test(item.name))?.[1](use)) inventory.slots[slot] = worn(item, 1, player)
  else if (item.name === 'bone_meal' && fertilise(use)) inventory.useUp(slot)
  else if (item.name === 'glass_bottle' && takeHoney(use)) inventory.exchange(slot, stack('honey_bottle'))
  else return false
  return true
}

/** Returns whether it was a bush with berries on it. */
function pickBerries ({ level, world }, cell, block) {
  if (block.name !== 'sweet_berry_bush' || Number(block.properties.age) < 2) return false
  world.drop(level, plus(cell, [0.5, 0.5, 0.5]), stack('sweet_berries', Number(block.properties.age) - 1 + Math.floor(world.random() * 2)))
  level.set(cell, changed(block, { age: 1 }))
  return true
}

module.exports = { tend, pickBerries }
