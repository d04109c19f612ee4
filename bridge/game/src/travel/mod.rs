//! Getting to a goal: plan a route, take its steps, and plan again when the world disagrees.

mod footholds;
mod planning;

use std::{pin::pin, task::Poll};

use azalea::{BlockPos, Vec3};
use echo_tools::{ToolError, Words, words};
pub(crate) use planning::plain_route;

use crate::{
    body::{Body, Danger, Outcome},
    moves::{Leg, Lessons, Manner, Route, Step, StepOutcome, door},
    rules::footing::Stance,
    search::{Ending, Goal},
    world::{REACH, Session, Traits, shown},
};

/// How often a walk may stick or stray without getting anywhere.
const MOST_SETBACKS: u32 = 6;
/// How many routes it may try without ending nearer than it has ever been.
const MOST_DETOURS: u32 = 40;
/// A route that went wrong only after this many steps was no setback.
const USEFUL_STEPS: usize = 8;
/// A job ends when the bot has run from one creature this often.
const MOST_FLIGHTS: u32 = 4;
const REPORTED_EVERY_BLOCKS: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    /// Changes nothing, searches briefly, and stays put if it finds no whole route.
    Short,
    /// Changes nothing, and goes as near as it can.
    Plain,
    /// Digs or builds a way, where the settings allow it and there is no plain one.
    Determined,
    /// Digs and builds whenever that is quicker.
    Mining,
}

pub(crate) async fn travel(body: &Body, goal: &Goal, walk: Walk) -> Outcome {
    travel_until(body, goal, walk, &|_| false).await
}

/// Also ends, without an error, once `is_enough` holds.
pub(crate) async fn travel_until(
    body: &Body,
    goal: &Goal,
    walk: Walk,
    is_enough: &dyn Fn(&Session) -> bool,
) -> Outcome {
    body.require_hands("walk")?;
    let is_done = |world: &Session| goal.is_met(world) || (world.is_supported() && is_enough(world));
    let outcome = journey(body, goal, walk, &is_done).await;
    body.release();
    body.notes().route.clear();
    body.check()?;
    door::shut_behind(body, &[]).await?;
    outcome
}

/// Walks until the block is in reach.
pub(crate) async fn reach(body: &Body, cell: BlockPos, walk: Walk) -> Outcome {
    travel(body, &Goal::Reach(cell, REACH + 1.0), walk).await
}

/// Comes to rest where the goal holds. Momentum can carry the bot past a spot, so it may take a second step.
pub(crate) async fn settle_at(body: &Body, goal: &Goal, walk: Walk) -> Outcome {
    for _ in 0..2 {
        travel(body, goal, walk).await?;
        body.settle().await?;
    }
    Ok(())
}

async fn journey(body: &Body, goal: &Goal, walk: Walk, is_done: &dyn Fn(&Session) -> bool) -> Outcome {
    let mut lessons = Lessons::default();
    let mut nearest = f64::MAX;
    let mut setbacks = 0;
    let mut detours = 0;
    while setbacks < MOST_SETBACKS && detours < MOST_DETOURS {
        body.release();
        body.wait_for(40, |world| world.is_supported() && world.is_settled()).await?;
        if is_done(&body.world()) {
            return Ok(());
        }
        // No client can walk with a window open.
        body.close_window().await?;
        body.dismount().await?;
        lessons.dangers = dangers_to_avoid(body, goal)?;
        let start = Stance::of(&body.world());
        let route = planning::plan(body, start, goal, walk, &lessons).await?;
        if route.falls_short() && route.steps.is_empty() {
            let problem =
                if route.ending == Ending::Exhausted { words!("no-safe-path") } else { words!("no-path-found") };
            return Err(fell_short(body, goal, walk, problem));
        }
        let (taken, outcome) = follow(body, &route, is_done).await?;
        match (outcome, route.steps.get(taken)) {
            (StepOutcome::Stuck, Some(step)) => lessons.failed.push((step.from, step.to.cell)),
            (StepOutcome::Advanced(_), _) if route.ending == Ending::Goal && !is_done(&body.world()) => {
                let end = route.steps.last().map_or(start, |step| step.to);
                lean_towards(body, end, goal.focus()).await?;
                lessons.misses.extend((!is_done(&body.world())).then_some(end.cell));
            }
            _ => {}
        }
        let is_under_water = |step: &Step| body.terrain().is(step.to.cell.up(1), Traits::WATER);
        let is_diving = route.steps.get(taken).is_some_and(is_under_water);
        let distance = goal.distance(body.me().cell());
        if distance < nearest - 1.0 {
            nearest = distance;
            setbacks = 0;
            detours = 0;
        } else if outcome == StepOutcome::Interrupted && is_diving {
            // It has come up for air, and the same dive would end the same way.
            setbacks += MOST_SETBACKS.div_ceil(2);
        } else if outcome != StepOutcome::Interrupted {
            setbacks += u32::from(taken < USEFUL_STEPS);
            detours += 1;
        }
    }
    if is_done(&body.world()) { Ok(()) } else { Err(fell_short(body, goal, walk, words!("stuck"))) }
}

/// What a job's route should keep away from. It fails if the job cannot.
fn dangers_to_avoid(body: &Body, goal: &Goal) -> Outcome<Vec<Danger>> {
    let dangers = body.notes().dangers(&body.world());
    let here = body.me().position;
    let bars_the_way = |danger: &&Danger| {
        let guards_goal = goal.point(here).is_some_and(|point| danger.covers(point.into()));
        guards_goal || (danger.flights >= MOST_FLIGHTS && body.interruptions() > 0)
    };
    match dangers.iter().find(bars_the_way).filter(|_| body.call().is_some()) {
        Some(danger) => Err(danger.to_error()),
        None => Ok(dangers),
    }
}

/// Takes the route's steps until one goes wrong. Returns how many it took, and how the last one ended.
async fn follow(body: &Body, route: &Route, is_done: &dyn Fn(&Session) -> bool) -> Outcome<(usize, StepOutcome)> {
    let mut taken = 0;
    let mut has_built = false;
    while let steps @ [step, ..] = &route.steps[taken..] {
        body.notes().route = steps.iter().map(|step| step.to.cell).collect();
        door::shut_behind(body, steps).await?;
        has_built |= step.kind.manner == Manner::Building;
        let outcome = (step.kind.take)(&Leg { body, steps, is_done }).await?;
        if !matches!(outcome, StepOutcome::Advanced(_) | StepOutcome::Done) {
            tracing::debug!(?step, ?outcome, at = ?body.me().position, "a step went wrong");
        }
        let ahead: &[Step] = match outcome {
            StepOutcome::Advanced(count) => &steps[count..],
            StepOutcome::Done => &[],
            _ => return Ok((taken, outcome)),
        };
        taken = route.steps.len() - ahead.len();
        if has_built {
            has_built = !footholds::take_back(body, ahead).await?;
        }
        if outcome == StepOutcome::Done {
            return Ok((taken, outcome));
        }
    }
    Ok((taken, StepOutcome::Advanced(taken)))
}

/// Stops a little past the middle of the cell, since a goal's range may end at the very middle.
async fn lean_towards(body: &Body, stance: Stance, point: Option<Vec3>) -> Outcome {
    let middle = stance.point();
    body.stand_at(point.map_or(middle, |point| middle + (point - middle).xz().normalize() * 0.15)).await
}

fn fell_short(body: &Body, goal: &Goal, walk: Walk, problem: Words) -> ToolError {
    let here = body.me().position;
    let stop = match goal.point(here) {
        Some(point) => {
            let gap = format!("{:.1}", here.distance_to(point));
            words!("stopped-short-of", at = shown(here), gap = gap, goal = shown(point))
        }
        None => words!("stopped-short", at = shown(here)),
    };
    let error = ToolError::failed(problem.and(stop));
    let allowed = &body.config().walks;
    match walk {
        Walk::Mining => error,
        Walk::Determined if allowed.dig || allowed.build => error.and(words!("digs-only-wild-ground")),
        _ => error.and(words!("walk-breaks-nothing")),
    }
}

/// Walks to an entity, wherever it goes.
pub(crate) async fn approach(body: &Body, id: i32, range: f64, walk: Walk) -> Outcome {
    let is_close =
        |world: &Session| world.entities.get(id).is_some_and(|now| Goal::Meet(now.position, range).is_met(world));
    loop {
        let Some(target) = body.world().entities.living(id).cloned() else {
            return Err(ToolError::failed(words!("lost-sight")));
        };
        if is_close(&body.world()) {
            return Ok(());
        }
        let slack = (target.position.distance_to(body.me().position) / 3.0).max(1.5);
        let has_moved = |world: &Session| {
            world.entities.living(id).is_none_or(|now| now.position.distance_to(target.position) > slack)
        };
        // No pillar is built up to someone who is flying.
        let walk = if walk == Walk::Determined && !target.on_ground { Walk::Plain } else { walk };
        travel_until(body, &Goal::Meet(target.position, range), walk, &|world| is_close(world) || has_moved(world))
            .await?;
        if !is_close(&body.world()) {
            body.tick().await?;
        }
    }
}

/// Runs `walk`, and reports every few blocks that it gains on the place `name`.
pub(crate) async fn measured(body: &Body, name: &str, to: Vec3, walk: impl Future<Output = Outcome>) -> Outcome {
    let remaining = || body.me().position.distance_to(to).ceil() as u32;
    let total = remaining();
    let mut reported = 0;
    let mut walk = pin!(walk);
    body.progress(words!("walking-to", goal = name), 0, total);
    loop {
        if let Poll::Ready(outcome) = futures::poll!(&mut walk) {
            return outcome;
        }
        let covered = total.saturating_sub(remaining());
        if covered >= reported + REPORTED_EVERY_BLOCKS {
            reported = covered;
            body.progress(words!("walked", goal = name, covered = covered, total = total), covered, total);
        }
        futures::pending!();
    }
}
