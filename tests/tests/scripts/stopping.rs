use std::time::Duration;

use echo_tests::world::{distance, until};
use echo_tools::ErrorKind;
use serde_json::json;

use crate::{BOT, Stage};

async fn assert_stands_still(stage: &Stage) {
    assert!(stage.registry.body().job().is_none());
    // The first wait lets it slide to a halt. In the second, a walk would cover four blocks.
    stage.value("await tools.act_wait_ticks({ ticks: 15 })").await;
    let before = stage.world.position(BOT).await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(distance(before, stage.world.position(BOT).await) < 0.5);
}

#[tokio::test]
async fn stop_ends_the_script_and_its_walk() {
    let stage = Stage::new().await;
    let code = "console.log('off I go')
                for (;;) await bot.pathfinder.goto(new GoalXZ(0, 60)).catch(() => {})";
    let stop = async {
        until("the bot to set off", async || stage.world.position(BOT).await[2] > 3.0).await;
        stage.call("stop", json!({})).await.unwrap();
    };
    let error = tokio::join!(stage.run(code), stop).0.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Cancelled);
    assert!(error.message.contains("off I go"), "{error}");
    assert_stands_still(&stage).await;
}

#[tokio::test]
async fn following_ends_with_its_script() {
    let stage = Stage::new().await;
    stage.value("await tools.follow({ player: 'Sam' })").await;
    stage.world.teleport("Sam", [0.5, 64.0, 30.5]).await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(stage.world.position(BOT).await[2] < 2.0);
}

#[tokio::test]
async fn the_game_goes_on_while_a_script_spins() {
    let stage = Stage::new().await;
    let spin = stage.run("bot.pathfinder.goto(new GoalXZ(0, 60)); for (;;) {}");
    let watch = until("the bot to walk", async || {
        stage.call("status", json!({})).await.unwrap()["position"]["z"].as_f64().unwrap() > 3.0
    });
    tokio::select! {
        ended = spin => panic!("the script ended first: {ended:?}"),
        () = watch => {}
    }
    assert_stands_still(&stage).await;
}
