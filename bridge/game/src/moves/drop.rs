//! Off an edge, no further than does no harm, and never onto farmland, which a landing tramples.

use futures::FutureExt;

use super::{Manner, Move, Offers, walk};
use crate::{
    rules::footing::{SAFE_FALL, STEP_HEIGHT, Support},
    world::Side,
};

/// By the blocks fallen. A drop of two or more cannot be climbed back.
const COSTS: [u32; 4] = [0, 2, 16, 30];

pub(super) static DROP: Move =
    Move { name: "drop", manner: Manner::Running, offer, take: |leg| leg.run().boxed_local() };

fn offer(offers: &mut Offers) {
    if !offers.is_on_ground() {
        return;
    }
    for side in Side::ALL {
        // From a carpet down to a slab is a drop within one layer of cells.
        let level = offers.ground_beside(side, 0).map(|(to, _)| to);
        let Some(to) = level.or_else(|| offers.landing(side, 4)) else { continue };
        let fall = offers.from.feet - to.feet;
        if to.support == Support::Ground && fall > STEP_HEIGHT && fall <= SAFE_FALL && !offers.is_farmland(&to) {
            offers.add(to, walk::COST + COSTS[(fall as usize).div_ceil(16)]);
        }
    }
}
