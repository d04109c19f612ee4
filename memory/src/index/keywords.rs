//! BM25 over an inverted index.

use std::collections::HashMap;

use rustc_hash::FxHashMap;

use super::{
    Slot,
    words::{Asking, asking, for_each_word, query_terms, stem},
};
use crate::Record;

const K1: f32 = 1.2;
/// Below the usual 0.75, since a longer chat line says more rather than the same at length.
const B: f32 = 0.2;

/// Stemming is most of the cost of indexing, so a batch of rows stems each word once.
pub(super) type Stems = FxHashMap<String, String>;

#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    /// In terms.
    pub(super) length: u32,
    pub(super) asking: Asking,
}

/// One term of a query.
pub(super) struct Term {
    pub(super) rarity: f32,
    /// The rows that hold it, each with its score.
    pub(super) hits: Vec<(Slot, f32)>,
}

#[derive(Default)]
pub(super) struct Keywords {
    /// For each term, the rows that hold it and how often, in slot order.
    postings: HashMap<Box<str>, Vec<(Slot, u32)>>,
    shapes: Vec<Shape>,
    total_length: u64,
    rows: usize,
}

fn for_each_term(record: &Record, stems: &mut Stems, mut each: impl FnMut(&str)) {
    let mut stemmed = |word: &str| match stems.get(word) {
        Some(term) => each(term),
        None => each(stems.entry(word.to_owned()).or_insert(stem(word))),
    };
    for_each_word(&record.text, &mut stemmed);
    // "My favourite colour" does not name its player, and a chat line already does.
    if let Some(player) = record.player.as_ref().filter(|player| !record.text.contains(*player)) {
        for_each_word(player, &mut stemmed);
    }
}

impl Keywords {
    pub(super) fn add(&mut self, slot: Slot, record: &Record, stems: &mut Stems) {
        let mut length = 0;
        for_each_term(record, stems, |term| {
            length += 1;
            let Some(rows) = self.postings.get_mut(term) else {
                self.postings.insert(term.into(), vec![(slot, 1)]);
                return;
            };
            match rows.last() {
                Some((last, _)) if *last < slot => rows.push((slot, 1)),
                _ => match rows.binary_search_by_key(&slot, |(slot, _)| *slot) {
                    Ok(at) => rows[at].1 += 1,
                    Err(at) => rows.insert(at, (slot, 1)),
                },
            }
        });
        self.shapes.resize(self.shapes.len().max(slot + 1), Shape::default());
        self.shapes[slot] = Shape { length, asking: asking(&record.text) };
        self.total_length += u64::from(length);
        self.rows += 1;
    }

    pub(super) fn remove(&mut self, slot: Slot, record: &Record, stems: &mut Stems) {
        for_each_term(record, stems, |term| {
            let Some(rows) = self.postings.get_mut(term) else { return };
            if let Ok(at) = rows.binary_search_by_key(&slot, |(slot, _)| *slot) {
                rows.remove(at);
            }
            if rows.is_empty() {
                self.postings.remove(term);
            }
        });
        self.total_length -= u64::from(self.shapes[slot].length);
        self.rows -= 1;
    }

    pub(super) fn shape(&self, slot: Slot) -> Shape {
        self.shapes[slot]
    }

    pub(super) fn usual_length(&self) -> f32 {
        (self.total_length as f32 / self.rows as f32).max(1.0)
    }

    /// How rare the rarest word of a text is, from 0 to 1. A line of everyday words says little.
    pub(super) fn novelty(&self, text: &str, stems: &mut Stems) -> f32 {
        let mut fewest = self.rows;
        for_each_word(text, |word| {
            let term = stems.entry(word.to_owned()).or_insert_with(|| stem(word));
            fewest = fewest.min(self.postings.get(term.as_str()).map_or(self.rows, Vec::len));
        });
        self.rarity(fewest) / self.rarity(1)
    }

    /// Of a term that this many rows hold.
    fn rarity(&self, rows: usize) -> f32 {
        ((self.rows.saturating_sub(rows) as f32 + 0.5) / (rows as f32 + 0.5)).ln_1p()
    }

    pub(super) fn terms(&self, query: &str) -> Vec<Term> {
        let usual_length = self.usual_length();
        let term = |term: &String| {
            let rows = self.postings.get(term.as_str()).map_or(&[][..], Vec::as_slice);
            let rarity = self.rarity(rows.len());
            let hit = |&(slot, count): &(Slot, u32)| {
                let damping = K1 * (1.0 - B + B * self.shapes[slot].length as f32 / usual_length);
                (slot, rarity * count as f32 * (K1 + 1.0) / (count as f32 + damping))
            };
            Term { rarity, hits: rows.iter().map(hit).collect() }
        };
        query_terms(query).iter().map(term).collect()
    }
}
