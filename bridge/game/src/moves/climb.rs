//! Up and down ladders and vines, onto and off them, and through a trapdoor at the top.

use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome, door};
use crate::{
    body::Outcome,
    rules::footing::{JUMP_HEIGHT, Support},
    world::{Side, Traits},
};

const COST: u32 = 26;
const LONGEST_TICKS: u32 = 50;

pub(super) static CLIMB: Move =
    Move { name: "climb", manner: Manner::Careful, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    let from = offers.from;
    let is_on_ladder = from.support == Support::Ladder;
    for up in [1, -1] {
        let ground = &mut offers.land.ground;
        let cell = from.cell.up(up);
        if (is_on_ladder || ground.is(cell, Traits::LADDER | Traits::HATCH))
            && let Some(to) = ground.stance(cell)
            // Going up needs something to hold on to all the way.
            && (up < 0 || to.support == Support::Ladder)
        {
            offers.add(to, COST);
        }
    }
    for side in Side::ALL {
        for up in [0, 1, -1] {
            let has_ladder =
                is_on_ladder || offers.land.ground.is(from.cell.up(up) + side.step(), Traits::LADDER | Traits::HATCH);
            let Some((to, rise)) = has_ladder.then(|| offers.stance_beside(side, up)).flatten() else { continue };
            // Between two vines there is nothing to push off from, but along one wall there is no need to.
            let is_possible =
                if is_on_ladder { to.support != Support::Ladder || up == 0 } else { to.support == Support::Ladder };
            if is_possible && rise <= JUMP_HEIGHT && !offers.is_farmland(&to) {
                offers.add(to, COST);
            }
        }
    }
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    if !door::open_way(leg).await? {
        return Ok(StepOutcome::Stuck);
    }
    leg.glide(LONGEST_TICKS).await
}
