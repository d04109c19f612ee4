use echo_tools::ErrorKind;
use serde_json::json;

use crate::rig::Rig;

#[tokio::test]
async fn an_error_gives_the_line_the_logs_and_what_was_done() {
    let code = "console.log('starting')\nawait tools.dig_block({x: 1})\n\nawait tools.fail()\nconsole.log('never')";
    assert_eq!(
        Rig::new().fails(code, &[]).await.message,
        "Line 4: fail: No path.\n  4 | await tools.fail()\nLogs:\n  starting\nActions completed:\n  dig_block: Did dig_block."
    );
}

#[tokio::test]
async fn the_line_is_the_submitted_codes() {
    let rig = Rig::new();
    for (code, words) in [
        ("null.x", "Line 1: TypeError"),
        ("```js\nlet a\nmissing()\n```", "Line 3: ReferenceError: missing is not defined"),
        ("let a\nlet b = = 2\nlet c", "Line 2: SyntaxError"),
        ("if (true) {\n  bot.chat('hi')", "Line 2: SyntaxError"),
        (
            "async function inner () {\n  await sleep(1)\n  throw new Error('deep')\n}\nawait inner()",
            "Line 3: Error: deep",
        ),
        ("\nawait exploreUntil(bot, new Vec3(1, 0, 0), 5, () => null)", "Line 2: act_goto_xz: There is no tool"),
        ("\ntools.fail()", "Line 2: fail: No path."),
        ("\nsetTimeout(() => null.x, 1)", "Line 2: TypeError"),
        ("\nfunction down () { return 1 + down() }\ndown()", "Line 2: RangeError"),
    ] {
        rig.fails(code, &[words]).await;
    }
    assert_eq!(rig.value("```javascript\nreturn 1 // one\n```").await, 1);
    assert_eq!(rig.fails("let = = 1", &[]).await.kind, ErrorKind::Invalid);
}

#[tokio::test]
async fn what_is_unsupported_or_mistyped_names_what_works() {
    let rig = Rig::new();
    for (code, words) in [
        ("bot.findBlok({})", "bot.findBlok is not supported. Did you mean findBlock"),
        ("await bot.craft(recipe, 1)", "craftItem"),
        ("bot.on('physicsTick', () => {})", "tools.events"),
        ("bot.setControlState('jump', true)", "tools.act_move"),
        ("bot.inventory.item()", "Did you mean items"),
        ("bot.entity.position.distance(bot.entity.position)", "Did you mean distanceTo"),
        ("new GoalY(12)", "GoalBlock, GoalNear"),
        ("mineBlocks(bot, 'stone')", "Did you mean mineBlock"),
        ("await tools.dig({})", "Did you mean dig_block"),
        ("await tools.dig_block({ ex: 1 })", "There is no argument \"ex\""),
        ("mcData.blocksByName.oak_lgo.id", "no blocks named \"oak_lgo\". Did you mean oak_log"),
        ("bot.findBlocks({})", "Expected an id or a name"),
        ("await bot.dig(bot.findBlock({ matching: () => false }))", "got null. Did a search find nothing?"),
        ("new GoalNear(bot.entity.position, 2)", "numbers x, y and z"),
        ("new GoalFollow(bot.players.Far.entity, 2)", "out of sight"),
        ("bot.blockAt(new Vec3(2e9, 0, 0))", "outside the world"),
    ] {
        rig.fails(code, &["Line 1", words]).await;
    }
}

#[tokio::test]
async fn a_tools_error_can_be_caught() {
    let code =
        "try { await tools.fail() } catch (error) { return [error.message, error.kind, error instanceof Error] }";
    assert_eq!(Rig::new().value(code).await, json!(["No path.", "failed", true]));
}

#[tokio::test]
async fn odd_values_end_in_a_short_error() {
    let rig = Rig::new();
    for (code, words) in [
        ("throw 'words'", "words"),
        ("throw null", "null"),
        ("throw new Error('x'.repeat(5e6))", "xxx…"),
        ("throw new Proxy({}, { get () { throw 1 } })", "cannot be shown"),
        ("const a = {}; a.a = a; return a", "circular"),
        ("let a = []; for (let i = 0; i < 200; i++) a = [a]; return a", "nested too deeply"),
        ("let a = []; for (let i = 0; i < 200; i++) a = [a]; await tools.say({ message: a })", "too deep"),
        ("JSON.parse('['.repeat(1e6))", "stack"),
        ("for (let i = 0; i < 500; i++) console.log('y'.repeat(100)); throw 1", "the last 12 of 500"),
    ] {
        assert!(rig.fails(code, &[words]).await.message.len() < 4000, "{code}");
    }
}

#[tokio::test]
async fn any_code_ends_in_a_value_or_an_error_of_its_own() {
    let pieces = [
        "await ",
        "return ",
        "throw ",
        "bot",
        ".dig",
        ".blockAt",
        ".findBlocks",
        "tools",
        ".say",
        "mcData",
        ".items",
        "(",
        ")",
        "()",
        "(null)",
        "({})",
        "(NaN)",
        "[0]",
        "{",
        "}",
        "})",
        "\n",
        "```",
        "`",
        "/*",
        "\0",
        "é",
        "new Vec3",
        "sleep",
    ];
    let (rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(6));
    for _ in 0..300 {
        let code: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Err(error) = rig.run(&code).await {
            assert!(!error.message.contains("fault") && !error.message.contains("runtime"), "{code:?}: {error}");
        }
    }
}
