//! How a boat moves on still water, and where it can go. The rider's client works this out, and azalea does not.

use std::collections::VecDeque;

use azalea::{BlockPos, Vec3};
use rustc_hash::FxHashMap;

use crate::world::{Grid, Side, Terrain, Traits};

const HALF_WIDTH: f64 = 0.6875;
const HEIGHT: f64 = 0.5625;
const GRAVITY: f64 = 0.04;
/// What is left of its speed, and of its spin, after a tick in water.
const DRAG: f64 = 0.9;
/// So it coasts for this many ticks' worth of either.
const COASTING_TICKS: f64 = DRAG / (1.0 - DRAG);
const STROKE: f64 = 0.04;
/// One oar alone moves it this much.
const TURNING_STROKE: f64 = 0.005;
/// A source of water fills this much of its cell.
const SURFACE: f64 = 8.0 / 9.0;
/// The rider's feet are below the boat's.
const SEAT_DEPTH: f64 = 0.4125;
/// In degrees: it turns for more than the first, and rows on for less than the second.
const OFF_COURSE: f64 = 5.0;
const ON_COURSE: f64 = 20.0;
/// Above the water that the widest view holds.
const MOST_CELLS: usize = 300_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Oars {
    pub(crate) forward: bool,
    /// 1 to the right, and -1 to the left.
    pub(crate) turn: i8,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Boat {
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    /// In degrees, and degrees a tick.
    pub(crate) yaw: f64,
    pub(crate) spin: f64,
}

impl Boat {
    pub(crate) fn seat(&self) -> Vec3 {
        self.position.down(SEAT_DEPTH)
    }

    /// One tick. On land it stays where it is.
    pub(crate) fn row(&mut self, oars: Oars, terrain: &Terrain) {
        let cell = BlockPos::from(self.position);
        if !terrain.is(cell, Traits::WATER) {
            return;
        }
        let buoyancy = (f64::from(cell.y) + SURFACE - self.position.y) / HEIGHT;
        self.velocity = Vec3::new(self.velocity.x * DRAG, self.velocity.y - GRAVITY, self.velocity.z * DRAG);
        if buoyancy > 0.0 {
            self.velocity.y = (self.velocity.y + buoyancy * GRAVITY / 0.65) * 0.75;
        }
        self.spin = self.spin * DRAG + f64::from(oars.turn);
        self.yaw += self.spin;
        let stroke = if oars.forward { STROKE } else { TURNING_STROKE * f64::from(oars.turn.abs()) };
        let (sine, cosine) = self.yaw.to_radians().sin_cos();
        self.velocity += Vec3::new(-sine, 0.0, cosine) * stroke;
        let Vec3 { x, y, z } = self.velocity;
        for step in [Vec3::new(0.0, y, 0.0), Vec3::new(x, 0.0, 0.0), Vec3::new(0.0, 0.0, z)] {
            if is_aground(terrain, self.position + step) {
                self.velocity = self.velocity - step;
            } else {
                self.position += step;
            }
        }
    }

    /// The strokes that bring it to rest at `target`.
    pub(crate) fn strokes_towards(&self, target: Vec3) -> Oars {
        let miss = (target - self.position - self.velocity * COASTING_TICKS).xz();
        if miss.length() < 0.5 {
            return Oars::default();
        }
        let wrapped = |degrees: f64| (degrees + 180.0).rem_euclid(360.0) - 180.0;
        let error = wrapped((-miss.x).atan2(miss.z).to_degrees() - self.yaw);
        let left_to_turn = error - self.spin * COASTING_TICKS;
        let turn = if left_to_turn.abs() > OFF_COURSE { left_to_turn.signum() as i8 } else { 0 };
        Oars { forward: error.abs() < ON_COURSE, turn }
    }
}

fn is_aground(terrain: &Terrain, at: Vec3) -> bool {
    let reach = [-HALF_WIDTH, 0.0, HALF_WIDTH];
    let mut points = reach
        .into_iter()
        .flat_map(|x| reach.into_iter().flat_map(move |z| [0.0, HEIGHT].map(|y| at + Vec3::new(x, y, z))));
    points.any(|point| !terrain.at(point.into()).boxes.is_empty())
}

/// Whether a boat fits on the surface of this cell. It is wider than a block, so it needs water all round.
pub(crate) fn is_navigable(grid: &mut Grid, cell: BlockPos) -> bool {
    let mut around = (-1..=1).flat_map(|x| (-1..=1).map(move |z| cell + BlockPos::new(x, 0, z)));
    around.all(|near| {
        let water = grid.at(near);
        water.is(Traits::WATER)
            && water.boxes.is_empty()
            && !water.is(Traits::HAZARD)
            && grid.is(near.up(1), Traits::AIR)
    })
}

/// The cells from `start` to the water in sight that is nearest to `goal`.
pub(crate) fn course(grid: &mut Grid, start: BlockPos, goal: Vec3) -> Vec<BlockPos> {
    let mut came_from = FxHashMap::from_iter([(start, start)]);
    let mut frontier = VecDeque::from([start]);
    let distance = |cell: BlockPos| cell.center().horizontal_distance_to(goal);
    let mut best = start;
    while let Some(cell) = frontier.pop_front().filter(|_| came_from.len() < MOST_CELLS && distance(best) > 0.8) {
        if distance(cell) < distance(best) {
            best = cell;
        }
        for next in Side::ALL.map(|side| cell + side.step()) {
            if !came_from.contains_key(&next) && is_navigable(grid, next) {
                came_from.insert(next, cell);
                frontier.push_back(next);
            }
        }
    }
    let mut cells: Vec<_> =
        std::iter::successors(Some(best), |cell| (*cell != start).then(|| came_from[cell])).collect();
    cells.reverse();
    cells
}

/// Whether a boat could go straight from one point to the middle of a cell.
pub(crate) fn is_open_water(grid: &mut Grid, from: Vec3, to: BlockPos) -> bool {
    let steps = (from.horizontal_distance_to(to.center()) * 2.0).ceil();
    (2..=steps as u32).all(|step| {
        let point = from + (to.center() - from) * (f64::from(step) / steps);
        is_navigable(grid, BlockPos::from(point).with_y(to.y))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::flat;

    #[test]
    fn a_boat_turns_about_reaches_eight_blocks_a_second_and_stops_at_its_goal() {
        let (terrain, _chunks) = flat();
        terrain.fill([-30, 63, -8], [40, 63, 8], "water");
        let goal = Vec3::new(35.5, 63.5, 3.5);
        let mut boat = Boat { position: Vec3::new(-20.5, 63.8, 0.5), yaw: 90.0, ..Boat::default() };
        let mut fastest: f64 = 0.0;
        for _ in 0..300 {
            boat.row(boat.strokes_towards(goal), &terrain);
            fastest = fastest.max(boat.velocity.horizontal_distance());
        }
        assert!(boat.position.distance_to(goal) < 1.0 && (0.38..=0.4).contains(&fastest), "{boat:?} {fastest}");
    }
}
