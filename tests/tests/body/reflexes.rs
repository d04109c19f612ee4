use echo_game::{GameConfig, ReflexConfig};
use echo_tests::world::{PracticeWorld, distance, until};
use echo_tools::Event;
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn from_a_pool_three_deep_it_reaches_the_shore_alive() {
    let world = PracticeWorld::flat().await;
    let rig = Rig::join(&world).await;
    world.fill([6, 61, -4], [14, 63, 4], "water").await;
    world.teleport(ECHO, [10.5, 61.0, 0.5]).await;
    until("the bot is ashore", async || {
        let [x, y, z] = world.position(ECHO).await;
        y == 64.0 && ((x - 10.5).abs() > 4.5 || (z - 0.5).abs() > 4.5)
    })
    .await;
    assert_eq!((world.player(ECHO).await.health, rig.count(|event| matches!(event, Event::Death { .. }))), (20.0, 0));
}

#[tokio::test]
async fn it_leaves_lava_and_fire_and_puts_itself_out() {
    let (world, rig) = Rig::flat().await;
    world.set_block([8, 63, 0], "lava").await;
    world.set_block([8, 64, 5], "fire").await;
    world.fill([11, 63, 2], [12, 63, 3], "water").await;
    for (to, reflexes) in [([8.5, 64.0, 5.5], 1), ([8.5, 63.5, 0.5], 2)] {
        // The run to water must be over, or it would carry on from the lava.
        rig.ok("act_wait_ticks", json!({ "ticks": 10 })).await;
        world.set_health(ECHO, 20.0).await;
        world.teleport(ECHO, to).await;
        until("the bot is out", async || {
            let player = world.player(ECHO).await;
            distance(player.position, to) > 0.8 && !player.burning
        })
        .await;
        assert!(
            rig.count(|event| matches!(event, Event::Reflex { action } if action.contains("lava or fire"))) >= reflexes
        );
    }
    assert_eq!(world.player(ECHO).await.deaths, 0);
}

#[tokio::test]
async fn a_walk_resumes_after_a_meal_and_a_fight() {
    let (world, rig) = Rig::flat().await;
    for item in ["iron_sword", "bread"] {
        world.give(ECHO, item, 1).await;
    }
    let zombie = world.call::<i32>("summon", json!({ "kind": "zombie", "at": [24.5, 64, 1.5], "still": true })).await;
    tokio::join!(rig.ok("move_to", json!({ "x": 40, "y": 64, "z": 0 })), async {
        rig.wait_for("job_started").await;
        world.set_food(ECHO, 10).await;
    });
    assert!(world.entity(zombie).await.is_none_or(|zombie| zombie.health <= 0.0));
    assert!(world.position(ECHO).await[0] > 38.0 && world.count(ECHO, "bread").await == 0);
}

#[tokio::test]
async fn it_runs_from_a_creeper_and_when_weak_from_a_zombie() {
    let (world, rig) = Rig::flat().await;
    for (kind, health) in [("creeper", 20.0), ("zombie", 5.0)] {
        world.set_health(ECHO, health).await;
        let [x, y, z] = world.position(ECHO).await;
        let at = [x - 3.0, y, z];
        world.call::<i32>("summon", json!({ "kind": kind, "at": at, "still": true })).await;
        until("the bot is away", async || distance(world.position(ECHO).await, at) > 13.5).await;
        rig.wait_for(&format!("fleeing from a {kind}")).await;
    }
    assert_eq!(world.attacks(ECHO).await, []);
}

#[tokio::test]
async fn idle_chores_wait_for_their_switches_and_a_player_is_never_hit_back() {
    let world = PracticeWorld::flat().await;
    let reflexes = ReflexConfig { eat: false, armour: false, pick_up: false, ..ReflexConfig::default() };
    let rig = Rig::team(&world, &[ECHO], GameConfig { reflexes, ..GameConfig::default() }).await.remove(0);
    world.add_puppet("Sam", [-1.5, 64.0, 0.5]).await;
    world.call::<()>("give", json!({ "player": ECHO, "item": "leather_chestplate", "slot": 6 })).await;
    for item in ["iron_chestplate", "golden_apple", "rotten_flesh", "cooked_beef"] {
        world.give(ECHO, item, 1).await;
    }
    world.set_food(ECHO, 8).await;
    world.drop_item([4.5, 64.0, 0.5], "diamond", 1).await;
    world.call::<()>("damage", json!({ "player": ECHO, "amount": 1, "by": "Sam" })).await;
    assert!(rig.wait_for("harm").await.contains("Sam"));
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert_eq!(rig.count(|event| matches!(event, Event::Reflex { .. })), 0);

    rig.game.reconfigure(GameConfig::default()).unwrap();
    until("the bot has the diamond", async || world.count(ECHO, "diamond").await == 1).await;
    let inventory = world.inventory(ECHO).await;
    assert!(inventory.iter().any(|stack| stack.slot == 6 && stack.name == "iron_chestplate"), "{inventory:?}");
    assert_eq!((inventory.len(), world.count(ECHO, "cooked_beef").await), (5, 0));
    assert_eq!(world.attacks(ECHO).await, []);
}

#[tokio::test]
async fn a_guard_kills_what_comes_for_its_ward() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [3.0, 64.0, 0.5]).await;
    world.give(ECHO, "diamond_sword", 1).await;
    rig.ok("guard", json!({ "player": "Sam" })).await;
    let zombie = world.summon("zombie", [14.5, 64.0, 0.5]).await;
    until("the zombie is dead", async || world.entity(zombie).await.is_none()).await;
    assert!(world.attacks(ECHO).await.iter().all(|attack| attack.target == "zombie"));
    assert!(rig.ok("status", json!({})).await["job"].as_str().unwrap().starts_with("guard"));
}

#[tokio::test]
async fn the_reflexes_for_danger_have_switches_too() {
    let world = PracticeWorld::flat().await;
    let reflexes = ReflexConfig { defend: false, flee: false, escape: false, look: false, ..ReflexConfig::default() };
    let rig = Rig::team(&world, &[ECHO], GameConfig { reflexes, ..GameConfig::default() }).await.remove(0);
    world.add_puppet("Sam", [3.5, 64.0, 0.5]).await;
    for (kind, z) in [("zombie", 2.5), ("creeper", -3.5)] {
        world.call::<i32>("summon", json!({ "kind": kind, "at": [0.5, 64, z], "still": true })).await;
    }
    world.set_block([0, 64, 0], "fire").await;
    world.say("Sam", "hello").await;
    rig.wait_for("hello").await;
    rig.wait_for("harm").await;
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let player = world.player(ECHO).await;
    assert_eq!((player.position, player.yaw), ([0.5, 64.0, 0.5], 0.0));
    assert_eq!(rig.count(|event| matches!(event, Event::Reflex { .. })), 0);
}

#[tokio::test]
async fn a_job_under_water_comes_up_for_air() {
    let (world, rig) = Rig::flat().await;
    world.fill([4, 58, -3], [10, 63, 3], "water").await;
    let dive = async {
        rig.wait_for("job_started").await;
        world.teleport(ECHO, [7.5, 58.0, 0.5]).await;
        world.call::<()>("set_vitals", json!({ "player": ECHO, "air": 120 })).await;
        rig.wait_for("swimming up for air").await;
        until("the bot has its breath", async || world.player(ECHO).await.air > 250).await;
        rig.ok("stop", json!({})).await;
    };
    tokio::join!(rig.fails("act_wait_ticks", json!({ "ticks": 1200 }), "Stopped"), dive);
    assert_eq!(world.player(ECHO).await.health, 20.0);
}

#[tokio::test]
async fn it_beats_a_charging_zombie_with_a_pickaxe() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "stone_pickaxe", 1).await;
    let zombie = world.summon("zombie", [9.5, 64.0, 0.5]).await;
    until("the zombie is dead", async || world.entity(zombie).await.is_none()).await;
    assert_eq!(rig.count(|event| matches!(event, Event::Death { .. })), 0);
}

#[tokio::test]
async fn from_a_pen_it_hits_what_comes_within_reach() {
    let (world, rig) = Rig::flat().await;
    for (x, z) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        world.set_block([x, 64, z], "oak_fence").await;
    }
    world.give(ECHO, "diamond_sword", 1).await;
    let summon =
        async |x| world.call::<i32>("summon", json!({ "kind": "zombie", "at": [x, 64, 0.5], "still": true })).await;
    let far = summon(4.3).await;
    rig.wait_for("fighting a zombie").await;
    let near = summon(-2.0).await;
    until("the near zombie is dead", async || world.entity(near).await.is_none()).await;
    assert_eq!(world.entity(far).await.unwrap().health, 20.0);
}
