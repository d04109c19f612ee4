use echo_game::GameConfig;
use echo_tests::world::{PracticeWorld, until};
use echo_tools::{Event, World};
use serde_json::json;

use crate::rig::Rig;

#[tokio::test]
async fn two_bots_fell_different_trees_and_one_kick_leaves_the_other_playing() {
    let world = PracticeWorld::flat().await;
    world.tree([5, 64, 0], "oak", 5).await;
    world.tree([0, 64, 9], "oak", 5).await;
    let rigs = Rig::team(&world, &["Ada", "Bob"], GameConfig::default()).await;
    let (ada, bob) = (&rigs[0], &rigs[1]);
    world.give("Ada", "iron_axe", 1).await;
    world.give("Bob", "iron_axe", 1).await;
    let logs = json!({ "block": "log", "count": 3 });
    tokio::join!(ada.ok("collect", logs.clone()), bob.ok("collect", logs));
    let trunk = async |name| world.broken(name).await.iter().map(|edit| edit.at[0]).collect::<Vec<_>>();
    let (first, second) = (trunk("Ada").await, trunk("Bob").await);
    assert!(first.iter().all(|x| !second.contains(x)), "{first:?} and {second:?}");

    for round in 1..=2 {
        world.kick("Ada", "Out").await;
        bob.ok("move_to", json!({ "x": -4 * round, "y": 64, "z": 0 })).await;
        let spawns = || ada.count(|event| matches!(event, Event::Spawn { .. }));
        until("Ada is back", async || spawns() as i32 == round + 1).await;
    }
    assert_eq!(bob.count(|event| matches!(event, Event::Offline { .. })), 0);
    ada.ok("give", json!({ "player": "Bob", "item": "oak_log", "count": 2 })).await;
    assert_eq!(world.count("Bob", "oak_log").await, 5);
    assert_eq!(bob.bot.snapshot().unwrap().players.len(), 2);
}

#[tokio::test]
async fn teammates_take_turns_at_a_chest_and_find_each_other_out_of_sight() {
    let world = PracticeWorld::flat().await;
    world.set_block([2, 64, 0], "chest").await;
    world.stock([2, 64, 0], "coal", 40).await;
    let rigs = Rig::team(&world, &["Ada", "Bob"], GameConfig::default()).await;
    let take = json!({ "x": 2, "y": 64, "z": 0, "take": [{ "item": "coal", "count": 30 }] });
    let (ada, bob) = tokio::join!(rigs[0].call("chest", take.clone()), rigs[1].call("chest", take));
    let mut counts = Vec::new();
    for (name, outcome) in [("Ada", ada), ("Bob", bob)] {
        let count = world.count(name, "coal").await;
        assert!(format!("{outcome:?}").contains(&format!("Took {count} coal")), "{name} has {count}: {outcome:?}");
        counts.push(count);
    }
    counts.sort_unstable();
    assert_eq!(counts, [10, 30]);

    world.teleport("Bob", [90.5, 64.0, 0.5]).await;
    rigs[0].ok("go_to", json!({ "target": "bob" })).await;
    assert!(world.position("Ada").await[0] > 86.0);
}
