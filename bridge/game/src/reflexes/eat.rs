//! Eats when it is hungry, or hurt and too hungry to heal.

use super::{Reaction, Reflex, Urgency};
use crate::{body::Body, rules::supplies::best_food};

const HUNGRY: u32 = 14;
/// Wounds heal from this much food up.
const HEALING: u32 = 18;

pub(super) static EAT: Reflex = Reflex { urgency: Urgency::Upkeep, is_on: |on| on.eat, check };

fn check(body: &Body) -> Option<Reaction> {
    let me = body.me();
    let is_hungry = me.food <= HUNGRY || (me.health < 20.0 && me.food < HEALING);
    if !is_hungry || !body.is_hand_free() {
        return None;
    }
    let food = best_food(&body.carried(), me.food)?;
    Some(Reaction::new(format!("eating {food}"), async move |body| body.eat(&[food]).await.map(drop)))
}
