//! Jumping and placing a block underfoot, after digging out the ceiling if there is one.

use azalea::core::direction::Direction;
use echo_tools::{ToolError, words};
use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome};
use crate::{
    body::{Body, Keys, Outcome},
    rules::{footing::Stance, placement::Piece, property::Origin},
    world::{Hit, Traits, shown},
};

const COST: u32 = 30;
/// From mud or soul sand a jump still clears a whole block.
const MOST_SUNK: i32 = 2;

pub(super) static PILLAR: Move =
    Move { name: "pillar", manner: Manner::Building, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    let from = offers.from;
    if !offers.is_on_ground() || !offers.has_spare_block() || !(0..=MOST_SUNK).contains(&(from.cell.y * 16 - from.feet))
    {
        return;
    }
    let block = offers.land.ground.at(from.cell);
    // A solid block where the bot stands is one that the route digs first.
    let gives_way = block.is(Traits::REPLACEABLE | Traits::SOLID) && !block.is(Traits::LADDER);
    let takes_the_click = offers.land.ground.is(from.cell.down(1), Traits::INTERACTIVE);
    if gives_way
        && !takes_the_click
        && let Some(ceiling) = offers.land.clearing_cost(from.cell.up(2), false)
        && (block.is(Traits::SOLID) || offers.land.may_fill(from.cell))
    {
        offers.add(Stance::on_block(from.cell.up(1)), COST + ceiling + offers.land.abilities.reluctance);
    }
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    let cell = leg.from();
    leg.centre().await?;
    if let Some(outcome) = leg.clear(&[cell.up(2)]).await? {
        return Ok(outcome);
    }
    let Some(piece) = leg.spare_piece(cell).filter(|_| leg.is_at_start()) else { return Ok(StepOutcome::Strayed) };
    let risen = rise(leg.body, &piece, Origin::Foothold).await;
    leg.body.check()?;
    Ok(if risen.is_ok() { StepOutcome::Advanced(1) } else { StepOutcome::Stuck })
}

/// Places the piece in the cell where the bot stands, and ends on top of it.
pub(crate) async fn rise(body: &Body, piece: &Piece, origin: Origin) -> Outcome {
    let cell = piece.cell;
    let top = f64::from(cell.y + 1);
    let placing = body.prepare_to_place(piece, origin).await?;
    let _mid_jump = body.uninterrupted();
    let floor = cell.down(1);
    let point = floor.center_bottom().up(f64::from(body.terrain().at(floor).middle.top) / 16.0);
    body.look_at(point);
    body.press(Keys { jump: true, ..Keys::default() });
    if !body.wait_for(20, |world| world.me.position.y > top).await? {
        body.release();
        return Err(ToolError::failed(words!("could-not-climb", at = shown(cell))));
    }
    body.release();
    body.place_on(placing, Hit { block: floor, face: Direction::Up, point }).await?;
    // If the server answered late, the bot has sunk into the block and must jump out.
    for _ in 0..40 {
        let me = body.me();
        if me.on_ground && me.position.y > top - 0.01 {
            break;
        }
        body.press(Keys { jump: me.on_ground, ..Keys::default() });
        body.tick().await?;
    }
    body.release();
    Ok(())
}
