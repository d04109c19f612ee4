//! Protected land, game modes, fair play, and the pace of digging.

use echo_game::GameConfig;
use echo_tests::world::{PracticeWorld, distance};
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn after_one_refusal_it_works_outside_spawn_protection_and_says_so() {
    let (world, rig) = Rig::flat().await;
    world.protect_spawn(16).await;
    world.give(ECHO, "diamond_axe", 1).await;
    for at in [[4, 64, 0], [-6, 64, 5], [0, 64, -9], [21, 64, 0]] {
        world.tree(at, "oak", 5).await;
    }
    let summary = rig.ok("obtain", json!({ "item": "wooden_pickaxe" })).await["summary"].to_string();
    assert!(summary.contains("Spawn protection"), "{summary}");
    assert!(world.refusals().await.len() <= 4, "{:?}", world.refusals().await);
    assert!(distance(world.position(ECHO).await, [0.5, 64.0, 0.5]) < 3.0);
}

#[tokio::test]
async fn a_table_that_a_claim_refuses_is_put_down_outside_it() {
    let (world, rig) = Rig::flat().await;
    world.claim("Kim", [-5, -64, -5], [5, 319, 5]).await;
    for (item, count) in [("crafting_table", 1), ("oak_planks", 8), ("diamond_axe", 1)] {
        world.give(ECHO, item, count).await;
    }
    rig.ok("craft", json!({ "item": "chest" })).await;
    assert_eq!((world.count(ECHO, "chest").await, world.refusals().await.len()), (1, 1));
}

#[tokio::test]
async fn in_creative_mode_it_takes_what_it_needs_and_gathers_nothing() {
    let (world, rig) = Rig::flat().await;
    world.tree([4, 64, 4], "oak", 5).await;
    world.set_game_mode(ECHO, "creative").await;
    rig.ok("collect", json!({ "block": "oak_log", "count": 70 })).await;
    rig.ok("obtain", json!({ "item": "beacon" })).await;
    rig.ok("place_block", json!({ "x": 2, "y": 64, "z": 0, "block": "glass" })).await;
    assert_eq!((world.count(ECHO, "oak_log").await, world.count(ECHO, "beacon").await), (70, 1));
    assert_eq!((world.block_name([2, 64, 0]).await, world.broken(ECHO).await), ("glass".into(), vec![]));
}

#[tokio::test]
async fn in_adventure_and_spectator_mode_it_says_what_it_cannot_do() {
    let (world, rig) = Rig::flat().await;
    world.tree([4, 64, 4], "oak", 5).await;
    world.set_game_mode(ECHO, "adventure").await;
    rig.fails("obtain", json!({ "item": "stick" }), "cannot gather in adventure mode").await;
    rig.fails("dig_block", json!({ "x": 1, "y": 63, "z": 0 }), "cannot break blocks in adventure mode").await;
    rig.ok("move_to", json!({ "x": -2, "y": 64, "z": 0 })).await;
    world.set_game_mode(ECHO, "spectator").await;
    rig.fails("move_to", json!({ "x": 2, "y": 64, "z": 0 }), "cannot walk in spectator mode").await;
    assert_eq!(world.refusals().await, []);
}

#[tokio::test]
async fn playing_fair_it_neither_reports_nor_digs_to_hidden_ore() {
    let world = PracticeWorld::flat().await;
    world.set_block([1, 58, 0], "iron_ore").await;
    world.set_block([14, 63, 0], "iron_ore").await;
    let config = GameConfig { fair_play: Some(true), ..GameConfig::default() };
    let rig = Rig::team(&world, &[ECHO], config).await.remove(0);
    world.give(ECHO, "iron_pickaxe", 1).await;
    let found =
        async || rig.ok("find_blocks", json!({ "block": "iron_ore" })).await["blocks"].as_array().unwrap().len();
    assert_eq!(found().await, 1);
    rig.ok("collect", json!({ "block": "iron_ore", "count": 1 })).await;
    assert_eq!(world.broken(ECHO).await.iter().map(|edit| edit.at).collect::<Vec<_>>(), [[14, 63, 0]]);
    // On a private address, it sees all that the server sends.
    rig.game.reconfigure(GameConfig::default()).unwrap();
    assert_eq!(found().await, 1);
}

#[tokio::test]
async fn a_dig_is_never_too_early_under_any_enchantment_or_effect() {
    let (world, rig) = Rig::flat().await;
    world.fill([2, 64, -1], [3, 64, 1], "stone").await;
    world.give(ECHO, "stone_pickaxe", 1).await;
    world.give_enchanted(ECHO, "iron_pickaxe", &[("efficiency", 5), ("silk_touch", 1)]).await;
    world.give_enchanted(ECHO, "wooden_pickaxe", &[("efficiency", 4)]).await;
    for (z, effect) in [(-1, None), (0, Some("haste")), (1, Some("mining_fatigue"))] {
        if let Some(effect) = effect {
            world.set_effect(ECHO, effect, 1).await;
        }
        rig.ok("dig_block", json!({ "x": 2, "y": 64, "z": z })).await;
    }
    assert_eq!(world.player(ECHO).await.held.as_deref(), Some("wooden_pickaxe"));
    assert_eq!((world.count(ECHO, "cobblestone").await, world.refusals().await), (3, vec![]));
}

#[tokio::test]
async fn it_rests_between_digs() {
    let (world, rig) = Rig::flat().await;
    world.fill([2, 64, -2], [2, 65, 2], "stone").await;
    world.give_enchanted(ECHO, "diamond_pickaxe", &[("efficiency", 5)]).await;
    let wall: Vec<_> = (0..10).map(|i| json!({ "x": 2, "y": 64 + i / 5, "z": i % 5 - 2, "block": "air" })).collect();
    let started = std::time::Instant::now();
    rig.ok("build", json!({ "blocks": wall })).await;
    // Each dig takes two ticks, and the next starts six ticks later. A slow machine only makes that longer.
    assert!(started.elapsed().as_millis() >= 9 * (2 + 6) * 50, "{:?}", started.elapsed());
}
