//! Chests, barrels and other plain containers.

use azalea::BlockPos;
use echo_tools::{Place, ToolError};

use super::{stations::walk_and_open, turns::wait_for_turn};
use crate::{
    body::{Body, Outcome, Recipient},
    data::{Name, Stock, amount},
    travel::{Walk, reach},
    world::{Stack, Traits, kinds, point_out, shown},
};

/// Some of an item or a group, or all of it.
pub(crate) struct Amount {
    pub(crate) items: Vec<Name>,
    pub(crate) count: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

/// Moves items, remembers what is left inside, and returns that with an account of the moves.
pub(crate) async fn use_chest(
    body: &Body,
    cell: BlockPos,
    put: &[Amount],
    take: &[Amount],
) -> Outcome<(Stock, String)> {
    if body.terrain().is(cell, Traits::UNKNOWN) {
        reach(body, cell, Walk::Plain).await?;
    }
    let block = body.terrain().at(cell);
    if !kinds::is_container(block.kind) {
        remember(body, cell, None).await;
        let there = format!("There is {} at {}, and no chest.", block.name(), shown(cell));
        return Err(ToolError::failed(there).and("Use find_blocks to find one."));
    }
    // An owner may take a while to answer, so they are asked before the chest is open.
    for Amount { items, count } in put {
        let count = count.unwrap_or(body.count(items).max(1));
        body.ask_to_part_with(items, count, Recipient::Block(cell)).await?;
        body.pocket(items, count).await?;
    }
    reach(body, cell, Walk::Plain).await?;
    let _turn = wait_for_turn(body, cell).await?;
    let mut account = String::new();
    let mut is_short = false;
    let moves =
        put.iter().map(|wanted| (wanted, Direction::In)).chain(take.iter().map(|wanted| (wanted, Direction::Out)));
    for (wanted, direction) in moves {
        let (sentence, is_whole) =
            transfer(body, cell, wanted, direction).await.map_err(|error| error.and(&account))?;
        account += &sentence;
        is_short |= !is_whole;
    }
    keep_open(body, cell).await?;
    let contents = contents(body);
    body.close_window().await?;
    let listed: Vec<_> = contents.iter().map(|(item, count)| format!("{count} {item}")).collect();
    let note = format!("It holds {}.", if listed.is_empty() { "nothing".into() } else { listed.join(", ") });
    account += &note;
    remember(body, cell, Some(note)).await;
    if is_short { Err(ToolError::failed(account)) } else { Ok((contents, account)) }
}

async fn keep_open(body: &Body, cell: BlockPos) -> Outcome {
    let is_open = body.world().inventory.window.is_some();
    if is_open { Ok(()) } else { walk_and_open(body, cell, Walk::Plain).await }
}

fn contents(body: &Body) -> Stock {
    let world = body.world();
    Stack::total(world.inventory.window.iter().flat_map(|window| &window.slots).flatten().copied())
}

/// Returns a sentence on what moved, and whether that was all. It counts in the bot's own pockets, since others
/// may be using the chest too.
async fn transfer(body: &Body, cell: BlockPos, wanted: &Amount, direction: Direction) -> Outcome<(String, bool)> {
    let items = &wanted.items;
    keep_open(body, cell).await?;
    let had = body.count(items);
    let available = || match direction {
        Direction::In => body.count(items),
        Direction::Out => items.iter().filter_map(|item| contents(body).get(*item).copied()).sum(),
    };
    let count = wanted.count.unwrap_or(available());
    let moved = || body.count(items).abs_diff(had);
    body.resuming(async || {
        keep_open(body, cell).await?;
        let _mid_move = body.uninterrupted();
        let left = count.saturating_sub(moved());
        match direction {
            Direction::In => body.store(cell, items, left).await,
            Direction::Out => body.withdraw(items, left).await,
        }
    })
    .await?;
    let is_whole = moved() >= count && count > 0;
    let verb = if direction == Direction::In { "Put in" } else { "Took" };
    let shortfall = match (direction, available() > 0) {
        _ if is_whole => "",
        (Direction::In, true) => ": the chest has no more room",
        (Direction::In, false) => ": I have no more",
        (Direction::Out, true) => ": I have no more room",
        (Direction::Out, false) => ": the chest has no more",
    };
    Ok((format!("{verb} {}{shortfall}. ", amount(moved(), items)), is_whole))
}

/// Saves what the chest holds. With no note the chest is gone, and a place that was saved for it says so.
async fn remember(body: &Body, cell: BlockPos, note: Option<String>) {
    let name = format!("chest at {} {} {}", cell.x, cell.y, cell.z);
    let Some(call) = body.call() else { return };
    let known = body.known_places().await.unwrap_or_default().into_iter().find(|place| place.name == name);
    let Some(note) = note.or(known.as_ref().map(|_| "It is gone.".into())) else { return };
    let place = Place {
        name,
        position: point_out(cell.to_vec3_floored()),
        dimension: body.world().dimension.clone(),
        protected_radius: known.as_ref().and_then(|place| place.protected_radius),
        note: Some(note),
    };
    if known.as_ref() != Some(&place)
        && let Err(error) = body.avatar().places.save_place_for(call.caller(), place).await
    {
        tracing::warn!(kind = ?error.kind, "a chest's contents were not saved");
    }
}
