//! Sneaking to an edge, and placing a block against its side.

use azalea::{Vec3, WalkDirection, core::direction::Direction};
use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome};
use crate::{
    body::{Keys, Outcome},
    rules::{footing::Stance, property::Origin},
    world::{Hit, Side, Traits},
};

const COST: u32 = 60;
/// How far past the middle of its block the bot leans, to see that block's side. It would fall at 0.8.
const LEAN: f64 = 0.6;
const LEANING_TICKS: u32 = 40;

pub(super) static BRIDGE: Move =
    Move { name: "bridge", manner: Manner::Building, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    let from = offers.from;
    let floor = offers.land.ground.at(from.cell.down(1));
    let is_own_floor = offers.arrival.kind.manner == Manner::Building;
    let can_be_clicked =
        is_own_floor || (floor.is(Traits::FLOOR) && floor.middle.bottom == 0 && !floor.is(Traits::INTERACTIVE));
    if !offers.is_on_ground() || !offers.has_spare_block() || !can_be_clicked || from.feet > from.cell.y * 16 {
        return;
    }
    for side in Side::ALL {
        let to = Stance::on_block(from.cell + side.step());
        let ground = &mut offers.land.ground;
        let gap = ground.at(to.cell.down(1));
        if gap.is(Traits::REPLACEABLE)
            && !gap.is(Traits::HAZARD | Traits::WATER)
            && !ground.is(to.cell, Traits::WATER | Traits::LADDER)
            && ground.is_clear(to.cell, None, to.feet, to.feet)
            && ground.crossing(&from, side, &to).is_some()
            && offers.land.may_fill(to.cell.down(1))
        {
            offers.add(to, COST + offers.land.abilities.reluctance);
        }
    }
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    let gap = leg.to().cell.down(1);
    if leg.body.terrain().is(gap, Traits::FLOOR) {
        return leg.run().await;
    }
    let Some(piece) = leg.spare_piece(gap) else { return Ok(StepOutcome::Strayed) };
    leg.body.brake().await?;
    let Ok(placing) = leg.body.prepare_to_place(&piece, Origin::Foothold).await else {
        return leg.body.check().map(|()| StepOutcome::Stuck);
    };
    let _over_the_edge = leg.body.uninterrupted();
    let floor = leg.from().down(1);
    let outward: Vec3 = (gap - floor).to_vec3_floored();
    let hit = Hit { block: floor, face: Direction::nearest(outward), point: floor.center() + outward * 0.5 };
    if let Some(outcome) = lean_out(leg, outward, hit.point).await? {
        return Ok(outcome);
    }
    if leg.body.place_on(placing, hit).await.is_err() {
        // Back from the edge, before anything else is planned.
        return leg.centre().await.map(|()| StepOutcome::Stuck);
    }
    // The bot is already over the new block, so another can follow at once.
    let goes_on = leg
        .steps
        .get(1)
        .is_some_and(|next| next.to.cell - next.from == gap - floor && std::ptr::eq(next.kind, &BRIDGE));
    if goes_on { Ok(StepOutcome::Advanced(1)) } else { leg.run().await }
}

/// Ends at rest beyond the edge, looking at `point`. `None` means that it got there.
async fn lean_out(leg: &Leg<'_>, outward: Vec3, point: Vec3) -> Outcome<Option<StepOutcome>> {
    let middle = leg.from().center_bottom();
    let sneaking = Keys { sneak: true, ..Keys::default() };
    let mut is_looking = false;
    for tick in 0..LEANING_TICKS {
        let me = leg.body.me();
        if !leg.is_at_start() {
            return Ok(Some(StepOutcome::Strayed));
        }
        if (me.position - middle).dot(outward) >= LEAN {
            if is_looking && me.speed() < 0.02 {
                return Ok(None);
            }
            leg.body.press(sneaking);
            leg.body.look_at(point);
            is_looking = true;
        } else {
            // The first tick only crouches, since the game slows a player a tick after the key goes down.
            let walk = if tick == 0 && !me.sneaking { WalkDirection::None } else { WalkDirection::Forward };
            leg.body.press(Keys { walk, ..sneaking });
            leg.body.look_at((middle + outward).with_y(me.eye().y));
        }
        if leg.tick().await? == Some(StepOutcome::Interrupted) {
            return Ok(Some(StepOutcome::Interrupted));
        }
    }
    Ok(Some(StepOutcome::Stuck))
}
