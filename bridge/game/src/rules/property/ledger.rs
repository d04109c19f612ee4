//! Who placed which block, as far as the bots saw or did it themselves.

use std::{collections::BTreeMap, sync::Arc};

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::world::{Traits, blocks, kinds};

const VERSION: u32 = 1;
/// For each dimension. Past it, the oldest tenth is forgotten, and those blocks are judged by their form alone.
const MOST_MARKS: usize = 200_000;
const MOST_HOLES: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    /// A player placed it, or the bot did for one. All the others are the bot's own.
    Player,
    /// A step of a pillar or a bridge, on a walk.
    Foothold,
    /// It fills a hole that the bot dug.
    Filling,
    /// A tower or a prop, for a build.
    Scaffold,
    /// A table or a furnace, put down for one job.
    Station,
}

#[derive(Clone, Copy, Debug)]
struct Mark {
    kind: BlockKind,
    origin: Origin,
    /// Later marks have higher numbers.
    serial: u64,
}

/// One dimension's marks.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    pub(super) dimension: String,
    placed: FxHashMap<BlockPos, Mark>,
    /// What stood where the bots dug. Without it, a half-felled tree or a quarry's last wall would look built.
    holes: FxHashMap<BlockPos, BlockState>,
}

impl Marks {
    /// A mark counts only while the same kind of block is there.
    pub(crate) fn origin(&self, cell: BlockPos, kind: BlockKind) -> Option<Origin> {
        self.placed.get(&cell).filter(|mark| kinds::is_same_block(mark.kind, kind)).map(|mark| mark.origin)
    }

    pub(crate) fn dug_from(&self, cell: BlockPos) -> Option<BlockState> {
        self.holes.get(&cell).copied()
    }

    /// Where blocks of this origin were placed. Some may be gone.
    pub(crate) fn cells(&self, origin: Origin) -> impl Iterator<Item = BlockPos> {
        self.placed.iter().filter(move |(_, mark)| mark.origin == origin).map(|(cell, _)| *cell)
    }
}

/// The marks of one world, which a team shares. A search holds its own snapshot, so changes copy on write.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    dimensions: BTreeMap<String, Arc<Marks>>,
    /// How many changes it has had.
    changes: u64,
    /// How many of its changes have been stored.
    saved: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    version: u32,
    /// Oldest first.
    runs: Vec<Run>,
}

/// Blocks of one kind and origin that were placed one after another.
#[derive(Serialize, Deserialize)]
struct Run {
    dimension: String,
    origin: Origin,
    block: String,
    cells: Vec<[i32; 3]>,
}

impl Ledger {
    pub(crate) fn marks(&mut self, dimension: &str) -> Arc<Marks> {
        self.entry(dimension).clone()
    }

    fn entry(&mut self, dimension: &str) -> &mut Arc<Marks> {
        let new = || Arc::new(Marks { dimension: dimension.into(), ..Marks::default() });
        self.dimensions.entry(dimension.into()).or_insert_with(new)
    }

    pub(crate) fn note_placed(&mut self, dimension: &str, cell: BlockPos, kind: BlockKind, origin: Origin) {
        // A player's planks are known by their material, and need no mark.
        if origin == Origin::Player && blocks::facts(kind.into()).is(Traits::MADE) {
            return self.note_cleared(dimension, cell);
        }
        self.changes += 1;
        let mark = Mark { kind, origin, serial: self.changes };
        let placed = &mut Arc::make_mut(self.entry(dimension)).placed;
        placed.insert(cell, mark);
        if placed.len() > MOST_MARKS {
            let mut serials: Vec<_> = placed.values().map(|mark| mark.serial).collect();
            let oldest_kept = *serials.select_nth_unstable(MOST_MARKS / 10).1;
            placed.retain(|_, mark| mark.serial >= oldest_kept);
        }
    }

    pub(crate) fn note_cleared(&mut self, dimension: &str, cell: BlockPos) {
        let marks = self.entry(dimension);
        if marks.placed.contains_key(&cell) {
            Arc::make_mut(marks).placed.remove(&cell);
            self.changes += 1;
        }
    }

    /// For a wild block that a bot has dug.
    pub(crate) fn note_dug(&mut self, dimension: &str, cell: BlockPos, state: BlockState) {
        let holes = &mut Arc::make_mut(self.entry(dimension)).holes;
        if holes.len() == MOST_HOLES {
            holes.clear();
        }
        holes.entry(cell).or_insert(state);
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.saved < self.changes
    }

    /// Notes that this earlier copy of the ledger has been stored.
    pub(crate) fn note_saved(&mut self, copy: &Self) {
        self.saved = copy.changes;
    }

    pub(crate) fn to_stored(&self) -> Stored {
        let mut runs: Vec<Run> = Vec::new();
        for (dimension, marks) in &self.dimensions {
            let mut placed: Vec<_> = marks.placed.iter().collect();
            placed.sort_unstable_by_key(|(_, mark)| mark.serial);
            for run in placed.chunk_by(|(_, a), (_, b)| (a.kind, a.origin) == (b.kind, b.origin)) {
                let Mark { kind, origin, .. } = *run[0].1;
                let cells = run.iter().map(|(cell, _)| [cell.x, cell.y, cell.z]).collect();
                runs.push(Run { dimension: dimension.clone(), origin, block: kinds::name(kind).into(), cells });
            }
        }
        Stored { version: VERSION, runs }
    }

    pub(crate) fn from_stored(stored: Stored) -> Result<Self, String> {
        if stored.version > VERSION {
            return Err("it was written by a newer echo-loop".into());
        }
        let mut ledger = Self::default();
        for run in stored.runs {
            let kind = run.block.parse().map_err(|_| format!("it names an unknown block, {:.40}", run.block))?;
            for [x, y, z] in run.cells {
                ledger.note_placed(&run.dimension, BlockPos::new(x, y, z), kind, run.origin);
            }
        }
        ledger.saved = ledger.changes;
        Ok(ledger)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = r#"{"version":1,"runs":[{"dimension":"overworld","origin":"player","block":"dirt","cells":[[1,64,2],[1,65,2]]},{"dimension":"overworld","origin":"scaffold","block":"cobblestone","cells":[[-3,70,0]]}]}"#;

    #[test]
    fn format_1_opens_whole_and_is_written_back_unchanged() {
        let mut ledger = Ledger::from_stored(serde_json::from_str(FORMAT_1).unwrap()).unwrap();
        let marks = ledger.marks("overworld");
        assert_eq!(marks.origin(BlockPos::new(1, 65, 2), BlockKind::GrassBlock), Some(Origin::Player));
        assert_eq!(marks.origin(BlockPos::new(-3, 70, 0), BlockKind::Cobblestone), Some(Origin::Scaffold));
        assert_eq!(marks.origin(BlockPos::new(-3, 70, 0), BlockKind::Chest), None);
        assert_eq!(serde_json::to_string(&ledger.to_stored()).unwrap(), FORMAT_1);
    }

    #[test]
    fn a_players_block_takes_the_place_of_the_bots_own() {
        let mut ledger = Ledger::default();
        let cell = BlockPos::new(0, 64, 0);
        ledger.note_placed("overworld", cell, BlockKind::Cobblestone, Origin::Foothold);
        ledger.note_placed("overworld", cell, BlockKind::Cobblestone, Origin::Player);
        assert_eq!(ledger.marks("overworld").origin(cell, BlockKind::Cobblestone), None);
    }
}
