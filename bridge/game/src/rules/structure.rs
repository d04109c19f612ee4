//! The record of something that the bots built: what was asked for, and what stood there before.

use std::{fmt::Write, sync::Arc};

use azalea::BlockPos;
use echo_tools::{Audience, Caller, Reach, Role};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::placement::Piece;
use crate::world::{Terrain, bounds_of, states};

pub(crate) const VERSION: u32 = 1;

/// What is known of a structure without reading its blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Structure {
    pub(crate) version: u32,
    pub(crate) id: u64,
    pub(crate) name: String,
    /// A design's or a schematic's name, or `shapes`, `blocks` or `flatten`.
    pub(crate) design: String,
    pub(crate) dimension: String,
    pub(crate) from: [i32; 3],
    pub(crate) to: [i32; 3],
    pub(crate) blocks: u32,
    /// Whether its latest change was seen through.
    pub(crate) finished: bool,
    /// A digest of the call that began its latest change, by which the same call resumes it.
    pub(crate) request: String,
    /// Under this name, forgetting the player erases the record.
    pub(crate) caller: Patron,
}

/// Who asked for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Patron {
    player: Option<String>,
    pub(crate) role: Role,
    reach: Reach,
    bot: String,
}

impl Patron {
    pub(crate) fn new(caller: &Caller, bot: &str) -> Self {
        Self { player: caller.player.clone(), role: caller.role, reach: caller.audience().reach, bot: bot.into() }
    }

    pub(crate) fn audience(&self) -> Audience {
        Audience { reach: self.reach, player: self.player.clone(), bot: Some(self.bot.clone()) }
    }
}

impl Structure {
    pub(crate) fn bounds(&self) -> (BlockPos, BlockPos) {
        let cell = |[x, y, z]: [i32; 3]| BlockPos::new(x, y, z);
        (cell(self.from), cell(self.to))
    }

    pub(crate) fn measure(&mut self, history: &History) {
        let cells = history.0.iter().flatten().map(|change| change.piece.cell);
        let (low, high) = bounds_of(cells).unwrap_or_default();
        self.from = [low.x, low.y, low.z];
        self.to = [high.x, high.y, high.z];
        self.blocks = history.standing().iter().filter(|change| change.piece.items() > 0).count() as u32;
    }
}

/// One cell that a build was to change.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub(crate) piece: Piece,
    /// The state that was there, by name, since the game renumbers states in each version.
    pub(crate) before: Arc<str>,
}

/// The changes that these pieces would make now.
pub(crate) fn changes(pieces: &[Piece], terrain: &Terrain) -> Vec<Change> {
    let mut names = FxHashMap::default();
    let change = |piece: &Piece| {
        let state = terrain.at(piece.cell).state;
        let before: &Arc<str> = names.entry(state).or_insert_with(|| states::text_of(state).into());
        Change { piece: piece.clone(), before: before.clone() }
    };
    pieces.iter().filter(|piece| !piece.is_done(terrain)).map(change).collect()
}

/// The build itself, and then each rebuilding.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct History(pub(crate) Vec<Vec<Change>>);

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredHistory {
    version: u32,
    /// Each kind of change: the block wanted, its part, and the block before.
    kinds: Vec<(String, Option<String>, String)>,
    /// For each step, x, y, z and the kind of each change, as numbers between spaces.
    steps: Vec<String>,
}

impl History {
    /// All its steps as one: the latest piece for each cell, with what stood there before the first.
    pub(crate) fn standing(&self) -> Vec<Change> {
        let mut places = FxHashMap::default();
        let mut merged: Vec<Change> = Vec::new();
        for change in self.0.iter().flatten() {
            match *places.entry(change.piece.cell).or_insert(merged.len()) {
                place if place < merged.len() => merged[place].piece = change.piece.clone(),
                _ => merged.push(change.clone()),
            }
        }
        merged
    }

    pub(crate) fn to_stored(&self) -> StoredHistory {
        let mut stored = StoredHistory { version: VERSION, kinds: Vec::new(), steps: Vec::new() };
        let mut places = FxHashMap::default();
        for step in &self.0 {
            let mut numbers = String::new();
            for Change { piece, before } in step {
                let kind = places.entry((piece.kind, &piece.properties, &piece.part, before)).or_insert_with(|| {
                    stored.kinds.push((piece.text(), piece.part.as_deref().map(Into::into), before.to_string()));
                    stored.kinds.len() - 1
                });
                let _ = write!(numbers, "{} {} {} {kind} ", piece.cell.x, piece.cell.y, piece.cell.z);
            }
            stored.steps.push(numbers.trim_end().into());
        }
        stored
    }

    /// The error completes "It cannot be read: …".
    pub(crate) fn from_stored(stored: StoredHistory) -> Result<Self, String> {
        if stored.version > VERSION {
            return Err("it was written by a newer echo-loop".into());
        }
        let mut kinds = Vec::new();
        for (block, part, before) in stored.kinds {
            let piece =
                Piece::exact(BlockPos::default(), &block).ok_or(format!("it names an unknown block, {block:.40}"))?;
            kinds.push(Change { piece: Piece { part: part.map(Into::into), ..piece }, before: before.into() });
        }
        let step = |text: &String| {
            let numbers: Vec<i32> = text.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
            let change = |numbers: &[i32]| {
                let &[x, y, z, kind] = numbers else { return None };
                let kind = kinds.get(kind as usize)?;
                Some(Change { piece: kind.piece.at(BlockPos::new(x, y, z)), before: kind.before.clone() })
            };
            numbers.chunks(4).map(change).collect::<Option<Vec<_>>>()
        };
        stored.steps.iter().map(step).collect::<Option<_>>().map(Self).ok_or("its list of blocks is damaged".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRUCTURE_1: &str = r#"{"version":1,"id":3,"name":"hut","design":"hut","dimension":"overworld","from":[1,64,-2],"to":[2,64,-2],"blocks":2,"finished":true,"request":"9f","caller":{"player":"Sam","role":"owner","reach":"trusted","bot":"Echo"}}"#;
    const HISTORY_1: &str = r#"{"version":1,"kinds":[["oak_stairs[facing=east]","roof","air"],["glass",null,"grass_block[snowy=false]"],["stone_stairs[facing=east]","roof","oak_stairs[facing=east]"]],"steps":["1 64 -2 0 2 64 -2 1","1 64 -2 2"]}"#;

    #[test]
    fn format_1_opens_whole_and_is_written_back_unchanged() {
        let mut structure: Structure = serde_json::from_str(STRUCTURE_1).unwrap();
        let history = History::from_stored(serde_json::from_str(HISTORY_1).unwrap()).unwrap();
        structure.measure(&history);
        assert_eq!(serde_json::to_string(&structure).unwrap(), STRUCTURE_1);
        assert_eq!(serde_json::to_string(&history.to_stored()).unwrap(), HISTORY_1);
        let standing = history.standing();
        assert_eq!((standing[0].piece.block, &*standing[0].before), ("stone_stairs", "air"));
    }
}
