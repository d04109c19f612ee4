//! Into, through and out of water. A body in lava gets out by the same strokes.

use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome, door};
use crate::{
    body::Outcome,
    rules::footing::{JUMP_HEIGHT, SAFE_FALL, Support},
    world::{Side, Traits},
};

const COST: u32 = 28;
const DIAGONAL_COST: u32 = 40;
/// Going under and coming up again, for each block dived.
const DIVE_COST: u32 = 8;
const LONGEST_DIVE: i32 = 24;
const LONGEST_TICKS: u32 = 120;

pub(super) static SWIM: Move =
    Move { name: "swim", manner: Manner::Careful, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    let from = offers.from;
    let is_swimming = from.support == Support::Water;
    let mut is_open_water = [false; 4];
    for side in Side::ALL {
        for up in [0, 1] {
            let is_wet = is_swimming || offers.land.ground.is(from.cell.up(up) + side.step(), Traits::WATER);
            if let Some((to, rise)) = is_wet.then(|| offers.stance_beside(side, up)).flatten()
                && rise <= JUMP_HEIGHT
                && (is_swimming || to.support == Support::Water)
            {
                is_open_water[side as usize] |= up == 0 && to.support == Support::Water;
                offers.add(to, COST + COST / 2 * up as u32);
            }
        }
        if let Some(to) = offers.landing(side, LONGEST_DIVE) {
            let fall = from.feet - to.feet;
            let is_off_a_stream = is_swimming && fall <= SAFE_FALL && !offers.is_farmland(&to);
            if offers.land.ground.is(to.cell, Traits::WATER) || is_off_a_stream {
                offers.add(to, COST + DIVE_COST * (fall / 16) as u32);
            }
        }
    }
    if !is_swimming {
        return;
    }
    let corners =
        Side::ALL.into_iter().filter(|side| is_open_water[*side as usize] && is_open_water[side.clockwise() as usize]);
    let corners = corners.map(|side| (from.cell + side.step() + side.clockwise().step(), DIAGONAL_COST));
    for (cell, cost) in corners.chain([(from.cell.up(1), COST), (from.cell.down(1), COST)]) {
        if let Some(to) = offers.land.ground.stance(cell).filter(|to| to.support == Support::Water) {
            offers.add(to, cost);
        }
    }
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    if !door::open_way(leg).await? {
        return Ok(StepOutcome::Stuck);
    }
    leg.glide(LONGEST_TICKS).await
}
