//! What stays the same throughout a build.

use azalea::{BlockPos, core::direction::Direction};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    rules::placement::{Piece, compass},
    world::{Terrain, Traits, bounds_of},
};

const COMPASS: [Direction; 4] = [Direction::North, Direction::South, Direction::West, Direction::East];

/// The least and the most of a coordinate.
type Extent = (i32, i32);

pub(super) struct Site {
    /// One for each cell.
    pub(super) pieces: Vec<Piece>,
    pub(super) low: BlockPos,
    pub(super) high: BlockPos,
    /// The cells that get a block.
    filled: FxHashSet<BlockPos>,
    /// How far the blocks reach in each row, by y and z, and by y and x.
    east_west: FxHashMap<(i32, i32), Extent>,
    north_south: FxHashMap<(i32, i32), Extent>,
    /// The highest block of each column.
    tops: FxHashMap<(i32, i32), i32>,
}

/// One piece for each cell. A later piece takes the place of an earlier, and so does the other half of a door or a bed.
pub(crate) fn settled(pieces: Vec<Piece>, terrain: &Terrain) -> Vec<Piece> {
    let mut by_cell: FxHashMap<_, _> = pieces.into_iter().map(|piece| (piece.cell, piece)).collect();
    let has_two_cells = |piece: &&Piece| piece.is_bed() || piece.by_product().is_some();
    let mut pairs: Vec<_> = by_cell.values().filter(has_two_cells).map(|piece| piece.cell).collect();
    pairs.sort_unstable_by_key(|cell| (cell.y, cell.x, cell.z));
    for cell in pairs {
        let mut piece = by_cell[&cell].clone();
        let has_neighbours = COMPASS.iter().any(|side| by_cell.contains_key(&(cell + side.normal())));
        if piece.is_bed() && piece.facing().is_none() && has_neighbours && !piece.is_present(terrain) {
            let is_free =
                |cell: BlockPos| by_cell.get(&cell).map_or(terrain.is(cell, Traits::REPLACEABLE), Piece::is_air);
            // Whoever lays a bed stands beyond its foot.
            let room = |side: &Direction| (is_free(cell + side.normal()), is_free(cell - side.normal()));
            piece = piece.with(COMPASS.into_iter().max_by_key(room).map(|side| ("facing", compass(side))));
        }
        if let Some(other) = piece.by_product().filter(|other| by_cell.contains_key(&other.cell)) {
            by_cell.insert(other.cell, other);
        }
        by_cell.insert(cell, piece);
    }
    let mut pieces: Vec<_> = by_cell.into_values().collect();
    pieces.sort_unstable_by_key(|piece| (piece.cell.y, piece.cell.z, piece.cell.x));
    pieces
}

impl Site {
    pub(super) fn new(pieces: Vec<Piece>) -> Self {
        let (low, high) = bounds_of(pieces.iter().map(|piece| piece.cell)).unwrap_or_default();
        let blocks = pieces.iter().filter(|piece| !piece.is_air());
        let filled: FxHashSet<_> =
            blocks.flat_map(|piece| [Some(piece.cell), piece.by_product().map(|other| other.cell)]).flatten().collect();
        let mut east_west = FxHashMap::default();
        let mut north_south = FxHashMap::default();
        let mut tops = FxHashMap::default();
        let widen = |extent: &mut Extent, to: i32| *extent = (extent.0.min(to), extent.1.max(to));
        for &BlockPos { x, y, z } in &filled {
            widen(east_west.entry((y, z)).or_insert((x, x)), x);
            widen(north_south.entry((y, x)).or_insert((z, z)), z);
            tops.entry((x, z)).and_modify(|top: &mut i32| *top = y.max(*top)).or_insert(y);
        }
        Self { pieces, low, high, filled, east_west, north_south, tops }
    }

    pub(super) fn fills(&self, cell: BlockPos) -> bool {
        self.filled.contains(&cell)
    }

    /// How many columns the cell lies beyond the site. Zero or less within.
    pub(super) fn gap(&self, cell: BlockPos) -> i32 {
        (self.low.x - cell.x).max(cell.x - self.high.x).max(self.low.z - cell.z).max(cell.z - self.high.z)
    }

    /// Whether the cell will have blocks on all four sides, near or far.
    pub(super) fn surrounds(&self, cell: BlockPos) -> bool {
        let is_within =
            |extent: Option<&Extent>, at: i32| extent.is_some_and(|(least, most)| *least < at && at < *most);
        is_within(self.east_west.get(&(cell.y, cell.z)), cell.x)
            && is_within(self.north_south.get(&(cell.y, cell.x)), cell.z)
    }

    pub(super) fn covers(&self, cell: BlockPos) -> bool {
        self.tops.get(&(cell.x, cell.z)).is_some_and(|top| *top > cell.y)
    }

    pub(super) fn middle(&self) -> BlockPos {
        BlockPos::new(self.low.x.midpoint(self.high.x), self.low.y, self.low.z.midpoint(self.high.z))
    }

    pub(super) fn unseen(&self, terrain: &Terrain) -> Option<BlockPos> {
        self.pieces.iter().map(|piece| piece.cell).find(|cell| terrain.state(*cell).is_none())
    }

    pub(super) fn pending(&self, terrain: &Terrain) -> Vec<Piece> {
        self.pieces.iter().filter(|piece| piece.next_act(terrain).is_some()).cloned().collect()
    }
}
