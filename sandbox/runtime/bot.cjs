// mineflayer's bot. Each action is one tool call, so it ends when the server has confirmed it.
const { snapshot } = require('./host.cjs')
const { call, cancel, sleep, traced } = require('./loop.cjs')
const { blockAt, findBlock, findBlocks } = require('./blocks.cjs')
const { mcData, entry } = require('./data.cjs')
const { me, entities, players, nearestEntity, idOf } = require('./entities.cjs')
const { on, once, off } = require('./events.cjs')
const { pathfinder } = require('./goals.cjs')
const { inventory, heldItem } = require('./inventory.cjs')
const { strict } = require('./strict.cjs')
const { Vec3, point, cell } = require('./vec3.cjs')

const EYE_HEIGHT = 1.62
const REACH = 4.5
const TICK_MS = 50

/**
 * @template {any[]} A
 * @param {string} tool
 * @param {(...args: A) => object} input
 * @returns {(...args: A) => Promise<void>}
 */
const action = (tool, input) => traced(async (/** @type {A} */ ...args) => { await call(tool, input(...args)) })

/** @param {unknown} item */
const itemName = item => entry('items', item).name

const eyes = () => me().position.offset(0, EYE_HEIGHT, 0)

/** @param {number} yaw @param {number} pitch */
const heading = (yaw, pitch) => new Vec3(-Math.sin(yaw), 0, -Math.cos(yaw)).scale(Math.cos(pitch)).translate(0, Math.sin(pitch), 0)

const bot = strict('bot', {
  version: '26.1',
  registry: mcData,
  world: strict('bot.world', { getBlock: blockAt }),
  inventory,
  pathfinder,
  get username () { return me().username },
  get entity () { return me() },
  get entities () { return entities() },
  get players () { return players() },
  get health () { return snapshot().health },
  get food () { return snapshot().food },
  get heldItem () { return heldItem() },
  get game () { return { dimension: snapshot().dimension, gameMode: snapshot().game_mode } },
  get time () { return { timeOfDay: snapshot().time_of_day, isDay: snapshot().time_of_day < 13000 } },

  on,
  once,
  removeListener: off,
  off,

  blockAt,
  findBlock,
  findBlocks,
  nearestEntity,
  /** @param {any} block */
  canDigBlock: block => Boolean(block?.diggable) && point(block).offset(0.5, 0.5, 0.5).distanceTo(eyes()) <= REACH,

  dig: action('dig_block', cell),
  stopDigging: () => cancel(['dig_block']),
  placeBlock: action('act_place_against', (reference, face) => ({ ...cell(reference), face: cell(face) })),
  activateBlock: action('use_block', cell),
  activateEntity: action('use_item', entity => ({ item: heldItem()?.name, target: String(idOf(entity)) })),
  useOn: action('use_item', entity => ({ item: heldItem()?.name, target: String(idOf(entity)) })),
  fish: action('fish', () => ({})),
  equip: action('act_equip', (item, destination) => ({ item: itemName(item), destination })),
  consume: action('eat', () => ({ item: heldItem()?.name })),
  toss: action('drop', (item, _metadata, count) => ({ item: itemName(item), count: count ?? 1 })),
  tossStack: action('drop', item => ({ item: itemName(item), count: item.count })),
  attack: action('act_attack_entity', entity => ({ entity: idOf(entity) })),
  lookAt: action('act_look_at', point),
  look: action('act_look_at', (yaw, pitch) => point(eyes().add(heading(yaw, pitch).scale(16)))),
  activateItem: action('act_use_item', offHand => ({ off_hand: Boolean(offHand) })),
  deactivateItem: action('act_release_item', () => ({})),
  sleep: action('sleep', () => ({})),
  chat: action('say', message => ({ message: String(message) })),
  whisper: action('say', (to, message) => ({ message: String(message), to })),
  /** A timer, so that a script can watch an action that it has not awaited. @param {number} ticks */
  waitForTicks: ticks => sleep(ticks * TICK_MS),
  loadPlugin () {},

  collectBlock: strict('bot.collectBlock', {
    collect: traced(async (/** @type {any} */ targets) => {
      for (const block of [targets].flat()) await call('dig_block', cell(block))
    })
  }),
  pvp: strict('bot.pvp', {
    attack: action('attack', entity => ({ target: entity?.username ?? entity?.name })),
    stop: () => cancel(['attack'])
  })
})

module.exports = { bot }
