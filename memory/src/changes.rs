//! The ways in which rows are added: remembering and recording.

use std::sync::Arc;

use echo_tools::{Caller, Role};

use crate::{
    Error, Record, Result, Table,
    access::Old,
    correction::{Relation, Statement},
    database::Entry,
    index::{Index, Row},
    record::{first_chars, new_id, same_name},
    rights,
    store::Shared,
};

/// What a fact gains each time that it is said again.
const RESTATED_IMPORTANCE: f64 = 0.1;
const MAX_FACTS_OF_A_GUEST: usize = 50;
const MAX_FACTS_OF_ALL_GUESTS: usize = 5000;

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
                fact.public &= !fact.private;
                corrected.push(old);
            }
            let statement = Statement::new(&fact.text);
            let unmerged_id = fact.id.clone();
            let peers: Vec<_> = index.table(Table::Facts).filter(|old| is_peer(&fact, &old.record)).collect();
            for old in peers {
                match statement.relation_to(&Statement::new(&old.record.text)) {
                    _ if corrected.iter().any(|known| known.record.id == old.record.id) => {}
                    relation if relation == Relation::Restates || old.record.text == fact.text => {
                        fact.id = old.record.id.clone();
                        fact.importance = (old.record.importance.max(fact.importance) + RESTATED_IMPORTANCE).min(1.0);
                        fact.source = old.record.source.clone();
                        fact.data = old.record.data.clone();
                        let requests: Vec<_> = fact.request.iter().chain(&old.record.request).cloned().collect();
                        fact.request = Some(requests.join("\n"));
                    }
                    Relation::Corrects => corrected.push(old),
                    _ => {}
                }
            }
            if fact.role == Some(Role::Guest) && fact.id == unmerged_id {
                check_guests_room(index, &fact)?;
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
}

fn check_guests_room(index: &Index, fact: &Record) -> Result<()> {
    let by_guests = || index.table(Table::Facts).filter(|row| row.record.role == Some(Role::Guest));
    let player = fact.player.as_deref().unwrap_or_default();
    if by_guests().filter(|row| row.record.is_by(player)).count() >= MAX_FACTS_OF_A_GUEST {
        return Err(Error::Denied(format!(
            "I keep {MAX_FACTS_OF_A_GUEST} facts for a guest. Have me forget one first."
        )));
    }
    if by_guests().count() >= MAX_FACTS_OF_ALL_GUESTS {
        return Err(Error::Denied("I have no room for more of guests' facts. Ask an owner to erase some.".into()));
    }
    Ok(())
}

/// Only a player's own current facts merge or give way: "my house" is another house for each of them.
fn is_peer(new: &Record, old: &Record) -> bool {
    let same_player = match (&new.player, &old.player) {
        (Some(a), Some(b)) => same_name(a, b),
        (a, b) => a == b,
    };
    same_player
        && old.superseded_by.is_none()
        && (&new.world, new.reach(), new.kind) == (&old.world, old.reach(), old.kind)
        && (new.role == Some(Role::Guest)) == (old.role == Some(Role::Guest))
        && old.text.len() <= 2 * new.text.len() + 100
}

/// Fit for a sentence.
pub(crate) fn quoted(text: &str) -> String {
    let start = first_chars(text, 80);
    format!("\"{}{}\"", printable(start), if start.len() < text.len() { "…" } else { "" })
}

/// With control characters spelt out, so that text from a file cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() }).collect()
}
