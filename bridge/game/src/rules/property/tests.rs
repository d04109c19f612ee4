use azalea::world::PartialChunkStorage;

use super::{Verdict::*, *};
use crate::world::{blocks, flat};

struct Land {
    terrain: Terrain,
    ledger: Ledger,
    sanctuaries: Vec<Sanctuary>,
    _chunks: PartialChunkStorage,
}

impl Land {
    /// Stone from y = 40 to 63.
    fn new() -> Self {
        let (terrain, _chunks) = flat();
        terrain.fill([-12, 40, -12], [12, 62, 12], "stone");
        Self { terrain, ledger: Ledger::default(), sanctuaries: Vec::new(), _chunks }
    }

    fn policy(&mut self) -> Policy {
        Policy::new(self.terrain.clone(), self.ledger.marks("overworld"), self.sanctuaries.clone().into(), Vec::new())
    }

    fn dig(&mut self, [x, y, z]: [i32; 3], reason: Reason) -> Verdict {
        self.policy().dig(BlockPos::new(x, y, z), reason)
    }

    fn set(&self, at: [i32; 3], block: &str) {
        self.terrain.fill(at, at, block);
    }

    fn tree(&self, x: i32) {
        self.terrain.fill([x - 1, 68, -1], [x + 1, 69, 1], "oak_leaves");
        self.terrain.fill([x, 64, 0], [x, 68, 0], "oak_log");
    }
}

#[test]
fn a_hut_is_known_by_its_form_whatever_it_is_made_of() {
    for (material, width) in [("dirt", 2), ("sandstone", 4), ("snow_block", 7)] {
        let mut land = Land::new();
        land.terrain.fill([0, 64, 0], [width, 67, width], material);
        land.terrain.fill([1, 64, 1], [width - 1, 66, width - 1], "air");
        let mut policy = land.policy();
        for cell in crate::world::cells_around(BlockPos::new(3, 66, 3), 5) {
            if land.terrain.name(cell) == material {
                assert_eq!(policy.dig(cell, Reason::Gather), Refused, "{material} at {cell}");
            }
        }
        assert_eq!(land.dig([0, 64, 0], Reason::Order), NeedsApproval);
        assert_eq!(land.dig([-3, 63, 0], Reason::Gather), Allowed);
    }
}

#[test]
fn a_home_dug_into_a_hill_is_a_building_and_an_empty_cave_is_not() {
    let mut land = Land::new();
    land.terrain.fill([0, 50, 0], [8, 52, 4], "air");
    assert_eq!(land.dig([9, 51, 2], Reason::Route), Allowed);
    land.set([0, 50, 0], "chest");
    assert_eq!(land.dig([9, 51, 2], Reason::Route), Refused);
}

#[test]
fn nothing_is_tunnelled_under_a_building_or_taken_from_under_a_door() {
    let mut land = Land::new();
    land.set([0, 64, 0], "oak_door");
    assert_eq!(land.dig([0, 63, 0], Reason::Order), NeedsApproval);
    assert_eq!([60, 45].map(|y| land.dig([0, y, 0], Reason::Route)), [Refused, Allowed]);
}

#[test]
fn wild_terracotta_ice_and_bushes_are_no_building_and_a_pot_or_stray_glowstone_is() {
    let mut land = Land::new();
    for (block, verdict) in [
        ("orange_terracotta", Allowed),
        ("packed_ice", Allowed),
        ("sweet_berry_bush", Allowed),
        ("potted_red_tulip", Refused),
        ("glowstone", Refused),
        ("farmland", Refused),
    ] {
        land.set([0, 64, 0], block);
        assert_eq!(land.dig([0, 63, 0], Reason::Gather), verdict, "beneath {block}");
    }
}

#[test]
fn the_ledger_tells_a_players_dirt_from_the_bots_own_and_from_the_wild() {
    let mut land = Land::new();
    land.set([0, 64, 0], "dirt");
    assert_eq!([Reason::Gather, Reason::Tidy].map(|reason| land.dig([0, 64, 0], reason)), [Allowed, Refused]);
    for (origin, verdict) in [(Origin::Foothold, Allowed), (Origin::Player, Refused)] {
        land.ledger.note_placed("overworld", BlockPos::new(0, 64, 0), BlockKind::Dirt, origin);
        assert_eq!([Reason::Gather, Reason::Tidy].map(|reason| land.dig([0, 64, 0], reason)), [verdict; 2]);
    }
}

#[test]
fn a_tree_stays_a_tree_while_it_is_felled_and_a_tree_house_is_none() {
    let mut land = Land::new();
    land.tree(0);
    land.tree(6);
    land.set([7, 66, 0], "oak_planks");
    assert_eq!([0, 6].map(|x| land.dig([x, 64, 0], Reason::Gather)), [Allowed, Refused]);
    land.set([0, 65, 0], "air");
    assert_eq!(land.dig([0, 64, 0], Reason::Gather), Refused);
    land.ledger.note_dug("overworld", BlockPos::new(0, 65, 0), blocks::parse("oak_log"));
    assert_eq!(land.dig([0, 64, 0], Reason::Gather), Allowed);
}

#[test]
fn fire_and_tnt_need_a_yes_only_near_property() {
    let mut land = Land::new();
    let cell = BlockPos::new(0, 64, 0);
    let verdicts = |land: &mut Land| {
        let mut policy = land.policy();
        [policy.place(cell, BlockKind::Tnt, Origin::Player), policy.use_item(ItemKind::FlintAndSteel, cell)]
    };
    assert_eq!(verdicts(&mut land), [Allowed; 2]);
    land.sanctuaries.push(Sanctuary { centre: cell.east(20), radius: 16 });
    assert_eq!(verdicts(&mut land), [NeedsApproval; 2]);
    land.sanctuaries.clear();
    land.set([8, 64, 0], "oak_planks");
    assert_eq!(verdicts(&mut land), [NeedsApproval; 2]);
}

#[test]
fn a_pen_is_a_ring_of_fence_and_one_gap_ends_it() {
    let mut land = Land::new();
    let feet = Vec3::new(2.5, 64.0, 2.5);
    land.terrain.fill([0, 64, 0], [9, 64, 9], "oak_fence");
    land.terrain.fill([1, 64, 1], [8, 64, 8], "air");
    land.set([4, 64, 0], "oak_fence_gate[open=true]");
    assert!(land.policy().is_kept_at(feet));
    land.set([4, 64, 9], "air");
    assert!(!land.policy().is_kept_at(feet));
}
