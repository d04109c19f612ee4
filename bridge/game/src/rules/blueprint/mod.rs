//! What to build, before it has a place: from shapes, a design or a schematic.

pub(crate) mod designs;
pub(crate) mod folder;
pub(crate) mod materials;
pub(crate) mod schematic;
pub(crate) mod shapes;
pub(crate) mod siting;
#[cfg(test)]
mod tests;
mod turn;

use azalea::BlockPos;
use echo_tools::{ToolError, Words, words};
pub(crate) use turn::{Axis, Turn};

use super::placement::Piece;
use crate::world::{Terrain, Traits, bounds_of};

/// The most cells in one blueprint, air included.
pub(crate) const MOST_CELLS: u64 = 2_000_000;

/// Cells near the origin, each with one of a few kinds of piece.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blueprint {
    pub(crate) palette: Vec<Piece>,
    /// Each with its place in the palette.
    pub(crate) cells: Vec<(BlockPos, u32)>,
    /// The size of the box that a schematic was saved from.
    pub(crate) extent: BlockPos,
    /// Sentences on what was changed or left out in reading it.
    pub(crate) remarks: Vec<Words>,
}

impl Blueprint {
    /// Adds a kind of piece, unless it is there, and returns its place in the palette.
    pub(crate) fn kind(&mut self, piece: Piece) -> u32 {
        let known = self.palette.iter().rposition(|other| *other == piece);
        known.unwrap_or_else(|| {
            self.palette.push(piece);
            self.palette.len() - 1
        }) as u32
    }

    pub(crate) fn shift(&mut self, by: BlockPos) {
        self.cells.iter_mut().for_each(|(cell, _)| *cell += by);
    }

    /// Mirrors and rotates it about the origin.
    pub(crate) fn turn(&mut self, turn: Turn) {
        self.cells.iter_mut().for_each(|(cell, _)| *cell = turn.cell(*cell));
        self.palette.iter_mut().for_each(|piece| *piece = turn.piece(piece));
    }

    /// Air is left out where there is air already, and everywhere if the land is not known.
    pub(crate) fn pieces(&self, terrain: Option<&Terrain>) -> Vec<Piece> {
        let matters = |cell: BlockPos, kind: &Piece| {
            !kind.is_air() || terrain.is_some_and(|terrain| !terrain.is(cell, Traits::AIR))
        };
        let cells = self.cells.iter().map(|(cell, kind)| (*cell, &self.palette[*kind as usize]));
        cells.filter(|(cell, kind)| matters(*cell, kind)).map(|(cell, kind)| kind.at(cell)).collect()
    }
}

/// How many cells lie between two corners, both included.
pub(crate) fn volume(low: BlockPos, high: BlockPos) -> u64 {
    let along = |low: i32, high: i32| u64::from(high.abs_diff(low)) + 1;
    along(low.x, high.x).saturating_mul(along(low.y, high.y)).saturating_mul(along(low.z, high.z))
}

pub(crate) fn check_volume(cells: u64) -> Result<(), ToolError> {
    if cells <= MOST_CELLS {
        return Ok(());
    }
    Err(ToolError::invalid(words!("too-many-blocks", cells = cells, most = MOST_CELLS)))
}

/// The lowest and the highest corner of the box between any two corners.
pub(crate) fn corners(a: BlockPos, b: BlockPos) -> (BlockPos, BlockPos) {
    bounds_of([a, b].into_iter()).unwrap_or_default()
}

/// From the bottom up, with x changing fastest, which is the order of every schematic format.
pub(crate) fn cells_between(low: BlockPos, high: BlockPos) -> impl Iterator<Item = BlockPos> {
    let row = move |y, z| (low.x..=high.x).map(move |x| BlockPos::new(x, y, z));
    (low.y..=high.y).flat_map(move |y| (low.z..=high.z).flat_map(move |z| row(y, z)))
}
