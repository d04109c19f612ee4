use echo_tests::world::until;
use serde_json::{Value, json};

use crate::rig::{ECHO, Rig};

fn piece([x, y, z]: [i32; 3], block: &str) -> Value {
    json!({ "x": x, "y": y, "z": z, "block": block })
}

/// Five by five, with walls three high, a flat roof and a door. It is listed from the top down.
fn hut() -> Value {
    let mut blocks = Vec::new();
    for (y, x, z) in (64..=67).rev().flat_map(|y| (3..8).flat_map(move |x| (0..5).map(move |z| (y, x, z)))) {
        if y == 67 || x == 3 || x == 7 || z == 0 || z == 4 {
            blocks.push(piece([x, y, z], if y == 67 { "oak_planks" } else { "cobblestone" }));
        }
    }
    blocks.push(piece([3, 64, 2], "oak_door[facing=east]"));
    json!({ "blocks": blocks })
}

#[tokio::test]
async fn a_hut_is_costed_built_resumed_and_cleared_of_scaffolding() {
    let (world, rig) = Rig::flat().await;
    for (item, count) in [("cobblestone", 40), ("oak_planks", 25), ("dirt", 8), ("iron_shovel", 1)] {
        world.give(ECHO, item, count).await;
    }
    rig.fails("build", hut(), "40 of 46 cobblestone, 0 of 1 oak_door").await;
    world.give(ECHO, "cobblestone", 6).await;
    world.give(ECHO, "oak_door", 1).await;
    tokio::join!(rig.fails("build", hut(), "The same call resumes"), async {
        until("a part stands", async || world.placed(ECHO).await.len() >= 10).await;
        rig.ok("stop", json!({})).await;
    });
    rig.ok("build", hut()).await;
    for (block, count) in [("cobblestone", 46), ("oak_planks", 25), ("oak_door", 2), ("dirt", 0)] {
        assert_eq!(world.count_blocks([-4, 64, -7], [14, 72, 11], block).await, count, "{block}");
    }
    assert_eq!(world.block([3, 64, 2]).await.properties["facing"], "east");
    assert_eq!((world.player(ECHO).await.health, world.refusals().await), (20.0, vec![]));
}

#[tokio::test]
async fn facings_halves_and_axes_come_out_as_asked_and_a_floating_block_is_propped() {
    let (world, rig) = Rig::flat().await;
    for item in ["oak_stairs", "oak_log", "furnace", "oak_slab", "torch", "glass", "dirt", "iron_shovel"] {
        world.give(ECHO, item, if item.ends_with("shovel") { 1 } else { 4 }).await;
    }
    let wanted = [
        ([3, 64, 0], "oak_stairs", "facing", "west"),
        ([3, 64, 3], "furnace", "facing", "south"),
        ([4, 64, 3], "oak_log", "axis", "x"),
        ([5, 64, 3], "oak_slab", "type", "top"),
        ([4, 64, 2], "wall_torch", "facing", "north"),
    ];
    let mut blocks: Vec<_> =
        wanted.iter().map(|(at, name, key, value)| piece(*at, &format!("{name}[{key}={value}]"))).collect();
    blocks.push(piece([0, 66, 6], "glass"));
    rig.ok("build", json!({ "blocks": blocks })).await;
    for (at, name, key, value) in wanted {
        let block = world.block(at).await;
        assert_eq!((&*block.name, &*block.properties[key]), (name, value));
    }
    assert_eq!(world.block_name([0, 66, 6]).await, "glass");
    assert_eq!(world.count_blocks([-6, 64, -6], [12, 70, 12], "dirt").await, 0);
    rig.fails("place_block", piece([0, 64, 3], "oak_stairs[facing=sideways]"), "cannot have").await;
    rig.fails("place_block", piece([0, 70, 3], "dirt"), "nothing to be placed against").await;
    rig.fails("place_block", piece([0, 63, 3], "dirt"), "There is grass_block").await;
}

#[tokio::test]
async fn a_rejected_placement_is_an_error_with_the_true_count() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "stone", 9).await;
    world.configure(json!({ "reject_placements": { "from": [2, 64, 1], "to": [2, 64, 2] } })).await;
    let row: Vec<_> = (-2..3).map(|z| piece([2, 64, z], "stone")).collect();
    let message = rig.fails("build", json!({ "blocks": row }), "I placed 3, and 3 of 5").await;
    assert!(message.contains("The server refused"), "{message}");
    assert_eq!(world.count(ECHO, "stone").await, 6);
    // The bot steps out of the way of a block that belongs where it stands.
    let [x, y, z] = world.position(ECHO).await.map(|at| at.floor() as i32);
    rig.ok("place_block", piece([x, y, z], "stone")).await;
}

#[tokio::test]
async fn a_mast_beyond_its_reach_is_built_from_a_tower_that_it_removes() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "stone_bricks", 11).await;
    let mast: Vec<_> = (64..75).map(|y| piece([3, y, 0], "stone_bricks")).collect();
    rig.fails("build", json!({ "blocks": mast }), "for scaffolding").await;
    world.give(ECHO, "dirt", 16).await;
    world.give(ECHO, "iron_shovel", 1).await;
    tokio::join!(rig.fails("build", json!({ "blocks": mast }), "My scaffolding remains"), async {
        until("the bot is high up", async || world.position(ECHO).await[1] > 69.5).await;
        rig.ok("stop", json!({})).await;
    });
    rig.ok("move_to", json!({ "x": -3, "y": 64, "z": 0 })).await;
    rig.ok("build", json!({ "blocks": mast })).await;
    assert_eq!(world.count_blocks([3, 64, 0], [3, 74, 0], "stone_bricks").await, 11);
    assert!(world.placed(ECHO).await.iter().any(|edit| edit.block == "dirt"));
    assert_eq!(world.count_blocks([-6, 64, -8], [12, 76, 8], "dirt").await, 0);
    assert_eq!((world.player(ECHO).await.health, world.refusals().await), (20.0, vec![]));
}
