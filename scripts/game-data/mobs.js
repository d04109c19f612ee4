// Entities, with the drops of those that can be hunted.
const { data, loot } = require('./source')

/**
 * Mean drops, the rough seconds that finding one takes, and where (the overworld unless named).
 * With no time, it is hunted only when in sight.
 * @type {Record<string, [Record<string, number>, number?, string?]>}
 */
const PREY = {
  cow: [{ beef: 2, leather: 1 }, 90],
  pig: [{ porkchop: 2 }, 90],
  sheep: [{ mutton: 1.5, white_wool: 0.82 }, 90],
  chicken: [{ chicken: 1, feather: 1 }, 90],
  rabbit: [{ rabbit: 1, rabbit_hide: 0.5, rabbit_foot: 0.1 }, 400],
  armadillo: [{}, 600],
  mooshroom: [{ beef: 2, leather: 1 }],
  cod: [{ cod: 1 }],
  salmon: [{ salmon: 1 }],
  squid: [{ ink_sac: 2 }, 300],
  glow_squid: [{ glow_ink_sac: 2 }, 900],
  zombie: [{ rotten_flesh: 1 }, 400],
  husk: [{ rotten_flesh: 1 }],
  drowned: [{ rotten_flesh: 1 }],
  skeleton: [{ bone: 1, arrow: 1 }, 400],
  stray: [{ bone: 1, arrow: 1 }],
  spider: [{ string: 1, spider_eye: 0.33 }, 400],
  cave_spider: [{ string: 1, spider_eye: 0.33 }],
  creeper: [{ gunpowder: 1 }],
  slime: [{ slime_ball: 1 }, 900],
  enderman: [{ ender_pearl: 0.5 }, 900],
  phantom: [{ phantom_membrane: 0.5 }],
  blaze: [{ blaze_rod: 0.5 }, 1500, 'the_nether'],
  magma_cube: [{ magma_cream: 0.25 }],
  breeze: [{ breeze_rod: 1.5 }],
  shulker: [{ shulker_shell: 0.5 }],
  guardian: [{ prismarine_shard: 1, prismarine_crystals: 0.4 }]
}

/** Hostile kinds that leave a player alone until provoked. */
const NEUTRAL = ['enderman', 'zombified_piglin', 'piglin']

/** @param {import('minecraft-data').Entity} entity */
function category ({ name, type, category }) {
  if (type === 'player') return 'player'
  if (category === 'Hostile mobs' && name !== 'strider') return 'hostile'
  if (name === 'villager' || name === 'wandering_trader') return 'mob'
  if (['animal', 'water_creature', 'passive', 'ambient'].includes(type)) return 'animal'
  return type === 'mob' ? 'mob' : 'other'
}

module.exports = data.entitiesArray.map(entity => ({
  id: entity.id,
  name: entity.name,
  display_name: entity.displayName,
  category: category(entity),
  neutral: NEUTRAL.includes(entity.name) || undefined,
  width: entity.width,
  height: entity.height,
  drops: loot(PREY[entity.name]?.[0] ?? {}),
  search_seconds: PREY[entity.name]?.[1],
  dimension: PREY[entity.name]?.[2]
}))
