//! Replaces a world's oldest episodes with summaries.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use echo_tools::Summarizer;
use tokio::time::Instant;

use crate::{
    Error, Kind, Record, Result, Table,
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

impl Shared {
    /// Makes at most one summary, in the background. Only new episodes call this, so an idle bot calls no model.
    pub(crate) fn condense_soon(self: &Arc<Self>, world: &str) {
        let Some(summarizer) = self.summarizer.read().clone().filter(|_| self.config.condense) else { return };
        let (shared, world) = (self.clone(), world.to_owned());
        tokio::spawn(self.closing.clone().run_until_cancelled_owned(async move {
            let Ok(mut resting_until) = shared.condensing.try_lock() else { return };
            if resting_until.is_none_or(|until| until <= Instant::now())
                && shared.condense(&*summarizer, world).await.is_err()
            {
                // The error may quote the model, and so the players.
                tracing::debug!("a summary failed, so the episodes stay as they are");
                *resting_until = Some(Instant::now() + REST_AFTER_FAILURE);
            }
        }));
    }

    async fn condense(self: &Arc<Self>, summarizer: &dyn Summarizer, world: String) -> Result<()> {
        let keep = self.config.keep_episodes;
        let episodes = self.read(move |index| due(index, &world, keep)).await?;
        let Some(last) = episodes.last() else { return Ok(()) };
        let transcript: String = episodes.iter().map(line).collect();
        let Ok(Ok(text)) =
            tokio::time::timeout(DEADLINE, summarizer.summarize(&transcript, echo_tools::Role::Guest)).await
        else {
            return Err(Error::Failed("The model gave no summary.".into()));
        };
        let people: BTreeSet<_> = episodes.iter().flat_map(|it| it.present.iter().chain(&it.player)).collect();
        let summary = Record {
            id: new_id(),
            time: last.time,
            world: last.world.clone(),
            private: last.private,
            player: last.player.clone().filter(|_| last.private),
            importance: episodes.iter().map(|it| it.importance).fold(0.5, f64::max),
            present: people.into_iter().cloned().collect(),
            kind: Some(Kind::Summary),
            ..Record::new(Table::Episodes, first_chars(&text, MAX_SUMMARY_CHARS))
        };
        let summary = summary.valid()?;
        self.write(Old::Lingers, move |index| {
            // What was forgotten or edited meanwhile must not come back in a summary.
            if !episodes.iter().all(|episode| index.get(&episode.id).is_some_and(|row| row.record == *episode)) {
                return Ok((Vec::new(), ()));
            }
            let removals = episodes.iter().map(|episode| Entry::remove(&episode.id));
            Ok((removals.chain([Entry::put(summary, None)]).collect(), ()))
        })
        .await
    }
}

fn line(episode: &Record) -> String {
    format!("{} {}\n", episode.time.format("%F %R"), first_chars(&episode.text, MAX_EPISODE_CHARS))
}

/// The oldest full batch that has one audience, so that a whisper never enters a public summary.
fn due(index: &Index, world: &str, keep: usize) -> Vec<Record> {
    if index.count(Table::Episodes) < keep.saturating_add(BATCH) {
        return Vec::new();
    }
    let is_turn = |it: &&Record| it.table == Table::Episodes && it.kind.is_none() && it.world.as_deref() == Some(world);
    let turns: Vec<_> = index.oldest_first().map(|row| &row.record).filter(is_turn).collect();
    let mut batches = std::collections::HashMap::<_, Vec<&Record>>::new();
    for turn in &turns[..turns.len().saturating_sub(keep)] {
        let batch = batches.entry(turn.private.then(|| turn.player.as_deref().map(str::to_lowercase))).or_default();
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
