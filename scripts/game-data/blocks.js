// Blocks. minecraft-data's loot tables are of 1.20 and lack chances, so the drops that matter are given here.
const { data, itemName, firstMatch, checkRules, loot } = require('./source')

const TIERS = ['wooden', 'stone', 'copper', 'iron', 'golden', 'diamond', 'netherite']

/** Mean drops without enchantments or shears. Crops are ripe. @type {[string, Record<string, number>][]} */
const DROPS = [
  ['(deepslate_)?copper_ore', { raw_copper: 3.5 }],
  ['(deepslate_)?lapis_ore', { lapis_lazuli: 6.5 }],
  ['(deepslate_)?redstone_ore', { redstone: 4.5 }],
  ['nether_gold_ore', { gold_nugget: 4 }],
  ['gravel', { gravel: 0.9, flint: 0.1 }],
  ['clay', { clay_ball: 4 }],
  ['snow_block', { snowball: 4 }],
  ['snow', { snowball: 1 }],
  ['glowstone', { glowstone_dust: 3 }],
  ['melon', { melon_slice: 5 }],
  ['bookshelf', { book: 3 }],
  ['ender_chest', { obsidian: 8 }],
  ['campfire', { charcoal: 2 }],
  ['amethyst_cluster', { amethyst_shard: 4 }],
  ['sea_lantern', { prismarine_crystals: 2.5 }],
  ['short_grass|fern|tall_grass|large_fern', { wheat_seeds: 0.125 }],
  ['dead_bush', { stick: 1 }],
  ['(weeping|twisting)_vines|bush|(short|tall)_dry_grass|pale_hanging_moss', {}],
  ['wheat', { wheat: 1, wheat_seeds: 2.7 }],
  ['carrots', { carrot: 3.7 }],
  ['potatoes', { potato: 3.7, poisonous_potato: 0.02 }],
  ['beetroots', { beetroot: 1, beetroot_seeds: 2.7 }],
  ['nether_wart', { nether_wart: 3 }],
  ['cocoa', { cocoa_beans: 3 }],
  ['sweet_berry_bush', { sweet_berries: 2.5 }],
  ['chorus_plant', { chorus_fruit: 0.5 }],
  ['red_mushroom_block', { red_mushroom: 0.33 }],
  ['brown_mushroom_block', { brown_mushroom: 0.33 }]
]

/**
 * What grows or lies in the wild: the rough seconds that finding it takes, where (the overworld
 * unless named) and its best height. With no time, it is taken only when in sight.
 * @type {[string, {search?: number, dimension?: string, depth?: number}][]}
 */
const NATURAL = [
  ['grass_block|dirt', { search: 10 }],
  ['stone|short_grass', { search: 15 }],
  ['oak_log|oak_leaves', { search: 30 }],
  ['(birch|spruce)_(log|leaves)', { search: 90 }],
  ['(jungle|acacia|dark_oak|cherry|pale_oak|mangrove)_(log|leaves)', { search: 300 }],
  ['sand|gravel|dandelion|poppy', { search: 60 }],
  ['granite|diorite|andesite', { search: 90, depth: 40 }],
  ['clay|sandstone|sugar_cane|pumpkin|(red|brown)_mushroom|cornflower|oxeye_daisy|azure_bluet', { search: 150 }],
  ['deepslate|tuff', { search: 150, depth: -8 }],
  ['(deepslate_)?coal_ore', { search: 70, depth: 44 }],
  ['(deepslate_)?copper_ore', { search: 90, depth: 48 }],
  ['(deepslate_)?iron_ore', { search: 120, depth: 16 }],
  ['(deepslate_)?lapis_ore', { search: 240, depth: 0 }],
  ['(deepslate_)?gold_ore', { search: 240, depth: -16 }],
  ['(deepslate_)?redstone_ore', { search: 240, depth: -58 }],
  ['(deepslate_)?diamond_ore', { search: 400, depth: -58 }],
  ['cactus|bamboo|melon|red_sand|snow|snow_block|mud|moss_block|kelp|kelp_plant|lily_pad', { search: 400 }],
  ['allium|blue_orchid|(red|orange|white|pink)_tulip|lily_of_the_valley|sunflower|lilac|rose_bush|peony', { search: 400 }],
  ['netherrack', { search: 5, dimension: 'the_nether' }],
  ['nether_(quartz|gold)_ore', { search: 40, dimension: 'the_nether' }],
  ['(crimson|warped)_(stem|fungus|nylium)|soul_sand|soul_soil', { search: 120, dimension: 'the_nether' }],
  ['basalt|blackstone|glowstone|magma_block', { search: 150, dimension: 'the_nether' }],
  ['ancient_debris', { search: 1200, dimension: 'the_nether', depth: 15 }],
  ['end_stone', { search: 5, dimension: 'the_end' }],
  ['shroomlight|nether_wart_block|warped_wart_block', { search: 150, dimension: 'the_nether' }],
  ['(crimson|warped)_roots|nether_sprouts|(weeping|twisting)_vines', { search: 150, dimension: 'the_nether' }],
  ['fern|tall_grass|large_fern|dead_bush|bush|firefly_bush|(short|tall)_dry_grass|leaf_litter|seagrass|vine', { search: 400 }],
  ['pink_petals|wildflowers|cactus_flower|sea_pickle|mangrove_roots|(red|brown)_mushroom_block|coarse_dirt', { search: 600 }],
  ['(flowering_)?azalea(_leaves)?|(open|closed)_eyeblossom|pale_moss_(block|carpet)|pale_hanging_moss', { search: 900 }],
  ['glow_lichen|dripstone_block|pointed_dripstone|rooted_dirt|hanging_roots|spore_blossom|(big|small)_dripleaf', { search: 900, depth: 20 }],
  ['calcite|smooth_basalt|amethyst_(block|cluster)', { search: 1200, depth: -20 }],
  ['creaking_heart', { search: 1200 }],
  ['(deepslate_)?emerald_ore', { search: 1500 }],
  ['obsidian|podzol|mycelium|red_sandstone|terracotta|cobweb|moss_carpet|chorus_plant', {}],
  ['(white|orange|yellow|light_gray|brown|red)_terracotta|ice|packed_ice|blue_ice|muddy_mangrove_roots', {}]
]

/** What is searched for as above, to be worked at or harvested and not dug. @type {typeof NATURAL} */
const SOUGHT = [
  ['water', { search: 60 }],
  ['lava', { search: 300, depth: -52 }],
  ['cocoa|sweet_berry_bush|bee_nest', { search: 600 }],
  // In the fields of villages, and in fortresses.
  ['carrots|potatoes|beetroots', { search: 1500 }],
  ['nether_wart', { search: 1500, dimension: 'the_nether' }]
]

/** What shears take whole, or as the short form of a tall plant. @type {[string, string][]} */
const CUTTINGS = [
  ['tall_grass', 'short_grass'],
  ['large_fern', 'fern'],
  ['.*_leaves|short_grass|fern|dead_bush|bush|(short|tall)_dry_grass|seagrass|vine|glow_lichen|cobweb', ''],
  ['pale_hanging_moss|hanging_roots|small_dripleaf|nether_sprouts|(weeping|twisting)_vines', '']
]

const CROPS = ['wheat', 'carrots', 'potatoes', 'beetroots', 'nether_wart', 'cocoa', 'sweet_berry_bush']

/** @param {string} name */
function leafDrops (name) {
  const tree = name.replace('_leaves', '')
  /** @type {Record<string, number>} */
  const means = {}
  if (tree !== 'mangrove') means[tree.endsWith('azalea') ? tree : `${tree}_sapling`] = tree === 'jungle' ? 0.025 : 0.05
  means.stick = 0.03
  if (tree === 'oak' || tree === 'dark_oak') means.apple = 0.005
  return means
}

/** @param {import('minecraft-data').IndexedBlock} block */
function drops ({ name, drops }) {
  if (name.endsWith('_leaves')) return loot(leafDrops(name))
  if (name.endsWith('_bed')) return loot({ [name]: 1 })
  const listed = /** @type {number[]} */ (drops).map(itemName).filter(item => item !== 'air')
  return loot(firstMatch(DROPS, name) ?? Object.fromEntries(listed.map(item => [item, 1])))
}

/** @param {string} tool */
const tier = tool => (TIERS.indexOf(tool.split('_')[0]) + TIERS.length + 1) % (TIERS.length + 1)

/** @param {import('minecraft-data').IndexedBlock} block */
function describe (block) {
  const { name, material = '' } = block
  const harvestTools = Object.keys(block.harvestTools ?? {}).map(id => itemName(Number(id)))
  const natural = firstMatch(NATURAL, name)
  const sought = natural ?? firstMatch(SOUGHT, name)
  const cutting = firstMatch(CUTTINGS, name)
  /** @param {[RegExp, number][]} speeds */
  const speed = speeds => speeds.find(([pattern]) => pattern.test(material))?.[1]
  return {
    id: block.id,
    name,
    display_name: block.displayName,
    hardness: name === 'water' || name === 'lava' ? -1 : block.hardness ?? -1,
    solid: block.boundingBox === 'block' || undefined,
    // `incorrect_for_*` is minecraft-data's mistake for the pickaxe blocks that need a tier.
    tool: material.startsWith('incorrect_for') ? 'pickaxe' : material.match(/mineable\/(\w+)/)?.[1],
    sword_speed: speed([[/instantly/, 1e6], [/coweb/, 15], [/leaves|plant|gourd/, 1.5]]),
    shears_speed: speed([[/coweb|leaves/, 15], [/wool/, 5], [/vine/, 2]]),
    harvest_tools: harvestTools.sort((a, b) => tier(a) - tier(b)),
    drops: drops(block),
    cutting: cutting === '' ? name : cutting,
    natural: natural && true,
    crop: CROPS.includes(name) || undefined,
    search_seconds: sought?.search,
    dimension: sought?.dimension,
    depth: sought?.depth
  }
}

checkRules([...DROPS, ...NATURAL, ...SOUGHT, ...CUTTINGS], data.blocksArray)
module.exports = data.blocksArray.map(describe)
