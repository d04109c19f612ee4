//! A search's private view of the terrain, decoded as it is needed.

use azalea::{BlockPos, Vec3, block::BlockState, world::palette::PalettedContainer};
use rustc_hash::FxHashMap;

use crate::{
    data::{self, Digging},
    sense::{
        FACES, Terrain, Wilds,
        blocks::{self, EARTH, FLOOR, HAZARD, LAVA, LOOSE, MADE, Traits, UNKNOWN, UNLOADED, WATER},
    },
};

/// Nothing slower than stone by hand is tunnelled through.
const SLOWEST_DIG: u32 = 160;

/// Leave to dig through natural ground.
#[derive(Clone)]
pub(crate) struct Tunnelling {
    pub(crate) tools: Vec<&'static str>,
    pub(crate) wilds: Wilds,
}

struct Section {
    states: Option<PalettedContainer<BlockState>>,
    /// Zero until read.
    traits: Vec<Traits>,
}

pub(crate) struct Grid {
    terrain: Terrain,
    sections: Vec<Section>,
    index: FxHashMap<(i32, i32, i32), usize>,
    /// Recent lookups, by the low bits of the section's position.
    recent: [(i32, i32, i32, usize); 64],
    tunnelling: Option<Tunnelling>,
    dig_costs: FxHashMap<BlockState, Option<u32>>,
    pub(super) misses: Vec<BlockPos>,
}

/// What a walk has learnt from going wrong.
#[derive(Default)]
pub(crate) struct Lessons {
    /// Cells where it stuck.
    pub(crate) avoided: Vec<BlockPos>,
    /// Cells that should have met the goal, and did not.
    pub(crate) misses: Vec<BlockPos>,
}

impl Grid {
    pub(crate) fn new(terrain: Terrain, tunnelling: Option<Tunnelling>) -> Self {
        let (sections, index, dig_costs, misses) = Default::default();
        Self { terrain, sections, index, recent: [(i32::MAX, 0, 0, 0); 64], tunnelling, dig_costs, misses }
    }

    pub(crate) fn knowing(mut self, lessons: &Lessons) -> Self {
        for cell in &lessons.avoided {
            let traits = self.at(cell.x, cell.y, cell.z);
            let section = self.section(cell.x >> 4, cell.y >> 4, cell.z >> 4);
            self.sections[section].traits[offset(cell.x, cell.y, cell.z)] = (traits | HAZARD) & !EARTH;
        }
        self.misses.clone_from(&lessons.misses);
        self
    }

    pub(super) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    pub(super) fn at(&mut self, x: i32, y: i32, z: i32) -> Traits {
        let section = self.section(x >> 4, y >> 4, z >> 4);
        let (Section { states, traits }, offset) = (&mut self.sections.as_mut_slice()[section], offset(x, y, z));
        let entry = &mut traits.as_mut_slice()[offset];
        if *entry == 0 {
            *entry = states.as_ref().map_or(UNLOADED, |states| blocks::traits(states.get_at_index(offset)));
        }
        *entry
    }

    fn section(&mut self, x: i32, y: i32, z: i32) -> usize {
        let recent = &mut self.recent[((x & 3) << 4 | (y & 3) << 2 | (z & 3)) as usize];
        if recent.0 != x || recent.1 != y || recent.2 != z {
            let place = *self.index.entry((x, y, z)).or_insert_with(|| {
                let states = self.terrain.section(BlockPos::new(x << 4, y << 4, z << 4));
                self.sections.push(Section { states, traits: vec![0; 4096] });
                self.sections.len() - 1
            });
            *recent = (x, y, z, place);
        }
        recent.3
    }

    /// Where the feet are in the middle of `cell`.
    pub(super) fn feet(&mut self, cell: BlockPos) -> Vec3 {
        cell.center_bottom().down(f64::from(self.sunk(cell.x, cell.y, cell.z)) / 16.0)
    }

    /// How many sixteenths the floor lies beneath the cell, as on a slab.
    pub(super) fn sunk(&mut self, x: i32, y: i32, z: i32) -> i32 {
        let below = self.at(x, y - 1, z);
        if below & FLOOR == 0 { 0 } else { 16 - blocks::height(below) }
    }

    /// Whether a part of a journey may end here.
    pub(super) fn is_restful(&mut self, cell: BlockPos) -> bool {
        self.at(cell.x, cell.y + 1, cell.z) & WATER == 0 && self.at(cell.x, cell.y, cell.z) & blocks::DOOR == 0
    }

    /// What a step through stone costs, if digging is allowed.
    pub(super) fn tunnel_cost(&self) -> Option<u32> {
        let stone = self.tunnelling.as_ref()?.cost(data::block("stone")?);
        Some(stone.map_or(150, |cost| (10 + 3 * cost).min(200)))
    }

    pub(super) fn tunnels(&self) -> bool {
        self.tunnelling.is_some()
    }

    /// The cost of digging a block out of the way, if that is allowed, safe and harms no building.
    pub(crate) fn dig_cost(&mut self, cell: BlockPos) -> Option<u32> {
        if self.at(cell.x, cell.y, cell.z) & EARTH == 0 || self.tunnelling.as_ref()?.wilds.is_protected(cell) {
            return None;
        }
        for face in FACES {
            let next = cell + face.normal();
            let traits = self.at(next.x, next.y, next.z);
            let floods = traits & (LAVA | UNKNOWN) != 0 || (traits & WATER != 0 && next.y >= cell.y);
            if floods || (traits & MADE != 0 && !self.tunnelling.as_ref()?.wilds.own.contains(&next)) {
                return None;
            }
        }
        let falls_in = self.at(cell.x, cell.y + 1, cell.z) & LOOSE != 0;
        let (state, tunnelling) = (self.terrain.state(cell)?, self.tunnelling.as_ref()?);
        let cost = (*self.dig_costs.entry(state).or_insert_with(|| tunnelling.cost(blocks::facts(state)?)))?;
        Some(if falls_in { cost + 100 } else { cost })
    }
}

impl Tunnelling {
    fn cost(&self, block: &data::Block) -> Option<u32> {
        let tool = block.best_tool(self.tools.iter().copied());
        let wasted = block.name.ends_with("_ore") && !block.can_harvest(tool);
        let ticks = block.dig_ticks(tool, Digging::default()).filter(|ticks| *ticks <= SLOWEST_DIG && !wasted)?;
        Some(2 * (ticks + 3))
    }
}

const fn offset(x: i32, y: i32, z: i32) -> usize {
    ((y & 15) << 8 | (z & 15) << 4 | (x & 15)) as usize
}
