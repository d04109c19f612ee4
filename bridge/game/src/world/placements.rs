//! Recent changes to blocks, and who made them.
//!
//! The server never says who placed a block. A player is taken to have done it if they stood within reach,
//! held that block, and swung an arm at about that moment.

use std::collections::VecDeque;

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};

use super::{Effect, Session, Traits, blocks};

/// The swing, the block and the emptied hand come in separate packets, up to this many ticks apart.
const SAME_MOMENT_TICKS: u64 = 6;
/// A creative player's reach, with the allowance for lag, measured to the middle of the block.
const LONGEST_REACH: f64 = 7.0;
const MOST_REMEMBERED: usize = 256;

#[derive(Default)]
pub(super) struct Changes(VecDeque<Change>);

struct Change {
    cell: BlockPos,
    kind: BlockKind,
    tick: u64,
    /// Whether a player may still turn out to have placed it.
    is_unexplained: bool,
}

impl Session {
    /// Whether the server has shown another block in the cell since that tick, even if the same kind then fell in.
    pub(crate) fn was_replaced(&self, cell: BlockPos, kind: BlockKind, since: u64) -> bool {
        self.changes.0.iter().any(|change| change.cell == cell && change.kind != kind && change.tick > since)
    }

    pub(super) fn note_change(&mut self, cell: BlockPos, state: BlockState) {
        let block = blocks::facts(state);
        let is_air = block.is(Traits::AIR);
        if is_air {
            self.effects.push(Effect::Cleared(cell));
        }
        if self.changes.0.len() == MOST_REMEMBERED {
            self.changes.0.pop_front();
        }
        self.changes.0.push_back(Change { cell, kind: block.kind, tick: self.ticks, is_unexplained: !is_air });
    }

    pub(super) fn explain_changes(&mut self) {
        for change in self.changes.0.iter_mut().filter(|change| change.is_unexplained) {
            let name = super::kinds::name(change.kind);
            let placer = self.entities.iter().find(|entity| {
                entity.swung_at.is_some_and(|tick| tick.abs_diff(change.tick) <= SAME_MOMENT_TICKS)
                    && entity.head().distance_to(change.cell.center()) <= LONGEST_REACH
                    && entity.has_held_block(name, change.tick.saturating_sub(SAME_MOMENT_TICKS))
            });
            let player = placer.and_then(|entity| entity.username.clone());
            change.is_unexplained = player.is_none() && self.ticks - change.tick < SAME_MOMENT_TICKS;
            if let Some(player) = player {
                self.effects.push(Effect::Placed { cell: change.cell, kind: change.kind, player });
            }
        }
    }
}
