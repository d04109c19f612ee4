//! The adapters that only read.

use echo_tools::{BlockPos, Call, EntityInfo, Event, NoInput, Spec, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Adapter, Answer, At, not_carried, plain_name, text};
use crate::resources;

const DEFAULT_DISTANCE: f64 = 16.0;

pub(super) fn tools(bot: &Adapter) -> Vec<Tool> {
    vec![
        Tool::new(Spec::reading("get-position", "The block in which the bot stands."), bot.clone(), get_position),
        Tool::new(Spec::reading("detect-gamemode", "The bot's game mode."), bot.clone(), detect_gamemode),
        Tool::new(Spec::reading("list-inventory", "Every stack that the bot carries."), bot.clone(), list_inventory),
        Tool::new(Spec::reading("find-item", "Look for an item in the inventory."), bot.clone(), find_item),
        Tool::new(Spec::reading("get-block-info", "The block at a position."), bot.clone(), get_block_info),
        Tool::new(Spec::reading("find-block", "The nearest block of a kind."), bot.clone(), find_block),
        Tool::new(Spec::reading("find-entity", "The nearest entity of a kind."), bot.clone(), find_entity),
        Tool::new(Spec::reading("read-chat", "The latest lines of chat."), bot.clone(), read_chat),
    ]
}

async fn get_position(bot: Adapter, _: Call, _: NoInput) -> Answer {
    text(format!("Current position: {}", bot.world.snapshot()?.me.position.block()))
}

async fn detect_gamemode(bot: Adapter, _: Call, _: NoInput) -> Answer {
    text(format!("Bot gamemode: \"{}\"", bot.world.snapshot()?.game_mode))
}

async fn list_inventory(bot: Adapter, _: Call, _: NoInput) -> Answer {
    let stacks = bot.world.snapshot()?.inventory;
    if stacks.is_empty() {
        return text("Inventory is empty");
    }
    let lines: String =
        stacks.iter().map(|stack| format!("- {} (x{}) in slot {}\n", stack.name, stack.count, stack.slot)).collect();
    text(format!("Found {} items in inventory:\n\n{lines}", stacks.len()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FindItem {
    /// Any part of the item's name.
    name_or_type: String,
}

async fn find_item(bot: Adapter, _: Call, input: FindItem) -> Answer {
    text(match bot.carried(&input.name_or_type)? {
        Some(stack) => format!("Found {} {} in inventory (slot {})", stack.count, stack.name, stack.slot),
        None => not_carried(&input.name_or_type),
    })
}

async fn get_block_info(bot: Adapter, _: Call, at: At) -> Answer {
    let cell = at.cell();
    text(match bot.world.block_at(cell)? {
        Some(block) => format!("Found {} (type: {}) at position {cell}", block.name, block.id),
        None => format!("No block information found at position {cell}"),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FindBlock {
    block_type: String,
    /// 16 by default.
    max_distance: Option<f64>,
}

async fn find_block(bot: Adapter, call: Call, input: FindBlock) -> Answer {
    let (kind, radius) = (input.block_type, input.max_distance.unwrap_or(DEFAULT_DISTANCE).ceil());
    let mut found = bot.run(&call, "find_blocks", json!({ "block": kind, "radius": radius, "limit": 1 })).await?;
    text(match found.pointer_mut("/blocks/0").and_then(|block| BlockPos::deserialize(block.take()).ok()) {
        Some(cell) => format!("Found {kind} at position {cell}"),
        None => format!("No {kind} found within {radius} blocks"),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FindEntity {
    /// `player`, `mob`, or any part of a kind's name. Any entity, if omitted.
    r#type: Option<String>,
    /// 16 by default.
    max_distance: Option<f64>,
}

async fn find_entity(bot: Adapter, _: Call, input: FindEntity) -> Answer {
    let (snapshot, kind) = (bot.world.snapshot()?, plain_name(&input.r#type.unwrap_or_default()));
    let radius = input.max_distance.unwrap_or(DEFAULT_DISTANCE);
    let distance = |entity: &EntityInfo| entity.position.distance_to(snapshot.me.position);
    let matches = |entity: &EntityInfo| match kind.as_str() {
        "mob" => matches!(entity.category.as_str(), "mob" | "hostile" | "animal"),
        kind => entity.name.contains(kind),
    };
    let near = snapshot.entities.iter().filter(|entity| matches(entity) && distance(entity) <= radius);
    text(match near.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        Some(entity) => format!("Found {} at position {}", entity.name, entity.position.block()),
        None => format!("No {} found within {radius} blocks", if kind.is_empty() { "entity" } else { &kind }),
    })
}

#[derive(Deserialize, JsonSchema)]
struct ReadChat {
    /// 10 by default, and 100 at most.
    count: Option<usize>,
}

async fn read_chat(bot: Adapter, call: Call, input: ReadChat) -> Answer {
    let lines = resources::chat(&bot.registry.events().seen_by(call.caller()), input.count.unwrap_or(10).min(100));
    if lines.is_empty() {
        return text("No chat messages found");
    }
    let numbered = lines.iter().zip(1..).filter_map(|(logged, number): (_, u32)| {
        let (sender, words) = match &logged.event {
            Event::Chat(line) => (line.sender.as_str(), &line.text),
            Event::Said { text, .. } => (&*bot.name, text),
            _ => return None,
        };
        Some(format!("{number}. {} - {sender}: {words}\n", logged.time.format("%Y-%m-%dT%H:%M:%S%.3fZ")))
    });
    text(format!("Found {} chat message(s):\n\n{}", lines.len(), numbered.collect::<String>()))
}
