// A right click on a creature, and what animals do of their own accord.
const { plus, distance, distanceToBox, cellOf, boxAt, grown } = require('../space')
const { stack, worn } = require('./items')

const REACH = 6
const LOVE_TICKS = 600
const BREEDING_REST_TICKS = 6000
const COURTING_TICKS = 60
const TEMPT_RANGE = 10
const [LEASH_PULLS, LEASH_SNAPS] = [6, 12]
const EVENT = { refusedTaming: 6, tamed: 7, love: 18 }
const SHORN = 0x10
const COLOURS = 'white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black'.split(' ')
/** The game's `*_food` tags. */
const FEED = { cow: /^wheat$/, mooshroom: /^wheat$/, sheep: /^wheat$/, goat: /^wheat$/, pig: /^(carrot|potato|beetroot)$/, chicken: /_seeds$|^pitcher_pod$/, rabbit: /^((golden_)?carrot|dandelion)$/ }
const TREATS = { wolf: /^bone$/, cat: /^(cod|salmon)$/ }

const signal = (mob, entityStatus) => mob.broadcast('entity_status', { entityId: mob.id, entityStatus })
const isInLove = mob => mob.world.age < mob.loveUntil

function setFleece (sheep, colour, shorn) {
  Object.assign(sheep, { colour, shorn })
  sheep.setMetadata('wool', 'byte', COLOURS.indexOf(colour) | (shorn ? SHORN : 0))
}

function setLeash (mob, holder) {
  if (!holder) mob.world.drop(mob.level, mob.position, stack('lead'))
  mob.holder = holder
  mob.broadcast('attach_entity', { entityId: mob.id, vehicleId: holder?.id ?? 0 })
}

function feed (player, slot, mob) {
  if (!mob.baby && (isInLove(mob) || mob.world.age < mob.restUntil)) return
  player.inventory.useUp(slot)
  if (mob.baby) return
  mob.loveUntil = mob.world.age + LOVE_TICKS
  signal(mob, EVENT.love)
}

function offerTreat (player, slot, mob) {
  player.inventory.useUp(slot)
  const isTamed = mob.world.random() < 1 / 3
  if (isTamed) mob.tame(player)
  signal(mob, isTamed ? EVENT.tamed : EVENT.refusedTaming)
}

function shear (player, slot, sheep) {
  if (sheep.shorn || sheep.baby) return
  setFleece(sheep, sheep.colour, true)
  sheep.world.drop(sheep.level, plus(sheep.position, [0, 1, 0]), stack(`${sheep.colour}_wool`, 1 + Math.floor(sheep.world.random() * 3)))
  player.inventory.slots[slot] = worn(player.inventory.slots[slot], 1, player)
}

/** Returns whether this world has a rule for it. */
function interact (player, slot, mob) {
  const { inventory } = player
  const kind = mob.type.name
  const held = inventory.slots[slot]?.name ?? ''
  const dye = held.match(/^(\w+)_dye$/)?.[1]
  if (mob.holder === player) {
    setLeash(mob, null)
  } else if (held === 'lead' && mob.type.type === 'animal' && !mob.holder) {
    inventory.useUp(slot)
    setLeash(mob, player)
  } else if (/^(villager|wandering_trader)$/.test(kind)) {
    if (mob.offers.length > 0) inventory.openWindow('merchant', { merchant: mob })
  } else if (FEED[kind]?.test(held)) {
    feed(player, slot, mob)
  } else if (TREATS[kind]?.test(held) && !mob.owner) {
    offerTreat(player, slot, mob)
  } else if (held === 'bucket' && /^(cow|mooshroom|goat)$/.test(kind) && !mob.baby) {
    inventory.exchange(slot, stack('milk_bucket'))
  } else if (held === 'shears' && kind === 'sheep') {
    shear(player, slot, mob)
  } else if (dye && kind === 'sheep' && !mob.shorn) {
    if (dye !== mob.colour) inventory.useUp(slot)
    setFleece(mob, dye, false)
  } else if (held === 'brush' && kind === 'armadillo') {
    mob.world.drop(mob.level, mob.position, stack('armadillo_scute'))
    inventory.slots[slot] = worn(inventory.slots[slot], 16, player)
  } else {
    return false
  }
  return true
}

function court (mob) {
  const { world } = mob
  const mate = [...world.entities.values()].find(other => other !== mob && other.type === mob.type && isInLove(other) && distance(other.position, mob.position) <= 8)
  mob.courted = mate ? (mob.courted ?? 0) + 1 : 0
  if (!mate || mob.courted < COURTING_TICKS || distance(mate.position, mob.position) >= 3) return mate
  for (const parent of [mob, mate]) Object.assign(parent, { loveUntil: 0, courted: 0, restUntil: world.age + BREEDING_REST_TICKS })
  world.summon(mob.level, mob.type.name, mob.position, { baby: true })
}

/** Whom an animal walks towards, and how near it goes: its mate, whoever leads it, or whoever holds its food. */
function attraction (mob) {
  const gapTo = other => other.level === mob.level && mob.world.entities.has(other.id) ? distance(other.position, mob.position) : Infinity
  if (mob.holder && gapTo(mob.holder) > LEASH_SNAPS) setLeash(mob, null)
  const mate = isInLove(mob) && court(mob)
  if (mate) return [mate, 1.5]
  if (mob.holder) return [mob.holder, 2, gapTo(mob.holder) > LEASH_PULLS]
  const tempter = mob.world.players.find(player => FEED[mob.type.name]?.test(player.inventory.held?.name ?? '') && gapTo(player) <= TEMPT_RANGE)
  return tempter ? [tempter, 2.5] : null
}

/** The middle of the next cell on a shortest walk, found breadth first. A fence is too high to jump. */
function nextStep (mob, goal) {
  const fits = ([x, y, z]) => mob.level.obstacles(grown(boxAt([x + 0.5, y + 0.2, z + 0.5], 0.6, 1), -0.01)).length === 0
  const landing = ([x, y, z]) => [y, y + 1, y - 1].map(height => [x, height, z]).find(cell => fits(cell) && !fits(plus(cell, [0, -1, 0])))
  const start = cellOf(plus(mob.position, [0, 0.2, 0]))
  const seen = new Set([String(start)])
  const queue = [{ cell: start }]
  for (const { cell, first } of queue) {
    if (distance(plus(cell, [0.5, 0, 0.5]), goal) < 1 || seen.size > 400) return first && seen.size <= 400 ? plus(first, [0.5, 0, 0.5]) : goal
    for (const next of [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]].map(step => landing(plus(cell, step)))) {
      if (next && !seen.has(String(next)) && seen.add(String(next))) queue.push({ cell: next, first: first ?? next })
    }
  }
  return goal
}

const packets = {
  use_entity (player, { target, hand }) {
    const mob = player.world.entities.get(target)
    // It may have died while the packet was on its way.
    if (mob?.level !== player.level || mob.health <= 0 || player.gameMode === 'spectator') return
    const slot = player.inventory.handSlot(hand)
    const act = `used ${player.inventory.slots[slot]?.name ?? 'a hand'} on ${mob.label}`
    if (distanceToBox(player.eyes, mob.box) > REACH) player.refuse(`${act}, but it is out of reach`)
    else if (mob.board) mob.board(player)
    else if (!interact(player, slot, mob)) player.refuse(`${act}, but this world has no rule for that`)
  }
}

module.exports = { COLOURS, packets, setFleece, attraction, nextStep }
