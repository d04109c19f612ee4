//! Takes down the scaffolding that a stopped build, or one cut short by a restart, has left nearby.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    tasks::build::{clear_scaffolding, left_standing},
};

/// Long enough for whoever stopped the bot to give it another order first.
const CHECKED_EVERY_TICKS: u64 = 200;
const RADIUS: f64 = 32.0;

pub(super) static CLEAR_SCAFFOLDING: Reflex = Reflex { urgency: Urgency::Leisure, is_on: |_| true, check };

fn check(body: &Body) -> Option<Reaction> {
    let workshop = &body.avatar().commons.workshop;
    if body.now() % CHECKED_EVERY_TICKS != CHECKED_EVERY_TICKS - 1 || body.require_building("tidy").is_err() {
        return None;
    }
    let here = body.me().position;
    let mut cells = left_standing(body);
    cells.retain(|cell| cell.center().distance_to(here) < RADIUS && !workshop.out_of_reach.lock().contains(cell));
    if cells.is_empty() || !workshop.builders.lock().is_empty() {
        return None;
    }
    Some(Reaction::new("taking down scaffolding", async move |body| {
        let left = clear_scaffolding(body, cells.clone()).await.unwrap_or(cells);
        body.avatar().commons.workshop.out_of_reach.lock().extend(left);
        Ok(())
    }))
}
