//! Finding water and lava, and going to fill or empty a bucket.

use std::sync::Arc;

use azalea::{BlockPos, Vec3};
use rustc_hash::FxHashSet;

use echo_tools::{ToolError, words};

use super::{
    Job,
    explore::{DEEP_LEGS, SURFACE_LEGS, explore},
    prospect::SIGHT,
    tidying::make_room,
};
use crate::{
    body::{Body, Outcome},
    data::{self, Name},
    rules::property::{Policy, Reason, Verdict},
    search::Goal,
    travel::{Walk, settle_at, travel},
    world::{EYE_HEIGHT, FACES, REACH, Side, Terrain, Traits, blocks, cells_around},
};

const SHORTLIST: usize = 48;
/// How many sources in a row may turn out to be out of reach.
const MOST_FAILURES: u32 = 10;
/// What a source under a block, and one under ground, count for in blocks of walking.
const COVERED_PENALTY: f64 = 6.0;
const BURIED_PENALTY: f64 = 40.0;

/// What the fluid is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Scooping,
    /// It needs open water all round.
    Fishing,
}

/// Looks for sources. It is slow, so it runs off the game thread.
pub(super) struct Diviner {
    pub(super) terrain: Terrain,
    pub(super) feet: Vec3,
    pub(super) unusable: FxHashSet<BlockPos>,
    pub(super) plays_fair: bool,
}

impl Diviner {
    /// The easiest source that the bot may use.
    pub(super) fn best(&self, policy: &mut Policy, fluid: Name, purpose: Purpose) -> Option<BlockPos> {
        let terrain = &self.terrain;
        let is_fluid = blocks::named(&[fluid]);
        let is_source = |state| is_fluid(state) && blocks::facts(state).is_source();
        let is_usable = |cell: BlockPos| !self.unusable.contains(&cell) && self.can_get_at(cell, purpose);
        let mut found = terrain.find(self.feet.into(), SIGHT, SHORTLIST, is_source, is_usable);
        found.sort_by_cached_key(|cell| self.effort(*cell) as u32);
        found.into_iter().find(|cell| {
            purpose == Purpose::Fishing
                || (policy.scoop(*cell, Reason::Gather) == Verdict::Allowed
                    && (!terrain.is(cell.up(1), Traits::SOLID)
                        || policy.dig(cell.up(1), Reason::Route) == Verdict::Allowed))
        })
    }

    fn can_get_at(&self, source: BlockPos, purpose: Purpose) -> bool {
        let terrain = &self.terrain;
        let lid = source.up(1);
        if terrain.is(lid, Traits::AIR) {
            let is_open = |side: &Side| terrain.is(source + side.step(), Traits::WATER);
            let has_bank = || cells_around(source, 2).any(|near| near.y >= source.y && terrain.is(near, Traits::FLOOR));
            return has_bank() && (purpose == Purpose::Scooping || Side::ALL.iter().all(is_open));
        }
        let is_dry = FACES[..5]
            .iter()
            .all(|face| !terrain.is(lid + face.normal(), Traits::LAVA | Traits::WATER | Traits::LOOSE));
        purpose == Purpose::Scooping
            && terrain.is(lid, Traits::EARTH)
            && is_dry
            && (!self.plays_fair || terrain.is_exposed(source))
    }

    fn effort(&self, source: BlockPos) -> f64 {
        let terrain = &self.terrain;
        if terrain.aim_to_scoop(self.feet.up(EYE_HEIGHT), source, REACH).is_some() {
            return 0.0;
        }
        let is_buried_water = terrain.is(source, Traits::WATER) && terrain.ground_above(source).is_some();
        source.center().distance_to(self.feet)
            + if terrain.is(source.up(1), Traits::SOLID) { COVERED_PENALTY } else { 0.0 }
            + if is_buried_water { BURIED_PENALTY } else { 0.0 }
    }
}

/// Ends on dry ground with a source in reach, exploring for one if need be.
pub(super) async fn go_to_fluid(body: &Body, job: &mut Job, fluid: Name, purpose: Purpose) -> Outcome<BlockPos> {
    let depth = data::ore_depth(fluid);
    let most_legs = if depth.is_some() { DEEP_LEGS } else { SURFACE_LEGS };
    let mut legs = 0;
    let mut failures = 0;
    loop {
        let diviner = Diviner {
            terrain: body.terrain(),
            feet: body.me().position,
            unusable: job.unusable.clone(),
            plays_fair: body.avatar().commons.plays_fair(),
        };
        let mut policy = body.policy().await?;
        let Some(source) = body.think(move || diviner.best(&mut policy, fluid, purpose)).await? else {
            if legs == most_legs {
                return Err(ToolError::failed(words!("no-fluid", fluid = fluid)));
            }
            body.progress(words!("exploring-for-fluid", fluid = fluid), legs, most_legs);
            explore(body, depth, legs, &|_| false).await?;
            legs += 1;
            continue;
        };
        let Err(error) = body.resuming(async || uncover(body, source).await).await else { return Ok(source) };
        body.check()?;
        job.unusable.insert(source);
        failures += 1;
        if failures == MOST_FAILURES {
            return Err(error);
        }
    }
}

/// Above the fluid and out of it, with a clear line to it.
pub(super) fn bank_of(source: BlockPos) -> Goal {
    let can_scoop = move |terrain: &Terrain, feet: Vec3, reach| {
        feet.y > f64::from(source.y) + 0.5
            && !terrain.touches(feet, Traits::WATER | Traits::HAZARD)
            && terrain.aim_to_scoop(feet.up(EYE_HEIGHT), source, reach).is_some()
    };
    Goal::Where(source, Arc::new(can_scoop))
}

async fn uncover(body: &Body, source: BlockPos) -> Outcome {
    let terrain = body.terrain();
    let bank = bank_of(source);
    let lid = source.up(1);
    if terrain.is(lid, Traits::SOLID) {
        travel(body, &Goal::Reach(lid, 1.5), Walk::Mining).await?;
        // Whoever stands over the edge of the lid would fall in with it.
        body.stand_at(body.me().cell().center_bottom()).await?;
        for cell in [lid, lid.up(1)] {
            if terrain.is(cell, Traits::SOLID) && !bank.is_met(&body.world()) {
                body.dig(cell, terrain.at(cell), Reason::Route).await?;
            }
        }
    } else if !bank.is_met(&body.world()) {
        if let (Some(surface), None) = (terrain.ground_above(body.me().cell()), terrain.ground_above(source)) {
            travel(body, &Goal::Sky(surface + 1), Walk::Mining).await?;
        }
        travel(body, &Goal::Near(lid.center_bottom(), 4.0), Walk::Mining).await?;
    }
    settle_at(body, &bank, Walk::Short).await
}

/// Fills `empty` buckets or bottles until the bot holds `count` more that are `full`.
pub(super) async fn fill(body: &Body, job: &mut Job, fluid: Name, (empty, full): (Name, Name), count: u32) -> Outcome {
    let wanted = body.count(&[full]) + count;
    let mut failures = 0;
    while body.count(&[full]) < wanted {
        let source = go_to_fluid(body, job, fluid, Purpose::Scooping).await?;
        make_room(body, job).await?;
        if let Err(error) = body.scoop(source, empty, full, Reason::Gather).await {
            job.unusable.insert(source);
            failures += 1;
            if failures == MOST_FAILURES || body.check().is_err() || body.count(&[empty]) == 0 {
                return Err(error);
            }
        }
    }
    Ok(())
}

pub(crate) async fn go_scoop(body: &Body, source: BlockPos, (empty, full): (Name, Name), reason: Reason) -> Outcome {
    body.resuming(async || {
        settle_at(body, &bank_of(source), Walk::Plain).await?;
        body.scoop(source, empty, full, reason).await
    })
    .await
}

/// Pours from where the fluid will not run over the bot's feet at once.
pub(crate) async fn go_pour(body: &Body, cell: BlockPos, bucket: Name, reason: Reason) -> Outcome {
    let can_pour = move |terrain: &Terrain, feet: Vec3, reach| {
        let is_above = feet.y > f64::from(cell.y) + 0.5;
        let least_gap = if is_above { 0.9 } else { 2.5 };
        feet.horizontal_distance_to(cell.center()) >= least_gap
            && terrain.aim_to_pour(feet.up(EYE_HEIGHT), cell, reach).is_some()
    };
    let goal = Goal::Where(cell, Arc::new(can_pour));
    body.resuming(async || {
        settle_at(body, &goal, Walk::Plain).await?;
        body.pour(cell, bucket, reason).await
    })
    .await
}
