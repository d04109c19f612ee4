use std::{collections::BTreeSet, sync::atomic::Ordering};

use echo_tools::Surface;
use serde_json::{Value, json};

use crate::rig::Rig;

#[tokio::test]
async fn a_script_returns_its_value_and_logs() {
    let code = "console.log('at', new Vec3(1, 2, 3), {a: 1n}); console.warn(new Error('x'))
                return [new Map([['k', new Set([1])]]), undefined, '木\\ud800', bot.entity.position]";
    let outcome = Rig::new().run(code).await.unwrap();
    assert_eq!(outcome["value"], json!([{ "k": [1] }, null, "木\u{fffd}", { "x": 0, "y": 0, "z": 0 }]));
    assert_eq!(outcome["logs"], json!(["at (1, 2, 3) {\"a\":1}", "Error: x"]));
}

#[tokio::test]
async fn the_state_reads_as_in_mineflayer() {
    let rig = Rig::new();
    for (expression, expected) in [
        ("[bot.username, bot.health, bot.food, bot.heldItem.name]", json!(["Echo", 20, 17, "bread"])),
        ("[bot.players.Sam.entity.position.x, bot.players.Far.entity]", json!([9, null])),
        ("[bot.nearestEntity().name, bot.nearestEntity(e => e.type === 'player').username]", json!(["cow", "Sam"])),
        ("Object.values(bot.entities).filter(e => e !== bot.entity).length", json!(2)),
        ("bot.entity.yaw === Math.PI", json!(true)),
        ("bot.inventory.items().map(item => item.count)", json!([3, 2, 5])),
        ("[mcData.itemsByName.oak_log.id, 'log', 'stick'].map(kind => bot.inventory.count(kind))", json!([2, 7, 0])),
        ("[bot.inventory.findInventoryItem(3).slot, bot.inventory.findInventoryItem('stick')]", json!([10, null])),
        ("bot.blockAt(new Vec3(3.9, 0.5, 0)).getProperties()", json!({ "axis": "y" })),
        ("[bot.blockAt(new Vec3(0, -0.1, 0)).name, bot.blockAt(new Vec3(500, 0, 0))]", json!(["stone", null])),
        (
            "[mcData.blocks[2].name, mcData.blocksByName.nope, 'stone' in mcData.blocksByName]",
            json!(["oak_log", null, true]),
        ),
        ("Object.keys(mcData.entitiesByName)", json!(["player", "cow"])),
        ("require('minecraft-data')(bot.version) === mcData && require('vec3').Vec3 === Vec3", json!(true)),
        ("`${require('vec3')(1, 2, 3).plus(new Vec3(0.5, 0, 0)).floored().scaled(2)}`", json!("(2, 4, 6)")),
    ] {
        assert_eq!(rig.value(&format!("return {expression}")).await, expected, "{expression}");
    }
}

#[tokio::test]
async fn blocks_are_found_by_id_list_group_or_function() {
    let rig = Rig::new();
    for (options, expected) in [
        ("matching: mcData.blocksByName.oak_log.id", json!([[3, 0]])),
        ("matching: [2, 3], count: 9", json!([[3, 0], [3, 1], [3, 2], [-6, 0]])),
        ("matching: mcData.blocksByName.log.id, count: Infinity, maxDistance: 3", json!([[3, 0]])),
        ("matching: block => block.name.startsWith('birch')", json!([[-6, 0]])),
        ("matching: block => block.name === 'oak_log' && block.position.y > 1", json!([[3, 2]])),
        ("matching: block => block.position.x === -6 && block.position.y === 0 && block.type > 0", json!([[-6, 0]])),
        ("matching: 2, useExtraInfo: block => block.position.y === 1", json!([[3, 1]])),
        ("matching: () => false", json!([])),
    ] {
        let code = format!("return bot.findBlocks({{ {options} }}).map(p => [p.x, p.y])");
        assert_eq!(rig.value(&code).await, expected, "{options}");
    }
    rig.world.reads.store(0, Ordering::Relaxed);
    assert_eq!(rig.value("return bot.findBlocks({ matching: b => b.name === 'stone', count: 900 }).length").await, 900);
    assert_eq!(rig.world.reads.load(Ordering::Relaxed), 2);
}

#[tokio::test]
async fn actions_become_tool_calls_and_the_state_follows() {
    let rig = Rig::new();
    let code = "const me = bot.entity, [p] = bot.findBlocks({ matching: 2 })
                await bot.pathfinder.goto(new GoalBlock(1.7, 0, 0))
                await bot.pathfinder.goto(new goals.GoalBlock(p.x, p.y, p.z))
                await Promise.all([bot.dig(bot.blockAt(p)), craftItem(bot, 'stick', 2)])
                return me.position.x";
    assert_eq!(rig.value(code).await, 3);
    assert_eq!(rig.journal(), ["move_to 1 0 0 0", "move_to 3 0 0 1.5", "dig_block 3 0 0", "craft \"stick\" 8"]);
}

#[tokio::test]
async fn work_that_is_not_awaited_is_finished() {
    let rig = Rig::new();
    rig.value("async function main () { await sleep(20); bot.chat('one') }\nmain(); setInterval(() => {}, 5)").await;
    rig.value("async function greet(bot) {\n  bot.chat('two')\n}").await;
    rig.fails("bot.chat('three'); throw new Error('late')", &["late"]).await;
    assert_eq!(rig.journal(), ["say \"one\"", "say \"two\"", "say \"three\""]);
}

#[tokio::test]
async fn a_script_can_watch_and_stop_its_own_walk() {
    let rig = Rig::new();
    let code = "bot.pathfinder.setGoal(new GoalNear(99, 0, 0, 1))
                await bot.waitForTicks(1)
                const moving = bot.pathfinder.isMoving()
                bot.pathfinder.stop()
                return moving";
    assert_eq!(rig.value(code).await, true);
    assert_eq!(rig.journal(), ["move_to 99 0 0 1", "move_to stopped"]);
}

/// The names declared at the top level, or inside one interface or class.
fn declared(text: &str, owner: Option<&str>) -> BTreeSet<String> {
    let name = |line: &str| line.split(|letter: char| !letter.is_alphanumeric()).next().unwrap().to_owned();
    let names: BTreeSet<_> = match owner {
        None => text.lines().filter_map(|line| Some(name(line.strip_prefix("declare ")?.split_once(' ')?.1))).collect(),
        Some(owner) => {
            let body = text.lines().skip_while(|line| !line.ends_with(&format!(" {owner} {{"))).skip(1);
            body.take_while(|line| *line != "}").map(|line| name(line.trim())).collect()
        }
    };
    names.into_iter().filter(|name| !matches!(&**name, "" | "constructor")).collect()
}

#[tokio::test]
async fn the_declarations_match_the_runtime() {
    let rig = Rig::new();
    let call = echo_tools::Call::new(echo_tools::Caller::console(), Surface::Model);
    let api = rig.registry.call("script_api", json!({}), call).await.unwrap();
    assert_eq!(api["truncated"], Value::Null);
    let text = api["text"].as_str().unwrap();
    let names = async |code: String| serde_json::from_value::<BTreeSet<String>>(rig.value(&code).await).unwrap();

    let mut globals = names("return Object.keys(globalThis)".into()).await;
    globals.remove("performance");
    assert_eq!(globals, declared(text, None));
    for (owner, example) in [
        ("Bot", "bot"),
        ("Inventory", "bot.inventory"),
        ("Pathfinder", "bot.pathfinder"),
        ("Block", "bot.blockAt(new Vec3(0, 0, 0))"),
        ("Item", "bot.heldItem"),
        ("Entity", "bot.entity"),
        ("McData", "mcData"),
        ("Vec3", "new Vec3(0, 0, 0)"),
    ] {
        let code = format!(
            "const it = {example}, parent = Object.getPrototypeOf(it)
             const inherited = parent === Object.prototype ? [] : Object.getOwnPropertyNames(parent)
             return [...Object.keys(it), ...inherited].filter(name => !['constructor', 'toJSON'].includes(name))"
        );
        assert_eq!(names(code).await, declared(text, Some(owner)), "{owner}");
    }
}

#[tokio::test]
async fn the_tools_are_declared_on_demand_and_cost_the_prompt_little() {
    let rig = Rig::new();
    let api = rig.call("script_api", json!({ "topic": "tools" })).await.unwrap();
    assert!(
        api["text"]
            .as_str()
            .unwrap()
            .contains("\nrun_skill({name: string, args?: object}): {value: any, logs: string[]"),
        "{api}"
    );
    let ours = rig.registry.list(Surface::Model).into_iter().filter(|tool| !tool.spec.description.is_empty());
    let offered: Value = ours
        .map(|tool| json!({ "name": tool.spec.name, "description": tool.spec.description, "parameters": tool.input_schema }))
        .map(|function| json!({ "type": "function", "function": function }))
        .collect();
    assert!(offered.to_string().len() <= 1400, "{}", offered.to_string().len());
}
