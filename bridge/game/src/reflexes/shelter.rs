//! Left alone outdoors at night with monsters about, digs in until morning. It comes out for any job.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    data::Category,
    tasks::shelter::{self, is_dark},
    world::{Entity, Session, Traits},
};

/// Monsters appear 24 blocks away or more, and notice a player from 16 to 35.
const ALARM_RANGE: f64 = 48.0;
/// With a player this near, it stays with them.
const COMPANY_RANGE: f64 = 24.0;
/// It does not come out in the morning while a monster is this near.
const LURKING_RANGE: f64 = 17.0;
const CHECKED_EVERY_TICKS: u64 = 10;

pub(super) static DIG_IN: Reflex = Reflex { urgency: Urgency::Leisure, is_on: |on| on.flee, check: check_night };
pub(super) static COME_OUT: Reflex = Reflex { urgency: Urgency::Upkeep, is_on: |_| true, check: check_morning };

fn has_near(world: &Session, range: f64, wanted: impl Fn(&Entity) -> bool) -> bool {
    world.entities.nearest(world.me.position, range, wanted).is_some()
}

fn check_night(body: &Body) -> Option<Reaction> {
    let world = body.world();
    if !world.ticks.is_multiple_of(CHECKED_EVERY_TICKS) || !is_dark(&world) || world.dimension != "overworld" {
        return None;
    }
    let begun = body.notes().shelter.filter(|lid| shelter::is_inside(body, *lid));
    if let Some(lid) = begun {
        let is_open = !world.terrain.is(lid, Traits::SOLID);
        return is_open.then(|| Reaction::quiet(async move |body| shelter::finish(body, lid).await));
    }
    let here = world.me.cell();
    let is_indoors = || {
        (2..8).any(|height| {
            world.terrain.is(here.up(height), Traits::SOLID) && !world.terrain.is(here.up(height), Traits::FOLIAGE)
        })
    };
    let is_needed = body.config().walks.dig
        && !body.is_creative()
        && body.require_building("dig").is_ok()
        && has_near(&world, ALARM_RANGE, Entity::is_threat)
        && !has_near(&world, COMPANY_RANGE, |other| {
            other.category == Category::Player && body.avatar().commons.teammate(other.label()).is_none()
        })
        && !is_indoors();
    is_needed.then(|| Reaction::new("digging in for the night", async |body| shelter::dig_in(body).await.map(drop)))
}

fn check_morning(body: &Body) -> Option<Reaction> {
    let lid = body.notes().shelter.filter(|lid| shelter::is_inside(body, *lid))?;
    let world = body.world();
    let has_work = body.avatar().registry.body().job().is_some_and(|job| job.tool != "dig_in");
    let is_safe = !is_dark(&world) && !has_near(&world, LURKING_RANGE, Entity::is_threat);
    (has_work || is_safe)
        .then(|| Reaction::new("leaving its shelter", async move |body| shelter::come_out(body, lid).await))
}
