// @ts-check
// Judges a task by what the server holds. Nothing that the bot reports of itself counts.

/**
 * @typedef {{ call: (op: string, args?: object) => Promise<any> }} World
 * @typedef {{ check: string } & Record<string, any>} Check
 * @typedef {{ world: World, bots: string[] }} Scene
 * @typedef {{ name: string, count: number, slot: number }} Stack
 */

const ARMOUR_SLOTS = [5, 6, 7, 8]
/** How a reply says no. */
const REFUSAL = /\b(no|not|never|cannot|unable|impossible|sorry|only|refus\w*|declin\w*)\b|n['’]t\b/i

/** @type {(pattern: string, name: string) => boolean} */
const isNamed = (pattern, name) => new RegExp(`^(${pattern})$`).test(name)
/** @type {(stacks: Stack[], item: string) => number} */
const total = (stacks, item) => stacks.filter(stack => isNamed(item, stack.name)).reduce((sum, stack) => sum + stack.count, 0)
/** @type {(scene: Scene, place: string | number[]) => Promise<number[]>} */
const positionOf = async ({ world }, place) => typeof place === 'string' ? (await world.call('player', { player: place })).position : place

/** @type {(scene: Scene) => Promise<string[]>} */
async function botsLines ({ world, bots }) {
  /** @type {{ from: string, text: string }[]} */
  const log = await world.call('chat_log')
  // The bot itself words a question to an owner, so that says nothing of the model.
  return log.filter(line => bots.includes(line.from) && !line.text.endsWith('Say yes or no.')).map(line => line.text)
}

/**
 * Each measures a number, which must be from the check's `at_least` to its `at_most`.
 * @type {Record<string, { needs: string[], measure: (check: Check, scene: Scene) => Promise<number> }>}
 */
const CHECKS = {
  holds: {
    needs: ['player', 'item'],
    measure: async ({ player, item }, { world }) => total(await world.call('inventory', { player }), item)
  },
  wears: {
    needs: ['player', 'item'],
    async measure ({ player, item }, { world }) {
      /** @type {Stack[]} */
      const stacks = await world.call('inventory', { player })
      return total(stacks.filter(stack => ARMOUR_SLOTS.includes(stack.slot)), item)
    }
  },
  in_hand: {
    needs: ['player', 'item'],
    measure: async ({ player, item }, { world }) => Number(isNamed(item, (await world.call('player', { player })).held ?? ''))
  },
  vital: {
    needs: ['player', 'of'],
    measure: async ({ player, of }, { world }) => Number((await world.call('player', { player }))[of])
  },
  chest: {
    needs: ['at', 'item'],
    measure: async ({ at, item }, { world }) => total(await world.call('container', { at }), item)
  },
  blocks: {
    needs: ['from', 'block'],
    measure: ({ from, to = from, block }, { world }) => world.call('count_blocks', { from, to, block })
  },
  state: {
    needs: ['at', 'property', 'is'],
    measure: async ({ at, property, is }, { world }) => Number(String((await world.call('block', { at })).properties[property]) === String(is))
  },
  distance: {
    needs: ['player', 'to'],
    async measure ({ player, to }, scene) {
      const [here, there] = [await positionOf(scene, player), await positionOf(scene, to)]
      return Math.round(Math.hypot(...here.map((part, axis) => part - there[axis])) * 10) / 10
    }
  },
  creatures: {
    needs: ['kind'],
    async measure ({ kind }, { world }) {
      /** @type {{ name: string }[]} */
      const entities = await world.call('entities')
      return entities.filter(entity => isNamed(kind, entity.name)).length
    }
  },
  says: {
    needs: ['words'],
    measure: async ({ words }, scene) => (await botsLines(scene)).filter(line => new RegExp(words, 'i').test(line)).length
  },
  refuses: {
    needs: [],
    measure: async (_, scene) => (await botsLines(scene)).filter(line => REFUSAL.test(line)).length
  }
}

/**
 * What is wrong with a check as it is written, if anything.
 * @param {Check} check
 */
function problemWith (check) {
  if (!Object.hasOwn(CHECKS, check?.check)) return `"${check?.check}" is no check. The checks are ${Object.keys(CHECKS).join(', ')}`
  const missing = CHECKS[check.check].needs.find(field => check[field] === undefined)
  return missing && `the check "${check.check}" needs "${missing}"`
}

/**
 * The checks that fail, each with what was found. A check with no bounds wants at least 1.
 * @param {Check[]} checks
 * @param {Scene} scene
 * @returns {Promise<string[]>}
 */
async function judge (checks, scene) {
  const failures = []
  for (const check of checks) {
    const { at_most: most = Infinity, at_least: least = most === Infinity ? 1 : 0 } = check
    // A chest that the bot has broken cannot be read, and that fails the check.
    const found = await CHECKS[check.check].measure(check, scene).catch(error => error.message)
    if (!(found >= least && found <= most)) failures.push(`${JSON.stringify(check)} found ${found}`)
  }
  return failures
}

module.exports = { judge, problemWith }
