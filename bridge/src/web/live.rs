//! Routes for watching and directing the bots.

use std::{convert::Infallible, sync::Arc, time::Instant};

use anyhow::anyhow;
use axum::{
    Json,
    extract::State,
    response::{
        IntoResponse,
        sse::{Event, KeepAlive, Sse},
    },
};
use echo_tools::{Caller, Places, World};
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_stream::wrappers::BroadcastStream;

use super::{Answer, Input, Refusal, Shared};
use crate::companion::Companion;

const LONGEST_MESSAGE: usize = 4000;

pub(super) async fn state(State(site): Shared) -> Answer {
    let (common, config) = (&site.team.common, site.team.common.config());
    let bots = futures::future::join_all(site.team.companions.iter().map(describe)).await;
    // Unreadable memory has its own page to say so on, and must not blank this one.
    let places = site.team.companion(None)?.memory.places().await.unwrap_or_default();
    let questions = common.questions.open();
    let model_problem = common.model_problem.lock().clone();
    Ok(Json(json!({
        "server": config.server,
        "world": config.world,
        "no_llm": config.no_llm,
        "model_problem": model_problem,
        "claim_code": common.grants.claim_code(),
        "name_codes": common.names.watch().0,
        "question": questions.first(),
        "questions": questions,
        "places": places,
        "bots": bots,
    })))
}

async fn describe(companion: &Arc<Companion>) -> Value {
    let status = companion.order("status", json!({}), Caller::console()).await;
    json!({
        "name": companion.name(),
        "owners": companion.presence.owners(),
        "status": status.unwrap_or_else(|error| json!({ "online": false, "reason": error.message })),
        "snapshot": companion.presence.bot.snapshot().ok(),
        "path": companion.presence.bot.current_path(),
        "job": companion.registry.body().job(),
        "mind": companion.agent.state(),
    })
}

#[derive(Deserialize)]
pub(super) struct Watch {
    #[serde(default)]
    history: bool,
}

/// A reader that falls behind is cut off, and catches up from the history when it returns.
pub(super) async fn feed(State(site): Shared, Input(watch): Input<Watch>) -> impl IntoResponse {
    let (mut history, live) = site.team.common.feed.watch();
    history.retain(|_| watch.history);
    let live = BroadcastStream::new(live).scan((), |(), item| std::future::ready(item.ok()));
    let mut ending = site.ending.subscribe();
    let ended = async move { drop(ending.wait_for(Option::is_some).await) };
    let items = stream::iter(history).chain(live).map(|item| Event::default().data(&*item));
    let events = stream::iter([Event::default().comment("open")]).chain(items).map(Ok::<_, Infallible>);
    Sse::new(events.take_until(ended)).keep_alive(KeepAlive::default())
}

#[derive(Deserialize)]
pub(super) struct Said {
    text: String,
    bot: Option<String>,
    #[serde(rename = "as")]
    player: Option<String>,
    /// Answer only once the bot has.
    #[serde(default)]
    wait: bool,
}

pub(super) async fn chat(State(site): Shared, Input(said): Input<Said>) -> Answer {
    if !(1..=LONGEST_MESSAGE).contains(&said.text.trim().chars().count()) {
        return Err(anyhow!("A message holds 1 to {LONGEST_MESSAGE} characters.").into());
    }
    let answering = site.team.hear_owner(said.bot.as_deref(), said.text.trim(), said.player).await?;
    if let Some(answering) = answering.filter(|_| said.wait) {
        answering.await?;
    }
    Ok(Json(json!({ "last": site.team.common.feed.last_id() })))
}

#[derive(Deserialize)]
pub(super) struct Verdict {
    id: u64,
    allow: bool,
}

pub(super) async fn answer(State(site): Shared, Input(verdict): Input<Verdict>) -> Answer {
    let was_open = site.team.common.questions.answer_by_id(verdict.id, verdict.allow);
    was_open.then(|| Json(json!({}))).ok_or_else(|| anyhow!("That question is no longer open.").into())
}

#[derive(Deserialize)]
pub(super) struct ToolCall {
    bot: Option<String>,
    name: String,
    #[serde(default)]
    arguments: Value,
}

pub(super) async fn tool(State(site): Shared, Input(call): Input<ToolCall>) -> Result<impl IntoResponse, Refusal> {
    let started = Instant::now();
    let result = site.team.companion(call.bot.as_deref())?.order(&call.name, call.arguments, Caller::console()).await?;
    let timing = format!("tool;dur={:.3}", started.elapsed().as_secs_f64() * 1000.0);
    Ok(([("server-timing", timing)], Json(result)))
}
