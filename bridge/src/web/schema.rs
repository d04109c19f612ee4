//! The JSON Schema of what the routes and the tools answer. The page's types are generated from it.

use axum::{Json, extract::State};
use echo_memory::{Forgotten, Page, Preview, Stats};
use echo_tools::{BlockPos, Surface};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, json};

use super::{
    Answer, Shared,
    building::SchematicFile,
    live::AppState,
    notices::Notices,
    process::OpenWorld,
    settings::{ModelVerdict, Settings},
};
use crate::companion::FeedItem;

/// By route. A request to `memory` goes by its `op`.
#[derive(JsonSchema)]
#[schemars(rename_all = "kebab-case")]
#[expect(dead_code, reason = "only its schema is used")]
struct Answers {
    state: AppState,
    feed: FeedItem,
    notices: Notices,
    settings: Settings,
    test_model: ModelVerdict,
    lan: Vec<OpenWorld>,
    schematic: SchematicFile,
    ground: BlockPos,
    list: Page,
    stats: Stats,
    preview_forget_player: Preview,
    forget_player: Forgotten,
}

pub(super) async fn schema(State(site): Shared) -> Answer {
    let routes = SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<Answers>();
    let tools = site.team.companion(None)?.registry.list(Surface::Order);
    let tools: Map<_, _> = tools.iter().map(|tool| (tool.spec.name.to_string(), json!(tool.output_schema))).collect();
    Ok(Json(json!({ "routes": routes, "tools": tools })))
}
