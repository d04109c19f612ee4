//! One cell along, with no rise or drop that feet cannot take in their stride: level ground, slabs and stairs.

use futures::FutureExt;

use super::{Manner, Move, Offers};
use crate::{rules::footing::STEP_HEIGHT, world::Side};

pub(super) const COST: u32 = 10;

pub(super) static WALK: Move =
    Move { name: "walk", manner: Manner::Running, offer, take: |leg| leg.run().boxed_local() };

fn offer(offers: &mut Offers) {
    if !offers.is_on_ground() {
        return;
    }
    for side in Side::ALL {
        let beside = [0, 1, -1].into_iter().find_map(|up| offers.ground_beside(side, up));
        if let Some((to, rise)) = beside
            && rise.abs() <= STEP_HEIGHT
        {
            offers.add(to, COST);
        }
    }
}
