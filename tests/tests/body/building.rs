use echo_game::GameConfig;
use echo_tests::world::{PracticeWorld, until};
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

fn shape(shape: &str, from: [i32; 3], to: [i32; 3], block: &str) -> Value {
    json!({ "shape": shape, "from": from, "to": to, "block": block })
}

fn shapes([x, y, z]: [i32; 3], shapes: Value) -> Value {
    json!({ "at": { "x": x, "y": y, "z": z }, "shapes": shapes })
}

async fn give(world: &PracticeWorld, name: &str, items: &[(&str, u32)]) {
    for (item, count) in items {
        world.give(name, item, *count).await;
    }
}

async fn count(world: &PracticeWorld, block: &str) -> u32 {
    world.count_blocks([-20, 60, -20], [20, 76, 20], block).await
}

async fn drops(world: &PracticeWorld) -> usize {
    world.entities().await.iter().filter(|entity| entity.name == "item").count()
}

#[tokio::test]
async fn a_structure_is_previewed_built_rebuilt_after_a_restart_and_undone_around_a_players_change() {
    let (world, rig) = Rig::flat().await;
    let kit = [
        ("oak_planks", 9),
        ("oak_stairs", 3),
        ("stone_brick_stairs", 3),
        ("diamond_axe", 1),
        ("diamond_shovel", 1),
        ("diamond_pickaxe", 1),
    ];
    give(&world, ECHO, &kit).await;
    let top = json!({ "shape": "line", "from": [0, 1, 0], "to": [2, 1, 0], "block": "oak_stairs[facing=north]", "part": "roof" });
    let mut request = shapes(
        [4, 64, 0],
        json!([
            shape("floor", [0, -1, 0], [2, -1, 1], "oak_planks"),
            shape("walls", [0, 0, 0], [2, 0, 0], "oak_planks"),
            top
        ]),
    );
    request["rotate"] = 90.into();
    request["name"] = "Bench".into();
    let mut looking = request.clone();
    looking["preview"] = true.into();
    let preview = rig.ok("build", looking).await;
    assert_eq!(preview["materials"][0], json!({ "name": "oak_planks", "count": 9, "have": 9 }));
    assert_eq!(preview["removes"], json!([{ "name": "grass_block", "count": 6 }]));
    assert!(preview["png_base64"].as_str().unwrap().starts_with("iVBOR") && preview["seconds"].as_u64() > Some(4));
    assert!(world.placed(ECHO).await.is_empty() && world.broken(ECHO).await.is_empty());

    rig.ok("build", request).await;
    let rig = rig.restart(&world).await;
    let listed = &rig.ok("structures", json!({})).await["structures"][0];
    assert_eq!((&listed["name"], &listed["blocks"], &listed["from"]["x"]), (&"Bench".into(), &12.into(), &3.0.into()));
    rig.ok("rebuild", json!({ "part": "roof", "material": "stone bricks" })).await;
    let stairs = world.block([4, 65, 2]).await;
    assert_eq!((&*stairs.name, &*stairs.properties["facing"]), ("stone_brick_stairs", "east"));
    assert!(rig.ok("view", json!({ "structure": "bench" })).await["png_base64"].is_string());

    world.set_block([4, 65, 0], "gold_block").await;
    let undone = rig.ok("undo", json!({ "all": true })).await;
    assert!(undone["summary"].as_str().unwrap().contains("I left 1"), "{undone}");
    assert_eq!(world.block_name([4, 65, 0]).await, "gold_block");
    assert_eq!(world.count_blocks([3, 63, 0], [4, 63, 2], "dirt").await, 6);
    assert_eq!(
        (count(&world, "oak_planks").await, world.count(ECHO, "oak_planks").await, drops(&world).await),
        (0, 9, 0)
    );
    rig.fails("undo", json!({}), "built nothing").await;
}

#[tokio::test]
async fn a_design_is_sited_founded_and_made_from_the_logs_at_hand() {
    let (world, rig) = Rig::flat().await;
    // The bot stands on a terrace, so that no spot is level.
    world.fill([-3, 64, -3], [3, 64, 3], "dirt").await;
    world.teleport(ECHO, [0.5, 65.0, 0.5]).await;
    give(&world, ECHO, &[("birch_log", 24), ("diamond_axe", 1)]).await;
    let built = rig.ok("build", json!({ "design": "shelter", "length": 3, "at": { "x": 3, "y": 65, "z": -1 } })).await;
    assert_eq!(built["name"], "shelter 1");
    let door = world.block([3, 65, 0]).await;
    assert_eq!((&*door.name, &*door.properties["facing"]), ("birch_door", "east"));
    assert_eq!(world.count_blocks([4, 64, -1], [5, 64, 1], "birch_planks").await, 6);
    assert_eq!(count(&world, "birch_planks").await, 6 + 14 + 9);
    assert_eq!((drops(&world).await, world.refusals().await), (0, vec![]));
}

#[tokio::test]
async fn a_player_is_asked_to_step_aside_and_is_neither_dug_from_under_nor_walled_in() {
    let (world, rig) = Rig::flat().await;
    give(&world, ECHO, &[("stone", 20), ("diamond_shovel", 1)]).await;
    world.add_puppet("Sam", [5.5, 64.0, 5.5]).await;
    let cell = shapes(
        [4, 64, 4],
        json!([shape("walls", [0, 0, 0], [2, 1, 2], "stone"), shape("floor", [1, -1, 1], [1, -1, 1], "stone")]),
    );
    tokio::join!(rig.ok("build", cell), async {
        world.wait_for_chat(ECHO, "please step aside").await;
        until("all but a gap stands", async || count_above_ground(&world).await == 15).await;
        assert_eq!(world.block_name([5, 63, 5]).await, "grass_block");
        world.teleport("Sam", [12.5, 64.0, 12.5]).await;
    });
    assert_eq!((count_above_ground(&world).await, &*world.block_name([5, 63, 5]).await), (16, "stone"));

    async fn count_above_ground(world: &PracticeWorld) -> u32 {
        world.count_blocks([4, 64, 4], [6, 65, 6], "stone").await
    }
}

#[tokio::test]
async fn teammates_make_way_and_share_a_build() {
    let world = PracticeWorld::flat().await;
    let rigs = Rig::team(&world, &[ECHO, "Ada"], GameConfig::default()).await;
    world.teleport("Ada", [4.5, 64.0, 6.5]).await;
    give(&world, ECHO, &[("stone", 15)]).await;
    rigs[0].ok("build", shapes([3, 64, 6], json!([shape("box", [0, 0, 0], [2, 0, 0], "stone")]))).await;
    give(&world, "Ada", &[("stone", 12)]).await;
    let mut floor = shapes([-6, 64, -4], json!([shape("floor", [0, 0, 0], [11, 0, 1], "stone")]));
    rigs[0].fails("build", floor.clone(), "12 of 24 stone").await;
    floor["team"] = true.into();
    rigs[0].ok("build", floor).await;
    assert_eq!(
        (world.count_blocks([-6, 64, -4], [5, 64, -3], "stone").await, world.placed("Ada").await.len()),
        (24, 12)
    );
}

#[tokio::test]
async fn a_saved_schematic_is_built_elsewhere_with_its_states_and_from_nothing_in_creative() {
    let (world, rig) = Rig::flat().await;
    let data = tempfile::tempdir().unwrap();
    rig.game.use_data_folder(data.path().into());
    let blocks = [
        ([0, 0, 0], "chest[facing=south,type=right]"),
        ([1, 0, 0], "chest[facing=south,type=left]"),
        ([2, 0, 0], "chest[facing=south,type=single]"),
        ([0, 0, 2], "oak_slab[type=double]"),
        ([1, 0, 2], "oak_trapdoor[facing=east,half=top,open=true]"),
        ([3, 0, 2], "oak_door[facing=north,half=lower,hinge=right,open=true]"),
    ];
    for ([x, y, z], block) in blocks {
        world.set_block([x - 8, y + 64, z], block).await;
    }
    let region = json!({ "name": "odds", "from": { "x": -8, "y": 64, "z": 0 }, "to": { "x": -5, "y": 65, "z": 2 } });
    rig.ok("save_schematic", region.clone()).await;
    rig.fails("save_schematic", region, "exists already").await;
    assert_eq!(rig.ok("schematics", json!({})).await["schematics"][0]["name"], "odds.schem");
    world.set_game_mode(ECHO, "creative").await;
    rig.ok("build", json!({ "schematic": "Odds", "at": { "x": 2, "y": 64, "z": 0 } })).await;
    for ([x, y, z], block) in blocks {
        let [copy, original] = [world.block([x + 2, y + 64, z]).await, world.block([x - 8, y + 64, z]).await];
        assert_eq!((copy.name, copy.properties), (original.name, original.properties), "{block}");
    }
}

#[tokio::test]
async fn land_is_surveyed_and_flattened_with_its_own_cut() {
    let (world, rig) = Rig::flat().await;
    give(&world, ECHO, &[("diamond_shovel", 1)]).await;
    world.fill([2, 64, 2], [2, 65, 3], "dirt").await;
    world.fill([4, 62, 2], [4, 63, 3], "air").await;
    let survey = rig.ok("survey", json!({ "x": 3, "z": 2, "radius": 1 })).await;
    assert_eq!((&survey["heights"], &survey["surfaces"][1]), (&json!(["0 0 0", "2 0 -2", "2 0 -2"]), &"dgd".into()));
    assert!(rig.ok("survey", json!({})).await.to_string().len() < 600);
    rig.ok("flatten", json!({ "from": { "x": 2, "z": 2 }, "to": { "x": 4, "z": 3 } })).await;
    assert_eq!(world.count_blocks([2, 64, 2], [4, 66, 3], "air").await, 18);
    assert_eq!((world.count_blocks([-8, 61, -8], [12, 63, 12], "air").await, world.broken(ECHO).await.len()), (0, 4));
}

#[tokio::test]
async fn a_bridge_is_laid_from_its_own_edge_across_a_drop() {
    let (world, rig) = Rig::flat().await;
    world.fill([-12, 54, 3], [12, 63, 5], "air").await;
    give(&world, ECHO, &[("oak_planks", 9), ("oak_fence", 6)]).await;
    rig.ok("build", json!({ "design": "bridge" })).await;
    assert_eq!(
        (world.count_blocks([-1, 63, 3], [1, 63, 5], "oak_planks").await, count(&world, "oak_fence").await),
        (9, 6)
    );
    assert_eq!(world.player(ECHO).await.health, 20.0);
}

#[tokio::test]
async fn scaffolding_left_by_a_restart_is_taken_down_unasked() {
    let (world, rig) = Rig::flat().await;
    give(&world, ECHO, &[("stone", 6), ("dirt", 8), ("diamond_shovel", 1)]).await;
    let mast = shapes([3, 64, 0], json!([shape("line", [0, 0, 0], [0, 5, 0], "stone")]));
    tokio::join!(rig.fails("build", mast, "My scaffolding remains"), async {
        until("the bot is on a tower", async || world.position(ECHO).await[1] > 66.1).await;
        rig.ok("stop", json!({})).await;
    });
    let _rig = rig.restart(&world).await;
    until("the dirt is back", async || world.count(ECHO, "dirt").await == 8).await;
    assert_eq!(world.count_blocks([-6, 64, -8], [12, 72, 8], "dirt").await, 0);
}
