// Items. minecraft-data has no smelting, fuel, armour or damage values, so vanilla's are given here.
const { data, COLOURS, OVERWORLD_WOODS, firstMatch, checkRules } = require('./source')
const { cutsOf } = require('./stonecutting')

const WOOD = `(${OVERWORLD_WOODS.join('|')})`
const PLANKED = `(${WOOD}|bamboo|bamboo_mosaic)`

/** Dig speed, the damage that the material adds, an axe's damage and speed, and a hoe's speed. @type {Record<string, number[]>} */
const TOOL_MATERIALS = {
  wooden: [2, 0, 7, 0.8, 1],
  stone: [4, 1, 9, 0.8, 2],
  copper: [5, 1, 9, 0.8, 2],
  iron: [6, 2, 9, 0.9, 3],
  golden: [12, 0, 7, 1, 1],
  diamond: [8, 3, 9, 1, 4],
  netherite: [9, 4, 10, 1, 4]
}

/** Points from head to feet, then toughness. @type {Record<string, number[]>} */
const ARMOUR_MATERIALS = {
  leather: [1, 3, 2, 1, 0],
  copper: [2, 4, 3, 1, 0],
  golden: [2, 5, 3, 1, 0],
  chainmail: [2, 5, 4, 1, 0],
  iron: [2, 6, 5, 2, 0],
  diamond: [3, 8, 6, 3, 2],
  netherite: [3, 8, 6, 3, 3],
  turtle: [2, 0, 0, 0, 0]
}

/** @type {[string, number][]} */
const FUEL_TICKS = [
  ['lava_bucket', 20000],
  ['coal_block', 16000],
  ['dried_kelp_block', 4001],
  ['blaze_rod', 2400],
  ['coal|charcoal', 1600],
  [`${PLANKED}_(chest_)?(boat|raft)`, 1200],
  [`${PLANKED}_hanging_sign`, 800],
  [`(stripped_)?(${WOOD}_(log|wood)|bamboo_block)|bamboo_mosaic|mangrove_roots`, 300],
  [`${PLANKED}_(planks|stairs|trapdoor|pressure_plate|fence|fence_gate|shelf)`, 300],
  ['crafting_table|(trapped_)?chest|(chiseled_)?bookshelf|lectern|jukebox|note_block|daylight_detector|barrel', 300],
  ['(cartography|fletching|smithing)_table|loom|composter|ladder|bow|crossbow|fishing_rod|.*_banner', 300],
  [`wooden_.*|${PLANKED}_(door|sign)`, 200],
  [`${PLANKED}_slab`, 150],
  [`stick|bowl|.*_sapling|.*_wool|${PLANKED}_button|dead_bush|(flowering_)?azalea|leaf_litter|.*_dry_grass`, 100],
  [`(${COLOURS.join('|')})_carpet`, 67],
  ['bamboo|scaffolding', 50]
]

/** `$2` is the pattern's first group. Tools and armour melt into nuggets too, but nobody means that. @type {[string, string][]} */
const SMELTING = [
  ['raw_(iron|gold|copper)', '$2_ingot'],
  ['(?:deepslate_|nether_)?(iron|gold|copper)_ore', '$2_ingot'],
  ['(?:deepslate_)?(coal|diamond|emerald|redstone)_ore', '$2'],
  ['(deepslate_)?lapis_ore', 'lapis_lazuli'],
  ['nether_quartz_ore', 'quartz'],
  ['ancient_debris', 'netherite_scrap'],
  ['(beef|porkchop|chicken|mutton|rabbit|cod|salmon)', 'cooked_$2'],
  ['potato', 'baked_potato'],
  ['kelp', 'dried_kelp'],
  ['chorus_fruit', 'popped_chorus_fruit'],
  [`(stripped_)?${WOOD}_(log|wood)`, 'charcoal'],
  ['.*_leaves', 'leaf_litter'],
  ['(red_)?sand', 'glass'],
  ['cobblestone', 'stone'],
  ['cobbled_deepslate', 'deepslate'],
  ['(stone|sandstone|red_sandstone|basalt)', 'smooth_$2'],
  ['quartz_block', 'smooth_quartz'],
  ['(stone_bricks|nether_bricks|deepslate_bricks|deepslate_tiles|polished_blackstone_bricks)', 'cracked_$2'],
  ['clay_ball', 'brick'],
  ['clay', 'terracotta'],
  [`(${COLOURS.join('|')})_terracotta`, '$2_glazed_terracotta'],
  ['netherrack', 'nether_brick'],
  ['resin_clump', 'resin_brick'],
  ['cactus', 'green_dye'],
  ['sea_pickle', 'lime_dye'],
  ['wet_sponge', 'sponge']
]

/** @type {[string, string][]} */
const QUICK_FURNACES = [
  ['raw_.*|.*_ore|ancient_debris', 'blast_furnace'],
  ['beef|porkchop|chicken|mutton|rabbit|cod|salmon|potato|kelp', 'smoker']
]

/** Items that place a block of another name. @type {Record<string, string>} */
const PLACES = {
  wheat_seeds: 'wheat',
  carrot: 'carrots',
  potato: 'potatoes',
  beetroot_seeds: 'beetroots',
  melon_seeds: 'melon_stem',
  pumpkin_seeds: 'pumpkin_stem',
  torchflower_seeds: 'torchflower_crop',
  pitcher_pod: 'pitcher_crop',
  cocoa_beans: 'cocoa',
  sweet_berries: 'sweet_berry_bush',
  glow_berries: 'cave_vines',
  redstone: 'redstone_wire',
  string: 'tripwire'
}

const UNSAFE_FOODS = ['rotten_flesh', 'spider_eye', 'poisonous_potato', 'pufferfish', 'chicken', 'chorus_fruit', 'suspicious_stew']

/** @param {string} name */
function weapon (name) {
  if (name === 'shears') return { tool: { kind: 'shears', speed: 1 } }
  if (name === 'trident') return { attack_damage: 9, attack_speed: 1.1 }
  if (name === 'mace') return { attack_damage: 6, attack_speed: 0.6 }
  const [, material, kind] = name.match(/^([a-z]+)_(sword|axe|pickaxe|shovel|hoe)$/) ?? []
  if (!kind) return {}
  const [speed, bonus, axeDamage, axeSpeed, hoeSpeed] = TOOL_MATERIALS[material]
  /** @type {Record<string, number[]>} */
  const attacks = {
    sword: [4 + bonus, 1.6],
    axe: [axeDamage, axeSpeed],
    pickaxe: [2 + bonus, 1.2],
    shovel: [2.5 + bonus, 1],
    hoe: [1, hoeSpeed]
  }
  return { tool: { kind, speed }, attack_damage: attacks[kind][0], attack_speed: attacks[kind][1] }
}

/** @param {string} name */
function armour (name) {
  const [material, piece] = name.split('_')
  const index = ['helmet', 'chestplate', 'leggings', 'boots'].indexOf(piece)
  if (index < 0) return undefined
  const values = ARMOUR_MATERIALS[material]
  return { slot: ['head', 'torso', 'legs', 'feet'][index], points: values[index], toughness: values[4] }
}

/** @param {string} name */
function food (name) {
  const facts = data.foodsByName[name]
  // A bucket of fish has food values for the sake of the nautilus. A player cannot eat it.
  if (!facts || name.endsWith('_bucket')) return undefined
  return { points: facts.foodPoints, saturation: Number(facts.saturation.toFixed(1)), safe: !UNSAFE_FOODS.includes(name) }
}

/** @param {string} name */
function smeltsTo (name) {
  const rule = SMELTING.find(rule => firstMatch([rule], name))
  return rule && name.replace(new RegExp(`^(${rule[0]})$`), rule[1])
}

checkRules([...FUEL_TICKS, ...SMELTING], data.itemsArray)
module.exports = data.itemsArray.map(({ id, name, displayName, stackSize, maxDurability }) => ({
  id,
  name,
  display_name: displayName,
  stack_size: stackSize,
  durability: maxDurability,
  food: food(name),
  armour: armour(name),
  ...weapon(name),
  fuel_ticks: firstMatch(FUEL_TICKS, name),
  places: PLACES[name] ?? (data.blocksByName[name] && name !== 'wheat' && name !== 'air' ? name : undefined),
  smelts_to: smeltsTo(name),
  quick_furnace: smeltsTo(name) && firstMatch(QUICK_FURNACES, name),
  cuts: cutsOf(name)
}))
