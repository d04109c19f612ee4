//! The points of a block's real surface that a click can land on.

use std::borrow::Cow;

use azalea::{
    BlockPos, Vec3,
    core::{aabb::Aabb, direction::Direction},
    physics::collision::BlockWithShape,
};

use super::{BlockFacts, Hit, Terrain};

/// How far from a face's edge a click stays, as a share of the face.
const MARGIN: f64 = 0.12;

impl BlockFacts {
    /// What can be clicked or seen of it, within its own cell.
    pub(crate) fn solids(&self) -> Cow<'static, [Aabb]> {
        if self.boxes.is_empty() { self.state.outline_shape().to_aabbs().into() } else { self.boxes.into() }
    }
}

impl Terrain {
    /// A point of one face that `eye` sees within `reach`, and that `suits`. Of stairs and the like, it takes only
    /// the parts that are there.
    pub(crate) fn point_on_face(
        &self,
        eye: Vec3,
        (block, face): (BlockPos, Direction),
        reach: f64,
        suits: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let corner = block.to_vec3_floored();
        let normal = face.normal_vec3();
        let from = eye - corner;
        for part in self.at(block).solids().iter() {
            let xs = stops(part.min.x, part.max.x, from.x, normal.x);
            // A fence is taller to a body than to the eye.
            let ys = stops(part.min.y, part.max.y.min(1.0), from.y, normal.y);
            let zs = stops(part.min.z, part.max.z, from.z, normal.z);
            if (from - Vec3::new(xs[0], ys[0], zs[0])).dot(normal) < 0.02 {
                continue;
            }
            for (x, y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (*x, *y))) {
                for z in &zs {
                    let hit = Hit { block, face, point: corner + Vec3::new(x, y, *z) };
                    if hit.point.distance_to(eye) <= reach && suits(&hit) && self.sees(eye, hit.point + normal * 0.005)
                    {
                        return Some(hit);
                    }
                }
            }
        }
        None
    }
}

/// The places to try along one axis of a face: the nearest to the eye first, and then both ends.
fn stops(low: f64, high: f64, eye: f64, normal: f64) -> Vec<f64> {
    if normal != 0.0 {
        return vec![if normal > 0.0 { high } else { low }];
    }
    let first = low + (high - low) * MARGIN;
    let last = high - (high - low) * MARGIN;
    match eye {
        _ if eye <= first => vec![first, last],
        _ if eye >= last => vec![last, first],
        _ => vec![eye, first, last],
    }
}
