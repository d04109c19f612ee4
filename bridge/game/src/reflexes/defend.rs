//! Fights a monster that comes close, and whatever hits it. Where it cannot give chase, it hits what is in reach.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::{Body, Foe, Outcome},
    rules::{
        combat::{aim, is_best_left_alone},
        property::{Reason, may_fight},
    },
    tasks::fight::fight,
    world::{Entity, Session},
};

const TOO_CLOSE: f64 = 4.0;
const LONGEST_CHASE: f64 = 16.0;
/// A blow is answered for this long.
const GRUDGE_TICKS: u64 = 100;

pub(super) static DEFEND: Reflex = Reflex { urgency: Urgency::Danger, is_on: |on| on.defend, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    let me = &world.me;
    let attacker = world.attacker(GRUDGE_TICKS).map(|attacker| attacker.id);
    let is_assailant = |other: &Entity| {
        let is_close = other.is_threat() && other.position.distance_to(me.position) < TOO_CLOSE;
        let is_worth_fighting = || match body.notes().foe(other.id) {
            Some(Foe::OutOfReach) => aim(&world, other.id).is_some(),
            Some(Foe::Unharmed) => false,
            None => world.terrain.sees(me.eye(), other.head()),
        };
        (is_close || Some(other.id) == attacker)
            && !is_best_left_alone(other.kind)
            && may_fight(other, &body.config().attack)
            && is_worth_fighting()
    };
    let assailant = world.entities.nearest(me.position, 2.0 * LONGEST_CHASE, is_assailant)?;
    body.require_hands("fight").ok()?;
    let id = assailant.id;
    let run = async move |body: &Body| defend(body, id).await;
    let is_known = body.notes().foe(id).is_some();
    Some(if is_known { Reaction::quiet(run) } else { Reaction::new(format!("fighting a {}", assailant.label()), run) })
}

async fn defend(body: &Body, id: i32) -> Outcome {
    let start = body.me().position;
    let may_chase = body.notes().foe(id).is_none();
    let is_too_far = |world: &Session| {
        if may_chase { world.me.position.distance_to(start) > LONGEST_CHASE } else { aim(world, id).is_none() }
    };
    if fight(body, id, Reason::Danger, &is_too_far).await.is_err() {
        let foe = if aim(&body.world(), id).is_some() { Foe::Unharmed } else { Foe::OutOfReach };
        body.notes().note_foe(id, foe);
    }
    body.check()
}
