//! Choosing where to stand: the place from which most gets done for the time that it takes to get there.

use azalea::{BlockPos, Vec3, block::BlockState};
use rustc_hash::FxHashSet;

use super::yard::{CLIMB, Flood, Step, WALK, Way, Yard};
use crate::{
    rules::{
        footing::{Stance, Support},
        placement::{Act, Piece},
    },
    world::{EYE_HEIGHT, REACH, Side, Terrain, Traits},
};

/// Leaves room for standing a little off a block's middle.
const PLANNED_REACH: f64 = REACH - 0.2;
/// How far past the middle of its block the bot leans, to see that block's side. It would fall at 0.8.
const LEAN: f64 = 0.66;
/// In ticks: coming to rest, and creeping to an edge.
const STOP: u32 = 10;
const CREEP: u32 = 14;
/// Once a place is found, those that cost up to so many ticks more are compared with it.
const SLACK: u32 = 28;
const MOST_PLACES: usize = 12_000;
/// The search heads for so many of the nearest tasks.
const BEACONS: usize = 8;

/// A piece, with what it needs next.
#[derive(Clone)]
pub(super) struct Task {
    pub(super) piece: Piece,
    pub(super) act: Act,
}

impl Task {
    pub(super) fn is_workable(&self, terrain: &Terrain, feet: Vec3, reach: f64) -> bool {
        self.piece.is_workable(self.act, terrain, feet, reach)
    }

    /// What will be in the cell afterwards.
    pub(super) fn outcome(&self) -> BlockState {
        if self.act == Act::Dig { BlockState::AIR } else { self.piece.state() }
    }
}

pub(super) struct Spot {
    pub(super) route: Vec<Step>,
    pub(super) stance: Stance,
    /// The stance's middle, or a point beyond its edge.
    pub(super) feet: Vec3,
    /// One of the cells that can be worked on from there.
    pub(super) target: BlockPos,
}

/// What a search for a spot needs. It owns all of it, so that it can run off the game's thread.
pub(super) struct Search {
    pub(super) yard: Yard,
    pub(super) start: Stance,
    /// Nearest first.
    pub(super) tasks: Vec<Task>,
    /// Places that looked right and were not.
    pub(super) misses: FxHashSet<BlockPos>,
    /// Whether the bot may dig away its own way out, as it must in a deep pit.
    pub(super) is_bold: bool,
}

struct Candidate {
    number: usize,
    step: Step,
    feet: Vec3,
    tasks: Vec<usize>,
    ticks_for_each: u32,
}

/// The least that it costs to come within reach of any of the cells.
pub(super) fn estimate(cell: BlockPos, targets: &[BlockPos]) -> u32 {
    let cost = |target: &BlockPos| {
        let offset = *target - cell;
        let along = (offset.x.abs() + offset.z.abs() - 6).max(0) as u32;
        let height = (offset.y - 5).max(-offset.y - 3).max(0) as u32;
        WALK * along + CLIMB * height
    };
    targets.iter().map(cost).min().unwrap_or(0)
}

impl Search {
    pub(super) fn run(&mut self, spare_blocks: u32) -> Option<Spot> {
        let beacons: Vec<_> = self.tasks.iter().take(BEACONS).map(|task| task.piece.cell).collect();
        let keeps_exit = !self.is_bold && self.yard.exit(self.start).exists();
        let mut flood = Flood::new(self.start, spare_blocks);
        let mut candidates: Vec<Candidate> = Vec::new();
        for visited in 0..=MOST_PLACES {
            let next = flood.next(&mut self.yard, |cell| estimate(cell, &beacons)).filter(|_| visited < MOST_PLACES);
            let has_seen_enough = |first: &Candidate| next.is_none_or(|(_, step)| step.cost > first.step.cost + SLACK);
            if candidates.first().is_some_and(has_seen_enough) {
                candidates.sort_by_key(|candidate| candidate.ticks_for_each);
                let spot = candidates.drain(..).find_map(|candidate| self.confirm(candidate, &flood, keeps_exit));
                if spot.is_some() {
                    return spot;
                }
            }
            let (number, step) = next?;
            candidates.extend(self.judge(number, step));
        }
        None
    }

    fn judge(&mut self, number: usize, step: Step) -> Option<Candidate> {
        let stance = step.to;
        let is_awkward = stance.support == Support::Ladder
            || (step.way == Way::Walk && self.yard.ground.is(stance.cell, Traits::DOOR | Traits::LADDER))
            || self.yard.ground.is(stance.cell.up(1), Traits::WATER);
        if is_awkward || self.misses.contains(&stance.cell) {
            return None;
        }
        let eye = stance.point().up(EYE_HEIGHT);
        let is_near = |index: &usize| self.tasks[*index].piece.cell.center().distance_to(eye) < PLANNED_REACH + 0.9;
        let near: Vec<_> = (0..self.tasks.len()).filter(is_near).collect();
        let terrain = self.yard.ground.grid.terrain().clone();
        let candidate = |feet: Vec3, ticks: u32| {
            let can_do = |index: &usize| match &self.tasks[*index] {
                // No ray can be cast from within a tower that is still to be dug out.
                Task { act: Act::Dig, piece } if step.way == Way::Sink && !piece.is_underfoot(feet) => {
                    piece.cell.center().distance_to(eye) < 2.5
                }
                task => task.is_workable(&terrain, feet, PLANNED_REACH),
            };
            let tasks: Vec<_> = near.iter().copied().filter(can_do).collect();
            let ticks_for_each = (16 * (step.cost + ticks)).checked_div(tasks.len() as u32)?;
            Some(Candidate { number, step, feet, tasks, ticks_for_each })
        };
        candidate(stance.point(), STOP).or_else(|| {
            let has_gap = |side: &Side| {
                let gap = stance.cell.down(1) + side.step();
                near.iter().any(|index| self.tasks[*index].piece.cell == gap && self.tasks[*index].act == Act::Place)
                    && (1..=2).all(|up| terrain.at(gap.up(up)).boxes.is_empty())
                    && terrain.at(stance.cell.down(1)).edge(*side).top == 16
            };
            let mut edges = Side::ALL.into_iter().filter(|_| stance.support == Support::Ground).filter(has_gap);
            edges.find_map(|side| candidate(stance.point() + side.step().to_vec3_floored() * LEAN, STOP + CREEP))
        })
    }

    /// A place will do if the bot can get out again, even after one of the tasks there.
    fn confirm(&self, candidate: Candidate, flood: &Flood, keeps_exit: bool) -> Option<Spot> {
        let route = flood.route(candidate.number);
        let stance = candidate.step.to;
        let mut yard = self.yard.after(&route);
        let exit = yard.exit(stance);
        if keeps_exit && !exit.exists() {
            return None;
        }
        let mut tasks = candidate.tasks.iter().map(|index| &self.tasks[*index]);
        let safe = tasks.find(|task| self.is_bold || !yard.would_shut_in(&exit, task.piece.cell, task.outcome()))?;
        Some(Spot { route, stance, feet: candidate.feet, target: safe.piece.cell })
    }
}

/// The cheapest route to a place that `suits`, and from which there is a way out.
pub(super) fn route_to(
    yard: &mut Yard,
    (start, target): (Stance, BlockPos),
    (spare_blocks, most_ticks): (u32, u32),
    suits: impl Fn(&Stance) -> bool,
) -> Option<Vec<Step>> {
    let keeps_exit = yard.exit(start).exists();
    let mut flood = Flood::new(start, spare_blocks);
    for _ in 0..MOST_PLACES {
        let (number, step) =
            flood.next(yard, |cell| estimate(cell, &[target])).filter(|(_, step)| step.cost <= most_ticks)?;
        if suits(&step.to) {
            let route = flood.route(number);
            if !keeps_exit || yard.after(&route).exit(step.to).exists() {
                return Some(route);
            }
        }
    }
    None
}
