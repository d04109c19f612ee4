use echo_tests::world::until;
use serde_json::json;

use crate::{
    rig::{ECHO, Rig},
    scene::{carried, give_all, give_special, record},
};

#[tokio::test]
async fn two_books_differ_and_a_plugins_menu_is_read_and_clicked() {
    let (world, rig) = Rig::flat().await;
    for spell in ["mending", "silk_touch"] {
        give_special(&world, json!({ "item": "enchanted_book", "enchantments": { spell: 1 } })).await;
    }
    let special = json!(["enchanted_book (mending 1)", "enchanted_book (silk_touch 1)"]);
    assert_eq!(rig.ok("inventory", json!({})).await["special"], special);
    world.set_block([2, 64, 0], "chest").await;
    let put = json!([{ "item": "enchanted_book", "with": "Silk Touch" }]);
    rig.ok("chest", json!({ "x": 2, "y": 64, "z": 0, "put": put })).await;
    let kept = carried(&world, "enchanted_book").await;
    assert_eq!((kept.len(), &kept[0]["enchantments"]), (1, &json!({ "mending": 1 })));
    let unknown = json!({ "item": "enchanted_book", "with": "looting" });
    for direction in ["put", "take"] {
        let moves = json!({ "x": 2, "y": 64, "z": 0, direction: [unknown] });
        rig.fails("chest", moves, "does not fit the description").await;
    }
    rig.fails("equip", unknown, "I carry no enchanted_book that fits").await;

    let menu =
        json!({ "player": ECHO, "title": "Warps", "items": { "13": { "item": "compass", "name": "To spawn" } } });
    world.call::<()>("open_menu", menu).await;
    let seen = rig.ok("window", json!({})).await;
    assert_eq!(seen["slots"][0], json!({ "slot": 13, "name": "compass", "count": 1, "details": "\"To spawn\"" }));
    rig.needs_yes("window", json!({ "clicks": [{ "slot": 13 }] }), "click in the window \"Warps\"").await;
    rig.fails("window", json!({ "clicks": [{ "slot": 63 }] }), "from 0 to 62").await;
    rig.ok("window", json!({ "clicks": [{ "slot": 13 }], "close": true })).await;
    assert_eq!(record(&world, "answers").await[0]["text"], "menu slot 13");
}

#[tokio::test]
async fn items_are_used_on_blocks_on_creatures_and_in_the_air() {
    let (world, rig) = Rig::flat().await;
    world.set_block([2, 63, 0], "water").await;
    world.set_block([-3, 64, 0], "oak_log").await;
    world.call::<i32>("summon", json!({ "kind": "cow", "at": [0.5, 64, -2.5], "still": true })).await;
    give_all(&world, &[("bucket", 2), ("stone_axe", 1), ("snowball", 2), ("stick", 1), ("lava_bucket", 1)]).await;
    rig.ok("use_item", json!({ "item": "bucket", "x": 2, "y": 63, "z": 0 })).await;
    rig.ok("use_item", json!({ "item": "bucket", "target": "cow" })).await;
    rig.ok("use_item", json!({ "item": "axe", "x": -3, "y": 64, "z": 0 })).await;
    rig.ok("use_item", json!({ "item": "snowball" })).await;
    for item in ["water_bucket", "milk_bucket", "snowball"] {
        assert_eq!(world.count(ECHO, item).await, 1, "{item}");
    }
    assert_eq!(world.block_name([-3, 64, 0]).await, "stripped_oak_log");
    assert_eq!(world.refusals().await, []);

    world.set_block([0, 64, 6], "oak_planks").await;
    for bucket in ["lava_bucket", "water_bucket"] {
        rig.needs_yes("use_item", json!({ "item": bucket, "x": 0, "y": 64, "z": 3 }), "empty a").await;
    }
    rig.fails("use_item", json!({ "item": "stick" }), "saw nothing change").await;
    assert!(world.refusals().await[0].text.contains("no rule"));
    rig.ok("use_item", json!({ "item": "water_bucket", "x": 0, "y": 63, "z": -8 })).await;
    until("the water spreads", async || world.block_name([2, 64, -8]).await == "water").await;
}
