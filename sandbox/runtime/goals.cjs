// mineflayer-pathfinder's goals, on the bot's own walking.
const { call, cancel, isCalling, traced } = require('./loop.cjs')
const { blockAt } = require('./blocks.cjs')
const { idOf } = require('./entities.cjs')
const { strict } = require('./strict.cjs')
const { cell } = require('./vec3.cjs')

const WALKS = ['move_to', 'act_goto_xz', 'act_goto_entity', 'act_reach']
/** Takes in the blocks around one, and those a step up or down from them. */
const BESIDE = 1.5

/** The method that gives a goal's tool call. */
const route = Symbol('route')

/** @typedef {[tool: string, input: object]} Route */

class GoalNear {
  /** @param {number} x @param {number} y @param {number} z @param {number} range */
  constructor (x, y, z, range = 1) { Object.assign(this, cell({ x, y, z }), { range }) }
  /** @returns {Route} */
  [route] () { return ['move_to', { ...this }] }
}

class GoalGetToBlock extends GoalNear {
  /** @param {number} x @param {number} y @param {number} z */
  constructor (x, y, z) { super(x, y, z, BESIDE) }
}

class GoalBlock {
  /** @param {number} x @param {number} y @param {number} z */
  constructor (x, y, z) { Object.assign(this, cell({ x, y, z })) }
  /** @returns {Route} */
  [route] () { return ['move_to', { ...this, range: blockAt(this)?.boundingBox === 'block' ? BESIDE : 0 }] }
}

class GoalNearXZ {
  /** @param {number} x @param {number} z @param {number} range */
  constructor (x, z, range = 1) {
    const column = cell({ x, y: 0, z })
    this.x = column.x
    this.z = column.z
    this.range = range
  }

  /** The goal is a column of blocks, and the tool takes a point. @returns {Route} */
  [route] () { return ['act_goto_xz', { x: this.x + 0.5, z: this.z + 0.5, range: this.range }] }
}

class GoalXZ extends GoalNearXZ {
  /** @param {number} x @param {number} z */
  constructor (x, z) { super(x, z, 0) }
}

class GoalFollow {
  /** @param {unknown} entity @param {number} range */
  constructor (entity, range = 2) {
    idOf(entity)
    this.entity = entity
    this.range = range
  }

  /** @returns {Route} */
  [route] () { return ['act_goto_entity', { entity: idOf(this.entity), range: this.range }] }
}

class GoalLookAtBlock {
  /** @param {unknown} position */
  constructor (position) { Object.assign(this, cell(position)) }
  /** @returns {Route} */
  [route] () { return ['act_reach', { ...this }] }
}

/** Only `canDig` counts. The rest is here so that the usual preamble runs. */
class Movements {
  canDig = true
  /** @type {number[]} */
  scafoldingBlocks = []
  blocksToAvoid = new Set()
  blocksCantBreak = new Set()
}

let movements = new Movements()

/** Calls one of the `WALKS`, within what the script's movements allow. @param {string} tool @param {object} input */
const walk = (tool, input) => call(tool, movements?.canDig === false ? { ...input, plain: true } : input)

const goto = traced(async (/** @type {any} */ goal) => {
  if (!goal?.[route]) throw new TypeError('goto takes a goal, such as new GoalNear(x, y, z, 1).')
  const [tool, input] = goal[route]()
  await walk(tool, input)
})

const stop = () => cancel(WALKS)

const pathfinder = strict('bot.pathfinder', {
  goto,
  stop,
  /** @param {unknown} goal */
  setGoal (goal) {
    stop()
    if (goal) goto(goal).catch(error => { if (error.kind !== 'cancelled') throw error })
  },
  isMoving: () => isCalling(WALKS),
  /** @param {Movements} chosen */
  setMovements (chosen) { movements = chosen }
})

const goals = { GoalBlock, GoalNear, GoalXZ, GoalNearXZ, GoalFollow, GoalGetToBlock, GoalLookAtBlock }

module.exports = { pathfinder, goals, Movements, walk }
