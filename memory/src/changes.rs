//! The ways in which rows change: remembering, recording, editing and forgetting.

use std::{collections::HashSet, sync::Arc};

use echo_tools::Caller;

use crate::{
    Error, Forgotten, Kind, Record, Result, Table,
    access::Old,
    correction::{Relation, Statement},
    database::Entry,
    index::{Index, Row, words::mentions},
    record::{first_chars, new_id, same_name},
    rights,
    store::Shared,
};

/// What a fact gains each time that it is said again.
const RESTATED_IMPORTANCE: f64 = 0.1;

impl Shared {
    /// Stores a fact, merging it into one that it restates and superseding those that it corrects.
    pub(crate) async fn remember(
        self: &Arc<Self>,
        fact: Record,
        replaces: Option<String>,
        caller: Caller,
    ) -> Result<Record> {
        let mut fact = Record { id: new_id(), ..fact }.valid()?;
        let vector = self.vectors_if_quick(std::slice::from_ref(&fact)).await.pop().flatten();
        self.write(Old::Lingers, move |index| {
            let mut corrected = Vec::new();
            if let Some(id) = replaces {
                let old = rights::find(index, &id, fact.world.as_deref(), &caller)?;
                if old.record.table != Table::Facts {
                    return Err(Error::Invalid(format!("{id} is not a fact. Leave `replaces` out.")));
                }
                rights::check_may_change(&caller, &old.record)?;
                fact.private |= old.record.private;
                corrected.push(old);
            }
            let statement = Statement::new(&fact.text);
            let peers: Vec<_> = index.table(Table::Facts).filter(|old| is_peer(&fact, &old.record)).collect();
            for old in peers {
                match statement.relation_to(&Statement::new(&old.record.text)) {
                    _ if corrected.iter().any(|known| known.record.id == old.record.id) => {}
                    relation if relation == Relation::Restates || old.record.text == fact.text => {
                        fact.id = old.record.id.clone();
                        fact.importance = (old.record.importance.max(fact.importance) + RESTATED_IMPORTANCE).min(1.0);
                        fact.source = old.record.source.clone();
                        fact.data = old.record.data.clone();
                    }
                    Relation::Corrects => corrected.push(old),
                    _ => {}
                }
            }
            let fact = fact.valid()?;
            let supersede = |old: &&Row| old.amended(|old| old.superseded_by = Some(fact.id.clone()));
            let mut entries: Vec<_> = corrected.iter().map(supersede).collect();
            entries.push(Entry::put(fact.clone(), vector));
            Ok((entries, fact))
        })
        .await
    }

    /// Stores new rows in one write.
    pub(crate) async fn insert(self: &Arc<Self>, records: Vec<Record>) -> Result<()> {
        let records = records.into_iter().map(|record| Record { id: new_id(), ..record }.valid());
        let records = records.collect::<Result<Vec<_>>>()?;
        let vectors = self.vectors_if_quick(&records).await;
        let entries = records.into_iter().zip(vectors).map(|(record, vector)| Entry::put(record, vector)).collect();
        self.write(Old::Lingers, |_| Ok((entries, ()))).await
    }

    pub(crate) async fn edit(self: &Arc<Self>, id: String, text: String) -> Result<Record> {
        let edited = Record::new(Table::Facts, text).valid()?;
        let vector = self.vectors_if_quick(std::slice::from_ref(&edited)).await.pop().flatten();
        self.write(Old::IsErased, move |index| {
            let old = &rights::find(index, &id, None, &Caller::console())?.record;
            if old.name().is_some() {
                return Err(Error::Invalid("Only a fact or an episode can be edited. Save it again instead.".into()));
            }
            let record = Record { text: edited.text, ..old.clone() };
            Ok((vec![Entry::put(record.clone(), vector)], record))
        })
        .await
    }

    /// Erases a row, with the earlier facts that it corrected.
    pub(crate) async fn forget(self: &Arc<Self>, id: String) -> Result<Forgotten> {
        self.write(Old::IsErased, move |index| {
            let row = rights::find(index, &id, None, &Caller::console())?;
            let ids = with_earlier_versions(index, &row.record.id);
            Ok((ids.iter().copied().map(Entry::remove).collect(), Forgotten { forgotten: ids.len() }))
        })
        .await
    }

    /// Erases what a player said and what names them, and takes them out of who was there.
    pub(crate) async fn forget_player(self: &Arc<Self>, player: &str) -> Result<Forgotten> {
        let player = player.trim().to_owned();
        if player.is_empty() {
            return Err(Error::Invalid("The player's name is empty. Give the name to forget.".into()));
        }
        self.write(Old::IsErased, move |index| {
            let (mut entries, mut forgotten) = (Vec::new(), 0);
            for row in index.oldest_first() {
                let was_there = row.record.present.iter().any(|name| same_name(name, &player));
                // A summary may tell of someone without their name.
                if is_about(&row.record, &player) || (was_there && row.record.kind == Some(Kind::Summary)) {
                    entries.push(Entry::remove(&row.record.id));
                    forgotten += 1;
                } else if was_there {
                    entries.push(row.amended(|record| record.present.retain(|name| !same_name(name, &player))));
                }
            }
            Ok((entries, Forgotten { forgotten }))
        })
        .await
    }
}

/// Only a player's own current facts merge or give way: "my house" is another house for each of them.
fn is_peer(new: &Record, old: &Record) -> bool {
    let same_player = match (&new.player, &old.player) {
        (Some(a), Some(b)) => same_name(a, b),
        (a, b) => a == b,
    };
    same_player
        && old.superseded_by.is_none()
        && (&new.world, new.private, new.kind) == (&old.world, old.private, old.kind)
        && old.text.len() <= 2 * new.text.len() + 100
}

fn is_about(record: &Record, player: &str) -> bool {
    fn names(value: &serde_json::Value, player: &str) -> bool {
        match value {
            serde_json::Value::String(text) => mentions(text, player),
            serde_json::Value::Array(items) => items.iter().any(|item| names(item, player)),
            serde_json::Value::Object(fields) => fields.values().any(|field| names(field, player)),
            _ => false,
        }
    }
    record.player.as_ref().is_some_and(|own| same_name(own, player))
        || mentions(&record.text, player)
        || record.data.iter().flat_map(|data| data.values()).any(|value| names(value, player))
}

fn with_earlier_versions<'a>(index: &'a Index, id: &'a str) -> HashSet<&'a str> {
    let superseded: Vec<_> = index
        .table(Table::Facts)
        .filter_map(|row| Some((&*row.record.id, row.record.superseded_by.as_deref()?)))
        .collect();
    let (mut ids, mut unvisited) = (HashSet::from([id]), vec![id]);
    while let Some(newer) = unvisited.pop() {
        unvisited.extend(superseded.iter().filter(|(old, by)| *by == newer && ids.insert(old)).map(|(old, _)| old));
    }
    ids
}

/// Fit for a sentence.
pub(crate) fn quoted(text: &str) -> String {
    let start = first_chars(text, 80);
    format!("\"{start}{}\"", if start.len() < text.len() { "…" } else { "" })
}
