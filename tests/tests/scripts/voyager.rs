use serde_json::json;

use crate::{BOT, Stage};

#[tokio::test]
async fn a_voyager_skill_explores_mines_crafts_and_places() {
    let stage = Stage::new().await;
    stage.world.tree([22, 64, 3], "oak", 5).await;
    let code = "async function makeTable(bot) {
  const tree = await exploreUntil(bot, new Vec3(1, 0, 0), 60, () => {
    return bot.findBlock({ matching: mcData.blocksByName['oak_log'].id, maxDistance: 16 });
  });
  await mineBlock(bot, tree.name, 1);
  await craftItem(bot, 'oak_planks', 1);
  await craftItem(bot, 'crafting_table', 1);
  await placeItem(bot, 'crafting_table', new Vec3(19, 64, 0));
}";
    stage.value(code).await;
    assert_eq!(stage.world.block_name([19, 64, 0]).await, "crafting_table");
}

#[tokio::test]
async fn a_voyager_skill_hunts_and_cooks() {
    let stage = Stage::new().await;
    for item in ["furnace", "coal", "diamond_sword"] {
        stage.world.give(BOT, item, 1).await;
    }
    stage.world.summon("pig", [0.5, 64.0, 4.5]).await;
    let code = "await killMob(bot, 'pig', 300)
                await smeltItem(bot, 'porkchop', 'coal', 1)
                return bot.inventory.count(mcData.itemsByName.cooked_porkchop.id)";
    assert_eq!(stage.value(code).await, json!(1));
    assert_eq!(stage.world.count(BOT, "cooked_porkchop").await, 1);
}
