//! Looking for what is not in sight.

use crate::{
    body::{Body, Outcome},
    search::Goal,
    travel::{Walk, travel_until},
    world::{Session, Side},
};

/// How many legs a search has.
pub(super) const SURFACE_LEGS: u32 = 4;
pub(super) const DEEP_LEGS: u32 = 8;
const SURFACE_LEG_BLOCKS: f64 = 56.0;
const BRANCH_BLOCKS: f64 = 16.0;
/// Walking shows far more land than digging, so even a search for ore starts with this many legs on the surface.
const LEGS_BEFORE_DIGGING: u32 = 2;

/// One leg of a widening square, which ends early once `is_found`. With a `depth`, later legs are branches dug at it.
pub(super) async fn explore(body: &Body, depth: Option<i32>, leg: u32, is_found: &dyn Fn(&Session) -> bool) -> Outcome {
    let here = body.me().position;
    let above_bedrock = body.terrain().heights().start + 6;
    let heading = Side::ALL[leg as usize % 4].step().to_vec3_floored() * f64::from(1 + leg / 2);
    let (goal, walk) = match depth.filter(|_| leg >= LEGS_BEFORE_DIGGING).map(|depth| depth.max(above_bedrock)) {
        Some(depth) if here.y - f64::from(depth) > 8.0 => (Goal::Level(depth), Walk::Mining),
        Some(_) => (Goal::Near(here + heading * BRANCH_BLOCKS, 3.0), Walk::Mining),
        None => (Goal::Column(here + heading * SURFACE_LEG_BLOCKS, 8.0), Walk::Plain),
    };
    // A leg that falls short has still shown new land.
    let _ = travel_until(body, &goal, walk, is_found).await;
    body.pause(10).await
}
