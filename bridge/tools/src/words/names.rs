//! What players call the game's items, blocks and mobs.
//!
//! The game's ids are made of a few hundred pieces, so a language's `names.txt` translates those. An id's name is its
//! pieces' names in a row, taking the longest piece first.

use std::{collections::HashMap, sync::LazyLock};

use crate::Language;

static CHINESE: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("../../../../locales/zh/names.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(|line| line.split(',')).filter_map(|entry| entry.trim().split_once('=')).collect()
});

impl Language {
    /// The name of an id such as `oak_log`, if the language has one.
    pub fn name_of(self, id: &str) -> Option<String> {
        let pieces = match self {
            Self::English => return Some(id.replace('_', " ")),
            Self::Chinese => &CHINESE,
        };
        if let Some(whole) = pieces.get(format!("{id}$").as_str()) {
            return Some((*whole).into());
        }
        let mut name = String::new();
        let mut rest = id;
        while !rest.is_empty() {
            let mut ends = std::iter::once(rest.len()).chain(rest.rmatch_indices('_').map(|(end, _)| end));
            let (end, piece) = ends.find_map(|end| Some((end, pieces.get(&rest[..end])?)))?;
            name.push_str(piece);
            rest = rest[end..].trim_start_matches('_');
        }
        Some(name)
    }

    /// Names each id in a phrase such as `3 coal or charcoal`.
    pub(super) fn names_in(self, phrase: &str) -> String {
        if let Some(name) = self.name_of(&phrase.replace(' ', "_")).filter(|_| self != Self::English) {
            return name;
        }
        let is_in_id = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let name = |piece: &str| {
            let id = piece.trim_end_matches(|letter| !is_in_id(letter));
            let name = self.name_of(id).filter(|_| id == id.to_lowercase());
            name.map_or(piece.into(), |name| name + &piece[id.len()..])
        };
        phrase.split_inclusive(|letter| !is_in_id(letter)).map(name).collect()
    }
}
