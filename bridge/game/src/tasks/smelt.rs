//! Working a furnace.

use azalea::BlockPos;
use echo_tools::{ToolError, Words, words};

use super::{
    Job,
    stations::{self, Station},
    turns::{Turn, is_taken, wait_for_turn},
};
use crate::{
    body::{Body, Outcome},
    data::{self, Name, SMELT_TICKS},
    rules::supplies,
    travel::Walk,
    world::{blocks, shown},
};

const INPUT: u16 = 0;
const FUEL: u16 = 1;
const OUTPUT: u16 = 2;
const MOST_FURNACES: usize = 8;
/// Furnaces this near to the first are used with it.
const BANK_RADIUS: u32 = 8;

/// An item, and how many of it.
type Portion = (Name, u32);

pub(crate) fn choose_fuel(body: &Body, input: &str, count: u32) -> Outcome<Portion> {
    supplies::best_fuel(&body.carried(), input, count).ok_or_else(|| {
        let coal = count.div_ceil(8);
        let planks = (count * 2).div_ceil(3);
        ToolError::failed(words!("need-fuel", count = count, item = input, coal = coal, planks = planks))
    })
}

/// One furnace's part of the work.
struct Share {
    furnace: BlockPos,
    count: u32,
    fuel_count: u32,
}

/// Smelts at most a stack, in as many furnaces as are free and worth lighting, and waits for it.
pub(crate) async fn smelt(body: &Body, job: &mut Job, load: Portion, fuel: Portion, output: Name) -> Outcome {
    let (input, count) = load;
    let (unit_count, unit_fuel) = fuel_unit(fuel.0).unwrap_or((count, fuel.1));
    let furnaces = find_furnaces(body, job, input, count.div_ceil(unit_count) as usize).await?;
    let shares = share_out(&furnaces, (count, fuel.1), (unit_count, unit_fuel));
    let had = body.count(&[output]);
    let places = || Words::list(shares.iter().map(|share| shown(share.furnace)));
    // A furnace that still holds something is not taken along.
    let own: Vec<_> = job.stations.extract_if(.., |station| furnaces.contains(station)).collect();
    let smelting = async {
        for Share { furnace, count, fuel_count } in &shares {
            let _turn = visit(body, *furnace).await?;
            // A furnace opens only if it is empty or holds what the bot itself left there.
            empty(body, *furnace).await?;
            body.note_loaded(*furnace, true);
            fill(body, *furnace, &[(INPUT, (input, *count)), (FUEL, (fuel.0, *fuel_count))]).await?;
        }
        for Share { furnace, count, .. } in shares.iter().rev() {
            let _turn = visit(body, *furnace).await?;
            watch(body, *furnace, output, *count).await?;
            empty(body, *furnace).await?;
            if body.window().is_ok_and(|window| window.slots.iter().all(Option::is_none)) {
                body.note_loaded(*furnace, false);
                job.stations.extend(own.iter().find(|station| *station == furnace));
            }
        }
        body.close_window().await
    };
    smelting.await.map_err(|error| error.and(words!("left-in-furnace", input = input, at = places())))?;
    match body.count(&[output]).saturating_sub(had) {
        made if made >= count => Ok(()),
        made => Err(ToolError::failed(words!(
            "smelting-fell-short",
            made = made,
            count = count,
            output = output,
            at = places()
        ))),
    }
}

/// The fewest items that a whole number of this fuel smelts with nothing wasted, and that number.
fn fuel_unit(fuel: Name) -> Option<(u32, u32)> {
    let ticks = data::item(fuel)?.fuel_ticks;
    let pieces = (1..=4).find(|pieces| ticks > 0 && (pieces * ticks).is_multiple_of(SMELT_TICKS))?;
    Some((pieces * ticks / SMELT_TICKS, pieces))
}

/// Deals the items and the fuel out in such units, so that more furnaces burn no more than one would.
fn share_out(
    furnaces: &[BlockPos],
    (mut count, mut fuel): (u32, u32),
    (unit_count, unit_fuel): (u32, u32),
) -> Vec<Share> {
    let mut shares: Vec<_> =
        furnaces.iter().map(|furnace| Share { furnace: *furnace, count: 0, fuel_count: 0 }).collect();
    for index in (0..shares.len()).cycle() {
        if count == 0 {
            break;
        }
        shares[index].count += unit_count.min(count);
        shares[index].fuel_count += unit_fuel.min(fuel);
        count = count.saturating_sub(unit_count);
        fuel = fuel.saturating_sub(unit_fuel);
    }
    shares
}

/// At least one furnace that opens, and at most `wanted`. Those that smelt this input faster come first.
async fn find_furnaces(body: &Body, job: &mut Job, input: Name, wanted: usize) -> Outcome<Vec<BlockPos>> {
    let quick = data::item(input).and_then(|item| item.quick_furnace);
    let near = |kind: &[Name], centre, radius| {
        body.terrain().find(centre, radius, MOST_FURNACES, blocks::named(kind), |_| true)
    };
    let mut furnaces = Vec::new();
    add_free(body, job, near(quick.as_slice(), body.me().cell(), stations::RADIUS), &mut furnaces, wanted).await?;
    if furnaces.is_empty() {
        let first = stations::open(body, job, Station::Furnace).await?;
        furnaces.push(first);
        add_free(body, job, near(&["furnace"], first, BANK_RADIUS), &mut furnaces, wanted).await?;
    }
    Ok(furnaces)
}

async fn add_free(
    body: &Body,
    job: &mut Job,
    found: Vec<BlockPos>,
    furnaces: &mut Vec<BlockPos>,
    wanted: usize,
) -> Outcome {
    for cell in found {
        if furnaces.len() >= wanted || furnaces.contains(&cell) || job.unusable.contains(&cell) || is_taken(body, cell)
        {
            continue;
        }
        if stations::walk_and_open(body, cell, Walk::Short).await.is_ok() {
            furnaces.push(cell);
        } else {
            body.check()?;
            job.unusable.insert(cell);
        }
    }
    Ok(())
}

async fn visit(body: &Body, furnace: BlockPos) -> Outcome<Turn<'_>> {
    let turn = wait_for_turn(body, furnace).await?;
    stations::walk_and_open(body, furnace, Walk::Plain).await.map(|()| turn)
}

/// A reflex shuts the window, and may lead the bot away.
async fn keep_open(body: &Body, furnace: BlockPos) -> Outcome {
    let is_open = body.world().inventory.window.is_some();
    if is_open { Ok(()) } else { stations::walk_and_open(body, furnace, Walk::Plain).await }
}

fn count_in(body: &Body, slot: u16) -> u32 {
    body.world().inventory.window_slot(slot).map_or(0, |stack| stack.count)
}

async fn fill(body: &Body, furnace: BlockPos, loads: &[(u16, Portion)]) -> Outcome {
    for (slot, (item, count)) in loads {
        body.resuming(async || {
            keep_open(body, furnace).await?;
            body.load(&[(item, vec![(*slot, count.saturating_sub(count_in(body, *slot)))])]).await
        })
        .await?;
    }
    Ok(())
}

/// Waits until `count` are done, or the furnace has stopped.
async fn watch(body: &Body, furnace: BlockPos, output: Name, count: u32) -> Outcome {
    let mut done = 0;
    let mut idle_ticks = 0;
    while done < count && idle_ticks < 2 * SMELT_TICKS {
        body.pause(1).await?;
        keep_open(body, furnace).await?;
        idle_ticks += 1;
        if count_in(body, OUTPUT) != done {
            done = count_in(body, OUTPUT);
            idle_ticks = 0;
            body.progress(words!("smelted-so-far", done = done, count = count, output = output), done, count);
        }
    }
    Ok(())
}

async fn empty(body: &Body, furnace: BlockPos) -> Outcome {
    body.resuming(async || {
        keep_open(body, furnace).await?;
        body.unload([OUTPUT, INPUT, FUEL]).await
    })
    .await
}
