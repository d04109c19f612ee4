//! Bringing animals somewhere, with food or on leads.

use azalea::{BlockPos, Vec3, registry::tags::blocks as tags};

use echo_tools::{ToolError, words};

use super::{
    animals::{feed_for, none_found, use_on},
    drops::pick_up_near,
    hunt::in_sight,
};
use crate::{
    body::{Body, Outcome},
    data::Name,
    rules::{footing::Stance, property::Reason},
    search::Goal,
    travel::{Walk, approach, plain_route, reach, travel_until},
    world::{REACH, Session, shown},
};

/// An animal follows food from ten blocks, and a lead snaps at twelve. The bot waits well before either.
const LONGEST_GAP: f64 = 7.0;
/// Food draws an animal to 2.5 blocks. A lead starts to pull at six.
const CLOSE_WITH_FOOD: f64 = 4.0;
const CLOSE_ON_LEAD: f64 = 6.5;
const CATCH_UP_TICKS: u32 = 160;
/// How often an animal may fall behind for good.
const MOST_SETBACKS: u32 = 4;

/// Brings up to `count` of a kind to a point, and returns how many arrived.
pub(crate) async fn bring(body: &Body, kinds: &[Name], count: u32, to: Vec3, on_leads: bool) -> Outcome<u32> {
    let mut strays = in_sight(&body.world(), kinds);
    strays.retain(|animal| animal.position.distance_to(to) > CLOSE_WITH_FOOD && animal.leash_holder.is_none());
    let first = strays.first().cloned().ok_or_else(|| none_found(kinds))?;
    strays.retain(|animal| animal.kind == first.kind && animal.position.distance_to(first.position) <= LONGEST_GAP);
    strays.truncate(count as usize);
    body.ask_to_lead_away(&first).await?;
    let herd: Vec<_> = strays.iter().map(|animal| animal.id).collect();
    let feed = if on_leads { Vec::new() } else { feed_for(body, &first, 1)? };
    for &id in herd.iter().filter(|_| on_leads) {
        use_on(body, id, &["lead"], Reason::Order).await?;
        if body.world().entities.get(id).and_then(|animal| animal.leash_holder) != Some(body.me().id) {
            return Err(ToolError::failed(words!("lead-refused", kind = first.name)));
        }
    }
    approach(body, first.id, 3.0, Walk::Plain).await?;
    let drove = Drove { body, herd: &herd, feed: &feed };
    // A walk shuts each gate behind it, which would leave the animals outside.
    let gates = closed_gates_on_the_way(body, to).await?;
    let mut opened = Vec::new();
    let driving = async {
        for gate in gates {
            drove.lead_to(&Goal::Reach(gate, 2.5)).await?;
            swing(body, gate, "true").await?;
            opened.push(gate);
        }
        drove.lead_to(&Goal::Near(to, 0.8)).await
    };
    let outcome = driving.await;
    let arrived = herd.iter().filter(|id| drove.gap(&body.world(), **id) <= drove.close()).count() as u32;
    if outcome.is_ok() {
        // They stop a little short, and may still stand in the gateway.
        body.pause(40).await?;
    }
    body.hold_nothing_that(|stack| feed.contains(&stack.name)).await?;
    for gate in opened.into_iter().rev() {
        swing(body, gate, "false").await?;
    }
    for &id in herd.iter().filter(|_| on_leads) {
        if body.world().entities.get(id).is_some_and(|animal| animal.leash_holder == Some(body.me().id)) {
            use_on(body, id, &[], Reason::Order).await?;
        }
        pick_up_near(body, &["lead"], body.me().position, Walk::Short).await?;
    }
    outcome.map(|()| arrived)
}

struct Drove<'a> {
    body: &'a Body,
    herd: &'a [i32],
    /// Empty when they are on leads.
    feed: &'a [Name],
}

impl Drove<'_> {
    fn close(&self) -> f64 {
        if self.feed.is_empty() { CLOSE_ON_LEAD } else { CLOSE_WITH_FOOD }
    }

    fn gap(&self, world: &Session, id: i32) -> f64 {
        world.entities.living(id).map_or(f64::MAX, |animal| animal.position.distance_to(world.me.position))
    }

    fn straggler(&self, world: &Session, beyond: f64) -> Option<i32> {
        self.herd.iter().copied().find(|id| self.gap(world, *id) > beyond)
    }

    async fn lead_to(&self, goal: &Goal) -> Outcome {
        let body = self.body;
        let mut setbacks = 0;
        loop {
            if !self.feed.is_empty() {
                body.hold(self.feed).await?;
            }
            travel_until(body, goal, Walk::Plain, &|world| self.straggler(world, LONGEST_GAP).is_some()).await?;
            body.brake().await?;
            body.wait_for(CATCH_UP_TICKS, |world| self.straggler(world, self.close()).is_none()).await?;
            let Some(id) = self.straggler(&body.world(), self.close()) else {
                if goal.is_met(&body.world()) {
                    return Ok(());
                }
                continue;
            };
            setbacks += 1;
            if setbacks == MOST_SETBACKS {
                return Err(ToolError::failed(words!("will-not-follow", at = shown(body.me().position))));
            }
            approach(body, id, 2.5, Walk::Plain).await?;
        }
    }
}

async fn closed_gates_on_the_way(body: &Body, to: Vec3) -> Outcome<Vec<BlockPos>> {
    let terrain = body.terrain();
    let start = Stance::of(&body.world());
    body.think(move || {
        let route = plain_route(terrain.clone(), start, &Goal::Near(to, 0.8));
        let is_closed_gate = |cell: &BlockPos| {
            let block = terrain.at(*cell);
            tags::FENCE_GATES.contains(&block.kind) && block.property("open") == Some("false")
        };
        route.steps.iter().map(|step| step.to.cell).filter(is_closed_gate).collect()
    })
    .await
}

async fn swing(body: &Body, gate: BlockPos, open: &str) -> Outcome {
    let is_swung = |world: &Session| world.terrain.at(gate).property("open") == Some(open);
    reach(body, gate, Walk::Plain).await?;
    let hit = body.terrain().aim(body.me().eye(), gate, REACH).filter(|_| !is_swung(&body.world()));
    if let Some(hit) = hit {
        let sequence = body.use_block(hit).await?;
        body.confirmed(sequence, is_swung).await?;
    }
    if is_swung(&body.world()) {
        return Ok(());
    }
    Err(ToolError::failed(words!("gate-stuck", at = shown(gate))))
}
