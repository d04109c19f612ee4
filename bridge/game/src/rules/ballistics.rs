//! Where to point a fully drawn bow.

use azalea::Vec3;

use crate::world::{Entity, Session};

/// In blocks a tick.
const SPEED: f64 = 3.0;
const GRAVITY: f64 = 0.05;
const DRAG: f64 = 0.99;
/// An arrow leaves from just below the eyes.
const BELOW_EYES: f64 = 0.1;
/// Beyond about this many ticks of flight the game's own scatter misses more than it hits.
const LONGEST_FLIGHT: u32 = 20;
/// No shot passes this near to anything but a monster. The scatter is a third of it at most.
const SAFE_MARGIN: f64 = 1.5;
/// A miss flies on, so this many more ticks of its path must be safe too.
const OVERSHOOT_TICKS: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    /// Of length 1.
    pub(crate) direction: Vec3,
    pub(crate) ticks: u32,
}

/// How far an arrow has gone after `ticks` for each unit of its first speed, and how far it has dropped.
fn flight(ticks: f64) -> (f64, f64) {
    let carry = (1.0 - DRAG.powf(ticks)) / (1.0 - DRAG);
    (carry, GRAVITY * (ticks - carry) / (1.0 - DRAG))
}

/// The flattest shot that meets a target which keeps its speed.
fn lead(from: Vec3, target: Vec3, velocity: Vec3) -> Option<Shot> {
    (1..=LONGEST_FLIGHT * 20).find_map(|twentieths| {
        let ticks = f64::from(twentieths) / 20.0;
        let (carry, drop) = flight(ticks);
        let launch = (target + velocity * ticks - from).up(drop) / carry;
        (launch.length() <= SPEED).then(|| Shot { direction: launch.normalize(), ticks: ticks.ceil() as u32 })
    })
}

/// A shot at the entity that meets no block, and passes nobody who should not be hit.
pub(crate) fn clear_shot(world: &Session, id: i32) -> Option<Shot> {
    let target = world.entities.living(id)?;
    let from = world.me.eye().down(BELOW_EYES);
    let shot = lead(from, target.centre(), target.velocity.xz())?;
    let at = |ticks: f64| {
        let (carry, drop) = flight(ticks);
        (from + shot.direction * SPEED * carry).down(drop)
    };
    let before_impact = shot.ticks - 1;
    let is_open = (0..before_impact).all(|tick| world.terrain.sees(at(tick.into()), at((tick + 1).into())))
        && world.terrain.sees(at(before_impact.into()), target.centre());
    let is_in_the_way = |other: &Entity| {
        let mut path = (1..(shot.ticks + OVERSHOOT_TICKS) * 4).map(|quarters| at(f64::from(quarters) / 4.0));
        other.id != id && other.is_living() && !other.is_threat() && path.any(|point| other.gap(point) < SAFE_MARGIN)
    };
    (is_open && !world.entities.iter().any(is_in_the_way)).then_some(shot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arrow_flown_tick_by_tick_meets_a_walking_target() {
        for (distance, height, speed) in [(8.0, 0.0, 0.0), (25.0, 4.0, 0.2), (40.0, -6.0, -0.1)] {
            let start = Vec3::new(distance, height, 0.0);
            let walk = Vec3::new(0.0, 0.0, speed);
            let shot = lead(Vec3::ZERO, start, walk).unwrap();
            let mut arrow = Vec3::ZERO;
            let mut velocity = shot.direction * SPEED;
            let mut nearest = f64::MAX;
            for tick in 0..shot.ticks {
                for part in (0..=20).map(|part| f64::from(part) / 20.0) {
                    nearest =
                        nearest.min((arrow + velocity * part).distance_to(start + walk * (f64::from(tick) + part)));
                }
                arrow += velocity;
                velocity = (velocity * DRAG).down(GRAVITY);
            }
            assert!(nearest < 0.2, "missed by {nearest} at {distance}");
        }
        assert!(lead(Vec3::ZERO, Vec3::new(90.0, 0.0, 0.0), Vec3::ZERO).is_none());
    }
}
