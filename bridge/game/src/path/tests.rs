use azalea::{BlockPos, Vec3, registry::builtin::BlockKind};

use super::*;
use crate::sense::{Terrain, Wilds, blocks::SOLID, flat};

const START: BlockPos = BlockPos::new(0, 64, 0);

fn plan(terrain: &Terrain, to: [i32; 3], tools: Option<&[&'static str]>) -> Route {
    let tunnelling = tools.map(|tools| Tunnelling { tools: tools.to_vec(), wilds: Wilds::default() });
    let goal = Goal::Near(BlockPos::new(to[0], to[1], to[2]).center_bottom(), 0.0);
    search(&mut Grid::new(terrain.clone(), tunnelling), START, &goal, 20_000)
}

#[test]
fn a_wall_is_passed_by_its_door_unless_that_is_iron() {
    let (terrain, _chunks) = flat();
    terrain.fill([5, 64, -32], [5, 66, 47], BlockKind::OakPlanks);
    terrain.fill([5, 64, 9], [5, 65, 9], BlockKind::IronDoor);
    assert!(plan(&terrain, [10, 64, 0], Some(&["iron_pickaxe"])).cells.iter().all(|cell| cell.x != 5 || cell.y < 62));
    assert!(plan(&terrain, [10, 64, 0], None).exhausted);
    terrain.fill([5, 64, 9], [5, 65, 9], BlockKind::OakDoor);
    let route = plan(&terrain, [10, 64, 0], None);
    assert!(route.complete && route.cells.contains(&BlockPos::new(5, 64, 9)));
}

#[test]
fn a_fall_of_four_is_taken_only_into_water() {
    let (terrain, _chunks) = flat();
    terrain.fill([3, 59, 3], [3, 59, 3], BlockKind::Stone);
    terrain.fill([3, 63, 3], [3, 63, 3], BlockKind::Air);
    assert!(!plan(&terrain, [3, 60, 3], None).complete);
    terrain.fill([3, 60, 3], [3, 60, 3], BlockKind::Water);
    assert!(plan(&terrain, [3, 60, 3], None).complete);
}

#[test]
fn lava_and_fences_are_never_crossed() {
    for (y, barrier) in
        [(63, BlockKind::Lava), (64, BlockKind::OakFence), (64, BlockKind::Fire), (63, BlockKind::MagmaBlock)]
    {
        let (terrain, _chunks) = flat();
        terrain.fill([5, y, -32], [5, y, 47], barrier);
        assert!(!plan(&terrain, [10, 64, 0], None).complete, "{barrier}");
    }
}

#[test]
fn a_tunnel_goes_down_by_stairs_that_keep_their_floors_and_clear_of_lava() {
    let (terrain, _chunks) = flat();
    terrain.fill([-20, 35, -20], [20, 62, 20], BlockKind::Stone);
    terrain.fill([-4, 50, -4], [4, 50, 4], BlockKind::Lava);
    let route = plan(&terrain, [0, 40, 0], Some(&["stone_pickaxe"]));
    assert!(route.complete);
    for step in route.cells.windows(2) {
        assert!((step[0].y - step[1].y).abs() <= 1 && step[0].xz() != step[1].xz(), "{step:?}");
        for cell in clearance(step[0], step[1]) {
            assert!(crate::sense::FACES.iter().all(|face| terrain.name(cell + face.normal()) != "lava"));
            terrain.fill([cell.x, cell.y, cell.z], [cell.x, cell.y, cell.z], BlockKind::Air);
        }
    }
    assert!(route.cells.iter().all(|cell| terrain.is(cell.down(1), SOLID)));
}

#[test]
fn a_goal_beyond_the_loaded_world_gets_a_path_towards_it() {
    let (terrain, _chunks) = flat();
    let goal = Goal::Near(Vec3::new(29_000_000.0, 64.0, 0.0), 1.0);
    let route = search(&mut Grid::new(terrain, None), START, &goal, 2_000);
    assert!(!route.complete);
    assert_eq!(route.cells.last().map(|cell| cell.x), Some(47));
}
