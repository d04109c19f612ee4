//! Steps off a teammate's building site when it asks.

use super::{Reaction, Reflex, Urgency};
use crate::{body::Body, tasks::build::make_way};

pub(super) static MAKE_WAY: Reflex = Reflex { urgency: Urgency::Waiting, is_on: |_| true, check };

fn check(body: &Body) -> Option<Reaction> {
    let avatar = body.avatar();
    let is_asked = avatar.commons.workshop.asked_to_move.lock().contains_key(&avatar.name);
    is_asked.then(|| Reaction::quiet(async |body| make_way(body).await))
}
