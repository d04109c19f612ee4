//! Digging one cell along: on the level, or as a stair up or down.

use azalea::BlockPos;
use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome};
use crate::{
    body::Outcome,
    rules::footing::{JUMP_HEIGHT, Stance, Support},
    world::Side,
};

/// Starting and stopping again, by how many cells the step rises, from -1.
const COSTS: [u32; 3] = [24, 14, 30];
/// A swimmer digs at a fifth of the speed.
const AFLOAT_FACTOR: u32 = 5;

pub(super) static TUNNEL: Move =
    Move { name: "tunnel", manner: Manner::Digging, offer, take: |leg| take(leg).boxed_local() };

/// The cells that must be free for a step, from the top down.
pub(super) fn clearance(from: BlockPos, to: BlockPos) -> Vec<BlockPos> {
    let overhead = (to.y > from.y).then(|| from.up(2));
    let top = from.y.max(to.y) + 1;
    overhead.into_iter().chain((to.y..=top).rev().map(|y| to.with_y(y))).collect()
}

fn offer(offers: &mut Offers) {
    let rises = match offers.from.support {
        Support::Ground => &[0, 1, -1][..],
        // From water the only safe way is up the bank.
        Support::Water => &[1],
        Support::Ladder => &[],
    };
    for side in Side::ALL {
        for &up in rises {
            if let Some((to, cost)) = dug_step(offers, offers.from.cell.up(up) + side.step()) {
                offers.add(to, COSTS[(up + 1) as usize] + cost);
            }
        }
    }
}

fn dug_step(offers: &mut Offers, cell: BlockPos) -> Option<(Stance, u32)> {
    let from = offers.from;
    let floor = cell.down(1);
    let previous = offers.arrival.from;
    let was_dug = floor.xz() == previous.xz() && floor.y >= previous.y;
    if was_dug || !offers.land.is_firm(floor) {
        return None;
    }
    let to = Stance { feet: floor.y * 16 + offers.land.ground.at(floor).middle.top, ..Stance::on_block(cell) };
    let mut cost = 0;
    let mut cleared = None;
    for part in clearance(from.cell, cell) {
        cost += offers.land.clearing_cost(part, cleared == Some(part.up(1)))?;
        cleared = Some(part);
    }
    let is_possible = cost > 0 && to.feet - from.feet <= JUMP_HEIGHT && !offers.is_farmland(&to);
    is_possible.then_some((to, if from.support == Support::Water { cost * AFLOAT_FACTOR } else { cost }))
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    match leg.clear(&clearance(leg.from(), leg.to().cell)).await? {
        Some(outcome) => Ok(outcome),
        None => leg.run().await,
    }
}
