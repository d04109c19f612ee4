//! Runs to water nearby when it is on fire.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    search::Goal,
    travel::{Walk, travel_until},
    world::blocks,
};

const RADIUS: u32 = 8;

pub(super) static DOUSE: Reflex = Reflex { urgency: Urgency::Danger, is_on: |on| on.escape, check };

fn check(body: &Body) -> Option<Reaction> {
    let me = body.me();
    if !me.burning || me.in_water {
        return None;
    }
    body.terrain().find(me.cell(), RADIUS, 1, blocks::named(&["water"]), |_| true).pop()?;
    Some(Reaction::new("running to water, on fire", async |body| {
        travel_until(body, &Goal::Water, Walk::Short, &|world| !world.me.burning).await
    }))
}
