//! `echo-loop trace`: the tool calls as JSON Lines, with the bot running or stopped.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::store::{Access, without_embeddings};
use crate::{
    paths::Paths,
    trace::{NAMESPACE, Trace},
};

#[derive(Deserialize)]
struct Page {
    calls: Vec<Value>,
}

pub(super) async fn run(paths: &Paths, after: u64, bot: Option<String>) -> anyhow::Result<()> {
    let access = Access::new(paths, &without_embeddings()).await?;
    let printed = print(&access, after, bot.as_deref()).await;
    access.close().await;
    printed
}

async fn print(access: &Access, mut after: u64, bot: Option<&str>) -> anyhow::Result<()> {
    loop {
        let calls = match access {
            Access::Running(resident) => {
                resident.post::<Page>("tool", &json!({ "name": "trace", "arguments": { "after": after } })).await?.calls
            }
            Access::Opened(store) => Trace::open(Arc::new(store.state(NAMESPACE))).await?.after(after).await?,
        };
        let Some(last) = calls.last().and_then(|call| call["number"].as_u64()) else { return Ok(()) };
        after = last;
        let is_wanted =
            |call: &&Value| bot.is_none_or(|bot| bot.eq_ignore_ascii_case(call["bot"].as_str().unwrap_or_default()));
        for call in calls.iter().filter(is_wanted) {
            out!("{call}")?;
        }
    }
}
