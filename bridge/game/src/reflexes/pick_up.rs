//! Fetches a drop within a few steps that no player is nearer to.

use super::{Reaction, Reflex, Urgency};
use crate::{body::Body, data::Category, tasks::drops::fetch, travel::Walk, world::Entity};

const RADIUS: f64 = 5.0;
/// A player has this long to pick up what they dropped.
const GRACE_TICKS: u64 = 20;
const CHECKED_EVERY_TICKS: u64 = 10;

pub(super) static PICK_UP: Reflex = Reflex { urgency: Urgency::Leisure, is_on: |on| on.pick_up, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    if !world.ticks.is_multiple_of(CHECKED_EVERY_TICKS) {
        return None;
    }
    let here = world.me.position;
    let is_player = |other: &Entity| other.category == Category::Player;
    let is_stray = |drop: &Entity| {
        drop.item.is_some_and(|stack| world.inventory.has_room_for(stack.name))
            && world.ticks - drop.since > GRACE_TICKS
            && !body.notes().is_unwanted(drop.id)
            && world.entities.nearest(drop.position, drop.position.distance_to(here), is_player).is_none()
    };
    let id = world.entities.nearest(here, RADIUS, is_stray)?.id;
    Some(Reaction::quiet(async move |body| fetch(body, id, Walk::Short).await.map(drop)))
}
