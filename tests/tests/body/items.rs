use echo_game::{AttackConfig, GameConfig};
use echo_tools::{Call, Caller, ErrorKind, Role, Surface};
use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn it_equips_eats_gives_and_drops() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [8.5, 64.0, 0.5]).await;
    world.give(ECHO, "dirt", 64 * 9).await;
    for (item, count) in [("bread", 9), ("wooden_pickaxe", 1), ("iron_pickaxe", 1), ("shield", 1)] {
        world.give(ECHO, item, count).await;
    }
    rig.ok("equip", json!({ "item": "pickaxe" })).await;
    assert_eq!(world.player(ECHO).await.held.as_deref(), Some("iron_pickaxe"));
    rig.ok("equip", json!({ "item": "shield" })).await;
    assert!(world.inventory(ECHO).await.iter().any(|stack| stack.slot == 45));
    rig.fails("equip", json!({ "item": "diamond_sword" }), "I have no diamond_sword").await;

    rig.fails("eat", json!({}), "I am full").await;
    world.set_food(ECHO, 16).await;
    rig.fails("eat", json!({ "item": "dirt" }), "not food").await;
    rig.ok("eat", json!({})).await;
    assert_eq!(world.player(ECHO).await.food, 20);

    rig.fails("give", json!({ "player": "Sam", "item": "bread", "count": 20 }), "8 of 20 bread").await;
    rig.ok("give", json!({ "player": "Sam", "item": "bread", "count": 3 })).await;
    assert_eq!((world.count("Sam", "bread").await, world.count(ECHO, "bread").await), (3, 5));
    rig.ok("move_to", json!({ "x": -3, "y": 64, "z": 0 })).await;
    rig.ok("drop", json!({ "item": "dirt", "count": 66 })).await;
    tokio::time::sleep(std::time::Duration::from_secs(4)).await;
    assert_eq!(world.count(ECHO, "dirt").await, 64 * 9 - 66);
}

#[tokio::test]
async fn a_chest_is_filled_emptied_and_remembered() {
    let (world, rig) = Rig::flat().await;
    world.set_block([8, 64, 0], "chest").await;
    world.stock([8, 64, 0], "iron_ingot", 10).await;
    world.give(ECHO, "cobblestone", 100).await;
    let (put, take) = (json!([{ "item": "cobblestone", "count": 70 }]), json!([{ "item": "iron ingots", "count": 4 }]));
    let seen = rig.ok("chest", json!({ "x": 8, "y": 64, "z": 0, "put": put, "take": take })).await;
    assert_eq!(seen["items"], json!([{ "name": "cobblestone", "count": 70 }, { "name": "iron_ingot", "count": 6 }]));
    assert_eq!((world.count(ECHO, "cobblestone").await, world.count(ECHO, "iron_ingot").await), (30, 4));
    let take = json!([{ "item": "iron_ingot", "count": 9 }]);
    rig.fails("chest", json!({ "x": 8, "y": 64, "z": 0, "take": take }), "Took 6 iron_ingot: the chest has no more")
        .await;
    let place = rig.notebook.0.lock().unwrap()[0].clone();
    assert_eq!(place.name, "chest at 8 64 0");
    assert!(place.note.unwrap().starts_with("It holds 70 cobblestone. Seen 20"));
    rig.fails("chest", json!({ "x": 8, "y": 63, "z": 0 }), "no chest").await;
}

#[tokio::test]
async fn an_attack_needs_something_alive_and_spares_friends() {
    let (world, rig) = Rig::flat().await;
    world.drop_item([7.5, 64.0, 0.5], "stick", 1).await;
    for target in ["monster", "item", "Echo"] {
        rig.call("attack", json!({ "target": target })).await.unwrap_err();
    }
    world.add_puppet("Sam", [2.5, 64.0, 0.5]).await;
    world.summon("villager", [0.5, 64.0, 2.5]).await;
    world.call::<i32>("summon", json!({ "kind": "wolf", "at": [-2.5, 64, 0.5], "owner": "Sam" })).await;
    for target in ["Sam", "villager", "wolf"] {
        let by_model = Call::new(Caller::player("Sam", Role::Owner), Surface::Model);
        let refusal = rig.registry.call("attack", json!({ "target": target }), by_model).await.unwrap_err();
        assert_eq!(refusal.kind, ErrorKind::Denied, "{refusal}");
    }
    assert_eq!(world.attacks(ECHO).await, []);

    world.give(ECHO, "iron_sword", 1).await;
    let cow = world.summon("cow", [0.5, 64.0, -8.5]).await;
    assert_eq!(rig.ok("attack", json!({ "target": "cow" })).await["summary"], "I killed the cow.");
    assert!(world.entity(cow).await.is_none_or(|cow| cow.health <= 0.0) && world.count(ECHO, "beef").await > 0);

    let attack = AttackConfig { pets: true, ..AttackConfig::default() };
    rig.game.reconfigure(GameConfig { attack, ..GameConfig::default() }).unwrap();
    let by_model = Call::new(Caller::player("Sam", Role::Owner), Surface::Model);
    rig.registry.call("attack", json!({ "target": "wolf" }), by_model).await.unwrap();
    assert_eq!(world.attacks(ECHO).await.last().unwrap().target, "wolf");
}

#[tokio::test]
async fn valuables_go_only_to_an_owner_who_asks_or_with_an_owners_leave() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [2.5, 64.0, 0.5]).await;
    world.give(ECHO, "diamond", 2).await;
    world.give(ECHO, "dirt", 1).await;
    let spells = json!([{ "type": "enchantments", "data": { "enchantments": [{ "id": 0, "level": 1 }] } }]);
    world.call::<()>("give", json!({ "player": ECHO, "item": "bow", "components": spells })).await;
    let ask = async |name: &str, role, tool: &str, item: &str| {
        let call = Call::new(Caller::player(name, role), Surface::Model);
        let arguments = if tool == "give" { json!({ "player": "Sam", "item": item }) } else { json!({ "item": item }) };
        rig.registry.call(tool, arguments, call).await
    };
    for (name, role, tool, item, act) in [
        ("Sam", Role::Owner, "drop", "diamond", "drop 2 diamond"),
        ("Sam", Role::Friend, "drop", "bow", "drop 1 bow"),
        ("Sam", Role::Friend, "give", "diamond", "give Sam 2 diamond"),
        ("Kim", Role::Owner, "give", "diamond", "give Sam 2 diamond"),
    ] {
        let refusal = ask(name, role, tool, item).await.unwrap_err();
        assert!(refusal.kind == ErrorKind::Denied && refusal.message.contains(act), "{refusal}");
    }
    ask("Sam", Role::Owner, "give", "diamond").await.unwrap();
    ask("Sam", Role::Friend, "drop", "dirt").await.unwrap();
    assert_eq!((world.count("Sam", "diamond").await, world.count(ECHO, "bow").await), (2, 1));
}

#[tokio::test]
async fn what_it_wears_can_be_taken_off_and_handed_over() {
    let (world, rig) = Rig::flat().await;
    world.add_puppet("Sam", [2.5, 64.0, 0.5]).await;
    for (item, slot) in [("iron_helmet", 5), ("iron_boots", 8)] {
        world.call::<()>("give", json!({ "player": ECHO, "item": item, "slot": slot })).await;
    }
    rig.ok("give", json!({ "player": "Sam", "item": "iron_boots" })).await;
    assert_eq!(rig.ok("unequip", json!({})).await["summary"], "I took off the iron_helmet.");
    // The armour reflex looks twice a second.
    rig.ok("act_wait_ticks", json!({ "ticks": 25 })).await;
    rig.fails("unequip", json!({ "item": "helmet" }), "not wearing any helmet").await;
    assert_eq!(world.count("Sam", "iron_boots").await, 1);
}
