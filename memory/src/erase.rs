//! Erasure: of a row with the lines that it came from, or of a player. The rest of the process is told of each.

use std::{collections::HashSet, sync::Arc};

use chrono::TimeDelta;
use echo_tools::{Caller, Erasure, Role};

use crate::{
    Error, Forgotten, Kind, Preview, Record, Result, Table,
    access::Old,
    database::Entry,
    index::{
        Index, Row,
        words::{count_words, query_terms},
    },
    mention::{Mention, Name},
    record::same_name,
    rights, state,
    store::Shared,
};

/// A line is stored within this time of the fact that it asked for, on either side.
const SAME_TURN: TimeDelta = TimeDelta::minutes(15);
/// A shorter text is found in many lines that have nothing to do with it.
const FEWEST_TELLING_WORDS: usize = 3;
/// A nearby line by the same player with this share of a fact's words is the one that a model reworded.
const REWORDED_SHARE: f32 = 0.7;
const PREVIEWED_ROWS: usize = 20;

impl Shared {
    /// Replaces a row's text. The old text goes as in [`Self::forget`].
    pub(crate) async fn edit(self: &Arc<Self>, id: String, text: String) -> Result<Record> {
        let edited = Record::new(Table::Facts, text).valid()?;
        let vector = self.vectors_if_quick(std::slice::from_ref(&edited)).await.pop().flatten();
        self.erase(move |index| {
            let caller = Caller::console();
            let old = rights::find(index, &id, None, &caller)?;
            if old.record.name().is_some() {
                return Err(Error::Invalid("Only a fact or an episode can be edited. Save it again instead.".into()));
            }
            let record = Record { text: edited.text, request: None, ..Record::clone(&old.record) };
            let mut rows = vec![old];
            if record.text != old.record.text {
                rows.extend(traces_of(index, &rows, &caller));
            }
            let mut entries = removals(index, &rows);
            entries.retain(|entry| entry.record.id != record.id);
            entries.push(Entry::put(record.clone(), vector));
            Ok((entries, erasure_of(&rows, &caller), record))
        })
        .await
    }

    /// Erases a row, the earlier facts that it corrected, and the lines that they came from or were repeated in.
    pub(crate) async fn forget(self: &Arc<Self>, id: String, caller: Caller) -> Result<Forgotten> {
        self.erase(move |index| {
            let mut rows = with_earlier_versions(index, rights::find(index, &id, None, &caller)?);
            rows.extend(traces_of(index, &rows, &caller));
            Ok((removals(index, &rows), erasure_of(&rows, &caller), Forgotten { forgotten: rows.len() }))
        })
        .await
    }

    /// Erases what a player said and what names them, and takes them out of the rows that stay.
    pub(crate) async fn forget_player(self: &Arc<Self>, player: &str) -> Result<Forgotten> {
        let player = checked_name(player)?;
        self.erase(move |index| {
            let sorted = sort_rows(index, &player);
            let mut entries: Vec<_> = sorted.touched.iter().map(|row| without_player(row, &player)).collect();
            entries.extend(removals(index, &sorted.erased));
            let facts = sorted.erased.iter().filter(|row| row.record.table == Table::Facts);
            let texts = facts.map(|row| row.record.text.clone()).filter(|text| is_telling(text)).collect();
            Ok((
                entries,
                Erasure { player: Some(player), texts, only_of: None },
                Forgotten { forgotten: sorted.erased.len() },
            ))
        })
        .await
    }

    pub(crate) async fn preview_forget_player(self: &Arc<Self>, player: &str) -> Result<Preview> {
        let player = checked_name(player)?;
        self.settle().await;
        self.read(move |index| {
            let sorted = sort_rows(index, &player);
            // Chat is most of it, and what surprises least.
            let newest = |rows: &[&Row]| {
                let mut rows: Vec<_> = rows.iter().rev().map(|row| &*row.record).collect();
                rows.sort_by_key(|record| (record.table == Table::Episodes, record.is_by(&player)));
                rows.into_iter().take(PREVIEWED_ROWS).cloned().collect()
            };
            Preview {
                total_erased: sorted.erased.len(),
                erased: newest(&sorted.erased),
                total_kept: sorted.kept.len(),
                kept: newest(&sorted.kept),
            }
        })
        .await
    }

    pub(crate) async fn settle(&self) {
        let forgetful = self.forgetful.read().clone();
        if let Some(forgetful) = forgetful {
            forgetful.settle().await;
        }
    }

    async fn erase<T: Send + 'static>(
        self: &Arc<Self>,
        plan: impl FnOnce(&Index) -> Result<(Vec<Entry>, Erasure, T)> + Send + 'static,
    ) -> Result<T> {
        let shared = self.clone();
        // Once the rows are gone their copies must go too, whether or not the caller still waits.
        tokio::spawn(async move {
            shared.settle().await;
            let (announce, mut announced) = tokio::sync::oneshot::channel();
            let write = shared.write(Old::IsErased, |index| {
                let (entries, erasure, answer) = plan(index)?;
                let _ = announce.send(erasure);
                Ok((entries, answer))
            });
            let outcome = write.await;
            if let Ok(erasure) = announced.try_recv() {
                let forgetful = shared.forgetful.read().clone();
                if let Some(forgetful) = forgetful {
                    forgetful.erase(&erasure).await;
                }
                let erased = shared.vault.run(move |vault| state::erase(vault, &erasure.eraser())).await;
                return outcome.and_then(|answer| erased.map(|()| answer));
            }
            outcome
        })
        .await?
    }
}

fn checked_name(player: &str) -> Result<String> {
    match player.trim() {
        "" => Err(Error::Invalid("The player's name is empty. Give the name to forget.".into())),
        player => Ok(player.into()),
    }
}

fn is_telling(text: &str) -> bool {
    count_words(text) >= FEWEST_TELLING_WORDS
}

/// A row's words, and those of the lines that asked for it.
fn texts_of(record: &Record) -> impl Iterator<Item = &str> {
    [record.chat_words().unwrap_or(&record.text)].into_iter().chain(record.request.iter().flat_map(|it| it.lines()))
}

/// Only an owner can have a word or two scrubbed from everyone's lines.
fn erasure_of(rows: &[&Row], caller: &Caller) -> Erasure {
    let is_scrubbed = |text: &&str| is_telling(text) || caller.role == Role::Owner;
    let texts = rows.iter().flat_map(|row| texts_of(&row.record)).filter(is_scrubbed);
    let only_of = (caller.role < Role::Owner).then(|| caller.name().to_owned());
    Erasure { player: None, texts: texts.map(str::to_owned).collect(), only_of }
}

/// The other episodes that hold the words of these rows, and the summaries of any of them.
fn traces_of<'a>(index: &'a Index, rows: &[&'a Row], caller: &Caller) -> Vec<&'a Row> {
    let mut seen: HashSet<_> = rows.iter().map(|row| row.record.id.as_str()).collect();
    let mut traces = Vec::new();
    for source in rows.iter().map(|row| &*row.record).filter(|source| source.kind != Some(Kind::Passage)) {
        let eraser = |texts: Vec<&str>| {
            Erasure { player: None, texts: texts.into_iter().map(Into::into).collect(), only_of: None }.eraser()
        };
        let any_words = eraser(texts_of(source).collect());
        let own_words = eraser(texts_of(source).take(1).filter(|text| is_telling(text)).collect());
        let terms = if source.table == Table::Facts { query_terms(&source.text) } else { Vec::new() };
        let is_trace = |line: &Record| {
            let is_same_player = source.player.as_deref().is_some_and(|player| line.is_by(player));
            if is_same_player && (line.time - source.time).abs() < SAME_TURN {
                return any_words.is_quoted_in(&line.text) || is_reworded(&terms, &line.text);
            }
            // Or a guest could erase what others said, by storing the same words and forgetting them.
            let may_erase = is_same_player || caller.role_with(line.bot()) == Role::Owner;
            may_erase && own_words.is_quoted_in(&line.text)
        };
        let is_in_its_world = |row: &&Row| source.world.as_deref().is_none_or(|world| row.record.is_in(world));
        let lines = index.table(Table::Episodes).filter(is_in_its_world).filter(|row| is_trace(&row.record));
        traces.extend(lines.filter(|row| seen.insert(&row.record.id)));
    }
    let erased: Vec<_> = rows.iter().chain(&traces).map(|row| &*row.record).collect();
    let summaries = index.table(Table::Episodes).filter(|row| erased.iter().any(|line| row.record.summarises(line)));
    traces.extend(summaries.filter(|row| seen.insert(&row.record.id)));
    traces
}

fn is_reworded(terms: &[String], line: &str) -> bool {
    let said = query_terms(line);
    let shared = terms.iter().filter(|term| said.contains(term)).count();
    shared >= FEWEST_TELLING_WORDS && shared as f32 >= REWORDED_SHARE * terms.len() as f32
}

/// A reply's vector is made with the line before it, so the replies to erased lines are embedded again.
fn removals(index: &Index, rows: &[&Row]) -> Vec<Entry> {
    let mut replies = index.replies_to(rows);
    replies.retain(|reply| reply.vector.is_some());
    let unembedded = replies.into_iter().map(|reply| Entry::put(Record::clone(&reply.record), None));
    unembedded.chain(rows.iter().map(|row| Entry::remove(&row.record.id))).collect()
}

fn with_earlier_versions<'a>(index: &'a Index, newest: &'a Row) -> Vec<&'a Row> {
    let mut superseded: Vec<_> = index.table(Table::Facts).filter(|row| row.record.superseded_by.is_some()).collect();
    superseded.retain(|row| row.record.id != newest.record.id);
    let mut versions = vec![newest];
    let mut visited = 0;
    while let Some(newer) = versions.get(visited).map(|row| row.record.id.clone()) {
        versions.extend(superseded.extract_if(.., |row| row.record.superseded_by.as_ref() == Some(&newer)));
        visited += 1;
    }
    versions
}

/// What forgetting a player does to the rows, oldest first.
#[derive(Default)]
struct Sorted<'a> {
    erased: Vec<&'a Row>,
    /// Protections, and rows in which the name may be an ordinary word.
    kept: Vec<&'a Row>,
    /// Rows that stay, with the player taken out of their fields.
    touched: Vec<&'a Row>,
}

fn sort_rows<'a>(index: &'a Index, player: &str) -> Sorted<'a> {
    let name = Name::as_used_in(player, index);
    let mut sorted = Sorted::default();
    for row in index.oldest_first() {
        let record = &*row.record;
        let was_there = record.present.iter().any(|name| same_name(name, player));
        let mention = name.mention_in(record);
        // A summary may tell of someone without their name.
        let is_about =
            record.is_by(player) || mention == Mention::Sure || (was_there && record.kind == Some(Kind::Summary));
        if is_about && !record.is_protection() {
            sorted.erased.push(row);
            continue;
        }
        if is_about || mention == Mention::Doubtful {
            sorted.kept.push(row);
        }
        if was_there || record.is_by(player) {
            sorted.touched.push(row);
        }
    }
    sorted
}

fn without_player(row: &Row, player: &str) -> Entry {
    row.amended(|record| {
        record.present.retain(|name| !same_name(name, player));
        if record.is_by(player) {
            record.player = None;
            record.request = None;
        }
    })
}
