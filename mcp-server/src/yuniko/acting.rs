//! The adapters that move, dig, place, equip and speak.

use echo_tools::{BlockPos, Call, NoInput, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Adapter, Answer, At, acting, not_carried, text};

const FIRST_HOTBAR_SLOT: u16 = 36;

pub(super) fn tools(bot: &Adapter) -> Vec<Tool> {
    vec![
        Tool::new(acting("move-to-position", "Walk to a position."), bot.clone(), move_to_position),
        Tool::new(acting("fly-to", "Go to a position. The bot cannot fly, so it walks."), bot.clone(), fly_to),
        Tool::new(acting("look-at", "Turn to face a position."), bot.clone(), look_at),
        Tool::new(acting("jump", "Jump once."), bot.clone(), jump),
        Tool::new(acting("move-in-direction", "Hold a movement key for a time."), bot.clone(), move_in_direction),
        Tool::new(acting("equip-item", "Hold or wear an item."), bot.clone(), equip_item),
        Tool::new(acting("place-block", "Place the held block at a position."), bot.clone(), place_block),
        Tool::new(acting("dig-block", "Dig the block at a position.").destructive(), bot.clone(), dig_block),
        Tool::new(acting("send-chat", "Say something in public chat. It runs no commands."), bot.clone(), send_chat),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MoveTo {
    #[serde(flatten)]
    at: At,
    /// How near is near enough: 1 by default.
    range: Option<f64>,
    /// Gives up after this many milliseconds.
    timeout_ms: Option<u64>,
}

async fn move_to_position(bot: Adapter, call: Call, input: MoveTo) -> Answer {
    let At { x, y, z } = input.at;
    let goal = json!({ "x": x, "y": y, "z": z, "range": input.range.unwrap_or(1.0) });
    bot.run_within(&call, input.timeout_ms, "move_to", goal).await?;
    text(format!("Successfully moved to position near ({x}, {y}, {z})"))
}

async fn fly_to(bot: Adapter, call: Call, At { x, y, z }: At) -> Answer {
    let walked = bot.run(&call, "move_to", json!({ "x": x, "y": y, "z": z })).await;
    walked.map_err(|error| error.and("The bot cannot fly, so it tried to walk."))?;
    text(format!("Walked to position ({x}, {y}, {z}). The bot cannot fly."))
}

async fn look_at(bot: Adapter, call: Call, At { x, y, z }: At) -> Answer {
    bot.run(&call, "act_look_at", json!({ "x": x, "y": y, "z": z })).await?;
    text(format!("Looking at position ({x}, {y}, {z})"))
}

async fn jump(bot: Adapter, call: Call, _: NoInput) -> Answer {
    bot.run(&call, "act_jump", json!({})).await?;
    text("Successfully jumped")
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Forward,
    Back,
    Left,
    Right,
}

#[derive(Deserialize, JsonSchema)]
struct Move {
    direction: Direction,
    /// In milliseconds: 1000 by default.
    duration: Option<f64>,
}

async fn move_in_direction(bot: Adapter, call: Call, input: Move) -> Answer {
    let (direction, duration) = (json!(input.direction), input.duration.unwrap_or(1000.0));
    bot.run(&call, "act_move", json!({ "direction": direction, "ticks": (duration / 50.0).ceil() })).await?;
    text(format!("Moved {} for {duration}ms", direction.as_str().unwrap_or_default()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Equip {
    item_name: String,
    /// `hand` (the default), `off-hand`, `head`, `torso`, `legs` or `feet`.
    destination: Option<String>,
}

async fn equip_item(bot: Adapter, call: Call, input: Equip) -> Answer {
    let stack = bot.carried(&input.item_name)?.ok_or_else(|| ToolError::failed(not_carried(&input.item_name)))?;
    let destination = input.destination.as_deref().unwrap_or("hand");
    bot.run(&call, "act_equip", json!({ "item": stack.name, "destination": destination })).await?;
    text(format!("Equipped {} to {destination}", stack.name))
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Face {
    Up,
    Down,
    North,
    South,
    East,
    West,
}

impl Face {
    fn step(self) -> [i32; 3] {
        match self {
            Self::Up => [0, 1, 0],
            Self::Down => [0, -1, 0],
            Self::North => [0, 0, -1],
            Self::South => [0, 0, 1],
            Self::East => [1, 0, 0],
            Self::West => [-1, 0, 0],
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Place {
    #[serde(flatten)]
    at: At,
    /// Where the block to place against lies. If there is none, any side is used.
    face_direction: Option<Face>,
}

async fn place_block(bot: Adapter, call: Call, input: Place) -> Answer {
    let (snapshot, cell) = (bot.world.snapshot()?, input.at.cell());
    let hand = FIRST_HOTBAR_SLOT + u16::from(snapshot.selected_slot);
    let held = snapshot.inventory.iter().find(|stack| stack.slot == hand);
    let held = held.ok_or_else(|| ToolError::failed("The bot's hand is empty. Call equip-item first."))?;
    if let Some(block) = bot.world.block_at(cell)?.filter(|block| block.solid) {
        return Err(ToolError::failed(format!("There's already a block ({}) at {cell}", block.name)));
    }
    let [dx, dy, dz] = input.face_direction.unwrap_or(Face::Down).step();
    let [x, y, z] = [(cell.x, dx), (cell.y, dy), (cell.z, dz)].map(|(from, step)| from.saturating_add(step));
    let against = BlockPos { x, y, z };
    // `place_block` also steps out of the way, so it is the better choice unless the side matters.
    if dy != -1 && bot.world.block_at(against)?.is_some_and(|block| block.solid) {
        bot.walk_up_to(&call, against).await?;
        let face = BlockPos { x: -dx, y: -dy, z: -dz };
        bot.run(&call, "act_place_against", json!({ "x": x, "y": y, "z": z, "face": face })).await?;
    } else {
        bot.run(&call, "place_block", json!({ "x": cell.x, "y": cell.y, "z": cell.z, "block": held.name })).await?;
    }
    text(format!("Placed block at {cell}"))
}

async fn dig_block(bot: Adapter, call: Call, at: At) -> Answer {
    let cell = at.cell();
    let Some(block) = bot.world.block_at(cell)?.filter(|block| block.name != "air") else {
        return text(format!("No block found at position {cell}"));
    };
    bot.run(&call, "dig_block", json!(cell)).await?;
    text(format!("Dug {} at {cell}", block.name))
}

#[derive(Deserialize, JsonSchema)]
struct Chat {
    message: String,
}

async fn send_chat(bot: Adapter, call: Call, Chat { message }: Chat) -> Answer {
    bot.run(&call, "say", json!({ "message": message })).await?;
    text(format!("Sent message: \"{message}\""))
}
