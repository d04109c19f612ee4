//! Getting to a goal: plan, walk, and plan again when the world disagrees.

use std::sync::atomic::Ordering;

use azalea::{BlockPos, Vec3};
use echo_tools::ToolError;

use super::{
    Act, Outcome,
    stride::{Doors, Leg},
};
use crate::{
    path::{self, Goal, Grid, Lessons, Route, Tunnelling},
    sense::{
        Session, Terrain,
        blocks::{FLOOR, LADDER},
        shown,
    },
};

/// A search this small runs between two ticks.
const GLANCE: usize = 120;
const LONGEST_SEARCH: usize = 30_000;
const LONGEST_TUNNEL_SEARCH: usize = 4_000;
/// A part of a journey that may dig must gain this many steps.
const WORTH_DIGGING: f64 = 8.0;
/// How often a walk may stick or stray without getting nearer.
const SETBACKS: u32 = 6;
/// The height between the marks of a trail.
const TRAIL_STEP: i32 = 4;
/// In blocks.
const REPORTED_EVERY: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    /// Breaks nothing, and goes as near as it can.
    Walk,
    /// Breaks nothing, searches briefly, and stays put if it finds no whole path.
    Stroll,
    /// Also digs through natural ground, if no walk is found.
    Tunnel,
}

/// A walk whose progress is reported.
pub(super) struct Odometer {
    name: String,
    to: Vec3,
    total: u32,
    reported: u32,
}

impl Act {
    /// Runs `walk`, and reports every few blocks that it gains on the place `name`.
    pub(crate) async fn measured(&self, name: &str, to: Vec3, walk: impl Future<Output = Outcome>) -> Outcome {
        let total = self.me().position.distance_to(to).ceil() as u32;
        self.progress(format!("Walking to {name}"), 0, total);
        *self.odometer.lock() = Some(Odometer { name: name.into(), to, total, reported: 0 });
        let outcome = walk.await;
        *self.odometer.lock() = None;
        outcome
    }

    pub(super) fn report_walk(&self) {
        let here = self.me().position;
        let Some(Odometer { name, to, total, reported }) = &mut *self.odometer.lock() else { return };
        let covered = total.saturating_sub(here.distance_to(*to).ceil() as u32);
        if covered >= *reported + REPORTED_EVERY {
            *reported = covered;
            self.progress(format!("Walking to {name}: {covered} of {total} blocks"), covered, *total);
        }
    }

    pub(crate) async fn travel(&self, goal: &Goal, way: Way) -> Outcome {
        self.travel_until(goal, way, &|_| false).await
    }

    /// Also ends, without an error, once `enough` holds.
    pub(crate) async fn travel_until(
        &self,
        goal: &Goal,
        way: Way,
        enough: &(dyn Fn(&Session) -> bool + Sync),
    ) -> Outcome {
        let mut doors = Doors::default();
        let outcome = self.journey(goal, way, enough, &mut doors).await;
        self.release();
        self.0.route.lock().clear();
        self.check()?;
        self.shut_doors(&mut doors, true).await?;
        outcome
    }

    async fn journey(
        &self,
        goal: &Goal,
        way: Way,
        enough: &(dyn Fn(&Session) -> bool + Sync),
        doors: &mut Doors,
    ) -> Outcome {
        let (mut lessons, mut setbacks, mut nearest) = (Lessons::default(), 0, f64::MAX);
        let done = |session: &Session| has_arrived(session, goal) || enough(session);
        while setbacks < SETBACKS {
            self.heed().await?;
            self.wait_for(40, |session| is_supported(session) && session.is_settled()).await?;
            if done(&self.see()) {
                return Ok(());
            }
            let start = footing(&self.see());
            let route = self.plan(start, goal, way, &lessons).await?;
            let (left, end) = (goal.distance(start), route.cells.last().copied().unwrap_or(start));
            let worthwhile = match way {
                Way::Walk => goal.distance(end) < left - 0.9,
                Way::Stroll => false,
                Way::Tunnel => goal.distance(end) < left - WORTH_DIGGING,
            };
            if !route.complete && !worthwhile {
                // A build that was stopped may have left the bot on a tower.
                if !self.in_reflex.load(Ordering::Relaxed) && self.descend().await? {
                    continue;
                }
                let problem = if route.exhausted { "There is no safe path" } else { "I found no path" };
                return Err(self.fell_short(goal, way, problem));
            }
            let leg = self.follow_route(&route.cells, way, doors, &done).await?;
            lessons.avoided.extend(leg.stuck_at());
            if leg == Leg::Walked && route.complete && !done(&self.see()) {
                self.lean_towards(end, goal.focus()).await?;
                lessons.misses.extend((!done(&self.see())).then_some(end));
            }
            let now = goal.distance(self.me().cell());
            if now < nearest - 1.0 {
                (nearest, setbacks) = (now, 0);
            } else if leg != Leg::Interrupted {
                setbacks += 1;
            }
        }
        if done(&self.see()) { Ok(()) } else { Err(self.fell_short(goal, way, "I am stuck")) }
    }

    async fn plan(&self, start: BlockPos, goal: &Goal, way: Way, lessons: &Lessons) -> Outcome<Route> {
        let mut grid = Grid::new(self.terrain(), None).knowing(lessons);
        let glance = path::search(&mut grid, start, goal, GLANCE);
        if glance.complete {
            return Ok(glance);
        }
        let tunnels = (way == Way::Tunnel).then(|| Grid::new(self.terrain(), Some(self.tunnelling())).knowing(lessons));
        let (goal, distance) = (goal.clone(), goal.distance(start) as usize);
        let budget = match way {
            Way::Walk => LONGEST_SEARCH,
            Way::Stroll => 2_000,
            Way::Tunnel => (300 + distance.min(100) * 60).max(if distance > 12 { 2_000 } else { 0 }),
        };
        self.think(move || {
            let walk = path::search(&mut grid, start, &goal, budget);
            // Beyond the loaded world no path is whole, and walking there beats tunnelling. So do old stairs.
            let far = walk.cells.last().is_some_and(|end| {
                goal.distance(start) - goal.distance(*end) > if end.y > start.y + 4 { WORTH_DIGGING } else { 24.0 }
            });
            match tunnels.filter(|_| !walk.complete && !far) {
                Some(mut grid) => path::search(&mut grid, start, &goal, LONGEST_TUNNEL_SEARCH),
                None => walk,
            }
        })
        .await
    }

    pub(super) fn tunnelling(&self) -> Tunnelling {
        Tunnelling { tools: self.tools_carried(), wilds: self.wilds.lock().clone() }
    }

    fn fell_short(&self, goal: &Goal, way: Way, problem: &str) -> ToolError {
        let here = self.me().position;
        let left = match goal {
            Goal::Column(point, _) => Some(point.with_y(here.y)),
            _ => goal.point(),
        };
        let left = left
            .map_or(String::new(), |point| format!(", {:.1} blocks from {}", here.distance_to(point), shown(point)));
        let remedy =
            if way == Way::Tunnel { "" } else { " Walking breaks nothing: clear a way, or choose another spot." };
        ToolError::failed(format!("{problem}. I stopped at {}{left}.{remedy}", shown(here)))
    }

    pub(super) fn mark_trail(&self, cell: BlockPos) {
        let mut trail = self.trail.lock();
        trail.retain(|mark| mark.y >= cell.y - TRAIL_STEP);
        if trail.last().is_none_or(|mark| cell.y <= mark.y - TRAIL_STEP) {
            trail.push(cell);
        }
    }

    /// Goes back to `start`, if the job has left the bot beneath it.
    pub(crate) async fn climb_out(&self, start: Vec3) -> Outcome {
        if start.y - self.me().position.y < 2.5 {
            return Ok(());
        }
        self.progress(format!("Returning to {}", shown(start)), 0, 1);
        // Mining breaks a step here and there. Going from mark to mark mends the stairs, and digs no new ones.
        let marks = self.trail.lock().clone();
        for mark in marks.into_iter().skip(1).rev() {
            if mark.y >= self.me().cell().y + TRAIL_STEP {
                let _ = self.travel(&Goal::Near(mark.center_bottom(), 1.5), Way::Tunnel).await;
            }
        }
        self.travel(&Goal::Near(start, 2.0), Way::Tunnel).await
    }

    /// Walks to an entity, wherever it goes.
    pub(crate) async fn approach(&self, id: i32, range: f64, way: Way) -> Outcome {
        loop {
            let Some(seen) = self.see().entities.get(id).filter(|seen| !seen.dead).cloned() else {
                return Err(ToolError::failed("I lost sight of it."));
            };
            let is_close = |session: &Session| {
                session.entities.get(id).is_some_and(|now| has_arrived(session, &Goal::Meet(now.position, range)))
            };
            if is_close(&self.see()) {
                return Ok(());
            }
            let slack = (seen.position.distance_to(self.me().position) / 3.0).max(1.5);
            let moved = |session: &Session| {
                session.entities.get(id).is_none_or(|now| now.dead || now.position.distance_to(seen.position) > slack)
            };
            let goal = Goal::Meet(seen.position, range);
            self.travel_until(&goal, way, &|session| is_close(session) || moved(session)).await?;
            if is_close(&self.see()) {
                return Ok(());
            }
            self.tick().await?;
        }
    }

    /// Waits until the last step's momentum is spent, so that a reported position is the final one.
    pub(crate) async fn settle(&self) -> Outcome {
        self.release();
        self.wait_for(20, |session| session.me.velocity.horizontal_distance() < 0.02).await?;
        self.tick().await
    }
}

impl crate::Bot {
    /// A plan for a walk, without taking it.
    pub(crate) fn route_to(&self, goal: &Goal) -> Outcome<Route> {
        let (terrain, start) = self.online().map(|session| (session.terrain.clone(), footing(&session)))?;
        Ok(path::search(&mut Grid::new(terrain, None), start, goal, LONGEST_SEARCH))
    }
}

fn has_arrived(session: &Session, goal: &Goal) -> bool {
    is_supported(session) && goal.is_met(&session.terrain, session.me.position, session.me.cell())
}

fn is_supported(session: &Session) -> bool {
    let me = &session.me;
    me.on_ground || me.in_water || me.in_lava || session.terrain.is(me.position.into(), LADDER)
}

/// The cell to plan from. On a block's very edge, that is the block and not the air beside it.
pub(super) fn footing(session: &Session) -> BlockPos {
    let (me, terrain): (_, &Terrain) = (&session.me, &session.terrain);
    let offsets = [
        (0.0, 0.0),
        (0.3, 0.0),
        (-0.3, 0.0),
        (0.0, 0.3),
        (0.0, -0.3),
        (0.3, 0.3),
        (0.3, -0.3),
        (-0.3, 0.3),
        (-0.3, -0.3),
    ];
    let mut cells =
        offsets.iter().map(|(x, z)| BlockPos::from(me.position + Vec3::new(*x, 0.0, *z)).with_y(me.cell().y));
    cells.find(|cell| me.on_ground && terrain.is(cell.down(1), FLOOR)).unwrap_or(me.cell())
}
