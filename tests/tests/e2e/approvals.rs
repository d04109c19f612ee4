//! A yes covers one question, of one bot, for the owner who was told it.

use echo_tests::world::until;
use serde_json::json;

use crate::scene::Scene;

#[tokio::test]
async fn a_yes_is_asked_for_again_when_the_question_has_just_changed() {
    let scene = Scene::start("").await;
    scene.world.set_block([2, 64, 2], "chest").await;
    scene.world.give("Echo", "diamond", 1).await;
    assert!(scene.whisper("Fay", "drop 1 diamond").await.starts_with("May I drop"));
    scene.world.whisper("Fay", "Echo", "dig 2 64 2").await;
    scene.world.wait_for_chat("Echo", "May I break").await;

    scene.world.whisper("Sam", "Echo", "yes").await;
    scene.world.wait_for_chat("Echo", "The question has changed. May I break").await;
    assert_eq!(scene.world.block_name([2, 64, 2]).await, "chest");
    scene.world.whisper("Sam", "Echo", "yes").await;
    until("the chest is broken", async || scene.world.block_name([2, 64, 2]).await == "air").await;
}

#[tokio::test]
async fn two_bots_ask_at_once_and_a_yes_must_name_one() {
    let scene =
        Scene::start("[[bots]]\nusername = \"Echo\"\n[[bots]]\nusername = \"Ada\"\n[game.reflexes]\npick_up = false")
            .await;
    for bot in ["Echo", "Ada"] {
        scene.world.give(bot, "diamond", 1).await;
        assert!(scene.ask("Fay", Some(bot), "drop 1 diamond").await.text.starts_with("May I"));
    }
    assert!(scene.ask("Sam", None, "yes").await.text.contains("Name the one you mean"));
    assert!(scene.app.api("chat", json!({ "text": "yes" })).await.unwrap_err().contains("--bot"));
    scene.world.say("Sam", "Ada, yes").await;
    until("Ada drops hers", async || scene.world.count("Ada", "diamond").await == 0).await;
    assert_eq!(scene.state().await["questions"].as_array().unwrap().len(), 1);
    assert_eq!(scene.world.count("Echo", "diamond").await, 1);
}
