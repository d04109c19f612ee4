//! The pieces that are still to do, in stages: clearing from the top down, then building from the bottom up.
//!
//! Within a stage they are kept by patch of land, so that finding the next one does not grow with the build.

use std::collections::BTreeMap;

use azalea::BlockPos;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spot::Task;
use crate::{
    data::Stock,
    rules::placement::{Act, Piece},
    world::{Terrain, Traits},
};

/// A patch is 8 blocks square.
const PATCH_BITS: i32 = 3;

type Patches = FxHashMap<(i32, i32), Vec<Piece>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// By depth: the negative of the height.
    Clearing(i32),
    Layer(i32),
    /// Doors, which would only be in the builder's way, and whatever had to wait. By height.
    Late(i32),
}

impl Stage {
    pub(super) fn next(self) -> Self {
        match self {
            Self::Clearing(depth) => Self::Clearing(depth + 1),
            Self::Layer(y) => Self::Layer(y + 1),
            Self::Late(y) => Self::Late(y + 1),
        }
    }

    pub(super) fn is_late(self) -> bool {
        matches!(self, Self::Late(_))
    }

    fn for_building(piece: &Piece) -> Self {
        // A hinge depends on the walls beside it, so a door with a chosen one goes in before they do.
        if piece.is_door() && piece.property("hinge").is_none() {
            Self::Late(piece.cell.y)
        } else {
            Self::Layer(piece.cell.y)
        }
    }
}

#[derive(Default)]
pub(super) struct Agenda {
    stages: BTreeMap<Stage, Patches>,
    stage_of: FxHashMap<BlockPos, Stage>,
    /// What was left for last because somebody stood there, with the stage that it had.
    occupied: Vec<(Task, Stage)>,
    /// The items that its pieces take.
    pub(super) needs: Stock,
    /// Whether it is a few pieces on the side, and not the build itself.
    pub(super) is_errand: bool,
}

fn patch(cell: BlockPos) -> (i32, i32) {
    (cell.x >> PATCH_BITS, cell.z >> PATCH_BITS)
}

impl Agenda {
    pub(super) fn new(pieces: Vec<Piece>, terrain: &Terrain) -> Self {
        let is_dug = |piece: &&Piece| piece.next_act(terrain) == Some(Act::Dig);
        let dug: FxHashSet<_> = pieces.iter().filter(is_dug).map(|piece| piece.cell).collect();
        let mut agenda = Self::default();
        for piece in pieces {
            let cell = piece.cell;
            // A floor is dug one block at a time as it is laid, so that a stopped build leaves no pit.
            let is_swapped = piece.items() > 0
                && !dug.contains(&cell.down(1))
                && (dug.contains(&cell.up(1)) || !terrain.is(cell.up(1), Traits::SOLID));
            let is_cleared_first = dug.contains(&cell) && !is_swapped;
            agenda.add(if is_cleared_first { Stage::Clearing(-cell.y) } else { Stage::for_building(&piece) }, piece);
        }
        agenda
    }

    /// A few pieces, to be done in any order.
    pub(super) fn errand(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut agenda = Self { is_errand: true, ..Self::default() };
        pieces.into_iter().for_each(|piece| agenda.add(Stage::Late(0), piece));
        agenda
    }

    fn add(&mut self, stage: Stage, piece: Piece) {
        *self.needs.entry(piece.item.into()).or_default() += piece.items();
        self.stage_of.insert(piece.cell, stage);
        self.stages.entry(stage).or_default().entry(patch(piece.cell)).or_default().push(piece);
    }

    pub(super) fn remove(&mut self, cell: BlockPos) -> Option<Piece> {
        let stage = self.stage_of.remove(&cell)?;
        let patches = self.stages.get_mut(&stage)?;
        let pieces = patches.get_mut(&patch(cell))?;
        let piece = pieces.swap_remove(pieces.iter().position(|piece| piece.cell == cell)?);
        if pieces.is_empty() {
            patches.remove(&patch(cell));
        }
        if patches.is_empty() {
            self.stages.remove(&stage);
        }
        *self.needs.get_mut(piece.item)? -= piece.items();
        Some(piece)
    }

    pub(super) fn postpone(&mut self, cell: BlockPos, until: Stage) {
        if let Some(piece) = self.remove(cell) {
            self.add(until, piece);
        }
    }

    pub(super) fn leave_for_last(&mut self, cell: BlockPos) {
        if self.stage_of(cell).is_some_and(|stage| !stage.is_late()) {
            self.postpone(cell, Stage::Late(cell.y));
        }
    }

    pub(super) fn leave_until_vacated(&mut self, task: Task) {
        if let Some(stage) = self.stage_of(task.piece.cell).filter(|stage| !stage.is_late()) {
            self.leave_for_last(task.piece.cell);
            self.occupied.push((task, stage));
        }
    }

    /// Gives its turn back to each piece that is free again, before the building closes around it.
    pub(super) fn recall_vacated(&mut self, is_free: impl Fn(&Task) -> bool) {
        let vacated: Vec<_> = self.occupied.extract_if(.., |(task, _)| is_free(task)).collect();
        for (task, stage) in vacated {
            self.postpone(task.piece.cell, stage);
        }
    }

    /// What the piece needs within its stage. If that is nothing, it leaves the stage.
    pub(super) fn review(&mut self, piece: &Piece, terrain: &Terrain) -> Option<Act> {
        match (piece.next_act(terrain), self.stage_of(piece.cell)?) {
            (None, _) => drop(self.remove(piece.cell)),
            (Some(act), Stage::Clearing(_)) if act != Act::Dig => self.postpone(piece.cell, Stage::for_building(piece)),
            (act, _) => return act,
        }
        None
    }

    pub(super) fn len(&self) -> usize {
        self.stage_of.len()
    }

    pub(super) fn stage(&self) -> Option<Stage> {
        self.stages.keys().next().copied()
    }

    pub(super) fn stage_of(&self, cell: BlockPos) -> Option<Stage> {
        self.stage_of.get(&cell).copied()
    }

    pub(super) fn of_stage(&self, stage: Stage) -> impl Iterator<Item = &Piece> {
        self.stages.get(&stage).into_iter().flat_map(|patches| patches.values().flatten())
    }

    /// In the order of their stages.
    pub(super) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.stages.values().flat_map(|patches| patches.values().flatten())
    }

    /// The pieces of a stage within so many columns of a cell.
    pub(super) fn near(&self, stage: Stage, cell: BlockPos, columns: i32) -> Vec<Piece> {
        let Some(patches) = self.stages.get(&stage) else { return Vec::new() };
        let corner = BlockPos::new(columns, 0, columns);
        let (west, north) = patch(cell - corner);
        let (east, south) = patch(cell + corner);
        let around = (west..=east).flat_map(|x| (north..=south).filter_map(move |z| patches.get(&(x, z))));
        let is_near = |piece: &&Piece| (piece.cell.x - cell.x).abs().max((piece.cell.z - cell.z).abs()) <= columns;
        around.flatten().filter(is_near).cloned().collect()
    }

    /// Whether a piece of an earlier stage is still to do right beside or beneath this cell.
    pub(super) fn has_earlier_work_at(&self, cell: BlockPos, stage: Stage) -> bool {
        crate::world::cells_around(cell, 1).any(|near| self.stage_of(near).is_some_and(|other| other < stage))
    }
}
