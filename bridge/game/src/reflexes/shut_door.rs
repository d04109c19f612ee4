//! Goes back to shut a door or a gate that a stopped walk left open.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    moves::door::left_behind,
    travel::{Walk, reach},
};

const RADIUS: f64 = 12.0;

pub(super) static SHUT_DOOR: Reflex = Reflex { urgency: Urgency::Leisure, is_on: |_| true, check };

fn check(body: &Body) -> Option<Reaction> {
    let here = body.me().position;
    let door = left_behind(body, &[]).into_iter().find(|door| door.center().distance_to(here) <= RADIUS)?;
    Some(Reaction::quiet(async move |body| {
        // Every walk ends by shutting what it left open within reach.
        let outcome = reach(body, door, Walk::Short).await;
        body.notes().swung_doors.retain(|(other, _)| *other != door);
        outcome
    }))
}
