//! Comes up for air at half its breath.

use super::{Reaction, Reflex, Urgency, scramble};
use crate::{
    body::{Body, Keys, Outcome},
    search::Goal,
    world::{FULL_AIR, Traits},
};

pub(super) static BREATHE: Reflex = Reflex { urgency: Urgency::Survival, is_on: |on| on.escape, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    let is_drowning = world.me.air < FULL_AIR / 2 && world.terrain.is(world.me.eye().into(), Traits::WATER);
    is_drowning.then(|| Reaction::new("swimming up for air", breathe))
}

async fn breathe(body: &Body) -> Outcome {
    scramble(body, Goal::Air).await?;
    body.press(Keys { jump: true, ..Keys::default() });
    body.wait_for(80, |world| world.me.air > FULL_AIR - 30).await.map(drop)
}
