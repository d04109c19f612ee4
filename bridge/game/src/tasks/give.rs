//! Handing items to a player.

use echo_tools::{ToolError, words};

use crate::{
    body::{Body, Outcome, Recipient, SERVER_ANSWER_TICKS},
    data::Name,
    travel::{Walk, approach},
    world::{Entity, Session},
};

/// A thrown item cannot be picked up for this long.
const THROWN_TICKS: u32 = 40;

/// Walks up to a player and throws them the items. Returns how many they were seen to pick up.
pub(crate) async fn give(body: &Body, player: &Entity, items: &[Name], count: u32) -> Outcome<u32> {
    let recipient = Recipient::Player(player.label());
    // Asked before the walk, so that a refusal wastes nothing.
    body.ask_to_part_with(items, count, recipient).await?;
    approach(body, player.id, 2.2, Walk::Plain).await?;
    let _mid_gift = body.uninterrupted();
    body.settle().await?;
    let feet = body.world().entities.get(player.id).map(|player| player.position);
    let feet = feet.ok_or_else(|| ToolError::failed(words!("kept-the-gift")))?;
    let before = body.world().entities.taken_by(player.id, items);
    let taken = |world: &Session| world.entities.taken_by(player.id, items).saturating_sub(before).min(count);
    body.throw(items, count, feet.up(0.3), recipient).await?;
    body.wait_for(THROWN_TICKS + SERVER_ANSWER_TICKS, |world| taken(world) == count).await?;
    Ok(taken(&body.world()))
}
