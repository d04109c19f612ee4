//! Routes for directing the bots.

use std::time::Instant;

use anyhow::anyhow;
use axum::{Json, extract::State, response::IntoResponse};
use echo_tools::{Call, Caller, Effect, JobOrder, Role, Surface, Timing, ToolError, cap_output};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Input, Refusal, Shared};

const LONGEST_MESSAGE: usize = 4000;
/// How much of an order's result the feed shows.
const SHOWN_BYTES: usize = 4000;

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

#[derive(Deserialize)]
pub(super) struct Order {
    #[serde(flatten)]
    call: ToolCall,
    /// What the action log calls it.
    line: String,
    /// Marks the arguments as a model's, which wrote them for someone of this role.
    written_for: Option<Role>,
}

/// A tool call that the action log shows, and that goes on when its page is closed.
pub(super) async fn order(State(site): Shared, Input(order): Input<Order>) -> Answer {
    let Order { call: ToolCall { bot, name, arguments }, line, written_for } = order;
    let companion = site.team.companion(bot.as_deref())?.clone();
    let shown = site.team.common.feed.begin_order(companion.name(), &Caller::console(), &line, &name, &arguments);
    // Pressing a button does not make a model's script the owner's own: it keeps its rights, and its questions.
    let call = match written_for {
        Some(role) => Call::new(Caller::console().at_most(role), Surface::Model),
        None => Call::new(Caller::console(), Surface::Order),
    };
    let running = tokio::spawn(async move {
        let registry = &companion.registry;
        let uses_body = registry.get(&name, Surface::Order).is_some_and(|tool| tool.spec.effect == Effect::Body);
        let result = if uses_body {
            registry.jobs().run(JobOrder { tool: name, arguments, call, timing: Timing::Now, carries_on: false }).await
        } else {
            registry.call(&name, arguments, call).await
        };
        let as_text = |value: &Value| cap_output(value.clone(), SHOWN_BYTES).to_string();
        shown.end(&result, &result.as_ref().map_or_else(ToolError::to_string, as_text));
        result
    });
    Ok(Json(running.await??))
}
