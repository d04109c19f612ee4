//! Routes for watching the bots.

use std::{convert::Infallible, future::ready, sync::Arc};

use axum::{
    Json,
    extract::State,
    response::{
        IntoResponse,
        sse::{Event, KeepAlive, Sse},
    },
};
use echo_agent::AgentState;
use echo_tools::{Activity, BlockPos, Caller, Place, Places, Snapshot, World};
use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio_stream::wrappers::BroadcastStream;

use super::{Answer, Input, Refusal, Shared};
use crate::companion::{Companion, NameCode, Question};

#[derive(Serialize, JsonSchema)]
pub(super) struct AppState {
    server: String,
    world: String,
    no_llm: bool,
    model_problem: Option<String>,
    claim_code: Option<String>,
    name_codes: Vec<NameCode>,
    /// The oldest of `questions`.
    question: Option<Question>,
    questions: Vec<Question>,
    places: Vec<Place>,
    bots: Vec<BotState>,
}

#[derive(Serialize, JsonSchema)]
struct BotState {
    name: String,
    owners: Vec<String>,
    status: BotStatus,
    /// Null while the bot is offline.
    snapshot: Option<Snapshot>,
    path: Vec<BlockPos>,
    closed_land: Vec<Square>,
    job: Option<Activity>,
    mind: AgentState,
}

/// The result of the tool `status`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct BotStatus {
    online: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// Land that the server protects.
#[derive(Serialize, JsonSchema)]
struct Square {
    centre: BlockPos,
    radius: i32,
}

pub(super) async fn state(State(site): Shared) -> Answer<AppState> {
    let (common, config) = (&site.team.common, site.team.common.config());
    let bots = futures::future::join_all(site.team.companions.iter().map(describe)).await;
    // Unreadable memory has its own page to say so on, and must not blank this one.
    let places = site.team.companion(None)?.memory.places().await.unwrap_or_default();
    let questions = common.questions.open();
    let model_problem = common.model_problem.lock().clone();
    Ok(Json(AppState {
        server: config.server.to_string(),
        world: config.world.clone(),
        no_llm: config.no_llm,
        model_problem,
        claim_code: common.grants.claim_code(),
        name_codes: common.names.watch().0,
        question: questions.first().cloned(),
        questions,
        places,
        bots,
    }))
}

async fn describe(companion: &Arc<Companion>) -> BotState {
    let status = match companion.order("status", json!({}), Caller::console()).await {
        Ok(status) => serde_json::from_value(status).unwrap_or_default(),
        Err(error) => BotStatus { reason: Some(error.message), ..BotStatus::default() },
    };
    let bot = &companion.presence.bot;
    BotState {
        name: companion.name().into(),
        owners: companion.presence.owners(),
        status,
        snapshot: bot.snapshot().ok(),
        path: bot.current_path(),
        closed_land: bot.closed_land().into_iter().map(|(centre, radius)| Square { centre, radius }).collect(),
        job: companion.registry.body().job(),
        mind: companion.agent.state(),
    }
}

#[derive(Deserialize)]
pub(super) struct Watch {
    #[serde(default)]
    history: bool,
    /// Leaves out the other bots.
    bot: Option<String>,
}

/// A reader that falls behind is cut off, and catches up from the history when it returns.
pub(super) async fn feed(State(site): Shared, Input(watch): Input<Watch>) -> Result<impl IntoResponse, Refusal> {
    let chosen = watch.bot.map(|bot| site.team.companion(Some(&bot))).transpose()?;
    let only = chosen.map(|companion| companion.name().to_owned());
    let (mut history, live) = site.team.common.feed.watch(only.as_deref());
    history.retain(|_| watch.history);
    let history = stream::iter(history).map(|item| Event::default().json_data(item).unwrap_or_default());
    let live = BroadcastStream::new(live)
        .scan((), |(), item| ready(item.ok()))
        .filter(move |item| ready(item.bot.is_empty() || only.as_ref().is_none_or(|only| *only == item.bot)))
        .map(|item| Event::default().data(&item.json));
    let mut ending = site.ending.subscribe();
    let ended = async move { drop(ending.wait_for(Option::is_some).await) };
    let events = history.chain(stream::iter([Event::default().comment("live")])).chain(live).map(Ok::<_, Infallible>);
    Ok(Sse::new(events.take_until(ended)).keep_alive(KeepAlive::default()))
}
