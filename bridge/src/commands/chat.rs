//! `echo-loop chat`: the owner's terminal.

use std::{io::IsTerminal, time::Duration};

use anyhow::Context;
use eventsource_stream::Eventsource;
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::table::printable;
use crate::{paths::Paths, resident::Resident};

const PROGRESS_EVERY: Duration = Duration::from_secs(4);

pub(super) async fn chat(
    paths: &Paths,
    text: String,
    bot: Option<String>,
    player: Option<String>,
) -> anyhow::Result<()> {
    let resident = Resident::require(paths).await?;
    let mut feed = resident.send("feed", &json!({ "history": false })).await?.bytes_stream().eventsource();
    let say = |text: String| {
        let (resident, message) = (&resident, json!({ "text": text, "bot": bot, "as": player, "wait": true }));
        async move { resident.post::<Value>("chat", &message).await }.boxed()
    };
    let stays_open = text.trim().is_empty();
    let mut unanswered: FuturesUnordered<_> = (!stays_open).then(|| say(text)).into_iter().collect();
    let is_watched = stays_open && std::io::stdin().is_terminal();
    if is_watched {
        out!("You are the owner. Type \"help\" for the built-in orders, and Ctrl-C to leave.")?;
    }
    let (mut typed, mut is_typing) = (BufReader::new(tokio::io::stdin()).split(b'\n'), stays_open);
    // An answer names the last item of the feed that belongs to it.
    let (mut shown, mut awaited) = (0, 0);
    let (mut clock, mut last_progress) = (tokio::time::interval(PROGRESS_EVERY), Vec::new());
    while is_typing || !unanswered.is_empty() || shown < awaited {
        tokio::select! {
            line = typed.next_segment(), if is_typing => match line?.map(|line| String::from_utf8_lossy(&line).trim().to_owned()) {
                Some(line) if line.is_empty() => {}
                Some(line) => unanswered.push(say(line)),
                None => is_typing = false,
            },
            Some(answer) = unanswered.next() => match answer {
                Ok(answer) => awaited = awaited.max(answer["last"].as_u64().unwrap_or_default()),
                Err(error) if stays_open => eprintln!("{error:#}"),
                Err(error) => return Err(error),
            },
            _ = clock.tick(), if is_watched => {
                let now = progress(&resident.post("state", &json!({})).await.unwrap_or_default());
                for line in now.iter().filter(|line| !last_progress.contains(*line)) {
                    out!("{}", printable(line))?;
                }
                last_progress = now;
            }
            item = feed.next() => {
                let item: Value = serde_json::from_str(&item.and_then(Result::ok).context("the bot's process has ended.")?.data)?;
                shown = item["id"].as_u64().unwrap_or(shown);
                if let Some(line) = describe(&item).filter(|_| stays_open || is_for_the_owner(&item)) {
                    out!("{}", printable(&line))?;
                }
            }
        }
    }
    Ok(())
}

/// A line for each bot whose job has reported how far it is.
fn progress(state: &Value) -> Vec<String> {
    let line = |bot: &Value| Some(format!("[{}: {}]", bot["name"].as_str()?, bot["job"]["progress"].as_str()?));
    state["bots"].as_array().into_iter().flatten().filter_map(line).collect()
}

fn is_for_the_owner(item: &Value) -> bool {
    item["kind"] == "reply" || item["kind"] == "question"
}

fn describe(item: &Value) -> Option<String> {
    let (bot, data) = (item["bot"].as_str()?, &item["data"]);
    let field = |name: &str| data[name].as_str().unwrap_or_default();
    Some(match (item["kind"].as_str()?, field("type")) {
        ("reply", _) => format!("{bot}: {}", field("text")),
        ("question", _) => format!("{bot}: {} Answer yes or no.", field("text")),
        ("event", "chat") => format!("[game] <{}> {}", field("sender"), field("text")),
        ("event", "said") => format!("[game] <{bot}> {}", field("text")),
        ("event", "job_started") => format!("[{bot}: {}]", field("tool")),
        ("event", "death") => format!("[{bot} died: {}]", field("message")),
        ("event", "offline") => format!("[{bot} is offline: {}]", field("reason")),
        ("event", "spawn") => format!("[{bot} is in the world]"),
        _ => return None,
    })
}
