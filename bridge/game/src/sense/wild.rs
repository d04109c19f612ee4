//! Tells nature from what someone built.

use azalea::BlockPos;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    FACES, Terrain,
    blocks::{self, LOG, MADE, WILD_LEAVES},
};

/// More joined logs than this are judged by the first ones.
const BIGGEST_TREE: usize = 256;

/// Judges blocks for one job. It remembers trees, since a half-felled one no longer looks like a tree.
#[derive(Clone, Default)]
pub(crate) struct Wilds {
    /// The centres and radii of the protected places.
    pub(crate) protected: Vec<(BlockPos, u32)>,
    /// Blocks that the bot placed, which do not make their neighbours part of a building.
    pub(crate) own: FxHashSet<BlockPos>,
    /// Blocks that the job tried and failed to reach or use.
    pub(crate) useless: FxHashSet<BlockPos>,
    logs: FxHashMap<BlockPos, bool>,
}

impl Wilds {
    pub(crate) fn is_protected(&self, cell: BlockPos) -> bool {
        self.protected.iter().any(|(centre, radius)| centre.center().distance_to(cell.center()) <= f64::from(*radius))
    }

    /// Natural, unprotected, and touching nothing that was built.
    pub(crate) fn may_take(&mut self, terrain: &Terrain, cell: BlockPos) -> bool {
        let traits = terrain.traits(cell);
        if traits & MADE != 0 || self.is_protected(cell) || self.useless.contains(&cell) {
            return false;
        }
        if traits & LOG != 0 { self.is_tree(terrain, cell) } else { !self.touches_building(terrain, cell) }
    }

    fn touches_building(&self, terrain: &Terrain, cell: BlockPos) -> bool {
        let mut neighbours = FACES.iter().map(|face| cell + face.normal());
        neighbours.any(|next| terrain.is(next, MADE) && !self.own.contains(&next))
    }

    /// Joined logs are a tree if they carry wild leaves, touch nothing built, and form no wall.
    pub(crate) fn is_tree(&mut self, terrain: &Terrain, log: BlockPos) -> bool {
        if let Some(known) = self.logs.get(&log) {
            return *known;
        }
        let (mut joined, mut seen) = (vec![log], FxHashSet::from_iter([log]));
        let (mut leafy, mut built, mut next) = (false, false, 0);
        while let Some(cell) = joined.get(next).copied().filter(|_| next < BIGGEST_TREE) {
            next += 1;
            built |= self.touches_building(terrain, cell);
            for step in (0..27).map(|index| BlockPos::new(index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1)) {
                if seen.insert(cell + step) {
                    let traits = terrain.traits(cell + step);
                    leafy |= traits & WILD_LEAVES != 0;
                    joined.extend((traits & LOG != 0).then_some(cell + step));
                }
            }
        }
        let tree = leafy && !built && !forms_wall(terrain, &joined);
        self.logs.extend(joined.into_iter().map(|cell| (cell, tree)));
        tree
    }
}

/// No trunk is three logs wide where it meets the ground.
fn forms_wall(terrain: &Terrain, logs: &[BlockPos]) -> bool {
    let is_footing = |cell: BlockPos| {
        terrain.is(cell, LOG) && terrain.traits(cell.down(1)) & (blocks::FLOOR | LOG | WILD_LEAVES) == blocks::FLOOR
    };
    logs.iter()
        .any(|log| (0..3).all(|step| is_footing(log.east(step))) || (0..3).all(|step| is_footing(log.south(step))))
}
