//! What proxies, plugins and anti-cheats expect of a client, because the vanilla one does it.

use echo_tests::world::{PracticeWorld, until};
use echo_tools::{Event, World};
use serde_json::{Value, json};

use crate::rig::{ECHO, Rig};

async fn has_loaded(world: &PracticeWorld) -> bool {
    world.call::<Value>("player", json!({ "player": ECHO })).await["has_loaded"] == true
}

async fn wait_for_second_spawn(rig: &Rig) {
    until("the bot spawns again", async || rig.count(|event| matches!(event, Event::Spawn { .. })) == 2).await;
}

#[tokio::test]
async fn a_teleport_is_confirmed_between_the_pongs_around_it() {
    let (world, _rig) = Rig::flat().await;
    let answers: Vec<String> =
        world.call("teleport_between_pings", json!({ "player": ECHO, "to": [4.5, 64, 0.5] })).await;
    assert_eq!(answers, ["pong", "teleport_confirm", "position_look", "pong"]);
}

#[tokio::test]
async fn chunks_and_entities_outlast_a_respawn_in_the_same_dimension() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [6.5, 64.0, 6.5]).await;
    world.call::<()>("refresh", json!({ "player": ECHO })).await;
    wait_for_second_spawn(&rig).await;
    rig.ok("go_to", json!({ "target": "Sam" })).await;
    assert!(has_loaded(&world).await);
}

#[tokio::test]
async fn after_a_proxy_s_switch_it_says_that_it_has_loaded_and_reads_the_new_registries() {
    let (world, rig) = Rig::flat().await;
    world.call::<()>("reconfigure", json!({ "player": ECHO })).await;
    wait_for_second_spawn(&rig).await;
    until("the bot says that it has loaded", async || has_loaded(&world).await).await;
    world.call::<()>("damage", json!({ "player": ECHO, "amount": 1, "cause": "cactus" })).await;
    assert!(rig.wait_for("harm").await.contains("cactus"));
    assert_eq!(world.connections().await.logins, 1);
}

#[tokio::test]
async fn it_walks_at_the_speed_that_the_server_sets() {
    let (world, rig) = Rig::flat().await;
    let mut strides = Vec::new();
    for (level, x) in [(0, 8), (4, 12)] {
        world.set_effect(ECHO, "slowness", level).await;
        rig.ok("move_to", json!({ "x": x, "y": 64, "z": 0 })).await;
        strides.push(world.call::<f64>("longest_stride", json!({ "player": ECHO })).await);
    }
    // Slowness IV leaves two fifths of a sprint's 0.28 blocks a tick.
    assert!(strides[0] > 0.2 && strides[1] < 0.12, "{strides:?}");
}

#[tokio::test]
async fn it_lands_on_a_shulker_and_falls_through_a_cow() {
    let (world, _rig) = Rig::flat().await;
    for (kind, x, feet) in [("shulker", 4.5, 65.0), ("cow", -4.5, 64.0)] {
        world.call::<i32>("summon", json!({ "kind": kind, "at": [x, 64, 0.5], "still": true })).await;
        world.teleport(ECHO, [x, 66.5, 0.5]).await;
        until(&format!("it lands at {feet}, by the {kind}"), async || world.position(ECHO).await[1] == feet).await;
    }
}

#[tokio::test]
async fn items_within_items_are_read() {
    let (world, rig) = Rig::flat().await;
    let inner = json!({ "itemId": 1, "itemCount": 20, "addedComponentCount": 0, "removedComponentCount": 0,
        "components": [], "removeComponents": [] });
    for (item, kind, data) in [
        ("shulker_box", "container", json!({ "contents": [inner, null, inner] })),
        ("bundle", "bundle_contents", json!({ "contents": [inner] })),
        ("crossbow", "charged_projectiles", json!({ "projectiles": [inner] })),
    ] {
        let components = json!([{ "type": kind, "data": data }]);
        world.call::<()>("give", json!({ "player": ECHO, "item": item, "components": components })).await;
    }
    world.give(ECHO, "oak_log", 1).await;
    // Each click brings the whole inventory again.
    rig.ok("craft", json!({ "item": "oak_planks", "count": 4 })).await;
    let mut carried: Vec<_> = rig.bot.snapshot().unwrap().inventory.into_iter().map(|stack| stack.name).collect();
    carried.sort();
    assert_eq!(carried, ["bundle", "crossbow", "oak_planks", "shulker_box"]);
}

#[tokio::test]
async fn an_inventory_that_cannot_be_read_does_not_pass_for_an_empty_one() {
    let (world, rig) = Rig::flat().await;
    // The whole of window 0, with one stack whose component has no such number.
    world.call::<()>("send_bytes", json!({ "player": ECHO, "bytes": [18, 0, 1, 1, 1, 1, 1, 0, 0xff, 0x7f] })).await;
    rig.fails("inventory", json!({}), "cannot be read").await;
    rig.fails("obtain", json!({ "item": "stick" }), "cannot be read").await;
    rig.ok("move_to", json!({ "x": 3, "y": 64, "z": 0 })).await;
    world.call::<()>("refresh", json!({ "player": ECHO })).await;
    wait_for_second_spawn(&rig).await;
    rig.ok("inventory", json!({})).await;
}
