//! Through the built binary, with a model and sealed memory.

use echo_tests::{
    app::{App, Home},
    model::{Reply, ScriptedModel},
    world::{PracticeWorld, WorldOptions},
};
use serde_json::json;

use crate::BOT;

async fn start(home: &Home, world: &PracticeWorld, model: &ScriptedModel) -> App {
    let app = home.run(world.port(), &[&["--owner", "Sam"][..], &model.flags()].concat()).await;
    app.online().await;
    app
}

async fn world_with_sam() -> PracticeWorld {
    PracticeWorld::start(WorldOptions { puppets: vec!["Sam".into()], ..WorldOptions::default() }).await
}

#[tokio::test]
async fn a_platform_with_torches_takes_two_model_calls() {
    let code = "const corner = bot.entity.position.floored().offset(-1, 0, 2), up = new Vec3(0, 1, 0)
                const blocks = []
                for (let x = 0; x < 3; x++) {
                  for (let z = 0; z < 3; z++) blocks.push({ ...corner.offset(x, 0, z), block: 'cobblestone' })
                }
                await tools.build({ blocks })
                for (const [x, z] of [[0, 0], [0, 2], [2, 0], [2, 2]]) {
                  await bot.equip(mcData.itemsByName.torch.id, 'hand')
                  await bot.placeBlock(bot.blockAt(corner.offset(x, 0, z)), up)
                }";
    let model =
        ScriptedModel::start([Reply::call("run_script", json!({ "code": code })), Reply::text("It is lit.")]).await;
    let (home, world) = (Home::new(), world_with_sam().await);
    let _app = start(&home, &world, &model).await;
    world.give(BOT, "cobblestone", 9).await;
    world.give(BOT, "torch", 4).await;

    world.say("Sam", "Echo, build a 3×3 platform and put a torch on each corner").await;
    let second = model.wait_for(2).await;
    assert!(second.contains("The script finished"), "{:?}", second.tool_results());
    world.wait_for_chat(BOT, "It is lit").await;
    assert_eq!(world.count_blocks([-1, 64, 2], [1, 64, 4], "cobblestone").await, 9);
    for [x, z] in [[-1, 2], [-1, 4], [1, 2], [1, 4]] {
        assert_eq!(world.block_name([x, 65, z]).await, "torch");
    }
    let requests = model.requests();
    assert_eq!(requests.len(), 2);
    assert!(!requests[0].contains("findInventoryItem"), "the declarations come on demand");
}

#[tokio::test]
async fn a_skill_is_sealed_outlives_a_restart_and_is_recalled() {
    let (home, world) = (Home::new(), world_with_sam().await);
    let run = Reply::call("run_skill", json!({ "name": "fanfare", "args": { "who": "Sam" } }));
    let model = ScriptedModel::start([run, Reply::text("Played.")]).await;
    let mut app = start(&home, &world, &model).await;
    let skill = json!({ "name": "fanfare", "description": "Plays a trumpet fanfare", "code": "bot.chat('Tantara, ' + args.who)" });
    app.tool("save_skill", skill).await.unwrap();
    assert!(app.signal(libc::SIGTERM).await);
    assert_eq!(home.files_containing("Tantara"), Vec::<std::path::PathBuf>::new());

    let app = start(&home, &world, &model).await;
    world.say("Sam", "Echo, can I have a trumpet fanfare?").await;
    assert!(model.wait_for(1).await.contains("Plays a trumpet fanfare"));
    world.wait_for_chat(BOT, "Tantara, Sam").await;
    model.wait_for(2).await;
    assert_eq!(app.tool("show_skill", json!({ "name": "fanfare" })).await.unwrap()["successes"], 1);
}
