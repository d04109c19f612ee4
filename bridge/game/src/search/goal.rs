//! Where a walk should end.

use std::sync::Arc;

use azalea::{BlockPos, Vec3};

use crate::{
    rules::{collapse::would_bury, footing::Stance, property::Area},
    world::{EYE_HEIGHT, REACH, Session, Side, Terrain, Traits},
};

/// Leaves room for standing a little off a block's middle.
const PLANNED_REACH: f64 = REACH - 0.2;
/// How much longer a diagonal step is than a straight one.
const DIAGONAL_EXTRA: f64 = std::f64::consts::SQRT_2 - 1.0;

/// Judges a position of the feet, for a given reach.
type Test = Arc<dyn Fn(&Terrain, Vec3, f64) -> bool + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Goal {
    Near(Vec3, f64),
    /// Near someone's feet, with no wall between.
    Meet(Vec3, f64),
    /// Near a point, at any height.
    Column(Vec3, f64),
    /// Near a point where the bot once stood, and not in a hole beside it.
    Back(Vec3),
    /// Within reach of a block and off it, at most this far to its side.
    Reach(BlockPos, f64),
    /// Close enough to pick up an item lying here.
    Pickup(Vec3),
    Away(Vec3, f64),
    /// Out of sight of these eyes, or this far from them.
    Cover(Vec3, f64),
    Outside(Area),
    Level(i32),
    /// With no ground overhead, and not at the bottom of a shaft. The height is a guess at where that is.
    Sky(i32),
    /// On dry, harmless ground.
    Land,
    /// With the head out of water.
    Air,
    /// In water.
    Water,
    /// Anywhere about this block that passes the test.
    Where(BlockPos, Test),
}

/// How far a goal is, in blocks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gap {
    pub(crate) along: f64,
    pub(crate) height: f64,
}

impl Goal {
    /// Whether the bot has arrived.
    pub(crate) fn is_met(&self, world: &Session) -> bool {
        world.is_supported() && self.holds(&world.terrain, world.me.position, world.me.cell(), REACH)
    }

    /// Whether the bot would have arrived, standing there.
    pub(crate) fn accepts(&self, terrain: &Terrain, stance: &Stance) -> bool {
        let cell = stance.cell;
        if self.distance(cell) > 1.5 {
            return false;
        }
        let is_still_to_dig = || terrain.is(cell, Traits::SOLID) || terrain.is(cell.up(1), Traits::SOLID);
        match self {
            // No ray can be cast in a tunnel that is still to be dug.
            Self::Reach(block, _) if is_still_to_dig() => {
                let offset = *block - cell;
                let is_beside = matches!((offset.x.abs() + offset.z.abs(), offset.y), (0, 0..=2) | (1, 0..=1));
                is_beside && !would_bury(terrain, *block, stance.point())
            }
            Self::Meet(point, _) if is_still_to_dig() => stance.point().distance_to(*point) < 1.5,
            _ => self.holds(terrain, stance.point(), cell, PLANNED_REACH),
        }
    }

    fn holds(&self, terrain: &Terrain, feet: Vec3, cell: BlockPos, reach: f64) -> bool {
        let eye = feet.up(EYE_HEIGHT);
        match self {
            Self::Near(point, range) => feet.distance_to(*point) <= *range || cell == BlockPos::from(point),
            Self::Meet(point, range) => feet.distance_to(*point) <= *range && terrain.sees(eye, point.up(0.9)),
            Self::Column(point, range) => feet.horizontal_distance_to(*point) <= range.max(0.75),
            Self::Back(point) => {
                feet.horizontal_distance_to(*point) <= 2.0 && (-0.6..1.6).contains(&(feet.y - point.y))
            }
            Self::Reach(block, side) => {
                let offset = block.center() - feet;
                let is_underfoot = block.y == cell.y - 1 && offset.x.abs() < 0.8 && offset.z.abs() < 0.8;
                let is_near = !is_underfoot && offset.horizontal_distance() <= *side;
                let can_work = || terrain.aim(eye, *block, reach).is_some() && !would_bury(terrain, *block, feet);
                terrain.is(*block, Traits::AIR) || (is_near && can_work())
            }
            Self::Pickup(item) => {
                let offset = *item - feet;
                offset.x.abs() < 1.1 && offset.z.abs() < 1.1 && (-0.55..2.1).contains(&offset.y)
            }
            Self::Away(point, range) => feet.distance_to(*point) >= *range,
            Self::Cover(eyes, range) => feet.distance_to(*eyes) >= *range || terrain.hides(feet, *eyes),
            Self::Outside(area) => area.gap(cell) > 2,
            Self::Level(y) => cell.y == *y,
            Self::Sky(y) => {
                let is_wall = |side: &&Side| terrain.ground_above(cell + side.step()).is_some();
                terrain.ground_above(cell.up(1)).is_none()
                    && (cell.y >= *y || Side::ALL.iter().filter(is_wall).count() <= 1)
            }
            Self::Land => {
                terrain.is(cell.down(1), Traits::FLOOR)
                    && [cell, cell.up(1)].iter().all(|part| !terrain.is(*part, Traits::WATER | Traits::SOLID))
                    && !terrain.touches(feet, Traits::HAZARD)
            }
            Self::Air => !terrain.is(cell.up(1), Traits::WATER),
            Self::Water => terrain.is(cell, Traits::WATER),
            Self::Where(_, test) => test(terrain, feet, reach),
        }
    }

    /// About how many steps remain. A step climbs one block at most, so height also costs steps along the ground.
    pub(crate) fn distance(&self, cell: BlockPos) -> f64 {
        let Gap { along, height } = self.gap(cell);
        along.max(height) + 0.5 * along.min(height)
    }

    pub(crate) fn gap(&self, cell: BlockPos) -> Gap {
        let feet = cell.center_bottom();
        // The point may be up to `below` lower than the feet, `above` higher, and `side` away.
        let towards = |point: Vec3, below: f64, above: f64, side: f64| {
            let east = (point.x - feet.x).abs();
            let south = (point.z - feet.z).abs();
            Gap {
                along: (east.max(south) + DIAGONAL_EXTRA * east.min(south) - side).max(0.0),
                height: (point.y - feet.y - above).max(feet.y - point.y - below).max(0.0),
            }
        };
        let level = |along: f64| Gap { along: along.max(0.0), height: 0.0 };
        match self {
            Self::Near(point, range) | Self::Meet(point, range) => towards(*point, *range, *range, range * 1.1),
            Self::Column(point, range) => towards(*point, f64::MAX, f64::MAX, range * 1.1),
            Self::Back(point) => towards(*point, 1.0, 0.5, 2.0),
            Self::Reach(block, side) if *side > 2.0 => towards(block.center_bottom(), 2.0, 4.0, 3.5),
            Self::Reach(block, _) => towards(block.center_bottom(), 0.0, 4.0, 1.0),
            Self::Pickup(item) => towards(*item, 0.0, 1.0, 1.0),
            Self::Away(point, range) => level(range - feet.distance_to(*point)),
            Self::Outside(area) => level(f64::from(3 - area.gap(cell))),
            Self::Level(y) => Gap { along: 0.0, height: f64::from((y - cell.y).abs()) },
            Self::Sky(y) => Gap { along: 0.0, height: f64::from((y - cell.y).max(0)) },
            Self::Cover(..) | Self::Land | Self::Air | Self::Water => Gap::default(),
            Self::Where(block, _) => towards(block.center_bottom(), 6.0, 8.0, 8.0),
        }
    }

    /// The point that the goal is a range around.
    pub(crate) fn focus(&self) -> Option<Vec3> {
        match self {
            Self::Near(point, _) | Self::Meet(point, _) | Self::Column(point, _) | Self::Pickup(point) => Some(*point),
            Self::Back(point) => Some(*point),
            _ => None,
        }
    }

    /// The place that it is about, as seen from `here`.
    pub(crate) fn point(&self, here: Vec3) -> Option<Vec3> {
        match self {
            Self::Column(point, _) => Some(point.with_y(here.y)),
            Self::Reach(block, _) | Self::Where(block, _) => Some(block.center_bottom()),
            _ => self.focus(),
        }
    }
}
