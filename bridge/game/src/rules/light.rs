//! How far the light of torches and lamps reaches. Monsters appear only where it is 0.

use std::collections::VecDeque;

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};
use rustc_hash::FxHashMap;

use crate::world::{FACES, Grid, Terrain, Traits};

pub(crate) const TORCH: u8 = 14;
const MOST_LAMPS: usize = 512;

/// The bright lamps only. Leaving out a dim one costs a spare torch at worst.
fn brightness(state: BlockState) -> u8 {
    use BlockKind::*;
    match state.into() {
        Torch | WallTorch | CopperTorch | CopperWallTorch | EndRod => TORCH,
        Lantern | Glowstone | SeaLantern | JackOLantern | Shroomlight | Beacon => 15,
        SoulTorch | SoulWallTorch | SoulLantern => 10,
        _ => 0,
    }
}

pub(crate) struct Light {
    grid: Grid,
    levels: FxHashMap<BlockPos, u8>,
}

impl Light {
    /// Right within `radius` of `centre`. It is slow.
    pub(crate) fn around(terrain: Terrain, centre: BlockPos, radius: u32) -> Self {
        let lamps = terrain.find(centre, radius + 15, MOST_LAMPS, |state| brightness(state) > 0, |_| true);
        let mut light = Self { grid: Grid::new(terrain), levels: FxHashMap::default() };
        for lamp in lamps {
            let level = brightness(light.grid.at(lamp).state);
            light.add(lamp, level);
        }
        light
    }

    pub(crate) fn at(&self, cell: BlockPos) -> u8 {
        self.levels.get(&cell).copied().unwrap_or(0)
    }

    /// Light falls by one with each step, and is taken to stop at anything solid.
    pub(crate) fn add(&mut self, lamp: BlockPos, level: u8) {
        self.levels.insert(lamp, level);
        let mut frontier = VecDeque::from([(lamp, level)]);
        while let Some((cell, level)) = frontier.pop_front() {
            for next in FACES.map(|face| cell + face.normal()) {
                if self.at(next) + 1 < level && !self.grid.is(next, Traits::SOLID) {
                    self.levels.insert(next, level - 1);
                    frontier.push_back((next, level - 1));
                }
            }
        }
    }
}

/// Whether any lamp is this near, walls or not. It is quick.
pub(crate) fn has_lamp_near(terrain: &Terrain, cell: BlockPos, radius: u32) -> bool {
    !terrain.find(cell, radius, 1, |state| brightness(state) > 0, |_| true).is_empty()
}

/// Whether a monster could appear in the cell if it were dark, and a torch could stand in it.
pub(crate) fn is_open_ground(terrain: &Terrain, cell: BlockPos) -> bool {
    let floor = terrain.at(cell.down(1));
    let here = terrain.at(cell);
    floor.is(Traits::CUBE)
        && !floor.is(Traits::FOLIAGE | Traits::INTERACTIVE | Traits::HAZARD)
        && here.is(Traits::REPLACEABLE)
        && !here.is(Traits::WATER | Traits::HAZARD)
        && !terrain.is(cell.up(1), Traits::SOLID)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::flat;

    #[test]
    fn a_torch_lights_thirteen_steps_and_not_through_a_wall() {
        let (terrain, _chunks) = flat();
        terrain.fill([0, 64, 0], [0, 64, 0], "torch");
        terrain.fill([-2, 64, -20], [-2, 84, 20], "stone");
        let light = Light::around(terrain, BlockPos::new(0, 64, 0), 16);
        assert_eq!([13, 14, -3].map(|x| light.at(BlockPos::new(x, 64, 0))), [1, 0, 0]);
    }
}
