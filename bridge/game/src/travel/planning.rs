//! Which searches a walk makes, and which of their routes it takes.

use super::Walk;
use crate::{
    body::{Body, Outcome},
    moves::{Abilities, Land, Lessons, Route, Weights, find_route},
    rules::{footing::Stance, property::Origin, supplies},
    search::Goal,
    world::Terrain,
};

/// In nodes. A search this small runs between two ticks.
const GLANCE: usize = 400;
const SHORT_SEARCH: usize = 2_500;
const LONG_SEARCH: usize = 60_000;

/// The searches that may dig and build, with their budgets. Each heads straighter for the goal than the last, so it
/// ends sooner and finds a worse route. The first whole route is taken.
const FOR_A_WALK: &[(Weights, usize)] =
    &[(Weights::WORKING, 2_000), (Weights::ROAMING, 40_000), (Weights::HURRIED, 12_000), (Weights::BORING, 12_000)];
const FOR_MINING: &[(Weights, usize)] =
    &[(Weights::WORKING, 8_000), (Weights::HURRIED, 8_000), (Weights::BORING, 8_000)];

/// What a walk adds to each block that it digs or places, which already costs three to six blocks of walking.
const RELUCTANCE: u32 = 20;
/// A route that digs and still falls short must end this many steps nearer than a plain one.
const WORTH_DIGGING: f64 = 8.0;

/// The route to take. It has no steps if none is worth taking.
pub(super) async fn plan(body: &Body, start: Stance, goal: &Goal, walk: Walk, lessons: &Lessons) -> Outcome<Route> {
    let walker = Abilities { can_sprint: body.me().can_sprint(), ..Abilities::default() };
    let mut land = Land::new(body.terrain(), walker.clone(), None, lessons.clone());
    let glance = find_route(&mut land, start, goal, Weights::WALKING, GLANCE);
    if !glance.falls_short() {
        return Ok(glance);
    }
    let mut workable = None;
    if let Some(abilities) = working_abilities(body, start, walk, walker) {
        workable = Some(Land::new(body.terrain(), abilities, Some(body.policy().await?), lessons.clone()));
    }
    let goal = goal.clone();
    body.think(move || {
        let budget = if matches!(walk, Walk::Short | Walk::Mining) { SHORT_SEARCH } else { LONG_SEARCH };
        let mut best = find_route(&mut land, start, &goal, Weights::WALKING, budget);
        let left = |route: &Route| goal.distance(route.steps.last().map_or(start.cell, |step| step.to.cell));
        for &(weights, budget) in if walk == Walk::Mining { FOR_MINING } else { FOR_A_WALK } {
            let Some(land) = workable.as_mut().filter(|_| best.falls_short()) else { break };
            let route = find_route(land, start, &goal, weights, budget);
            if !route.falls_short() || left(&route) < left(&best) - WORTH_DIGGING {
                best = route;
            }
        }
        let gains = left(&best) < goal.distance(start.cell) - 0.9;
        if best.falls_short() && (walk == Walk::Short || !gains) {
            best.steps.clear();
        }
        best
    })
    .await
}

/// What the walk may do to the land, if anything.
fn working_abilities(body: &Body, start: Stance, walk: Walk, walker: Abilities) -> Option<Abilities> {
    body.require_building("dig").ok()?;
    let tools = body.carried();
    let spare_blocks = supplies::spare_blocks(&tools, &body.reserved(), false).iter().map(|(_, count)| count).sum();
    let allowed = &body.config().walks;
    // A job that was stopped may have left the bot on a tower.
    let is_on_own_block = body.origin_of(start.cell.down(1)).is_some_and(|origin| origin != Origin::Player);
    match walk {
        Walk::Mining => Some(Abilities { tools, digs_wild_ground: true, digs_shafts: true, spare_blocks, ..walker }),
        Walk::Determined if allowed.dig || allowed.build => Some(Abilities {
            tools,
            digs_wild_ground: allowed.dig,
            spare_blocks: if allowed.build { spare_blocks } else { 0 },
            reluctance: RELUCTANCE,
            ..walker
        }),
        Walk::Determined | Walk::Plain if is_on_own_block => Some(Abilities { tools, ..walker }),
        _ => None,
    }
}

/// A route that changes nothing, without taking it. It is slow.
pub(crate) fn plain_route(terrain: Terrain, start: Stance, goal: &Goal) -> Route {
    let abilities = Abilities { can_sprint: true, ..Abilities::default() };
    find_route(&mut Land::new(terrain, abilities, None, Lessons::default()), start, goal, Weights::WALKING, LONG_SEARCH)
}
