//! What a hand can reach: only what the eye can see, as with the vanilla client.

use azalea::{
    BlockPos, Vec3,
    core::{aabb::Aabb, direction::Direction},
    physics::{
        clip::{BlockShapeType, ClipContext, FluidPickType, clip},
        collision::BlockWithShape,
    },
};

use super::{Terrain, Traits};

pub(crate) const REACH: f64 = 4.5;
pub(crate) const FACES: [Direction; 6] =
    [Direction::Up, Direction::North, Direction::South, Direction::West, Direction::East, Direction::Down];

/// A point on a block's face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) block: BlockPos,
    pub(crate) face: Direction,
    pub(crate) point: Vec3,
}

impl Terrain {
    /// Any point of the block that `eye` sees within `reach`.
    pub(crate) fn aim(&self, eye: Vec3, block: BlockPos, reach: f64) -> Option<Hit> {
        if block.center().distance_to(eye) > reach + 0.9 {
            return None;
        }
        let outline = self.outline(block)?;
        if outline.contains(eye) {
            return Some(Hit { block, face: Direction::Up, point: outline.get_center() });
        }
        FACES.into_iter().find_map(|face| self.aim_at_face(eye, block, face, reach, |_| true))
    }

    /// A point of one face that `eye` sees within `reach`, and that `suits`.
    pub(crate) fn aim_at_face(
        &self,
        eye: Vec3,
        block: BlockPos,
        face: Direction,
        reach: f64,
        suits: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let (outline, normal) = (self.outline(block)?, face.normal_vec3());
        let half = (outline.max - outline.min) * 0.5;
        let towards = |by: Vec3| Vec3::new(half.x * by.x, half.y * by.y, half.z * by.z);
        let middle = outline.get_center() + towards(normal);
        if (eye - middle).dot(normal) < 0.02 {
            return None;
        }
        let (across, along) = (Vec3::new(normal.y, normal.z, normal.x), Vec3::new(normal.z, normal.x, normal.y));
        let spots = [(0.0, 0.0), (0.7, 0.7), (0.7, -0.7), (-0.7, 0.7), (-0.7, -0.7)];
        let mut hits =
            spots.into_iter().map(|(a, b)| Hit { block, face, point: middle + towards(across * a + along * b) });
        hits.find(|hit| {
            hit.point.distance_to(eye) <= reach
                && suits(hit)
                && self.first_hit(eye, hit.point).is_none_or(|first| first == block)
        })
    }

    /// A point to look at so that an empty bucket or bottle takes the fluid in `source`.
    pub(crate) fn aim_to_scoop(&self, eye: Vec3, source: BlockPos, reach: f64) -> Option<Vec3> {
        let spots = [(0.5, 0.5), (0.15, 0.5), (0.85, 0.5), (0.5, 0.15), (0.5, 0.85)];
        let mut points = spots.into_iter().map(|(x, z)| source.to_vec3_floored() + Vec3::new(x, 0.8, z));
        points.find(|point| point.distance_to(eye) <= reach && self.is_clear_to(eye, *point, source, true))
    }

    /// A point to look at so that a full bucket empties into `cell`: a face of a plain block beside or beneath it.
    pub(crate) fn aim_to_pour(&self, eye: Vec3, cell: BlockPos, reach: f64) -> Option<Vec3> {
        FACES.into_iter().find_map(|face| {
            let support = cell - face.normal();
            // Water would go into a block that can hold it, such as leaves, and not beside it.
            let block = self.at(support);
            if !block.is(Traits::CUBE) || block.property("waterlogged").is_some() {
                return None;
            }
            let is_clear = |hit: &Hit| self.is_clear_to(eye, hit.point, support, false);
            self.aim_at_face(eye, support, face, reach, is_clear).map(|hit| hit.point)
        })
    }

    /// The server follows the look itself for a bucket, and a tuft of grass stops it as a wall would.
    fn is_clear_to(&self, eye: Vec3, point: Vec3, target: BlockPos, stops_at_sources: bool) -> bool {
        let steps = (eye.distance_to(point) * 24.0).ceil() as u32;
        let mut last = None;
        for step in 0..steps {
            let cell = BlockPos::from(eye + (point - eye) * (f64::from(step) / f64::from(steps)));
            if cell == target || last.replace(cell) == Some(cell) {
                continue;
            }
            if self.outline(cell).is_some() || (stops_at_sources && self.at(cell).is_source()) {
                return false;
            }
        }
        true
    }

    pub(crate) fn sees(&self, eye: Vec3, point: Vec3) -> bool {
        self.first_hit(eye, point).is_none()
    }

    /// Whether a player at `feet` is out of sight of `eyes`, with a little to spare.
    pub(crate) fn hides(&self, feet: Vec3, eyes: Vec3) -> bool {
        let corners = [(-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)];
        corners.iter().all(|(x, z)| !self.sees(eyes, feet + Vec3::new(*x, 1.7, *z)))
    }

    /// The height of the highest soil or rock over a cell. Trees and roofs do not count.
    pub(crate) fn ground_above(&self, cell: BlockPos) -> Option<i32> {
        let is_ground = |y: &i32| {
            let block = self.at(cell.with_y(*y));
            block.is(Traits::EARTH) && !block.is(Traits::FOLIAGE)
        };
        (cell.y + 1..self.heights().end).rev().find(is_ground)
    }

    fn first_hit(&self, from: Vec3, to: Vec3) -> Option<BlockPos> {
        let ray =
            ClipContext { from, to, block_shape_type: BlockShapeType::Collider, fluid_pick_type: FluidPickType::None };
        let hit = clip(&self.0.read().chunks, ray);
        (!hit.miss).then_some(hit.block_pos)
    }

    fn outline(&self, block: BlockPos) -> Option<Aabb> {
        let shape = self.state(block)?.outline_shape();
        (!shape.is_empty()).then(|| shape.bounds().move_relative(block.to_vec3_floored()))
    }

    /// Whether a body at `feet` is in any block with one of these traits.
    pub(crate) fn touches(&self, feet: Vec3, any_of: Traits) -> bool {
        let corners = [(-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)];
        corners.iter().any(|(x, z)| self.is(BlockPos::from(feet + Vec3::new(*x, 0.1, *z)), any_of))
    }

    /// Whether a player could come upon the block without digging: one of its faces is open.
    pub(crate) fn is_exposed(&self, block: BlockPos) -> bool {
        FACES.iter().any(|face| !self.is(block + face.normal(), Traits::SOLID | Traits::LAVA))
    }

    /// Whether the block's collision shape overlaps `space`.
    pub(crate) fn obstructs(&self, block: BlockPos, space: &Aabb) -> bool {
        self.at(block).boxes.iter().any(|part| part.move_relative(block.to_vec3_floored()).intersects_aabb(space))
    }
}

/// The box with these opposite corners. azalea 0.16's `min` and `max` on points mix up the axes.
pub(crate) fn box_between(a: Vec3, b: Vec3) -> Aabb {
    let corner = |pick: fn(f64, f64) -> f64| Vec3::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z));
    Aabb { min: corner(f64::min), max: corner(f64::max) }
}
