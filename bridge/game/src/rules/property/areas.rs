//! Land that an owner protects, and land that the server does.

use std::time::{Duration, Instant};

use azalea::BlockPos;

/// A dedicated server's default `spawn-protection`.
const SPAWN_RADIUS: i32 = 16;
/// The server never says how large a claim is. This is the first guess, and each refusal nearby widens it.
const CLAIM_RADIUS: i32 = 8;
const WIDEST: i32 = 256;
/// A claim can be lifted, or the bot trusted in it.
const REMEMBERED_FOR: Duration = Duration::from_secs(600);

/// A place that an owner has told the bot to protect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sanctuary {
    pub(crate) centre: BlockPos,
    pub(crate) radius: u32,
}

impl Sanctuary {
    /// From its edge, so zero or less within it.
    pub(crate) fn distance_to(&self, cell: BlockPos) -> f64 {
        self.centre.center().distance_to(cell.center()) - f64::from(self.radius)
    }
}

/// A square of land, at every height, where the server refuses to let the bot dig or place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) centre: BlockPos,
    pub(crate) radius: i32,
}

impl Area {
    /// How many blocks the cell lies beyond the edge. Zero or less within.
    pub(crate) fn gap(&self, cell: BlockPos) -> i32 {
        (cell.x - self.centre.x).abs().max((cell.z - self.centre.z).abs()) - self.radius
    }

    pub(crate) fn contains(&self, cell: BlockPos) -> bool {
        self.gap(cell) <= 0
    }
}

/// What one bot has learnt from the server's refusals.
#[derive(Default)]
pub(crate) struct Claims(Vec<(String, Area, Instant)>);

impl Claims {
    pub(crate) fn areas(&self, dimension: &str) -> Vec<Area> {
        let current = self.0.iter().filter(|(place, _, when)| place == dimension && when.elapsed() < REMEMBERED_FOR);
        current.map(|(_, area, _)| *area).collect()
    }

    /// Writes off the land around a refused block.
    pub(crate) fn note_refusal(&mut self, dimension: &str, cell: BlockPos, world_spawn: Option<BlockPos>) {
        self.0.retain(|(_, _, when)| when.elapsed() < REMEMBERED_FOR);
        let known = self.0.iter().position(|(place, area, _)| place == dimension && area.gap(cell) <= area.radius);
        let spawn =
            world_spawn.filter(|_| dimension == "overworld").map(|centre| Area { centre, radius: SPAWN_RADIUS });
        let area = match known.map(|index| self.0.remove(index).1) {
            Some(area) if area.contains(cell) => area,
            Some(area) => Area { radius: (area.radius + area.gap(cell) + CLAIM_RADIUS).min(WIDEST), ..area },
            None => spawn.filter(|spawn| spawn.contains(cell)).unwrap_or(Area { centre: cell, radius: CLAIM_RADIUS }),
        };
        self.0.push((dimension.into(), area, Instant::now()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_near_the_spawn_point_closes_its_square_and_a_claim_grows_with_each_one() {
        let spawn = BlockPos::new(0, 64, 0);
        let mut claims = Claims::default();
        for x in [9, 100, 110] {
            claims.note_refusal("overworld", BlockPos::new(x, 64, 0), Some(spawn));
        }
        let claim = Area { centre: BlockPos::new(100, 64, 0), radius: 18 };
        assert_eq!(claims.areas("overworld"), [Area { centre: spawn, radius: 16 }, claim]);
        assert_eq!(claims.areas("the_nether"), []);
    }
}
