//! Fishing with a rod.

use azalea::{BlockPos, registry::builtin::EntityKind};

use echo_tools::{ToolError, words};

use super::{
    Job,
    drops::pick_up_near,
    fluids::{Purpose, go_to_fluid},
};
use crate::{
    body::{Body, Outcome},
    rules::gear::{self, Wear},
    travel::Walk,
    world::{Entity, Session, Traits},
};

/// A bite comes within 34 seconds, or twice that under a roof.
const BITE_TICKS: u32 = 1500;
const LANDING_TICKS: u32 = 40;
/// How many casts in a row may catch nothing.
const MOST_MISSES: u32 = 6;

fn bobber(world: &Session) -> Option<&Entity> {
    world.entities.iter().find(|entity| entity.kind == EntityKind::FishingBobber && entity.thrower == world.me.id)
}

/// Fishes until `is_enough` holds for the number of catches.
pub(crate) async fn fish(body: &Body, job: &mut Job, is_enough: &dyn Fn(u32) -> bool) -> Outcome {
    let mut catches = 0;
    let mut misses = 0;
    while !is_enough(catches) {
        body.progress(words!("fishing", catches = catches), catches, catches + 1);
        take_rod(body).await?;
        if body.world().inventory.empty_slots().next().is_none() {
            return Err(ToolError::failed(words!("pockets-full")));
        }
        let water = go_to_fluid(body, job, "water", Purpose::Fishing).await?;
        if body.resuming(async || cast(body, water).await).await? {
            catches += 1;
            misses = 0;
            continue;
        }
        job.unusable.insert(water);
        misses += 1;
        if misses == MOST_MISSES {
            return Err(ToolError::failed(words!("nothing-bites", misses = misses)));
        }
    }
    Ok(())
}

async fn take_rod(body: &Body) -> Outcome {
    let rod = body.equip_matching(|stack| stack.name == "fishing_rod" && !gear::is_spared(stack), Wear::Hand).await?;
    rod.map(drop).ok_or_else(|| body.lacking(&["fishing_rod"], 1))
}

/// Returns whether something was caught.
async fn cast(body: &Body, water: BlockPos) -> Outcome<bool> {
    take_rod(body).await?;
    // A line that an earlier job left out is reeled in first.
    if bobber(&body.world()).is_some() {
        body.use_towards(water.center()).await?;
        body.wait_for(20, |world| bobber(world).is_none()).await?;
    }
    body.use_towards(water.center().up(0.5)).await?;
    let is_afloat = |world: &Session| {
        bobber(world).is_some_and(|bobber| world.terrain.is(bobber.position.down(0.25).into(), Traits::WATER))
    };
    let is_over = |world: &Session| bobber(world).is_none_or(|bobber| bobber.has_bite);
    if body.wait_for(LANDING_TICKS, is_afloat).await? {
        body.wait_for(BITE_TICKS, is_over).await?;
    }
    let Some(bobber) = bobber(&body.world()).cloned() else { return Ok(false) };
    let total = |world: &Session| {
        world
            .inventory
            .pockets()
            .filter(|(_, stack)| stack.name != "fishing_rod")
            .map(|(_, stack)| stack.count)
            .sum::<u32>()
    };
    let had = total(&body.world());
    body.use_towards(bobber.position).await?;
    if bobber.has_bite && !body.wait_for(LANDING_TICKS, |world| total(world) > had).await? {
        pick_up_near(body, &[], body.me().position, Walk::Short).await?;
    }
    Ok(total(&body.world()) > had)
}
