//! The current rows, in RAM. No index of them is ever written, so none can leak or outlive a forgotten row.

mod keywords;
pub(crate) mod period;
mod rank;
pub(crate) mod replies;
pub(crate) mod words;

use std::{
    collections::{BTreeSet, HashMap},
    sync::OnceLock,
};

use keywords::{Keywords, Stems};
pub(crate) use rank::Query;

use crate::{Counts, Record, Table, database::Entry};

/// A row's place in the index. It stays the same until the row is removed.
pub(crate) type Slot = usize;

/// The entry that counts for its id.
pub(crate) type Row = Entry;

impl Row {
    /// A change that keeps the text, and so the vector.
    pub(crate) fn amended(&self, amend: impl FnOnce(&mut Record)) -> Entry {
        let mut record = Record::clone(&self.record);
        amend(&mut record);
        Entry::put(record, self.vector.clone())
    }
}

#[derive(Default)]
pub(crate) struct Index {
    slots: Vec<Option<Row>>,
    by_id: HashMap<Box<str>, Slot>,
    by_time: BTreeSet<(i64, Slot)>,
    by_table: [BTreeSet<Slot>; Table::ALL.len()],
    without_vector: BTreeSet<Slot>,
    /// Built by the first search, since listing and writing do without it.
    keywords: OnceLock<Keywords>,
}

impl Index {
    /// Answers with the `seq` of each entry that no longer counts.
    pub(crate) fn apply(&mut self, entries: Vec<Entry>) -> Vec<u64> {
        let (mut dead, mut stems) = (Vec::new(), Stems::default());
        for Entry { seq, record, vector, is_removal } in entries {
            let known = self.by_id.remove(record.id.as_str());
            let slot = known.unwrap_or(self.slots.len());
            let old = known.and_then(|slot| self.take(slot));
            dead.extend(old.as_ref().map(|old| old.seq));
            let old = old.map(|old| old.record);
            let new = (!is_removal).then_some(record);
            let [old_words, new_words] = [&old, &new].map(|row| row.as_ref().map(|row| (&row.text, &row.player)));
            if let Some(keywords) = self.keywords.get_mut().filter(|_| old_words != new_words) {
                old.iter().for_each(|old| keywords.remove(slot, old, &mut stems));
                new.iter().for_each(|new| keywords.add(slot, new, &mut stems));
            }
            match new {
                Some(record) => self.put(slot, Row { seq, record, vector, is_removal }),
                None => dead.push(seq),
            }
        }
        dead
    }

    /// In RAM only, before the table is written afresh.
    pub(crate) fn drop_rows(&mut self, records: &[Record]) {
        self.apply(records.iter().map(|record| Entry::remove(&record.id)).collect());
    }

    fn take(&mut self, slot: Slot) -> Option<Row> {
        let row = self.slots[slot].take()?;
        self.by_time.remove(&(row.record.time.timestamp_micros(), slot));
        self.by_table[row.record.table as usize].remove(&slot);
        self.without_vector.remove(&slot);
        Some(row)
    }

    fn put(&mut self, slot: Slot, row: Row) {
        self.by_id.insert(row.record.id.as_str().into(), slot);
        self.by_time.insert((row.record.time.timestamp_micros(), slot));
        self.by_table[row.record.table as usize].insert(slot);
        if row.vector.is_none() {
            self.without_vector.insert(slot);
        }
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        self.slots[slot] = Some(row);
    }

    fn row(&self, slot: Slot) -> Option<&Row> {
        self.slots[slot].as_ref()
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Row> {
        self.row(*self.by_id.get(id)?)
    }

    /// In the order of storing, from `first` on.
    pub(crate) fn rows_from(&self, first: Slot) -> impl Iterator<Item = (Slot, &Row)> {
        self.slots.iter().enumerate().skip(first).filter_map(|(slot, row)| Some((slot, row.as_ref()?)))
    }

    pub(crate) fn oldest_first(&self) -> impl DoubleEndedIterator<Item = &Row> {
        self.by_time.iter().filter_map(|(_, slot)| self.row(*slot))
    }

    pub(crate) fn table(&self, table: Table) -> impl Iterator<Item = &Row> {
        self.by_table[table as usize].iter().filter_map(|slot| self.row(*slot))
    }

    pub(crate) fn counts(&self) -> Counts {
        let [episodes, facts, places, skills] = Table::ALL.map(|table| self.by_table[table as usize].len());
        Counts { episodes, facts, places, skills }
    }

    /// Newest first, since those are asked for soonest.
    pub(crate) fn without_vector(&self) -> impl Iterator<Item = &Row> {
        self.without_vector.iter().rev().filter_map(|slot| self.row(*slot))
    }

    pub(crate) fn count_without_vector(&self) -> usize {
        self.without_vector.len()
    }

    pub(crate) fn prepare_search(&self) {
        self.keywords();
    }

    fn keywords(&self) -> &Keywords {
        self.keywords.get_or_init(|| {
            let (mut keywords, mut stems) = (Keywords::default(), Stems::default());
            self.rows_from(0).for_each(|(slot, row)| keywords.add(slot, &row.record, &mut stems));
            keywords
        })
    }
}
