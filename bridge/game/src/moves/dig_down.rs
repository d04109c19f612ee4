//! Digging away the block underfoot, where a firm one lies beneath it.
//!
//! A walk does this only to come down its own pillar. A mining job also sinks shafts, since that is one dig for
//! each level where stairs are three. It puts a lid on each, and fills it on the way back up.

use azalea::BlockPos;
use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome};
use crate::{
    body::Outcome,
    rules::{footing::Stance, property::Origin},
    world::{Side, Terrain, Traits},
};

const COST: u32 = 6;
/// No shaft is taken to be deeper than the world.
const DEEPEST: i32 = 384;

pub(super) static DIG_DOWN: Move =
    Move { name: "dig down", manner: Manner::Digging, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    let cell = offers.from.cell.down(1);
    let has_just_placed_it = offers.arrival.kind.manner == Manner::Building;
    if !offers.is_on_ground() || has_just_placed_it || !(offers.land.abilities.digs_shafts || offers.land.is_own(cell))
    {
        return;
    }
    let floor = offers.land.ground.at(cell.down(1));
    if offers.land.is_firm(cell.down(1))
        && !floor.is(Traits::FARMLAND)
        && offers.from.feet <= offers.from.cell.y * 16
        && let Some(cost @ 1..) = offers.land.clearing_cost(cell, true)
    {
        offers.add(Stance { feet: (cell.y - 1) * 16 + floor.middle.top, ..Stance::on_block(cell) }, COST + cost);
    }
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    let cell = leg.to().cell;
    leg.centre().await?;
    if !leg.body.terrain().is(cell.down(1), Traits::FLOOR) {
        return Ok(StepOutcome::Strayed);
    }
    put_lid(leg).await?;
    match leg.clear(&[cell]).await? {
        // The bot is about to fall, so it lands before the journey ends.
        None | Some(StepOutcome::Done) => {}
        Some(outcome) => return Ok(outcome),
    }
    for _ in 0..20 {
        let me = leg.body.me();
        if me.on_ground && me.cell().y <= cell.y {
            return Ok(StepOutcome::Advanced(1));
        }
        leg.body.steer(cell.center_bottom(), false);
        if leg.tick().await? == Some(StepOutcome::Interrupted) {
            return Ok(StepOutcome::Interrupted);
        }
    }
    Ok(StepOutcome::Stuck)
}

/// Closes the shaft overhead once it is deep enough to hurt whoever fell in.
async fn put_lid(leg: &Leg<'_>) -> Outcome {
    let terrain = leg.body.terrain();
    let lid = leg.from().up(2);
    let mut shaft = (0..DEEPEST).map(|height| lid.up(height)).take_while(|cell| is_walled(&terrain, *cell));
    let is_open = is_walled(&terrain, lid) && !shaft.any(|cell| terrain.is(cell, Traits::SOLID));
    let goes_deeper = leg.steps.get(2).is_some_and(|step| std::ptr::eq(step.kind, &DIG_DOWN));
    if let Some(piece) = leg.spare_piece(lid).filter(|_| is_open && goes_deeper) {
        // A shaft with no lid still leads where it should.
        let _ = leg.body.place(&piece, Origin::Foothold).await;
    }
    leg.body.check()
}

fn is_walled(terrain: &Terrain, cell: BlockPos) -> bool {
    Side::ALL.iter().filter(|side| terrain.is(cell + side.step(), Traits::SOLID)).count() >= 3
}
