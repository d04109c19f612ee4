//! Working a furnace.

use azalea::BlockPos;
use echo_tools::ToolError;

use super::{
    Job,
    stations::{self, Station},
    turns::wait_for_turn,
};
use crate::{
    body::{Body, Outcome},
    data::{Name, SMELT_TICKS},
    rules::supplies,
    travel::Walk,
    world::shown,
};

const INPUT: u16 = 0;
const FUEL: u16 = 1;
const OUTPUT: u16 = 2;

/// An item, and how many of it.
type Portion = (Name, u32);

pub(crate) fn choose_fuel(body: &Body, input: &str, count: u32) -> Outcome<Portion> {
    supplies::best_fuel(&body.carried(), input, count).ok_or_else(|| {
        let coal = count.div_ceil(8);
        let planks = (count * 2).div_ceil(3);
        ToolError::failed(format!("I need fuel for {count} {input}: {coal} coal or {planks} planks."))
    })
}

/// Smelts at most a stack, and waits for it.
pub(crate) async fn smelt(body: &Body, job: &mut Job, load: Portion, fuel: Portion, output: Name) -> Outcome {
    let (input, count) = load;
    let furnace = stations::open(body, job, Station::Furnace).await?;
    let _turn = wait_for_turn(body, furnace).await?;
    // A furnace opens only if it is empty or holds what the bot itself left there.
    empty(body, furnace).await?;
    let had = body.count(&[output]);
    body.note_loaded_furnace(Some(furnace));
    // A furnace that still holds something is not taken along.
    let is_own = job.stations.extract_if(.., |station| *station == furnace).count() > 0;
    let smelting = async {
        fill(body, furnace, &[(INPUT, load), (FUEL, fuel)]).await?;
        watch(body, furnace, output, count).await?;
        empty(body, furnace).await
    };
    smelting.await.map_err(|error| error.and(format!("The {input} is in the furnace at {}.", shown(furnace))))?;
    if body.world().inventory.window.as_ref().is_some_and(|window| window.slots.iter().all(Option::is_none)) {
        body.note_loaded_furnace(None);
        job.stations.extend(is_own.then_some(furnace));
    }
    body.close_window().await?;
    match body.count(&[output]).saturating_sub(had) {
        made if made >= count => Ok(()),
        made => Err(ToolError::failed(format!(
            "I got {made} of {count} {output} from the furnace at {}: it stopped, or I have no room.",
            shown(furnace)
        ))),
    }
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
            body.progress(format!("Smelted {done} of {count} {output}"), done, count);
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
