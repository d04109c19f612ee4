//! Leaves lava, fire and magma.

use super::{Reaction, Reflex, Urgency, scramble};
use crate::{body::Body, search::Goal, world::Traits};

pub(super) static BURNING: Reflex = Reflex { urgency: Urgency::Survival, is_on: |on| on.escape, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    let me = &world.me;
    let stands_on_heat = me.on_ground && world.terrain.is(me.position.down(0.1).into(), Traits::HOT);
    let is_burning = me.in_lava || stands_on_heat || world.terrain.touches(me.position, Traits::HOT);
    is_burning.then(|| Reaction::new("getting out of lava or fire", async |body| scramble(body, Goal::Land).await))
}
