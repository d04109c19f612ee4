//! Gets out of the sight or the range of a shooter that it cannot fight.

use super::{LOW_HEALTH, Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    rules::{combat::is_shooter, property::may_fight},
    search::Goal,
    travel::{Walk, travel},
};

/// A skeleton follows a player for 16 blocks.
const SHOOTING_RANGE: f64 = 17.0;
const SAFE_DISTANCE: f64 = 20.0;
/// Whatever hurts the bot from further off than this is shooting.
const LONGEST_ARM: f64 = 5.0;
/// Longer than between two arrows.
const FEAR_TICKS: u64 = 100;

pub(super) static COVER: Reflex = Reflex { urgency: Urgency::Danger, is_on: |on| on.flee, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    let me = &world.me;
    let attacker = world.attacker(FEAR_TICKS)?;
    let distance = attacker.position.distance_to(me.position);
    let has_just_hit = world.attacker(5).is_some();
    let shoots = is_shooter(attacker.kind) || (has_just_hit && distance > LONGEST_ARM);
    let config = body.config();
    let can_fight = config.reflexes.defend
        && me.health > LOW_HEALTH
        && may_fight(attacker, &config.attack)
        && body.notes().foe(attacker.id).is_none();
    let goal = Goal::Cover(attacker.head(), SAFE_DISTANCE);
    if !shoots || can_fight || goal.is_met(&world) || !world.terrain.sees(attacker.head(), me.eye()) {
        return None;
    }
    let shooter = attacker.clone();
    Some(Reaction::new(format!("taking cover from a {}", shooter.label()), async move |body| {
        body.notes().note_flight(&shooter, SHOOTING_RANGE);
        travel(body, &goal, Walk::Short).await
    }))
}
