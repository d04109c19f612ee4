//! What stays the same throughout a build, and which of its pieces can be worked on.

use azalea::{BlockPos, Vec3, registry::builtin::BlockKind};
use rustc_hash::FxHashSet;

use crate::{
    rules::{collapse::would_bury, placement::Piece},
    world::{EYE_HEIGHT, Terrain, Traits, bounds_of},
};

pub(super) struct Site {
    /// The cells that get a block.
    pub(super) cells: FxHashSet<BlockPos>,
    /// The corners of a building with no door, which the bot must not finish from within.
    sealed: Option<(BlockPos, BlockPos)>,
    pub(super) pieces: Vec<Piece>,
}

impl Site {
    pub(super) fn new(pieces: &[Piece]) -> Self {
        let cells: FxHashSet<_> = pieces.iter().filter(|piece| !piece.is_air()).map(|piece| piece.cell).collect();
        let has_door = pieces.iter().any(|piece| piece.is_door() && piece.kind != BlockKind::IronDoor);
        let has_room = |(low, high): &(BlockPos, BlockPos)| high.y > low.y && high.x - low.x > 1 && high.z - low.z > 1;
        let sealed = bounds_of(cells.iter().copied()).filter(has_room).filter(|_| !has_door);
        Self { cells, sealed, pieces: pieces.to_vec() }
    }

    pub(super) fn encloses(&self, cell: BlockPos) -> bool {
        self.sealed.is_some_and(|(low, high)| {
            (low.x..=high.x).contains(&cell.x)
                && (low.y..=high.y).contains(&cell.y)
                && (low.z..=high.z).contains(&cell.z)
        })
    }

    /// The pieces that are not yet right, without the half of a door or bed that comes with the other.
    pub(super) fn pending(&self, terrain: &Terrain) -> Vec<Piece> {
        let doors: FxHashSet<_> = self.pieces.iter().filter(|piece| piece.is_door()).map(|piece| piece.cell).collect();
        let is_by_product = |piece: &Piece| {
            piece.property("half") == Some("upper")
                || piece.property("part") == Some("head")
                || (piece.is_door() && doors.contains(&piece.cell.down(1)))
        };
        self.pieces.iter().filter(|piece| !piece.is_done(terrain) && !is_by_product(piece)).cloned().collect()
    }
}

/// Whether something must be dug out of the piece's place.
pub(super) fn is_blocked(piece: &Piece, terrain: &Terrain) -> bool {
    !terrain
        .is(piece.cell, if piece.is_air() { Traits::AIR | Traits::WATER | Traits::LAVA } else { Traits::REPLACEABLE })
}

/// Whether the next thing for this piece, clearing its place or filling it, can be done from `feet`.
pub(super) fn can_work_on(piece: &Piece, terrain: &Terrain, feet: Vec3, reach: f64) -> bool {
    if !is_blocked(piece, terrain) {
        return piece.click(terrain, feet, reach).is_some();
    }
    let offset = piece.cell.center() - feet;
    let is_underfoot = offset.y < 0.0 && offset.x.abs() < 0.8 && offset.z.abs() < 0.8;
    !is_underfoot
        && terrain.aim(feet.up(EYE_HEIGHT), piece.cell, reach).is_some()
        && !would_bury(terrain, piece.cell, feet)
}

/// Building goes from the bottom up, and clearing from the top down.
pub(super) fn layer(piece: &Piece) -> i32 {
    if piece.is_air() { -piece.cell.y } else { piece.cell.y }
}

/// The pieces that can be worked on now. Doors and what hangs on walls wait for the walls.
pub(super) fn ready(terrain: &Terrain, pending: &[Piece]) -> Vec<Piece> {
    let cells: FxHashSet<_> = pending.iter().filter(|piece| !piece.is_air()).map(|piece| piece.cell).collect();
    let is_fitting =
        |piece: &Piece| !piece.is_air() && (!piece.is_solid() || piece.is_door() || piece.kind == BlockKind::Ladder);
    let tier = |piece: &Piece| {
        if is_blocked(piece, terrain) {
            return Some(0);
        }
        let waits_for_below = u8::from(cells.contains(&piece.cell.down(1)));
        piece.has_support(terrain).then_some(if is_fitting(piece) { 2 } else { waits_for_below })
    };
    let tiers: Vec<_> = pending.iter().map(tier).collect();
    let first = tiers.iter().flatten().min().copied();
    pending
        .iter()
        .zip(tiers)
        .filter(|(_, tier)| tier.is_some() && *tier == first)
        .map(|(piece, _)| piece.clone())
        .collect()
}
