use echo_tests::world::{distance, until};
use echo_tools::{Call, Caller, Surface};
use serde_json::{Value, json};

use crate::{BOT, Stage};

#[tokio::test]
async fn a_script_written_for_mineflayer_chops_a_tree() {
    let stage = Stage::new().await;
    stage.world.tree([9, 64, 4], "oak", 5).await;
    let code = "const logs = bot.findBlocks({ matching: mcData.blocksByName.oak_log.id, maxDistance: 32 })
                const [p] = logs
                await bot.pathfinder.goto(new GoalNear(p.x, p.y, p.z, 2))
                await bot.dig(bot.blockAt(p))";
    stage.value(code).await;
    assert_eq!(stage.world.block_name([9, 64, 4]).await, "air");

    stage.world.tree([2, 64, 10], "birch", 5).await;
    let code = "const log = bot.findBlock({ matching: mcData.blocksByName.log.id, point: new Vec3(2, 64, 9) })
                const { x, y, z } = log.position
                await bot.pathfinder.goto(new GoalBlock(x, y, z))
                return log.name";
    assert_eq!(stage.value(code).await, "birch_log");
    assert!(distance(stage.world.position(BOT).await, [2.5, 64.0, 10.5]) < 2.0);
    assert_eq!(stage.world.broken(BOT).await.len(), 1);
}

#[tokio::test]
async fn every_goal_arrives() {
    let stage = Stage::new().await;
    stage.world.set_block([-4, 64, 0], "stone").await;
    stage.world.teleport("Sam", [0.5, 64.0, -7.5]).await;
    for (goal, target, within) in [
        ("GoalBlock(2, 64, 3)", [2.5, 64.0, 3.5], 0.75),
        ("GoalXZ(-1, 4)", [-0.5, 64.0, 4.5], 1.0),
        ("GoalGetToBlock(-4, 64, 0)", [-3.5, 64.0, 0.5], 1.8),
        ("GoalFollow(bot.players.Sam.entity, 2)", [0.5, 64.0, -7.5], 2.5),
        ("GoalLookAtBlock(new Vec3(-4, 64, 0), bot.world)", [-3.5, 64.0, 0.5], 5.0),
    ] {
        stage.value(&format!("await bot.pathfinder.goto(new {goal})")).await;
        let at = stage.world.position(BOT).await;
        assert!(distance(at, target) <= within, "{goal} ended at {at:?}");
    }
}

#[tokio::test]
async fn hands_and_pockets_work_as_in_mineflayer() {
    let stage = Stage::new().await;
    for (item, count) in [("cobblestone", 8), ("bread", 2), ("iron_helmet", 1), ("oak_fence_gate", 1)] {
        stage.world.give(BOT, item, count).await;
    }
    stage.world.set_food(BOT, 19).await;
    let code = "const up = new Vec3(0, 1, 0), stone = mcData.itemsByName.cobblestone.id
                await bot.equip(bot.inventory.findInventoryItem(stone, null), 'hand')
                await bot.placeBlock(bot.blockAt(new Vec3(0, 63, 2)), up)
                await bot.equip(mcData.itemsByName.oak_fence_gate.id, 'hand')
                await bot.placeBlock(bot.blockAt(new Vec3(-2, 63, 0)), up)
                await bot.activateBlock(bot.blockAt(new Vec3(-2, 64, 0)))
                await bot.equip(bot.inventory.items().find(item => item.name === 'bread'), 'hand')
                await bot.consume()
                await bot.toss(stone, null, 3)
                bot.chat('Done with ' + bot.heldItem.name)
                return [bot.inventory.count(stone), bot.food, bot.blockAt(new Vec3(-2, 64, 0)).getProperties().open]";
    assert_eq!(stage.value(code).await, json!([4, 20, true]));
    assert_eq!(stage.world.block_name([0, 64, 2]).await, "cobblestone");
    assert_eq!(stage.world.count(BOT, "bread").await, 1);
    stage.world.wait_for_chat(BOT, "Done with").await;
}

#[tokio::test]
async fn a_script_looks_and_strikes() {
    let stage = Stage::new().await;
    let cow = stage.world.summon("cow", [0.5, 64.0, 3.0]).await;
    let health = stage.world.entity(cow).await.unwrap().health;
    let code = "await bot.attack(bot.nearestEntity(entity => entity.type === 'animal'))
                await bot.look(Math.PI / 2, 0)
                return bot.entity.yaw";
    let yaw = stage.value(code).await.as_f64().unwrap();
    assert!((yaw - std::f64::consts::FRAC_PI_2).abs() < 0.05, "{yaw}");
    until("the cow to be hurt", async || stage.world.entity(cow).await.unwrap().health < health).await;
}

#[tokio::test]
async fn the_declarations_of_the_real_tools_reach_a_model_whole() {
    let stage = Stage::new().await;
    let call = Call::new(Caller::console(), Surface::Model);
    let api = stage.registry.call("script_api", json!({ "topic": "tools" }), call).await.unwrap();
    let text = api["text"].as_str().unwrap();
    assert!(text.contains("\ncollect({block: string, count}): {summary: string"), "{text}");
    // The memory and event tools need room too.
    assert!(api["truncated"] == Value::Null && text.len() < 9000, "{} bytes", text.len());
}

#[tokio::test]
async fn a_walk_digs_out_of_a_pit_unless_its_movements_forbid_that() {
    let stage = Stage::new().await;
    stage.world.give(BOT, "iron_shovel", 1).await;
    stage.world.fill([7, 61, -1], [9, 63, 1], "air").await;
    stage.world.teleport(BOT, [8.5, 61.0, 0.5]).await;
    let careful = "const movements = new Movements(bot)
                   movements.canDig = false
                   bot.pathfinder.setMovements(movements)";
    for goal in ["GoalNear(14, 64, 0, 1)", "GoalXZ(14, 0)", "GoalFollow(bot.players.Sam.entity, 1)"] {
        stage.run(&format!("{careful}\nawait bot.pathfinder.goto(new {goal})")).await.unwrap_err();
    }
    assert!(stage.world.broken(BOT).await.is_empty());
    stage.value("await bot.pathfinder.goto(new GoalNear(14, 64, 0, 1))").await;
    assert!(!stage.world.broken(BOT).await.is_empty());
}
