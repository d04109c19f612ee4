use azalea::{BlockPos, Vec3, world::PartialChunkStorage};

use super::{
    pilot::{Course, Pilot},
    *,
};
use crate::{
    rules::{
        motion::{Motion, tests::standing_at},
        property::{Ledger, Policy},
    },
    search::{Ending, Goal},
    world::{FACES, Grid, Me, Stack, Terrain, Traits, flat},
};

const START: BlockPos = BlockPos::new(0, 64, 0);

fn walker() -> Abilities {
    Abilities { can_sprint: true, ..Abilities::default() }
}

fn miner(spare_blocks: u32) -> Abilities {
    let tools = vec![Stack::new("stone_pickaxe".parse().unwrap(), 1)];
    Abilities { tools, digs_wild_ground: true, spare_blocks, ..walker() }
}

fn route_to(terrain: &Terrain, goal: &Goal, abilities: Abilities) -> Route {
    let changes_land = abilities.digs_wild_ground || abilities.spare_blocks > 0;
    let policy = Policy::new(terrain.clone(), Ledger::default().marks("overworld"), [].into(), Vec::new());
    let weights = if changes_land { Weights::BORING } else { Weights::WALKING };
    let mut land = Land::new(terrain.clone(), abilities, changes_land.then_some(policy), Lessons::default());
    find_route(&mut land, Stance::on_block(START), goal, weights, 20_000)
}

fn plan(terrain: &Terrain, [x, y, z]: [i32; 3], abilities: Abilities) -> Route {
    route_to(terrain, &Goal::Near(BlockPos::new(x, y, z).center_bottom(), 0.0), abilities)
}

fn count(route: &Route, name: &str) -> usize {
    route.steps.iter().filter(|step| step.kind.name == name).count()
}

/// Flat land with something across its whole width, from x = 5.
fn crossed_by(width: i32, [low, high]: [i32; 2], block: &str) -> (Terrain, PartialChunkStorage) {
    let (terrain, chunks) = flat();
    terrain.fill([5, low, -32], [4 + width, high, 47], block);
    (terrain, chunks)
}

#[test]
fn a_wall_is_passed_by_its_door_unless_that_is_iron_and_is_never_dug_through_or_under() {
    let (terrain, _chunks) = crossed_by(1, [64, 66], "oak_planks");
    terrain.fill([-8, 56, -8], [16, 62, 8], "stone");
    terrain.fill([5, 64, 9], [5, 65, 9], "iron_door[facing=east]");
    assert!(plan(&terrain, [10, 64, 0], miner(0)).falls_short());
    assert_eq!(plan(&terrain, [10, 64, 0], walker()).ending, Ending::Exhausted);
    terrain.fill([5, 64, 9], [5, 65, 9], "oak_door[facing=east]");
    assert_eq!(count(&plan(&terrain, [10, 64, 0], walker()), "door"), 2);
}

#[test]
fn a_fall_of_four_is_taken_only_into_water_and_none_onto_farmland() {
    for (depth, bottom, filling, is_taken) in [
        (3, "stone", "air", true),
        (4, "stone", "air", false),
        (4, "stone", "water", true),
        (1, "farmland", "air", false),
    ] {
        let (terrain, _chunks) = flat();
        terrain.fill([3, 63, 3], [3, 63, 3], "air");
        terrain.fill([3, 63 - depth, 3], [3, 63 - depth, 3], bottom);
        terrain.fill([3, 64 - depth, 3], [3, 64 - depth, 3], filling);
        assert_eq!(!plan(&terrain, [3, 64 - depth, 3], walker()).falls_short(), is_taken, "{depth} {bottom} {filling}");
    }
}

#[test]
fn lava_and_fences_are_never_crossed() {
    for (y, barrier) in [(63, "lava"), (64, "oak_fence"), (64, "fire"), (63, "magma_block")] {
        let (terrain, _chunks) = crossed_by(1, [y, y], barrier);
        assert!(plan(&terrain, [10, 64, 0], walker()).falls_short(), "{barrier}");
    }
}

#[test]
fn a_gap_is_jumped_up_to_three_wide_and_bridged_beyond_with_enough_blocks() {
    for width in 1..=3 {
        let (terrain, _chunks) = crossed_by(width, [63, 63], "air");
        assert_eq!(count(&plan(&terrain, [12, 64, 0], walker()), "jump"), 1, "{width}");
    }
    let (terrain, _chunks) = crossed_by(7, [63, 63], "air");
    let builder = |spare_blocks| Abilities { spare_blocks, ..Abilities::default() };
    assert!(plan(&terrain, [14, 64, 0], builder(5)).falls_short());
    assert!(count(&plan(&terrain, [14, 64, 0], builder(7)), "bridge") >= 6);
}

#[test]
fn a_tunnel_goes_down_by_stairs_that_keep_their_floors_and_clear_of_lava_and_gravel() {
    let (terrain, _chunks) = flat();
    terrain.fill([-20, 35, -20], [20, 62, 20], "stone");
    terrain.fill([-4, 50, -4], [4, 50, 4], "lava");
    terrain.fill([-3, 57, -3], [3, 57, 3], "gravel");
    let route = plan(&terrain, [0, 40, 0], miner(0));
    assert_eq!((route.ending, count(&route, "dig down")), (Ending::Goal, 0));
    for step in route.steps.iter().filter(|step| step.kind.name == "tunnel") {
        for cell in tunnel::clearance(step.from, step.to.cell) {
            assert!(FACES.iter().all(|face| terrain.name(cell + face.normal()) != "lava"));
            assert_ne!(terrain.name(cell.up(1)), "gravel");
            terrain.fill([cell.x, cell.y, cell.z], [cell.x, cell.y, cell.z], "air");
        }
        assert!(terrain.is(step.to.cell.down(1), Traits::SOLID));
    }
}

#[test]
fn a_goal_beyond_the_loaded_world_gets_a_route_to_its_edge() {
    let (terrain, _chunks) = flat();
    let route = route_to(&terrain, &Goal::Near(Vec3::new(29_000_000.0, 64.0, 0.0), 1.0), walker());
    assert_eq!((route.ending, route.steps.last().map(|step| step.to.cell.x)), (Ending::Frontier, Some(44)));
}

/// Runs a route of running moves in the bot's own physics, and returns the ticks that it took.
fn run(terrain: &Terrain, route: &Route) -> u32 {
    let mut grid = Grid::new(terrain.clone());
    let mut motion = standing_at(START.center_bottom());
    let mut steps = &route.steps[..];
    let mut ticks = 0;
    while !steps.is_empty() {
        let course = Course::new(steps.iter().take(14).map(|step| step.to.point()).collect());
        if let Some(passed) = course.furthest_passed(&motion) {
            steps = &steps[passed + 1..];
            continue;
        }
        let Motion { position, velocity, on_ground, blocked, fallen, .. } = motion;
        let fallen = if on_ground { 0.0 } else { fallen };
        let me = Me { position, velocity, on_ground, blocked, fallen, food: 20, walk_speed: 0.1, ..Me::default() };
        let input = Pilot::new(&mut grid, &course, &me).choose();
        motion.advance(&mut grid, input.unwrap_or_else(|| panic!("no keys from {motion:?} for {steps:?}")));
        assert!(motion.fallen <= 3.001, "{motion:?}");
        ticks += 1;
        assert!(ticks < 1000, "stuck at {motion:?} before {steps:?}");
    }
    ticks
}

#[test]
fn a_run_over_rough_land_with_holes_always_arrives_unhurt() {
    for seed in 0..12 {
        let (terrain, _chunks) = flat();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..260 {
            let (x, z) = (random.i32(2..30), random.i32(-8..9));
            match random.u32(0..8) {
                0 => terrain.fill([x, 63, z], [x, 70, z], "air"),
                1 => terrain.fill([x, 64, z], [x, 64, z], "oak_slab"),
                _ => terrain.fill([x, 64, z], [x + 1, 63 + random.i32(1..4), z + 1], "stone"),
            }
        }
        let route = plan(&terrain, [34, 64, 0], Abilities::default());
        let running = route.steps.iter().take_while(|step| step.kind.manner == Manner::Running).copied().collect();
        assert!(run(&terrain, &Route { steps: running, ..route }) > 0, "seed {seed}");
    }
}

#[test]
fn on_open_land_a_run_cuts_straight_and_beats_a_plain_sprint() {
    let (terrain, _chunks) = flat();
    let sprint_ticks = 40.0_f64.hypot(17.0) / 5.612 * 20.0;
    assert!(f64::from(run(&terrain, &plan(&terrain, [40, 64, 17], walker()))) < sprint_ticks);
}
