//! Runs from a creeper, from what it must not strike back at, and at low health from any attacker.

use azalea::registry::builtin::EntityKind;

use super::{LOW_HEALTH, Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    rules::combat::is_best_left_alone,
    search::Goal,
    travel::{Walk, travel},
    world::{Entity, Session},
};

const CREEPER_RANGE: f64 = 6.0;
const MONSTER_RANGE: f64 = 8.0;
const ATTACKER_RANGE: f64 = 12.0;
const SAFE_DISTANCE: f64 = 14.0;
/// An attacker is feared for this long after its last blow.
const FEAR_TICKS: u64 = 100;

pub(super) static FLEE: Reflex = Reflex { urgency: Urgency::Danger, is_on: |on| on.flee, check };

fn check(body: &Body) -> Option<Reaction> {
    let threat = threat_to_flee(&body.world())?.clone();
    let article = if threat.username.is_some() { "" } else { "a " };
    Some(Reaction::new(format!("fleeing from {article}{}", threat.label()), async move |body| {
        body.notes().note_flight(&threat, MONSTER_RANGE);
        travel(body, &Goal::Away(threat.position, SAFE_DISTANCE), Walk::Short).await
    }))
}

fn threat_to_flee(world: &Session) -> Option<&Entity> {
    let me = &world.me;
    let is_weak = me.health <= LOW_HEALTH;
    let attacker = world.attacker(FEAR_TICKS).map(|attacker| attacker.id);
    let is_feared = |other: &Entity| {
        let distance = other.position.distance_to(me.position);
        if Some(other.id) == attacker && (is_weak || is_best_left_alone(other.kind)) {
            return true;
        }
        let is_near = (other.kind == EntityKind::Creeper && distance < CREEPER_RANGE)
            || (is_weak && other.is_threat() && distance < MONSTER_RANGE);
        is_near && world.terrain.sees(me.eye(), other.head())
    };
    world.entities.nearest(me.position, ATTACKER_RANGE, is_feared)
}
