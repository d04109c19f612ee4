//! Each way of getting over, through and out of things.

use echo_game::{GameConfig, WalkConfig};
use echo_tests::world::{PracticeWorld, distance, until};
use serde_json::{Value, json};

use crate::rig::{ECHO, Rig};

fn to(x: f64, y: i32) -> Value {
    json!({ "x": x, "y": y, "z": 0.5 })
}

/// A corridor one block wide along z = 0, with walls that nothing digs.
async fn corridor(world: &PracticeWorld, length: i32) {
    world.fill([0, 50, 0], [length, 63, 0], "bedrock").await;
    for side in [-1, 1] {
        world.fill([-1, 50, side], [length + 1, 72, side], "bedrock").await;
    }
    for end in [-1, length + 1] {
        world.fill([end, 50, 0], [end, 72, 0], "bedrock").await;
    }
}

async fn assert_unhurt(world: &PracticeWorld) {
    assert_eq!((world.player(ECHO).await.health, world.refusals().await), (20.0, vec![]));
}

#[tokio::test]
async fn it_jumps_gaps_of_one_two_and_three() {
    let (world, rig) = Rig::flat().await;
    corridor(&world, 14).await;
    for (from, until) in [(2, 2), (4, 5), (9, 11)] {
        world.fill([from, 52, 0], [until, 63, 0], "air").await;
    }
    rig.ok("move_to", to(14.5, 64)).await;
    assert_unhurt(&world).await;
}

#[tokio::test]
async fn it_crosses_stairs_of_every_kind_trapdoors_and_snow() {
    let (world, rig) = Rig::flat().await;
    let obstacles = [
        "oak_stairs[facing=east]",
        "oak_stairs[facing=west]",
        "oak_stairs[facing=north,half=top]",
        "oak_stairs[facing=south,shape=outer_left]",
        "oak_stairs[facing=east,half=top,shape=inner_right]",
        "oak_trapdoor",
        "oak_trapdoor[half=top]",
        "oak_trapdoor[open=true,facing=north]",
        "snow[layers=7]",
    ];
    corridor(&world, 28).await;
    for (index, block) in obstacles.into_iter().enumerate() {
        world.set_block([2 + 3 * index as i32, 64, 0], block).await;
    }
    rig.ok("move_to", to(28.5, 64)).await;
    assert_eq!(world.broken(ECHO).await, []);
    assert_unhurt(&world).await;
}

#[tokio::test]
async fn it_bridges_a_chasm_and_takes_back_what_it_can_reach() {
    let (world, rig) = Rig::flat().await;
    corridor(&world, 10).await;
    world.fill([2, 52, 0], [7, 63, 0], "air").await;
    rig.fails("move_to", to(10.5, 64), "no safe path").await;
    world.give(ECHO, "dirt", 8).await;
    rig.ok("move_to", to(10.5, 64)).await;
    let placed = world.placed(ECHO).await.len() as u32;
    assert!(placed >= 3 && world.count_blocks([2, 63, 0], [7, 63, 0], "dirt").await < placed);
    assert_unhurt(&world).await;
}

#[tokio::test]
async fn it_leaves_a_pit_by_digging_or_building_unless_both_are_forbidden() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "iron_shovel", 1).await;
    world.give(ECHO, "dirt", 4).await;
    for (x, dig, build) in [(8, false, false), (16, true, false), (24, false, true)] {
        rig.game.reconfigure(GameConfig { walks: WalkConfig { dig, build }, ..GameConfig::default() }).unwrap();
        world.fill([x - 1, 61, -1], [x + 1, 63, 1], "air").await;
        world.teleport(ECHO, [f64::from(x) + 0.5, 61.0, 0.5]).await;
        let before = (world.count_blocks([0, 55, -9], [40, 63, 9], "air").await, world.placed(ECHO).await.len());
        let outcome = rig.call("move_to", to(f64::from(x) + 4.5, 64)).await;
        assert_eq!(outcome.is_ok(), dig || build, "{outcome:?}");
        assert_eq!(world.count_blocks([0, 55, -9], [40, 63, 9], "air").await > before.0, dig);
        assert_eq!(world.placed(ECHO).await.len() > before.1, build);
    }
    // Of its pillar of three, it has taken back what it could see from the rim.
    assert!(world.count_blocks([23, 61, -1], [25, 63, 1], "air").await > 24);
}

#[tokio::test]
async fn a_walk_never_digs_into_or_under_a_building() {
    let (world, rig) = Rig::flat().await;
    world.fill([4, 64, -2], [8, 67, 2], "dirt").await;
    world.fill([5, 64, -1], [7, 66, 1], "air").await;
    for (item, count) in [("diamond_pickaxe", 1), ("diamond_shovel", 1), ("dirt", 20)] {
        world.give(ECHO, item, count).await;
    }
    rig.fails("move_to", to(6.5, 64), "away from buildings").await;
    assert_eq!((world.broken(ECHO).await, world.placed(ECHO).await), (vec![], vec![]));
}

#[tokio::test]
async fn it_swims_through_kelp_at_the_surface() {
    let (world, rig) = Rig::flat().await;
    corridor(&world, 10).await;
    world.fill([2, 56, 0], [8, 63, 0], "water").await;
    world.fill([4, 56, 0], [6, 63, 0], "kelp_plant").await;
    let mut lowest = 64.0_f64;
    tokio::join!(
        rig.ok("move_to", to(10.5, 64)),
        until("the bot is across", async || {
            let [x, y, _] = world.position(ECHO).await;
            lowest = lowest.min(y);
            x > 9.0
        })
    );
    assert!(lowest > 61.5, "it sank to {lowest}");
}

#[tokio::test]
async fn an_idle_bot_holds_its_place_in_a_current() {
    let (world, rig) = Rig::flat().await;
    for level in 0..8 {
        world.fill([level - 2, 64, -3], [level - 2, 64, 3], &format!("water[level={level}]")).await;
    }
    // Left alone, a body drifts more than a block in each second.
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;
    assert!(distance(world.position(ECHO).await, [0.5, 64.0, 0.5]) < 0.8 && rig.bot.is_online());
}

#[tokio::test]
async fn it_goes_round_rather_than_land_on_a_field() {
    let (world, rig) = Rig::flat().await;
    world.fill([-2, 64, -2], [2, 65, 2], "stone").await;
    world.fill([3, 63, -3], [9, 63, 3], "farmland").await;
    world.teleport(ECHO, [0.5, 66.0, 0.5]).await;
    rig.ok("move_to", to(16.5, 64)).await;
    assert_eq!(world.trampled(ECHO).await, []);
}

#[tokio::test]
async fn a_gate_that_one_job_left_open_is_shut_by_the_next() {
    let (world, rig) = Rig::flat().await;
    corridor(&world, 8).await;
    world.set_block([4, 64, 0], "oak_fence_gate[facing=east]").await;
    rig.ok("move_to", json!({ "x": 4.5, "y": 64, "z": 0.5, "range": 0.3 })).await;
    assert_eq!(world.block([4, 64, 0]).await.properties["open"], "true");
    rig.ok("move_to", to(0.5, 64)).await;
    assert_eq!(world.block([4, 64, 0]).await.properties["open"], "false");
}

#[tokio::test]
async fn it_jumps_out_of_a_gap_in_a_floor_when_the_way_leads_down_again() {
    let (world, rig) = Rig::flat().await;
    world.fill([-4, 64, -4], [4, 64, 4], "stone_bricks").await;
    world.set_block([0, 64, 0], "air").await;
    for (x, z) in [(0.5, 6.5), (5.5, 0.5)] {
        world.teleport(ECHO, [0.5, 64.0, 0.5]).await;
        rig.ok("move_to", json!({ "x": x, "y": 64, "z": z, "range": 0 })).await;
    }
    assert!(world.broken(ECHO).await.is_empty());
}
