//! Chests, barrels and other plain containers.

use azalea::BlockPos;
use echo_tools::{ToolError, Words, words};

use super::{stations::walk_and_open, stock, turns::wait_for_turn};
use crate::{
    body::{Body, Outcome, Recipient},
    data::{Name, Stock, amount},
    rules::stock::listed,
    travel::{Walk, reach},
    world::{Stack, Traits, kinds, shown},
};

/// Some of an item or a group, or all of it.
pub(crate) struct Amount {
    pub(crate) items: Vec<Name>,
    pub(crate) count: Option<u32>,
    /// Words of its name, enchantments or potion.
    pub(crate) with: Option<String>,
}

impl Amount {
    pub(crate) fn of(items: &[Name], count: u32) -> Self {
        Self { items: items.to_vec(), count: Some(count), with: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

/// Moves items, remembers what is left inside, and returns that with an account of the moves.
pub(crate) async fn use_chest(body: &Body, cell: BlockPos, put: &[Amount], take: &[Amount]) -> Outcome<(Stock, Words)> {
    if body.terrain().is(cell, Traits::UNKNOWN) {
        reach(body, cell, Walk::Plain).await?;
    }
    let block = body.terrain().at(cell);
    if !kinds::is_container(block.kind) {
        stock::note_gone(body, cell).await;
        return Err(ToolError::failed(words!("no-chest-there", block = block.name(), at = shown(cell))));
    }
    // An owner may take a while to answer, so they are asked before the chest is open.
    for Amount { items, count, .. } in put {
        let count = count.unwrap_or(body.count(items).max(1));
        body.ask_to_part_with(items, count, Recipient::Block(cell)).await?;
        body.pocket(items, count).await?;
    }
    reach(body, cell, Walk::Plain).await?;
    let _turn = wait_for_turn(body, cell).await?;
    // An earlier call may have left another window open.
    body.close_window().await?;
    let mut account = Words::default();
    let mut is_short = false;
    let moves =
        put.iter().map(|wanted| (wanted, Direction::In)).chain(take.iter().map(|wanted| (wanted, Direction::Out)));
    for (wanted, direction) in moves {
        let (sentence, is_whole) =
            transfer(body, cell, wanted, direction).await.map_err(|error| error.and(&account))?;
        account = account.and(sentence);
        is_short |= !is_whole;
    }
    keep_open(body, cell).await?;
    let contents = Stack::total(inside(body).into_iter());
    let special = described(body);
    body.single_out(None);
    body.close_window().await?;
    account = account.and(words!("chest-holds", items = listed(&contents)));
    if !special.is_empty() {
        account = account.and(words!("chest-special", items = Words::clauses(special)));
    }
    stock::note_contents(body, cell, &contents).await;
    if is_short { Err(ToolError::failed(account)) } else { Ok((contents, account)) }
}

async fn keep_open(body: &Body, cell: BlockPos) -> Outcome {
    let is_open = body.world().inventory.window.is_some();
    if is_open { Ok(()) } else { walk_and_open(body, cell, Walk::Plain).await }
}

fn inside(body: &Body) -> Vec<Stack> {
    body.world().inventory.window.iter().flat_map(|window| &window.slots).flatten().copied().collect()
}

/// The items inside that have a name, enchantments or a potion.
fn described(body: &Body) -> Vec<String> {
    let special = inside(body).into_iter().filter(|stack| stack.variant != 0);
    special.map(|stack| format!("{} ({})", stack.name, body.world().inventory.describe(&stack))).collect()
}

/// Returns a sentence on what moved, and whether that was all. It counts in the bot's own pockets, since others
/// may be using the chest too.
async fn transfer(body: &Body, cell: BlockPos, wanted: &Amount, direction: Direction) -> Outcome<(Words, bool)> {
    let items = &wanted.items;
    body.single_out(wanted.with.as_deref());
    keep_open(body, cell).await?;
    let had = body.count(items);
    let available = || match direction {
        Direction::In => body.meant(items).iter().map(|(_, stack)| stack.count).sum::<u32>(),
        Direction::Out => {
            inside(body).iter().filter(|stack| body.is_meant(stack, items)).map(|stack| stack.count).sum()
        }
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
    let what = amount(moved(), items);
    // With none left that is meant, any that remain were passed over for their description.
    let has_others = match direction {
        Direction::In => body.count(items) > 0,
        Direction::Out => inside(body).iter().any(|stack| items.contains(&stack.name)),
    };
    let sentence = match (direction, is_whole, available() > 0) {
        (Direction::In, true, _) => words!("chest-put", what = what),
        (Direction::In, _, true) => words!("chest-put-full", what = what),
        (Direction::In, ..) if has_others => words!("chest-put-no-fit", what = what),
        (Direction::In, ..) => words!("chest-put-all", what = what),
        (Direction::Out, true, _) => words!("chest-took", what = what),
        (Direction::Out, _, true) => words!("chest-took-full", what = what),
        (Direction::Out, ..) if has_others => words!("chest-took-no-fit", what = what),
        (Direction::Out, ..) => words!("chest-took-all", what = what),
    };
    Ok((sentence, is_whole))
}
