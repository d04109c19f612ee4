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
    facts: Box<[Option<&'static BlockFacts>; 4096]>,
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

    /// A search asks millions of times, so this holds only what a repeated lookup needs.
    #[inline]
    pub(crate) fn at(&mut self, cell: BlockPos) -> &'static BlockFacts {
        let (position, section) = self.recent[slot_of(cell)];
        if position == section_of(cell)
            && let Some(facts) = self.sections[section].facts[offset_of(cell)]
        {
            return facts;
        }
        self.read(cell)
    }

    #[cold]
    fn read(&mut self, cell: BlockPos) -> &'static BlockFacts {
        let section = self.section(cell);
        let offset = offset_of(cell);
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
        self.section(cell).facts[offset_of(cell)] = Some(blocks::facts(state));
    }

    fn section(&mut self, cell: BlockPos) -> &mut Section {
        let position = section_of(cell);
        let index = *self.index.entry(position).or_insert_with(|| {
            self.sections.push(Section { states: self.terrain.section(cell), facts: Box::new([None; 4096]) });
            self.sections.len() - 1
        });
        self.recent[slot_of(cell)] = (position, index);
        &mut self.sections[index]
    }
}

#[inline]
fn section_of(cell: BlockPos) -> SectionPos {
    (cell.x >> 4, cell.y >> 4, cell.z >> 4)
}

/// Where `recent` holds the cell's section.
#[inline]
fn slot_of(cell: BlockPos) -> usize {
    let (x, y, z) = section_of(cell);
    ((x & 3) << 4 | (y & 3) << 2 | (z & 3)) as usize
}

/// Where its section holds the cell.
#[inline]
fn offset_of(cell: BlockPos) -> usize {
    ((cell.y & 15) << 8 | (cell.z & 15) << 4 | (cell.x & 15)) as usize
}
