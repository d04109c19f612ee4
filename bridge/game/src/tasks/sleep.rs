//! Going to bed.

use azalea::{BlockPos, registry::tags::blocks as tags};
use echo_tools::{ToolError, Words, words};

use crate::{
    body::{Body, Outcome},
    search::Goal,
    travel::{Walk, travel},
    world::{REACH, blocks, shown},
};

const BED_RADIUS: u32 = 32;
/// The night passes after five seconds, if everyone is in bed.
const LONGEST_DOZE_TICKS: u32 = 200;

pub(crate) async fn sleep(body: &Body) -> Outcome<Words> {
    let bed = find_bed(body)?;
    body.resuming(async || lie_down(body, bed).await).await?;
    if !body.wait_for(LONGEST_DOZE_TICKS, |world| !world.me.sleeping).await? {
        return Ok(words!("in-bed"));
    }
    if !body.wait_for(40, |world| !world.is_night()).await? {
        return Err(ToolError::failed(words!("woken")));
    }
    Ok(words!("slept"))
}

fn find_bed(body: &Body) -> Outcome<BlockPos> {
    let world = body.world();
    if world.dimension != "overworld" {
        return Err(ToolError::failed(words!("beds-explode")));
    }
    if !world.is_night() && !world.raining {
        return Err(ToolError::failed(words!("it-is-day")));
    }
    let is_free_bed = |state| {
        let block = blocks::facts(state);
        tags::BEDS.contains(&block.kind) && block.property("occupied") != Some("true")
    };
    let bed = world.terrain.find(world.me.cell(), BED_RADIUS, 1, is_free_bed, |_| true).pop();
    bed.ok_or_else(|| ToolError::failed(words!("no-free-bed", range = BED_RADIUS)))
}

async fn lie_down(body: &Body, bed: BlockPos) -> Outcome {
    travel(body, &Goal::Reach(bed, 2.0), Walk::Plain).await?;
    let since = body.now();
    if let Some(hit) = body.terrain().aim(body.me().eye(), bed, REACH) {
        let sequence = body.use_block(hit).await?;
        if body.confirmed(sequence, |world| world.me.sleeping).await? {
            return Ok(());
        }
    }
    let remark = body.world().remark.clone().filter(|(_, tick)| *tick >= since);
    let why = remark.map_or_else(|| words!("why-no-sleep"), |(text, _)| text.into());
    Err(ToolError::failed(words!("could-not-sleep", at = shown(bed))).and(why))
}
