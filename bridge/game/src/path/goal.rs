//! Where a walk should end.

use std::sync::Arc;

use azalea::{BlockPos, Vec3};

use super::Grid;
use crate::sense::{
    EYE_HEIGHT, REACH, Terrain,
    blocks::{AIR, FLOOR, HAZARD, SOLID, WATER},
};

/// Leaves room for standing a little off a block's middle.
const PLANNED_REACH: f64 = REACH - 0.2;

/// Judges a position of the feet, for a given reach.
type Test = Arc<dyn Fn(&Terrain, Vec3, f64) -> bool + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Goal {
    Near(Vec3, f64),
    /// Near someone's feet, with no wall between.
    Meet(Vec3, f64),
    /// Near a point, at any height.
    Column(Vec3, f64),
    /// Within reach of a block and off it, at most this far to its side.
    Reach(BlockPos, f64),
    /// Close enough to pick up an item lying here.
    Pickup(Vec3),
    Away(Vec3, f64),
    Level(i32),
    /// On dry, harmless ground.
    Land,
    /// With the head out of water.
    Air,
    /// In water.
    Water,
    /// Anywhere about this block that passes the test.
    Where(BlockPos, Test),
}

impl Goal {
    /// Whether the bot has arrived, standing at `feet` in `cell`.
    pub(crate) fn is_met(&self, terrain: &Terrain, feet: Vec3, cell: BlockPos) -> bool {
        self.holds(terrain, feet, cell, REACH)
    }

    pub(super) fn ends_at(&self, grid: &mut Grid, cell: BlockPos) -> bool {
        if self.distance(cell) > 1.5 || grid.misses.contains(&cell) {
            return false;
        }
        let dug_out = grid.at(cell.x, cell.y, cell.z) & SOLID != 0 || grid.at(cell.x, cell.y + 1, cell.z) & SOLID != 0;
        if let (Self::Reach(block, _), true) = (self, dug_out) {
            // No ray can be cast in a tunnel that is still to be dug.
            let offset = *block - cell;
            return matches!((offset.x.abs() + offset.z.abs(), offset.y), (0, 0..=2) | (1, 0..=1));
        }
        let feet = grid.feet(cell);
        self.holds(grid.terrain(), feet, cell, PLANNED_REACH)
    }

    fn holds(&self, terrain: &Terrain, feet: Vec3, cell: BlockPos, reach: f64) -> bool {
        let eye = feet.up(EYE_HEIGHT);
        match self {
            Self::Near(point, range) => feet.distance_to(*point) <= *range || cell == BlockPos::from(point),
            Self::Meet(point, range) => feet.distance_to(*point) <= *range && terrain.sees(eye, point.up(0.9)),
            Self::Column(point, range) => feet.horizontal_distance_to(*point) <= range.max(0.75),
            Self::Reach(block, side) => {
                let offset = block.center() - feet;
                let underfoot = block.y == cell.y - 1 && offset.x.abs() < 0.8 && offset.z.abs() < 0.8;
                let in_reach = || offset.horizontal_distance() <= *side && terrain.aim(eye, *block, reach).is_some();
                terrain.is(*block, AIR) || (!underfoot && in_reach())
            }
            Self::Pickup(item) => {
                let offset = *item - feet;
                offset.x.abs() < 1.1 && offset.z.abs() < 1.1 && (-0.55..2.1).contains(&offset.y)
            }
            Self::Away(point, range) => feet.distance_to(*point) >= *range,
            Self::Level(y) => cell.y == *y,
            Self::Land => {
                terrain.is(cell.down(1), FLOOR)
                    && [cell, cell.up(1)].iter().all(|part| !terrain.is(*part, WATER | HAZARD))
                    && !terrain.touches(feet, HAZARD)
            }
            Self::Air => !terrain.is(cell.up(1), WATER),
            Self::Water => terrain.is(cell, WATER),
            Self::Where(_, test) => test(terrain, feet, reach),
        }
    }

    /// About how many steps remain.
    pub(crate) fn distance(&self, cell: BlockPos) -> f64 {
        let (x, y, z) = (f64::from(cell.x) + 0.5, f64::from(cell.y), f64::from(cell.z) + 0.5);
        // A step climbs one block at most, so height also costs steps along the ground.
        let steps = |point: Vec3, below: f64, above: f64, side: f64| {
            let (east, south) = ((point.x - x).abs(), (point.z - z).abs());
            let along = (east.max(south) + 0.414 * east.min(south) - side).max(0.0);
            let height = (point.y - y - above).max(y - point.y - below).max(0.0);
            along.max(height) + 0.5 * along.min(height)
        };
        match self {
            Self::Near(point, range) | Self::Meet(point, range) => {
                (steps(*point, 0.0, 0.0, 0.0) - range * 1.4).max(0.0)
            }
            Self::Column(point, range) => steps(*point, f64::MAX, f64::MAX, range * 1.1),
            Self::Reach(block, side) if *side > 2.0 => steps(block.center_bottom(), 2.0, 4.0, 3.5),
            Self::Reach(block, _) => {
                steps(block.center_bottom(), 0.0, 1.0, 1.0).min(steps(block.center_bottom(), 0.0, 4.0, 1.0) + 0.4)
            }
            Self::Pickup(item) => steps(*item, 0.0, 1.0, 1.0),
            Self::Away(point, range) => (range - Vec3::new(x, y, z).distance_to(*point)).max(0.0),
            Self::Level(level) => (f64::from(*level) - y).abs(),
            Self::Land | Self::Air | Self::Water => 0.0,
            Self::Where(block, _) => steps(block.center_bottom(), 6.0, 8.0, 8.0),
        }
    }

    /// The point that the goal is a range around.
    pub(crate) fn focus(&self) -> Option<Vec3> {
        match self {
            Self::Near(point, _) | Self::Meet(point, _) | Self::Column(point, _) | Self::Pickup(point) => Some(*point),
            _ => None,
        }
    }

    /// The place to name in a report.
    pub(crate) fn point(&self) -> Option<Vec3> {
        match self {
            Self::Near(point, _) | Self::Meet(point, _) | Self::Pickup(point) => Some(*point),
            Self::Reach(block, _) | Self::Where(block, _) => Some(block.center_bottom()),
            _ => None,
        }
    }
}
