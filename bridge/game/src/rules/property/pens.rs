//! Whether an animal is shut in by what someone built.

use azalea::{BlockPos, Vec3};
use rustc_hash::FxHashSet;

use super::buildings::Survey;
use crate::world::{Side, Traits};

/// An animal that can roam over more cells than this is wild. It allows a paddock of 60 by 60.
const BIGGEST_PEN: usize = 3600;
/// An animal will not jump down further.
const DEEPEST_DROP: i32 = 3;

/// Walks everywhere that the animal could. A gate counts as shut, since an open one is usually an oversight.
pub(super) fn is_penned(survey: &mut Survey, feet: Vec3) -> bool {
    let start = BlockPos::from(feet.up(0.8));
    let mut reached = FxHashSet::from_iter([start]);
    let mut frontier = vec![start];
    let mut meets_building = false;
    while let Some(cell) = frontier.pop() {
        if reached.len() > BIGGEST_PEN {
            return false;
        }
        for side in Side::ALL {
            let beside = cell + side.step();
            if survey.grid.is(beside, Traits::UNKNOWN) {
                return false;
            }
            match step_into(survey, beside) {
                Some(next) => frontier.extend(reached.insert(next).then_some(next)),
                None => meets_building |= survey.is_part(beside) || survey.is_part(beside.up(1)),
            }
        }
    }
    meets_building
}

/// Where an animal ends up on walking into the cell.
fn step_into(survey: &mut Survey, cell: BlockPos) -> Option<BlockPos> {
    let grid = &mut survey.grid;
    let barrier = Traits::SOLID | Traits::DOOR;
    if grid.is(cell, barrier) {
        return (grid.is(cell, Traits::FLOOR) && !grid.is(cell.up(1), barrier)).then_some(cell.up(1));
    }
    let mut fall = (0..=DEEPEST_DROP).map(|depth| cell.down(depth));
    let landing = fall.find(|cell| grid.is(cell.down(1), barrier) || grid.is(*cell, Traits::WATER))?;
    (grid.is(landing, Traits::WATER) || grid.is(landing.down(1), Traits::FLOOR)).then_some(landing)
}
