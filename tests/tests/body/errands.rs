//! Small errands, finding players, and what a speaker points at.

use echo_tests::world::{distance, until};
use echo_tools::{BlockPos, Event, Sighted};
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn a_line_carries_what_its_speaker_pointed_at_then() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [4.5, 64.0, 0.5]).await;
    world.give("Sam", "torch", 1).await;
    world.set_block([4, 65, 3], "glass_pane").await;
    world.set_block([4, 65, 4], "pumpkin").await;
    world.set_block([4, 63, 0], "sand").await;
    for yaw in [0, 90] {
        world.call::<()>("look", json!({ "player": "Sam", "yaw": yaw, "pitch": 0 })).await;
        world.say("Sam", &format!("look {yaw}")).await;
        rig.wait_for(&format!("look {yaw}")).await;
    }
    let events = rig.registry.events().read(0, usize::MAX).events;
    let pointing = |event: Event| if let Event::Chat(line) = event { line.pointing } else { None };
    let [south, west] =
        events.into_iter().filter_map(|logged| pointing(logged.event)).collect::<Vec<_>>().try_into().unwrap();
    let pane = Sighted::Block {
        name: "glass_pane".into(),
        at: BlockPos { x: 4, y: 65, z: 3 },
        in_front: BlockPos { x: 4, y: 65, z: 2 },
    };
    assert_eq!((south.looking_at, south.held.as_deref(), &*south.standing_on), (Some(pane), Some("torch"), "sand"));
    assert_eq!((west.looking_at, west.facing), (Some(Sighted::Me), "west"));
}

#[tokio::test]
async fn a_player_out_of_sight_is_found_by_the_locator_bar_or_where_they_were_last_seen() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [-400.5, 64.0, 0.5]).await;
    rig.ok("follow", json!({ "player": "Sam" })).await;
    until("it heads their way", async || world.position(ECHO).await[0] < -4.0).await;
    world.teleport("Sam", [-8.5, 64.0, 74.5]).await;
    until("it turns to their chunk", async || world.position(ECHO).await[2] > 4.0).await;
    rig.ok("stop", json!({})).await;

    world.configure(json!({ "locator_bar": false })).await;
    world.teleport("Sam", [-20.5, 64.0, 4.5]).await;
    world.teleport("Sam", [-400.5, 64.0, 0.5]).await;
    rig.fails("go_to", json!({ "target": "Sam" }), "I cannot see Sam").await;
    assert!(distance(world.position(ECHO).await, [-20.5, 64.0, 4.5]) < 5.0);
}

#[tokio::test]
async fn it_goes_to_a_mob_or_a_block_comes_up_and_stays() {
    let (world, rig) = Rig::flat().await;
    world.call::<i32>("summon", json!({ "kind": "cow", "at": [9.5, 64.0, 0.5], "still": true })).await;
    world.set_block([9, 64, 9], "crafting_table").await;
    for (target, at) in [("cows", [9.5, 64.0, 0.5]), ("工作台", [9.5, 64.0, 9.5])] {
        rig.ok("go_to", json!({ "target": target })).await;
        assert!(distance(world.position(ECHO).await, at) < 3.0, "{target}");
    }
    world.give(ECHO, "diamond_shovel", 1).await;
    world.give(ECHO, "diamond_pickaxe", 1).await;
    world.fill([0, 60, 0], [0, 61, 0], "air").await;
    world.teleport(ECHO, [0.5, 60.0, 0.5]).await;
    rig.ok("come_up", json!({})).await;
    let spot = world.position(ECHO).await;
    assert!(world.blocks_above(spot).await.is_empty() && spot[1] >= 63.0, "{spot:?}");

    world.teleport(ECHO, [-5.5, 64.0, -5.5]).await;
    rig.ok("stay", json!({})).await;
    world.teleport(ECHO, [-11.5, 64.0, -5.5]).await;
    until("it is back", async || distance(world.position(ECHO).await, [-5.5, 64.0, -5.5]) < 2.0).await;
}

#[tokio::test]
async fn a_reflex_that_is_switched_off_does_nothing() {
    let (world, rig) = Rig::flat().await;
    rig.ok("set_reflex", json!({ "reflex": "Armor", "on": false })).await;
    world.give(ECHO, "iron_helmet", 1).await;
    rig.ok("act_wait_ticks", json!({ "ticks": 20 })).await;
    assert_eq!(rig.ok("inventory", json!({})).await["worn"], json!([]));
    rig.ok("set_reflex", json!({ "reflex": "armour", "on": true })).await;
    until("it is worn", async || rig.ok("inventory", json!({})).await["worn"] == json!(["iron_helmet"])).await;
}

#[tokio::test]
async fn playing_fair_it_does_not_dive_for_ore_under_deep_water() {
    let world = echo_tests::world::PracticeWorld::flat().await;
    let config = echo_game::GameConfig { fair_play: Some(true), ..Default::default() };
    let rig = Rig::team(&world, &[ECHO], config).await.remove(0);
    world.give(ECHO, "diamond_pickaxe", 1).await;
    world.fill([2, 60, 0], [3, 63, 1], "water").await;
    world.set_block([2, 59, 0], "iron_ore").await;
    world.set_block([-22, 63, 12], "iron_ore").await;
    world.teleport(ECHO, [-1.5, 64.0, 0.5]).await;
    rig.ok("collect", json!({ "block": "iron_ore", "count": 1 })).await;
    assert_eq!(world.block_name([2, 59, 0]).await, "iron_ore");
}
