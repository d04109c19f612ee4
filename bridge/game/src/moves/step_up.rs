//! A jump onto the next block.

use futures::FutureExt;

use super::{Manner, Move, Offers};
use crate::{
    rules::footing::{JUMP_HEIGHT, STEP_HEIGHT},
    world::Side,
};

const COST: u32 = 19;
/// From the top of a jump the drop is too short to trample it, but a field is still no place to jump onto.
const ONTO_FARMLAND: u32 = 300;

pub(super) static STEP_UP: Move =
    Move { name: "step up", manner: Manner::Running, offer, take: |leg| leg.run().boxed_local() };

fn offer(offers: &mut Offers) {
    if !offers.is_on_ground() {
        return;
    }
    for side in Side::ALL {
        // From a slab, the next carpet is a jump higher and in the same layer of cells.
        let beside = [1, 0].into_iter().find_map(|up| offers.ground_beside(side, up));
        if let Some((to, rise)) = beside
            && (STEP_HEIGHT + 1..=JUMP_HEIGHT).contains(&rise)
        {
            let cost = if offers.is_farmland(&to) { ONTO_FARMLAND } else { COST };
            offers.add(to, cost);
        }
    }
}
