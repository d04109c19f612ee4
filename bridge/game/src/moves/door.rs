//! Into or out of the cell of a door or a gate. Whatever the bot swings, it swings back once it is through.

use azalea::{BlockPos, Vec3, core::aabb::Aabb};
use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, Step, StepOutcome};
use crate::{
    body::{Body, Outcome},
    rules::footing::JUMP_HEIGHT,
    world::{REACH, Side, Traits, body_box, box_between},
};

/// Paid on the way in and again on the way out.
const COST: u32 = 25;

pub(super) static DOOR: Move =
    Move { name: "door", manner: Manner::Careful, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    if !offers.is_on_ground() {
        return;
    }
    let from = offers.from.cell;
    let is_in_doorway = offers.land.ground.is(from, Traits::DOOR);
    for side in Side::ALL {
        for up in [0, 1, -1] {
            if (is_in_doorway || offers.land.ground.is(from.up(up) + side.step(), Traits::DOOR))
                && let Some((to, rise)) = offers.ground_beside(side, up)
                && rise <= JUMP_HEIGHT
            {
                offers.add(to, COST);
            }
        }
    }
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    if open_way(leg).await? { leg.run().await } else { Ok(StepOutcome::Stuck) }
}

/// Swings each door, gate or trapdoor that bars the step. Returns whether all of them moved.
pub(super) async fn open_way(leg: &Leg<'_>) -> Outcome<bool> {
    let terrain = leg.body.terrain();
    let from = leg.from();
    let to = leg.to().cell;
    let Aabb { min, max } = box_between(from.center_bottom(), to.center_bottom());
    let corridor = Aabb { min: min + Vec3::new(-0.25, 0.02, -0.25), max: max + Vec3::new(0.25, 1.85, 0.25) };
    let mut ground = leg.ground();
    for cell in [from, from.up(1), to, to.up(1)] {
        // An open trapdoor is climbed like the ladder beneath it, so only a shut one is in the way.
        let is_shut_hatch = ground.is_hatchway(cell) && terrain.at(cell).middle.top > 0;
        let swings = terrain.is(cell, Traits::DOOR) || is_shut_hatch;
        if swings && terrain.obstructs(cell, &corridor) && !swing(leg.body, cell).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns whether it moved. A first swing is noted, and a second clears the note.
async fn swing(body: &Body, door: BlockPos) -> Outcome<bool> {
    let terrain = body.terrain();
    let before = terrain.state(door);
    let Some(hit) = terrain.aim(body.me().eye(), door, REACH) else { return Ok(false) };
    let _mid_click = body.uninterrupted();
    let sequence = body.use_block(hit).await?;
    let has_moved = body.confirmed(sequence, |world| world.terrain.state(door) != before).await?;
    let swung = &mut body.notes().swung_doors;
    let was_swung =
        swung.extract_if(.., |(cell, _)| cell.xz() == door.xz() && (cell.y - door.y).abs() <= 1).count() > 0;
    if has_moved && !was_swung {
        swung.extend(terrain.state(door).map(|state| (door, state)));
    }
    Ok(has_moved)
}

/// The doors that the bot has left swung, is clear of, and will not need in the next steps.
/// It forgets those that someone else has dealt with.
pub(crate) fn left_behind(body: &Body, ahead: &[Step]) -> Vec<BlockPos> {
    let world = body.world();
    let swung = &mut body.notes().swung_doors;
    swung.retain(|(door, state)| world.terrain.state(*door) == Some(*state));
    let is_behind = |door: &BlockPos| {
        let frame =
            Aabb::of_size(door.center(), 1.0, if world.terrain.is(*door, Traits::DOOR) { 3.0 } else { 0.9 }, 1.0);
        let is_ahead =
            ahead.iter().take(3).any(|step| step.to.cell.xz() == door.xz() && (step.to.cell.y - door.y).abs() <= 1);
        !is_ahead && !body_box(world.me.position).intersects_aabb(&frame)
    };
    swung.iter().map(|(door, _)| *door).filter(is_behind).collect()
}

/// Swings back those of them that are in reach.
pub(crate) async fn shut_behind(body: &Body, ahead: &[Step]) -> Outcome {
    for door in left_behind(body, ahead) {
        if body.terrain().aim(body.me().eye(), door, REACH).is_some() {
            body.brake().await?;
            swing(body, door).await?;
        }
    }
    Ok(())
}
