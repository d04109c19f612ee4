//! The loaded blocks, which all bots in one dimension share.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range, sync::Arc};

use azalea::{
    BlockPos, Identifier,
    block::BlockState,
    core::{
        position::{ChunkPos, ChunkSectionBiomePos},
        registry_holder::RegistryHolder,
    },
    registry::DataRegistry,
    world::{
        Chunk, World,
        palette::{Palette, PalettedContainer},
    },
};
use parking_lot::RwLock;
use rustc_hash::FxHashSet;

use super::{BlockFacts, Traits, blocks, plain};

/// No search looks further.
const WIDEST: u32 = 512;

#[derive(Clone, Default)]
pub(crate) struct Terrain(pub(super) Arc<RwLock<World>>);

/// A 16×16×16 section, and how near its nearest block can be.
struct Nearby {
    distance_squared: i32,
    corner: BlockPos,
    chunk: Arc<RwLock<Chunk>>,
    index: usize,
}

impl Terrain {
    pub(crate) fn new(world: Arc<RwLock<World>>) -> Self {
        Self(world)
    }

    /// `None` where the world is not loaded.
    pub(crate) fn state(&self, cell: BlockPos) -> Option<BlockState> {
        self.0.read().get_block_state(cell)
    }

    pub(crate) fn at(&self, cell: BlockPos) -> &'static BlockFacts {
        self.state(cell).map_or(&blocks::UNLOADED, blocks::facts)
    }

    pub(crate) fn is(&self, cell: BlockPos, any_of: Traits) -> bool {
        self.at(cell).is(any_of)
    }

    pub(crate) fn name(&self, cell: BlockPos) -> &'static str {
        self.at(cell).name()
    }

    pub(crate) fn heights(&self) -> Range<i32> {
        let world = self.0.read();
        world.chunks.min_y()..world.chunks.min_y() + world.chunks.height() as i32
    }

    pub(crate) fn biome(&self, cell: BlockPos) -> Option<String> {
        self.registry_name(Identifier::new("worldgen/biome"), self.biome_id(cell)?)
    }

    /// azalea's own lookup divides the height by four before it picks the section.
    fn biome_id(&self, cell: BlockPos) -> Option<u32> {
        let index = self.section_index(cell)?;
        let [x, y, z] = [cell.x, cell.y, cell.z].map(|along| (along as u8 & 15) / 4);
        let chunk = self.0.read().chunks.get(&ChunkPos::from(cell))?;
        let biome = chunk.read().sections.get(index)?.get_biome(ChunkSectionBiomePos { x, y, z });
        Some(biome.protocol_id())
    }

    fn section_index(&self, cell: BlockPos) -> Option<usize> {
        usize::try_from((cell.y - self.heights().start) >> 4).ok()
    }

    pub(super) fn registry_name(&self, registry: Identifier, id: u32) -> Option<String> {
        let name = self.with_registries(|known| known.protocol_id_to_identifier(registry, id).map(ToString::to_string));
        name.map(|name| plain(&name).to_owned())
    }

    pub(super) fn with_registries<T>(&self, read: impl FnOnce(&RegistryHolder) -> T) -> T {
        read(&self.0.read().registries)
    }

    /// A copy of the section that holds `cell`.
    pub(crate) fn section(&self, cell: BlockPos) -> Option<PalettedContainer<BlockState>> {
        let index = self.section_index(cell)?;
        let chunk = self.0.read().chunks.get(&ChunkPos::from(cell))?;
        chunk.read().sections.get(index).map(|section| section.states.clone())
    }

    /// The highest block of each column of a chunk at or below `ceiling`, row by row.
    pub(crate) fn surface(&self, x: i32, z: i32, ceiling: i32) -> Option<Vec<Option<(i32, BlockState)>>> {
        let bottom = self.heights().start;
        let chunk = self.0.read().chunks.get(&ChunkPos::new(x, z))?;
        let mut tops = vec![None; 256];
        for (index, section) in chunk.read().sections.iter().enumerate().rev() {
            if matches!(section.states.palette, Palette::SingleValue(state) if state.is_air()) {
                continue;
            }
            for (column, top) in tops.iter_mut().enumerate().filter(|(_, top)| top.is_none()) {
                let at = |y: usize| (bottom + (index * 16 + y) as i32, section.states.get_at_index(y << 8 | column));
                *top = (0..16).rev().map(at).find(|(y, state)| *y <= ceiling && !blocks::facts(*state).is(Traits::AIR));
            }
        }
        Some(tops)
    }

    /// Every state in the palettes of the sections within `radius`. Some may be gone or further off.
    pub(crate) fn states_near(&self, centre: BlockPos, radius: u32) -> Vec<BlockState> {
        let mut states = FxHashSet::default();
        for near in self.sections_near(centre, radius) {
            let Some(section) = near.chunk.read().sections.get(near.index).map(|section| section.states.clone()) else {
                continue;
            };
            match listed(&section) {
                Some(listed) => states.extend(listed),
                None => states.extend((0..4096).map(|index| section.get_at_index(index))),
            }
        }
        states.into_iter().collect()
    }

    /// The nearest `limit` blocks within `radius`, nearest first. A section is read only if its
    /// palette has a match, and the search ends once no section can hold a nearer block.
    pub(crate) fn find(
        &self,
        centre: BlockPos,
        radius: u32,
        limit: usize,
        matches: impl Fn(BlockState) -> bool,
        mut accept: impl FnMut(BlockPos) -> bool,
    ) -> Vec<BlockPos> {
        if limit == 0 {
            return Vec::new();
        }
        let mut found = BinaryHeap::new();
        let mut bound = radius.min(WIDEST).pow(2) as i32;
        for near in self.sections_near(centre, radius) {
            if near.distance_squared > bound {
                break;
            }
            let mut hits = Vec::new();
            if let Some(section) = near.chunk.read().sections.get(near.index) {
                scan(&section.states, near.corner - centre, bound, &matches, &mut hits);
            }
            // `accept` may read the world, so the chunk's lock is released first.
            let mut hits = BinaryHeap::from(hits);
            while let Some(Reverse((distance, y, x, z))) = hits.pop() {
                if distance > bound {
                    break;
                }
                if accept(centre + BlockPos::new(x, y, z)) {
                    found.push((distance, y, x, z));
                    if found.len() > limit {
                        found.pop();
                    }
                    if let Some(furthest) = found.peek().filter(|_| found.len() == limit) {
                        bound = furthest.0 - 1;
                    }
                }
            }
        }
        found.into_sorted_vec().into_iter().map(|(_, y, x, z)| centre + BlockPos::new(x, y, z)).collect()
    }

    /// Nearest first.
    fn sections_near(&self, centre: BlockPos, radius: u32) -> Vec<Nearby> {
        let (radius, heights, world) = (radius.min(WIDEST) as i32, self.heights(), self.0.read());
        let span = |middle: i32| (middle - radius) >> 4..=(middle + radius) >> 4;
        let gap = |middle: i32, start: i32| (middle.clamp(start, start + 15) - middle).pow(2);
        let mut sections = Vec::new();
        for (x, z) in span(centre.x).flat_map(|x| span(centre.z).map(move |z| (x, z))) {
            let Some(chunk) = world.chunks.get(&ChunkPos::new(x, z)) else { continue };
            let across = gap(centre.x, x * 16) + gap(centre.z, z * 16);
            for y in span(centre.y).map(|y| y * 16).filter(|y| heights.contains(y)) {
                let (distance_squared, index) = (across + gap(centre.y, y), ((y - heights.start) >> 4) as usize);
                if distance_squared <= radius * radius {
                    let corner = BlockPos::new(x * 16, y, z * 16);
                    sections.push(Nearby { distance_squared, corner, chunk: chunk.clone(), index });
                }
            }
        }
        sections.sort_unstable_by_key(|near| near.distance_squared);
        sections
    }
}

/// A section's palette, unless it has too many states for one.
fn listed(section: &PalettedContainer<BlockState>) -> Option<&[BlockState]> {
    match &section.palette {
        Palette::SingleValue(state) => Some(std::slice::from_ref(state)),
        Palette::Linear(states) | Palette::Hashmap(states) => Some(states),
        Palette::Global => None,
    }
}

/// Adds the matches within `bound` as their squared distance and their offset from the centre.
fn scan(
    section: &PalettedContainer<BlockState>,
    corner: BlockPos,
    bound: i32,
    matches: &impl Fn(BlockState) -> bool,
    hits: &mut Vec<Reverse<(i32, i32, i32, i32)>>,
) {
    let palette = listed(section);
    if palette.is_some_and(|states| !states.iter().any(|state| matches(*state))) {
        return;
    }
    let wanted: Option<Vec<bool>> = palette.map(|states| states.iter().map(|state| matches(*state)).collect());
    for row in 0..256 {
        let (y, z) = (corner.y + (row >> 4), corner.z + (row & 15));
        if y * y + z * z > bound {
            continue;
        }
        for x in corner.x..corner.x + 16 {
            let (distance, index) = (x * x + y * y + z * z, (row << 4 | (x - corner.x)) as usize);
            let is_match = || match &wanted {
                Some(wanted) => wanted.get(section.storage.get(index) as usize) == Some(&true),
                None => matches(section.get_at_index(index)),
            };
            if distance <= bound && is_match() {
                hits.push(Reverse((distance, y, x, z)));
            }
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use azalea::{registry::data::Biome, world::PartialChunkStorage};

    use super::*;

    /// Loaded from -32 to 47 in x and z, with a stone floor at y = 63. The chunks live as long as the storage.
    pub(crate) fn flat() -> (Terrain, PartialChunkStorage) {
        let (terrain, mut storage) = (Terrain::default(), PartialChunkStorage::default());
        for (x, z) in (-2..3).flat_map(|x| (-2..3).map(move |z| (x, z))) {
            storage.set(&ChunkPos::new(x, z), Some(Chunk::default()), &mut terrain.0.write().chunks);
        }
        terrain.fill([-32, 63, -32], [47, 63, 47], "stone");
        (terrain, storage)
    }

    impl Terrain {
        pub(crate) fn fill(&self, [x1, y1, z1]: [i32; 3], [x2, y2, z2]: [i32; 3], block: &str) {
            let state = blocks::parse(block);
            for (x, y) in (x1..=x2).flat_map(|x| (y1..=y2).map(move |y| (x, y))) {
                (z1..=z2).for_each(|z| _ = self.0.read().set_block_state(BlockPos::new(x, y, z), state));
            }
        }
    }

    #[test]
    fn a_biome_is_read_at_the_height_asked_for() {
        let (terrain, _chunks) = flat();
        let chunk = terrain.0.read().chunks.get(&ChunkPos::new(0, 0)).unwrap();
        // The ninth section spans y = 64 to 79.
        chunk.write().sections[8].set_biome(ChunkSectionBiomePos { x: 1, y: 2, z: 0 }, Biome::new_raw(7));
        let ids = [18, 71, 72, 75, 76].map(|y| terrain.biome_id(BlockPos::new(5, y, 0)).unwrap());
        assert_eq!(ids, [0, 0, 7, 7, 0]);
    }

    #[test]
    fn the_search_agrees_with_a_plain_sort() {
        let (terrain, _chunks) = flat();
        let mut random = fastrand::Rng::with_seed(1);
        let mut ores = FxHashSet::default();
        for _ in 0..300 {
            let at = [random.i32(-32..48), random.i32(20..100), random.i32(-32..48)];
            terrain.fill(at, at, "iron_ore");
            ores.insert(BlockPos::new(at[0], at[1], at[2]));
        }
        for (radius, limit) in [(64, 1), (64, 10), (20, 500), (0, 5), (u32::MAX, 500), (9, 0)] {
            let centre = BlockPos::new(random.i32(-20..20), 60, random.i32(-20..20));
            let distance = |cell: &BlockPos| cell.distance_squared_to(centre);
            let mut expected: Vec<_> =
                ores.iter().map(distance).filter(|far| *far <= radius.min(999).pow(2) as i32).collect();
            expected.sort_unstable();
            expected.truncate(limit);
            let found = terrain.find(centre, radius, limit, blocks::named(&["iron_ore"]), |_| true);
            assert!(found.iter().all(|cell| ores.contains(cell)));
            assert_eq!(found.iter().map(distance).collect::<Vec<_>>(), expected);
        }
    }
}
