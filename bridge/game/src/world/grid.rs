//! A private copy of the terrain, for work that reads many blocks. Sections are copied as they are needed.

use azalea::{BlockPos, block::BlockState, world::palette::PalettedContainer};
use rustc_hash::FxHashMap;

use super::{
    BlockFacts, Terrain, Traits,
    blocks::{self, UNLOADED},
};

type SectionPos = (i32, i32, i32);

struct Section {
    states: Option<PalettedContainer<BlockState>>,
    /// `None` until read.
    facts: Vec<Option<&'static BlockFacts>>,
}

pub(crate) struct Grid {
    terrain: Terrain,
    sections: Vec<Section>,
    index: FxHashMap<SectionPos, usize>,
    /// Recent lookups, by the low bits of the section's position. Hashing each one would double a search's time.
    recent: [(SectionPos, usize); 64],
}

impl Grid {
    pub(crate) fn new(terrain: Terrain) -> Self {
        Self { terrain, sections: Vec::new(), index: FxHashMap::default(), recent: [((i32::MAX, 0, 0), 0); 64] }
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    #[inline]
    pub(crate) fn at(&mut self, cell: BlockPos) -> &'static BlockFacts {
        let position = (cell.x >> 4, cell.y >> 4, cell.z >> 4);
        let slot = ((position.0 & 3) << 4 | (position.1 & 3) << 2 | (position.2 & 3)) as usize;
        if self.recent[slot].0 != position {
            self.recent[slot] = (position, self.load(position));
        }
        let section = &mut self.sections[self.recent[slot].1];
        let offset = ((cell.y & 15) << 8 | (cell.z & 15) << 4 | (cell.x & 15)) as usize;
        section.facts[offset].get_or_insert_with(|| match &section.states {
            Some(states) => blocks::facts(states.get_at_index(offset)),
            None => &UNLOADED,
        })
    }

    #[inline]
    pub(crate) fn is(&mut self, cell: BlockPos, any_of: Traits) -> bool {
        self.at(cell).is(any_of)
    }

    /// Changes this copy alone, to see what would follow.
    pub(crate) fn suppose(&mut self, cell: BlockPos, state: BlockState) {
        let section = self.load((cell.x >> 4, cell.y >> 4, cell.z >> 4));
        let offset = ((cell.y & 15) << 8 | (cell.z & 15) << 4 | (cell.x & 15)) as usize;
        self.sections[section].facts[offset] = Some(blocks::facts(state));
    }

    fn load(&mut self, position: SectionPos) -> usize {
        *self.index.entry(position).or_insert_with(|| {
            let (x, y, z) = position;
            let states = self.terrain.section(BlockPos::new(x << 4, y << 4, z << 4));
            self.sections.push(Section { states, facts: vec![None; 4096] });
            self.sections.len() - 1
        })
    }
}
