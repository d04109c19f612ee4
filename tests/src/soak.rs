//! Endurance: players and MCP clients keep a team busy, while the server, the socket, a bot and the model fail.

mod clients;

use std::{
    cell::{Cell, RefCell},
    time::{Duration, Instant},
};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    app::{App, Home},
    model::{Reply, Request, ScriptedModel},
    world::{PracticeWorld, WorldOptions, until},
};

const PLAYERS: [&str; 3] = ["Sam", "Alex", "Kim"];
const CONFIG: &str = "friends = [\"Alex\"]\n[model]\nsilence_seconds = 2\nretries = 1\n[game]\nwatchdog_seconds = 15\n\
                      [limits]\ndaily_calls = 1000000\ndaily_tokens = 100000000000\nexchanges = 1000000\n\
                      [[bots]]\nusername = \"Echo\"\n[[bots]]\nusername = \"Ada\"\n";
const BOTS: [&str; 2] = ["Echo", "Ada"];
/// After many deaths, the loop holds the next one's turn back for up to this long.
const LONGEST_DANGER_GAP: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug)]
enum Fault {
    ServerRestart,
    SilentSocket,
    Death,
    OtherDimension,
}

const FAULTS: [Fault; 4] = [Fault::ServerRestart, Fault::SilentSocket, Fault::Death, Fault::OtherDimension];
pub const FAULT_KINDS: usize = FAULTS.len();

#[derive(Debug, Default)]
pub struct Endured {
    pub faults: usize,
    pub chat_lines: usize,
    pub model_calls: usize,
    pub mcp_calls: usize,
    pub jobs_done: usize,
    pub scripts_done: usize,
    /// Jobs that waited for their turn, and then finished.
    pub queued_done: usize,
    pub standing_orders_run: usize,
    pub goals_delegated: usize,
    /// Acknowledged, and all found again after a restart.
    pub facts: usize,
    /// Resident memory in MiB after each fault. Empty where there is no `/proc`.
    pub memory: Vec<f64>,
}

/// Runs whole rounds of every fault until `length` has passed. Panics on an exit, a stuck job or a lost fact.
pub async fn soak(length: Duration, seed: u64) -> Endured {
    let puppets = PLAYERS.map(String::from).into();
    let mut world = PracticeWorld::start(WorldOptions { puppets, ..WorldOptions::default() }).await;
    let (home, model, mut dice) = (Home::new(), ScriptedModel::start([]).await, Rng::with_seed(seed));
    let mut model_dice = dice.fork();
    model.otherwise(move |request| unreliable_reply(request, &mut model_dice));
    home.write_config(CONFIG);
    let mut app = home.run(world.port(), &[&["--owner", "Sam"][..], &model.flags()].concat()).await;
    app.online().await;

    let (endured, is_over, started) = (RefCell::new(Endured::default()), Cell::new(false), Instant::now());
    let client = clients::Client::connect(&app, &endured, &is_over).await;
    let driver = client.drive_echo(dice.fork());
    let leader = client.keep_ada_busy(dice.fork());
    let players = async {
        while started.elapsed() < length || endured.borrow().faults == 0 {
            let mut round = FAULTS;
            dice.shuffle(&mut round);
            for fault in round {
                let lines = if length.is_zero() { 4 } else { 20 };
                chat(&world, &mut dice, lines).await;
                inflict(fault, &mut world, &app).await;
                let mut endured = endured.borrow_mut();
                endured.faults += 1;
                endured.chat_lines += lines;
                endured.memory.extend(resident_mib(app.pid()));
            }
        }
        is_over.set(true);
    };
    let (facts, (), ()) = tokio::join!(driver, leader, players);

    for (number, bot) in BOTS.into_iter().enumerate() {
        settle(&app, number).await;
        client.finish_jobs(bot).await;
        let spot = json!({ "bot": bot, "x": 6, "y": 64, "z": 6 * number as i32 - 6 });
        client.call("move_to", spot).await.expect("the body still works");
    }
    drop(client);
    assert!(!app.log().contains("panicked") && app.is_running());
    home.stdout(&["stop"]).await;
    assert!(app.exit().await);
    let stored = home.stdout(&["memory", "export", "--embeddings", "none"]).await;
    let lost: Vec<_> = facts.iter().filter(|fact| !stored.contains(*fact)).collect();
    assert!(lost.is_empty(), "lost {lost:?}");
    Endured { facts: facts.len(), model_calls: model.requests().len(), ..endured.into_inner() }
}

/// Waits until every job, turn and queued message has ended by itself.
async fn settle(app: &App, number: usize) {
    let bot = async || app.api("state", json!({})).await.unwrap()["bots"][number].take();
    until("the job has ended", async || bot().await["job"]["standing"] != false).await;
    until("every turn has ended", async || bot().await["mind"]["turns"] == json!([])).await;
    let started = Instant::now();
    while bot().await["mind"]["queued"] != 0 && started.elapsed() < LONGEST_DANGER_GAP {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    until("nothing is queued or running", async || {
        let bot = bot().await;
        bot["mind"]["turns"] == json!([]) && bot["mind"]["queued"] == 0 && bot["job"]["standing"] != false
    })
    .await;
}

async fn inflict(fault: Fault, world: &mut PracticeWorld, app: &App) {
    let cursor = app.tool("events", json!({})).await.unwrap()["cursor"].take();
    match fault {
        Fault::ServerRestart => world.restart().await,
        Fault::SilentSocket => world.configure(json!({ "silent": "existing" })).await,
        Fault::Death => world.kill("Echo").await,
        Fault::OtherDimension => {
            world.change_dimension("Echo", "the_nether").await;
            tokio::time::sleep(Duration::from_secs(1)).await;
            world.change_dimension("Echo", "overworld").await;
        }
    }
    until(&format!("the bot is back after {fault:?}"), async || {
        let page = app.tool("events", json!({ "after": cursor })).await.unwrap();
        page["events"].as_array().unwrap().iter().any(|event| event["type"] == "spawn")
    })
    .await;
    app.online().await;
    world.configure(json!({ "silent": false })).await;
    world.tree([-6, 64, 6], "oak", 5).await;
}

async fn chat(world: &PracticeWorld, dice: &mut Rng, lines: usize) {
    const LINES: [&str; 15] = [
        "Echo, what do you see?",
        "Echo, tell me about the river",
        "Echo, walk about a bit",
        "Echo, come",
        "Echo, collect 1 oak log",
        "Echo, status",
        "Echo, then go to 3 -3",
        "Echo, go to -3 2, then come here",
        "Echo, pause",
        "Echo, resume",
        "Echo, jobs",
        "Echo and Ada, come",
        "Ada, what do you see?",
        "nice day",
        "Echo，你在哪里",
    ];
    for _ in 0..lines {
        world.say(PLAYERS[dice.usize(..PLAYERS.len())], LINES[dice.usize(..LINES.len())]).await;
        tokio::time::sleep(Duration::from_millis(dice.u64(400..1400))).await;
    }
}

fn somewhere(dice: &mut Rng) -> Value {
    json!({ "x": dice.i32(-4..5), "y": 64, "z": dice.i32(-5..3) })
}

fn unreliable_reply(request: &Request, dice: &mut Rng) -> Reply {
    match dice.u8(..16) {
        0 => Reply::hang(),
        1 => Reply::status(503, "overloaded"),
        2 => Reply::rubbish(dice.u64(..)),
        3 => Reply::call("move_to", somewhere(dice)).cut_off(),
        4 => Reply::text("Half of an ans").broken(),
        _ if request.follows_tools() => Reply::text("Done."),
        5..=7 => Reply::call("move_to", somewhere(dice)),
        8 => Reply::call("run_script", json!({ "code": "return bot.entity.position.y" })),
        9 => Reply::call("look_around", json!({})),
        _ => Reply::text("All is well."),
    }
}

fn resident_mib(pid: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kib: f64 =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().trim_end_matches(" kB").parse().ok()?;
    Some(kib / 1024.0)
}
