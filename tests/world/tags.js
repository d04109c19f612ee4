// The game's block tags that the rules use, as in 26.1's own data pack. minecraft-data has none.

const CLIMBABLE = [
  'ladder', 'vine', 'scaffolding', 'weeping_vines', 'weeping_vines_plant', 'twisting_vines', 'twisting_vines_plant', 'cave_vines', 'cave_vines_plant'
]

const tags = {
  air: new Set(['air', 'void_air', 'cave_air']),
  /** What gives way to a placed block. */
  replaceable: new Set([
    'air', 'water', 'lava', 'short_grass', 'fern', 'dead_bush', 'bush', 'short_dry_grass', 'tall_dry_grass', 'seagrass', 'tall_seagrass', 'fire',
    'soul_fire', 'snow', 'vine', 'glow_lichen', 'resin_clump', 'light', 'tall_grass', 'large_fern', 'structure_void', 'void_air', 'cave_air',
    'bubble_column', 'warped_roots', 'nether_sprouts', 'crimson_roots', 'leaf_litter', 'hanging_roots'
  ]),
  fall_damage_resetting: new Set([...CLIMBABLE, 'sweet_berry_bush', 'cobweb']),
  supports_vegetation: new Set([
    'dirt', 'coarse_dirt', 'rooted_dirt', 'mud', 'muddy_mangrove_roots', 'moss_block', 'pale_moss_block', 'grass_block', 'podzol', 'mycelium', 'farmland'
  ])
}

module.exports = { tags }
