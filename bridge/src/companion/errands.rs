//! Tools that are made of other parts: `bring`, and the one by which a queued sentence reaches the model.

use std::{sync::Arc, time::Duration};

use echo_agent::Message;
use echo_tools::{Call, Group, Registry, Spec, Summary, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Companion;

pub(super) const TAKE_UP: &str = "take_up";

pub(super) fn tools(companion: &Arc<Companion>) -> [Tool; 2] {
    let bringing = "Obtains count of an item and hands it to a player, by default the one who asked.";
    let bring_spec = Spec::acting("bring", bringing).group(Group::ITEMS).deadline(Duration::from_secs(55 * 60));
    let take_up_spec = Spec::writing(TAKE_UP, "Gives the model a message that has waited its turn.").only(&[]);
    [Tool::new(bring_spec, companion.registry.clone(), bring), Tool::new(take_up_spec, companion.clone(), take_up)]
}

#[derive(Serialize, JsonSchema)]
struct Done {
    summary: Summary,
}

#[derive(Deserialize, JsonSchema)]
struct Wish {
    item: String,
    count: Option<u32>,
    player: Option<String>,
}

async fn bring(registry: Registry, call: Call, Wish { item, count, player }: Wish) -> Result<Done, ToolError> {
    let player = player.or(call.caller().player.clone());
    let player = player.ok_or_else(|| ToolError::invalid("Say who is to have it, in player."))?;
    let count = count.unwrap_or(1);
    registry.call("obtain", json!({ "item": item, "count": count }), call.nested(Surface::Order)).await?;
    let giving = call.nested(Surface::Order);
    registry.call("give", json!({ "player": player, "item": item, "count": count }), giving.clone()).await?;
    Ok(Done { summary: giving.summary().unwrap_or_default().into() })
}

#[derive(Deserialize, JsonSchema)]
struct Waiting {
    message: String,
    /// What the speaker pointed at.
    aside: Option<String>,
}

async fn take_up(
    companion: Arc<Companion>,
    call: Call,
    Waiting { message, aside }: Waiting,
) -> Result<Done, ToolError> {
    drop(companion.submit(Message { caller: call.caller().clone(), text: message, shortcut: None, aside }));
    Ok(Done { summary: "The model has it.".into() })
}
