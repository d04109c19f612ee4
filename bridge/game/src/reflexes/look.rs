//! Looks at whoever speaks.

use super::{Reaction, Reflex, Urgency};
use crate::body::Body;

const ATTENTION_TICKS: u64 = 60;

pub(super) static LOOK: Reflex = Reflex { urgency: Urgency::Leisure, is_on: |on| on.look, check };

fn check(body: &Body) -> Option<Reaction> {
    let world = body.world();
    let (name, _) = world.speaker.as_ref().filter(|(_, tick)| world.ticks - tick < ATTENTION_TICKS)?;
    let head = world.player(name)?.head();
    Some(Reaction::quiet(async move |body| {
        body.look_at(head);
        Ok(())
    }))
}
