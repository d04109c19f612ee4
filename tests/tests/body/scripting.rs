use serde_json::json;

use crate::rig::{ECHO, Rig};

#[tokio::test]
async fn the_small_actions_do_what_they_say() {
    let (world, rig) = Rig::flat().await;
    // Facing south, the left hand points east.
    rig.ok("act_look_at", json!({ "x": 0.5, "y": 65.6, "z": 50 })).await;
    assert!(
        rig.ok("act_move", json!({ "direction": "left", "ticks": 10 })).await["position"]["x"].as_f64() > Some(2.0)
    );
    rig.ok("act_jump", json!({})).await;
    rig.ok("act_goto_xz", json!({ "x": 5, "z": 5 })).await;
    let plan = rig.ok("act_plan_path", json!({ "x": 30, "y": 64, "z": 5 })).await;
    assert!(plan["found"] == true && plan["path"].as_array().unwrap().len() > 20, "{plan}");

    world.set_block([12, 64, 5], "chest").await;
    world.give(ECHO, "bread", 1).await;
    world.give(ECHO, "stone", 1).await;
    rig.ok("act_equip", json!({ "item": "stone" })).await;
    rig.ok("act_reach", json!({ "x": 12, "y": 64, "z": 5 })).await;
    rig.ok("act_place_against", json!({ "x": 12, "y": 64, "z": 5, "face": { "x": 0, "y": 1, "z": 0 } })).await;
    assert_eq!(world.block_name([12, 65, 5]).await, "stone");

    world.set_food(ECHO, 19).await;
    rig.ok("act_equip", json!({ "item": "bread", "destination": "off-hand" })).await;
    rig.ok("act_use_item", json!({ "off_hand": true })).await;
    echo_tests::world::until("the bread is eaten", async || world.player(ECHO).await.food == 20).await;
    rig.ok("act_release_item", json!({})).await;

    let pig = world.call::<i32>("summon", json!({ "kind": "pig", "at": [0.5, 64, 0.5], "still": true })).await;
    rig.ok("act_goto_entity", json!({ "entity": pig, "range": 4 })).await;
    rig.ok("act_attack_entity", json!({ "entity": pig })).await;
    rig.fails("act_attack_entity", json!({ "entity": world.player(ECHO).await.id }), "No other entity").await;
    echo_tests::world::until("the blow lands", async || world.attacks(ECHO).await.len() == 1).await;
}
