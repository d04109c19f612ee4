//! With nothing to do, stays where it is: afloat, in a current, and at an edge after a run that was stopped.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::{Body, Outcome},
    world::Traits,
};

/// In blocks a tick.
const SLIDING: f64 = 0.05;

pub(super) static STEADY: Reflex = Reflex { urgency: Urgency::Waiting, is_on: |on| on.escape, check };

fn check(body: &Body) -> Option<Reaction> {
    let me = body.me();
    if me.in_water {
        return Some(Reaction::quiet(tread_water));
    }
    (me.on_ground && me.speed() > SLIDING).then(|| Reaction::quiet(async |body| body.brake().await))
}

async fn tread_water(body: &Body) -> Outcome {
    let mut anchor = body.me().position;
    loop {
        let me = body.me();
        if !me.in_water && me.on_ground {
            return Ok(());
        }
        // No current carries it this far, so the server has moved it.
        if me.position.distance_to(anchor) > 3.0 {
            anchor = me.position;
        }
        body.steer(anchor, body.terrain().is(me.position.up(1.2).into(), Traits::WATER));
        body.tick().await?;
    }
}
