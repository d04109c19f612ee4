//! Short ways to set a scene and read what the server holds.

use echo_tests::world::PracticeWorld;
use serde_json::{Value, json};

use crate::rig::ECHO;

pub(crate) async fn give_all(world: &PracticeWorld, items: &[(&str, u32)]) {
    for (item, count) in items {
        world.give(ECHO, item, *count).await;
    }
}

/// `item` is as for the world's `give` operation.
pub(crate) async fn give_special(world: &PracticeWorld, mut item: Value) {
    item["player"] = ECHO.into();
    world.call::<()>("give", item).await;
}

/// The bot's stacks of an item, with their enchantments, names and potions.
pub(crate) async fn carried(world: &PracticeWorld, name: &str) -> Vec<Value> {
    let stacks: Vec<Value> = world.call("inventory", json!({ "player": ECHO })).await;
    stacks.into_iter().filter(|stack| stack["name"] == name).collect()
}

pub(crate) async fn creatures(world: &PracticeWorld, name: &str) -> Vec<Value> {
    let all: Vec<Value> = world.call("entities", json!({})).await;
    all.into_iter().filter(|entity| entity["name"] == name).collect()
}

pub(crate) async fn record(world: &PracticeWorld, name: &str) -> Vec<Value> {
    world.call(name, json!({ "player": ECHO })).await
}

pub(crate) async fn held_in(world: &PracticeWorld, chest: [i32; 3], item: &str) -> u32 {
    world.container(chest).await.iter().filter(|stack| stack.name == item).map(|stack| stack.count).sum()
}
