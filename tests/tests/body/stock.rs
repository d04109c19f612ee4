use serde_json::json;

use crate::{
    rig::{ECHO, Rig},
    scene::{give_all, held_in},
};

#[tokio::test]
async fn a_job_takes_what_it_needs_from_chests_that_it_may_use() {
    let (world, rig) = Rig::flat().await;
    let chest = [2, 64, 2];
    let at = json!({ "x": 2, "y": 64, "z": 2 });
    world.set_block(chest, "chest").await;
    world.set_block([-2, 64, 2], "crafting_table").await;
    world.stock(chest, "iron_ingot", 14).await;
    rig.ok("chest", at.clone()).await;
    assert!(!rig.ok("recipe", json!({ "item": "bucket" })).await["summary"].to_string().contains("chest"));
    rig.ok("obtain", json!({ "item": "iron_helmet", "from_chests": true })).await;
    assert_eq!((world.count(ECHO, "iron_helmet").await, held_in(&world, chest, "iron_ingot").await), (1, 9));

    assert!(rig.as_friend("share_chest", at.clone()).await.is_err());
    rig.ok("share_chest", at).await;
    rig.as_friend("obtain", json!({ "item": "bucket" })).await.unwrap();
    let known = rig.ok("stock", json!({ "item": "iron" })).await;
    assert_eq!(known["summary"], "The chest at (2, 64, 2) had 6 iron_ingot.");
    assert!(known["chests"][0]["shared"] == true && known["chests"][0]["seen"].is_string(), "{known}");

    world.set_block(chest, "air").await;
    assert_eq!(rig.ok("stock", json!({ "item": "iron" })).await["chests"], json!([]));
    rig.fails("obtain", json!({ "item": "elytra" }), "elytra").await;
    assert_eq!(rig.notebook.0.lock().unwrap()[0].note.as_deref(), Some("It is gone."));
}

#[tokio::test]
async fn things_are_sorted_and_put_away_with_their_like() {
    let (world, rig) = Rig::flat().await;
    let [ores, larder] = [[2, 64, 0], [2, 64, 2]];
    for (chest, items) in [(ores, ["coal", "raw_copper", "bread"]), (larder, ["apple", "carrot", "coal"])] {
        world.set_block(chest, "chest").await;
        for item in items {
            world.stock(chest, item, 5).await;
        }
    }
    world.stock(ores, "iron_helmet", 1).await;
    world.stock(larder, "iron_boots", 1).await;
    give_all(&world, &[("coal", 2), ("stone_pickaxe", 1), ("bread", 10)]).await;
    rig.ok("sort_chests", json!({})).await;
    assert_eq!((held_in(&world, ores, "coal").await, held_in(&world, larder, "bread").await), (10, 5));
    assert_eq!((world.count(ECHO, "iron_helmet").await, world.count(ECHO, "iron_boots").await), (0, 0));
    rig.ok("put_away", json!({})).await;
    assert_eq!((held_in(&world, ores, "coal").await, held_in(&world, larder, "bread").await), (12, 7));
    assert_eq!((world.count(ECHO, "stone_pickaxe").await, world.count(ECHO, "bread").await), (1, 8));
}
