//! Gets its head out of a block, by stepping aside or else by digging.

use azalea::BlockPos;

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::{Body, Outcome},
    rules::property::Reason,
    search::Goal,
    travel::{Walk, travel},
    world::{Session, Traits},
};

pub(super) static BURIED: Reflex = Reflex { urgency: Urgency::Survival, is_on: |on| on.escape, check };

fn check(body: &Body) -> Option<Reaction> {
    smothering_block(&body.world())?;
    body.require_hands("dig").ok()?;
    Some(Reaction::new("getting out from under a block", get_out))
}

fn smothering_block(world: &Session) -> Option<BlockPos> {
    let cell = BlockPos::from(world.me.eye());
    let block = world.terrain.at(cell);
    (block.is(Traits::CUBE) && !block.is(Traits::FOLIAGE) && !world.me.sleeping).then_some(cell)
}

async fn get_out(body: &Body) -> Outcome {
    let _ = travel(body, &Goal::Land, Walk::Short).await;
    // More may fall in, and then the reflex runs again.
    let Some(cell) = smothering_block(&body.world()) else { return body.check() };
    body.dig(cell, body.terrain().at(cell), Reason::Danger).await
}
