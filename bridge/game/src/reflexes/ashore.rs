//! Swims to land when it is idle in water too deep to stand in.

use azalea::BlockPos;

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    search::Goal,
    travel::{Walk, travel},
    world::Traits,
};

pub(super) static ASHORE: Reflex = Reflex { urgency: Urgency::Leisure, is_on: |on| on.escape, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    let cell = BlockPos::from(world.me.position);
    let is_deep = world.terrain.is(cell.up(1), Traits::WATER) || world.terrain.is(cell.down(1), Traits::WATER);
    let swim = async |body: &Body| travel(body, &Goal::Land, Walk::Plain).await;
    (world.me.in_water && is_deep).then(|| Reaction::new("swimming to the shore", swim))
}
