use echo_tests::world::distance;
use serde_json::json;

use crate::{
    rig::{ECHO, Rig},
    scene::{creatures, give_all},
};

#[tokio::test]
async fn seeds_become_bread_in_a_field_by_the_water() {
    let (world, rig) = Rig::flat().await;
    world.configure(json!({ "random_tick_speed": 1500 })).await;
    world.set_block([6, 63, 0], "water").await;
    give_all(&world, &[("wheat_seeds", 3), ("wooden_hoe", 1), ("crafting_table", 1), ("bone_meal", 2)]).await;
    rig.ok("obtain", json!({ "item": "bread" })).await;
    assert_eq!((world.count(ECHO, "bread").await, world.count(ECHO, "bone_meal").await), (1, 0));
    assert_eq!(world.count_blocks([2, 64, -4], [10, 64, 4], "wheat").await, 3);
    assert_eq!((world.trampled(ECHO).await, world.refusals().await), (vec![], vec![]));
}

#[tokio::test]
async fn cane_and_melons_are_harvested_so_that_they_grow_again_and_a_tree_is_replanted() {
    let (world, rig) = Rig::flat().await;
    world.set_block([3, 63, 0], "water").await;
    give_all(&world, &[("sugar_cane", 2), ("oak_sapling", 1), ("diamond_axe", 1)]).await;
    rig.ok("plant", json!({ "crop": "sugar cane" })).await;
    assert_eq!(world.count_blocks([2, 64, -1], [4, 64, 1], "sugar_cane").await, 2);
    world.fill([2, 65, 0], [2, 66, 0], "sugar_cane").await;
    world.set_block([0, 63, 3], "farmland").await;
    world.set_block([0, 64, 3], "attached_melon_stem[facing=west]").await;
    world.fill([-2, 64, 3], [-1, 64, 3], "melon").await;
    rig.ok("farm", json!({})).await;
    assert!(world.count(ECHO, "sugar_cane").await == 2 && world.count(ECHO, "melon_slice").await > 0);
    for (cell, block) in [([2, 64, 0], "sugar_cane"), ([0, 64, 3], "melon_stem"), ([-2, 64, 3], "melon")] {
        assert_eq!(world.block_name(cell).await, block);
    }
    world.tree([-3, 64, -4], "oak", 4).await;
    rig.ok("collect", json!({ "block": "log", "count": 3 })).await;
    assert_eq!(world.block_name([-3, 64, -4]).await, "oak_sapling");
}

#[tokio::test]
async fn animals_are_bred_sheared_and_tamed() {
    let (world, rig) = Rig::flat().await;
    for (kind, at) in [("cow", [3.5, 64.0, 0.5]), ("cow", [3.5, 64.0, 2.5]), ("wolf", [-2.5, 64.0, 0.5])] {
        world.summon(kind, at).await;
    }
    world
        .call::<i32>("summon", json!({ "kind": "sheep", "at": [0.5, 64, -2.5], "colour": "brown", "still": true }))
        .await;
    give_all(&world, &[("wheat", 2), ("shears", 1), ("bone", 32)]).await;
    for (action, animal) in [("shear", "sheep"), ("tame", "wolf"), ("breed", "cows")] {
        rig.ok("tend_animals", json!({ "action": action, "animal": animal })).await;
    }
    assert!(world.count(ECHO, "brown_wool").await > 0);
    assert_eq!(creatures(&world, "wolf").await[0]["owner"], ECHO);
    assert_eq!(creatures(&world, "cow").await.iter().filter(|cow| cow["baby"] == true).count(), 1);
    rig.fails("tend_animals", json!({ "action": "shear", "animal": "sheep" }), "no sheep").await;
    assert_eq!(world.refusals().await, []);
}

#[tokio::test]
async fn an_animal_is_lured_into_a_pen_and_another_led() {
    let (world, rig) = Rig::flat().await;
    world.fill([4, 64, -3], [12, 64, 3], "stone_bricks").await;
    world.fill([4, 65, -3], [12, 65, 3], "stone_bricks").await;
    world.fill([4, 64, 0], [4, 65, 0], "air").await;
    world.fill([5, 64, -2], [11, 65, 2], "air").await;
    world.set_block([4, 64, 0], "oak_fence_gate[facing=east]").await;
    let pig = world.summon("pig", [-2.5, 64.0, 0.5]).await;
    let cow = world.summon("cow", [-4.5, 64.0, 4.5]).await;
    give_all(&world, &[("carrot", 1), ("lead", 1)]).await;
    rig.ok("tend_animals", json!({ "action": "lead", "animal": "cow", "x": -4, "y": 64, "z": -9 })).await;
    assert!(distance(world.entity(cow).await.unwrap().position, [-3.5, 64.0, -8.5]) < 7.0);
    assert_eq!(world.count(ECHO, "lead").await, 1);
    rig.ok("tend_animals", json!({ "action": "lure", "animal": "pig", "x": 10, "y": 64, "z": 0 })).await;
    assert!(world.entity(pig).await.unwrap().position[0] > 5.0);
    assert_eq!(world.block([4, 64, 0]).await.properties["open"], "false");
}

#[tokio::test]
async fn a_fish_is_caught() {
    let (world, rig) = Rig::flat().await;
    world.fill([3, 62, -2], [7, 63, 2], "water").await;
    world.give_enchanted(ECHO, "fishing_rod", &[("lure", 5)]).await;
    let caught = rig.ok("fish", json!({})).await;
    assert_eq!(world.inventory(ECHO).await.len(), 2, "{caught}");
}

#[tokio::test]
async fn logs_are_stripped_concrete_set_leaves_cut_and_a_nest_smoked() {
    let (world, rig) = Rig::flat().await;
    world.tree([-5, 64, 0], "oak", 5).await;
    world.set_block([-5, 66, 1], "bee_nest[honey_level=5]").await;
    let tools =
        ["diamond_axe", "diamond_pickaxe", "shears", "water_bucket", "campfire", "birch_log", "red_concrete_powder"];
    give_all(&world, &tools.map(|item| (item, 1))).await;
    for item in ["stripped_birch_log", "red_concrete", "honeycomb", "oak_leaves"] {
        rig.ok("obtain", json!({ "item": item })).await;
        assert!(world.count(ECHO, item).await > 0, "{item}");
    }
    assert_eq!((world.count(ECHO, "water_bucket").await, world.refusals().await), (1, vec![]));
}

#[tokio::test]
async fn a_yard_and_a_mine_are_lit() {
    let (world, rig) = Rig::flat().await;
    give_all(&world, &[("torch", 8), ("diamond_pickaxe", 1), ("diamond_shovel", 1)]).await;
    rig.ok("light_area", json!({ "radius": 10 })).await;
    let torches: Vec<_> = world.placed(ECHO).await.iter().map(|torch| torch.at).collect();
    let is_lit = |x: i32, z: i32| torches.iter().any(|torch| (torch[0] - x).abs() + (torch[2] - z).abs() < 14);
    let mut yard = (-10..=10).flat_map(|x| (-10..=10).map(move |z| (x, z))).filter(|(x, z)| x * x + z * z <= 100);
    assert!(torches.len() <= 5 && yard.all(|(x, z)| is_lit(x, z)), "{torches:?}");

    world.teleport(ECHO, [30.5, 64.0, 0.5]).await;
    rig.ok("dig_mine", json!({ "y": 58 })).await;
    assert_eq!(world.position(ECHO).await[1], 58.0);
    assert!(world.placed(ECHO).await.iter().any(|torch| torch.block == "wall_torch" && torch.at[1] < 64));
}

#[tokio::test]
async fn new_rubble_makes_way_and_a_pit_near_home_is_filled() {
    let (world, rig) = Rig::flat().await;
    let position = echo_tools::Position { x: -10.0, y: 64.0, z: 0.0 };
    let home = echo_tools::Place {
        name: "home".into(),
        position,
        dimension: "overworld".into(),
        protected_radius: None,
        note: None,
    };
    rig.notebook.0.lock().unwrap().push(home);
    world.set_block([2, 62, 0], "coal_ore").await;
    give_all(&world, &[("diamond_pickaxe", 1), ("diamond_shovel", 1), ("cobblestone", 8), ("stick", 64 * 32)]).await;
    rig.ok("collect", json!({ "block": "coal", "count": 1 })).await;
    assert_eq!((world.count(ECHO, "coal").await, world.count(ECHO, "stick").await), (1, 64 * 32));
    assert_eq!(world.count_blocks([-4, 63, -4], [6, 63, 4], "air").await, 0);
}

#[tokio::test]
async fn resin_is_taken_from_a_trunk_and_a_carrot_from_a_field_that_is_sown_again() {
    let (world, rig) = Rig::flat().await;
    world.give(ECHO, "diamond_axe", 1).await;
    world.tree([5, 64, 0], "pale_oak", 6).await;
    world.fill([5, 64, 0], [6, 67, 1], "pale_oak_log").await;
    // The game puts a heart only where it has logs on every side.
    world.fill([4, 66, -1], [6, 66, 1], "pale_oak_log").await;
    world.set_block([5, 66, 0], "creaking_heart").await;
    world.set_block([0, 63, 5], "farmland").await;
    world.set_block([0, 64, 5], "carrots[age=7]").await;
    for item in ["resin_clump", "carrot"] {
        rig.ok("obtain", json!({ "item": item })).await;
        assert!(world.count(ECHO, item).await >= 1, "{item}");
    }
    assert_eq!((&*world.block_name([0, 64, 5]).await, world.refusals().await), ("carrots", vec![]));
}
