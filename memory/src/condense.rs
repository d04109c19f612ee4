//! Adds summaries of a world's older episodes. The episodes stay.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use chrono::{DateTime, Utc};
use echo_tools::{Reach, Role, Summarizer};
use serde_json::json;
use tokio::time::Instant;

use crate::{
    Error, Kind, MemoryConfig, Record, Result, Table,
    access::Old,
    database::Entry,
    index::Index,
    record::{first_chars, new_id},
    store::Shared,
};

/// Episodes to a summary, and so to a model call.
const BATCH: usize = 100;
const MAX_TRANSCRIPT_BYTES: usize = 12_000;
const MAX_EPISODE_CHARS: usize = 1000;
const MAX_SUMMARY_CHARS: usize = 4000;
const DEADLINE: Duration = Duration::from_secs(180);
const REST_AFTER_FAILURE: Duration = Duration::from_secs(15 * 60);
/// The field of a summary's `data` that holds the time of its first episode. Its own time is that of its last.
const SINCE: &str = "since";

/// Episodes share a summary only if they share all of this, so that no summary widens an audience.
#[derive(PartialEq, Eq, Hash)]
struct Group<'a> {
    reach: Reach,
    whisperer: Option<&'a str>,
    bot: Option<&'a str>,
    is_guests: bool,
}

impl<'a> Group<'a> {
    fn of(record: &'a Record) -> Self {
        let whisperer = record.player.as_deref().filter(|_| record.private);
        Self { reach: record.reach(), whisperer, bot: record.bot(), is_guests: record.author() == Some(Role::Guest) }
    }
}

impl Record {
    /// Whether this is a summary that may tell of `episode`.
    pub(crate) fn summarises(&self, episode: &Record) -> bool {
        self.summarised_since().is_some_and(|since| (since..=self.time).contains(&episode.time))
            && episode.is_turn()
            && episode.world == self.world
            && Group::of(episode) == Group::of(self)
    }

    /// A summary of format 1 has none: it replaced its episodes.
    fn summarised_since(&self) -> Option<DateTime<Utc>> {
        self.data.as_ref().filter(|_| self.kind == Some(Kind::Summary))?.get(SINCE)?.as_str()?.parse().ok()
    }
}

impl Shared {
    /// Makes at most one summary, in the background. Only new episodes call this, so an idle bot calls no model.
    pub(crate) fn condense_soon(self: &Arc<Self>, world: &str, payer: Role) {
        let Some(summarizer) = self.summarizer.read().clone().filter(|_| self.config.condense) else { return };
        let shared = self.clone();
        let world = world.to_owned();
        tokio::spawn(self.closing.clone().run_until_cancelled_owned(async move {
            let Ok(mut resting_until) = shared.condensing.try_lock() else { return };
            if resting_until.get(&payer).is_none_or(|until| *until <= Instant::now())
                && shared.condense(&*summarizer, world, payer).await.is_err()
            {
                // The error may quote the model, and so the players.
                tracing::debug!("a summary failed");
                resting_until.insert(payer, Instant::now() + REST_AFTER_FAILURE);
            }
        }));
    }

    async fn condense(self: &Arc<Self>, summarizer: &dyn Summarizer, world: String, payer: Role) -> Result<()> {
        let config = self.config.clone();
        let episodes = self.read(move |index| due(index, &world, &config)).await?;
        let Some((first, last)) = episodes.first().zip(episodes.last()) else { return Ok(()) };
        let role = episodes.iter().filter_map(Record::author).min();
        let transcript: String = episodes.iter().map(line).collect();
        let asking = summarizer.summarize(&transcript, payer.min(role.unwrap_or(payer)));
        let Ok(Ok(text)) = tokio::time::timeout(DEADLINE, asking).await else {
            return Err(Error::Failed("The model gave no summary.".into()));
        };
        let people: BTreeSet<_> = episodes.iter().flat_map(|it| it.present.iter().chain(&it.player)).collect();
        let summary = Record {
            id: new_id(),
            time: last.time,
            world: last.world.clone(),
            source: last.source.clone(),
            private: last.private,
            public: last.public,
            role,
            player: last.player.clone().filter(|_| last.private),
            importance: episodes.iter().map(|it| it.importance).fold(0.5, f64::max),
            present: people.into_iter().cloned().collect(),
            kind: Some(Kind::Summary),
            data: Some(Box::new([(SINCE.to_owned(), json!(first.time))].into_iter().collect())),
            ..Record::new(Table::Episodes, first_chars(&text, MAX_SUMMARY_CHARS))
        };
        let summary = summary.valid()?;
        self.write(Old::Lingers, move |index| {
            // What was forgotten or edited meanwhile must not come back in a summary.
            let is_unchanged = |episode: &Record| index.get(&episode.id).is_some_and(|row| *row.record == *episode);
            Ok((Vec::from_iter(episodes.iter().all(is_unchanged).then(|| Entry::put(summary, None))), ()))
        })
        .await
    }
}

fn line(episode: &Record) -> String {
    format!("{} {}\n", episode.time.format("%F %R"), first_chars(&episode.text, MAX_EPISODE_CHARS))
}

/// The oldest full batch of one group that no summary covers yet.
fn due(index: &Index, world: &str, config: &MemoryConfig) -> Vec<Record> {
    if index.counts().episodes < config.keep_episodes.saturating_add(BATCH) {
        return Vec::new();
    }
    let rows = || index.oldest_first().map(|row| &*row.record).filter(|it| it.world.as_deref() == Some(world));
    let summaries = rows().filter(|record| record.summarised_since().is_some());
    let covered_until: HashMap<_, _> = summaries.map(|summary| (Group::of(summary), summary.time)).collect();
    let turns: Vec<_> = rows().filter(|record| record.is_turn()).collect();
    let mut batches = HashMap::<_, Vec<&Record>>::new();
    for turn in &turns[..turns.len().saturating_sub(config.keep_episodes)] {
        let group = Group::of(turn);
        let is_allowed = config.condense_chat || !(turn.private || turn.chat_words().is_some());
        if !is_allowed || covered_until.get(&group).is_some_and(|until| turn.time <= *until) {
            continue;
        }
        let batch = batches.entry(group).or_default();
        batch.push(turn);
        if batch.len() == BATCH {
            let mut bytes = 0;
            let fits = |turn: &&&Record| {
                bytes += line(turn).len();
                bytes <= MAX_TRANSCRIPT_BYTES
            };
            return batch.iter().take_while(fits).map(|turn| (*turn).clone()).collect();
        }
    }
    Vec::new()
}
