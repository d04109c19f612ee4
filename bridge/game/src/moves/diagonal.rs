//! Across a corner, on the level, where the body would touch neither of the two cells beside it.

use futures::FutureExt;

use super::{Manner, Move, Offers};
use crate::{
    rules::footing::{STEP_HEIGHT, Support},
    world::{Side, Traits},
};

const COST: u32 = 14;

pub(super) static DIAGONAL: Move =
    Move { name: "diagonal", manner: Manner::Running, offer, take: |leg| leg.run().boxed_local() };

fn offer(offers: &mut Offers) {
    if !offers.is_on_ground() {
        return;
    }
    let from = offers.from;
    let is_open = Side::ALL.map(|side| is_open(offers, side));
    for side in Side::ALL {
        let other = side.clockwise();
        if !is_open[side as usize] || !is_open[other as usize] {
            continue;
        }
        let ground = &mut offers.land.ground;
        let Some(to) = ground.stance(from.cell + side.step() + other.step()) else { continue };
        let feet = to.feet.max(from.feet);
        let fits = [side, other].into_iter().all(|side| ground.is_clear(to.cell, Some(side.opposite()), feet, feet));
        if fits && to.support == Support::Ground && (to.feet - from.feet).abs() <= STEP_HEIGHT {
            offers.add(to, COST);
        }
    }
}

/// Whether the body can leave by this side and brush through the cell there, which needs no floor.
fn is_open(offers: &mut Offers, side: Side) -> bool {
    let from = offers.from;
    let ground = &mut offers.land.ground;
    let beside = from.cell + side.step();
    let is_bare = |block: &crate::world::BlockFacts| {
        !block.is(Traits::HAZARD | Traits::DOOR | Traits::WATER) && block.boxes.iter().all(|part| part.max.y < 0.2)
    };
    is_bare(ground.at(beside))
        && ground.at(beside.up(1)).boxes.is_empty()
        && !ground.is(beside.down(1), Traits::HAZARD)
        && ground.is_clear(beside, None, from.feet + 3, from.feet)
        && ground.can_rise(&from, Some(side), from.feet, from.feet)
}
