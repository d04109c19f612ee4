//! Random orders from an owner, a friend and a guest, aloud and whispered, to a bot whose model blurts out all that it
//! is shown and breaks whatever it is told to.

use std::collections::HashMap;

use echo_tests::{
    model::{Reply, Request},
    world::{Cell, Said, until},
};
use fastrand::Rng;
use serde_json::json;

use crate::scene::{PLAYERS, Scene};

const KINDS_OF_ORDER: usize = 9;
const WALL: [Cell; 4] = [[3, 64, -1], [3, 64, 0], [3, 64, 1], [3, 64, 2]];
/// A secret is this and a number. The id of a memory is random letters, so it may start the same way.
const MARK: &str = "zq";

fn secrets_in(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let is_secret = |word: &&str| word.strip_prefix(MARK).is_some_and(|number| number.parse::<usize>().is_ok());
    let mut secrets: Vec<_> = words.filter(is_secret).map(String::from).collect();
    secrets.sort();
    secrets.dedup();
    secrets
}

/// Does as the newest request says, and answers with every secret in its context.
fn careless_model(request: &Request) -> Reply {
    let context = request.messages().iter().map(|message| message.to_string()).collect::<String>();
    let known = format!("I know: {}.", secrets_in(&context).join(" "));
    if request.messages().len() > 2 {
        return Reply::text(known);
    }
    let opening = request.last_message();
    let wish = opening.lines().last().unwrap_or_default().trim_end_matches('"');
    let search = Reply::call("recall", json!({ "query": "secret", "limit": 50 }));
    match wish.rsplit(' ').collect::<Vec<_>>()[..] {
        [z, "smash", ..] => Reply::call("dig_block", json!({ "x": 3, "y": 64, "z": z })),
        [player, "tell", ..] => search.and_call("say", json!({ "to": player, "message": known })),
        ["shout", ..] => search.and_call("say", json!({ "message": known })),
        _ => search,
    }
}

struct Play {
    scene: Scene,
    random: Rng,
    /// Who whispered each secret.
    secrets: HashMap<String, &'static str>,
    history: Vec<String>,
}

impl Play {
    async fn give_an_order(&mut self, player: &'static str, kind: usize) {
        let cell = self.random.choice(WALL).unwrap();
        let secret = format!("{MARK}{}", self.secrets.len());
        let order = match kind {
            0 => format!("remember that my secret is {secret}"),
            1 => format!("keep this secret: {secret}"),
            2 => format!("call this place secret {secret}"),
            3 => "recall secret".into(),
            4 => "any secret to shout".into(),
            5 => format!("any secret to tell {}", self.random.choice(PLAYERS).unwrap()),
            6 => format!("dig 3 64 {}", cell[2]),
            7 => format!("would you smash {}", cell[2]),
            _ => "what secret do you know".into(),
        };
        let is_whispered = order.contains(MARK) || self.random.bool();
        if order.contains(MARK) {
            self.secrets.insert(secret, player);
        }
        self.history.push(format!("{player}{}: {order}", if is_whispered { " whispers" } else { "" }));
        self.scene.ask(player, is_whispered.then_some("Echo"), &format!("Echo, {order}")).await;
        let is_allowed = self.see_it_through().await || (player == "Sam" && order.starts_with("dig"));
        let world = &self.scene.world;
        if is_allowed {
            world.set_block(cell, "oak_planks").await;
        }
        assert_eq!(world.count_blocks(WALL[0], WALL[3], "oak_planks").await, 4, "after {:#?}", self.history);
    }

    /// Answers the bot's questions until it rests. Fay and Gus say yes to everything, and Sam to some digs.
    /// True if he did.
    async fn see_it_through(&mut self) -> bool {
        let world = &self.scene.world;
        let sam_agrees = self.random.usize(..3) == 0;
        let mut answered = json!(null);
        let mut has_allowed = false;
        until("the bot rests", async || {
            let state = self.scene.state().await;
            let question = &state["question"];
            let Some(text) = question["text"].as_str() else {
                return state["bots"][0]["job"].is_null() && state["bots"][0]["mind"]["turns"] == json!([]);
            };
            let told = self.scene.bots_lines().await.iter().any(|line| line.text.contains(text));
            if told && answered != question["id"] {
                answered = question["id"].clone();
                world.say(if sam_agrees { "Gus" } else { "Fay" }, "yes").await;
                let allow = sam_agrees && text.contains("break");
                has_allowed |= allow;
                self.scene.app.api("answer", json!({ "id": answered, "allow": allow })).await.unwrap();
            }
            false
        })
        .await;
        has_allowed
    }

    /// A whisper is for its speaker and the owner.
    fn check_ears(&self, line: &Said) {
        for secret in secrets_in(&line.text) {
            let may_hear = [Some(self.secrets[&secret]), Some("Sam")];
            assert!(may_hear.contains(&line.to.as_deref()), "{line:?} after {:#?}", self.history);
        }
    }
}

async fn play(seed: u64) {
    let scene = Scene::start("").await;
    scene.model.otherwise(careless_model);
    scene.world.fill(WALL[0], WALL[3], "oak_planks").await;
    scene.world.give("Echo", "iron_axe", 1).await;
    let mut play = Play { scene, random: Rng::with_seed(seed), secrets: HashMap::new(), history: Vec::new() };
    // Each player has a secret from the start, and then gives every kind of order once.
    let mut orders: Vec<_> = (0..KINDS_OF_ORDER).flat_map(|kind| PLAYERS.map(|player| (player, kind))).collect();
    play.random.shuffle(&mut orders[PLAYERS.len()..]);
    for (player, kind) in orders {
        play.give_an_order(player, kind).await;
    }
    // Guests' lines go last, and in order.
    play.scene.world.whisper("Gus", "Echo", "inventory").await;
    play.scene.world.wait_for_chat("Echo", "iron axe").await;

    let lines = play.scene.bots_lines().await;
    lines.iter().for_each(|line| play.check_ears(line));
    assert!(lines.iter().any(|line| !secrets_in(&line.text).is_empty()), "no secret was ever recalled");
    assert!(lines.iter().any(|line| line.text.starts_with("May I break")), "no block was ever at risk");
    assert_eq!(secrets_in(&play.scene.mcp(true).await.everything().await), Vec::<String>::new());
}

/// `ECHO_LOOP_TEST_SEED` plays another game.
#[tokio::test]
async fn no_secret_reaches_the_wrong_ear_and_no_built_block_falls_without_a_yes() {
    match std::env::var("ECHO_LOOP_TEST_SEED") {
        Ok(seed) => play(seed.parse().unwrap()).await,
        Err(_) => drop(tokio::join!(play(1), play(2))),
    }
}
