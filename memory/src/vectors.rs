//! Gives rows their vectors: at once when that is quick, and otherwise later.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use echo_tools::State;
use serde_json::json;

use crate::{
    Embeddings, Record, Result, SealedState,
    access::Old,
    database::Entry,
    embed::{self, Vector},
    index::{Index, replies},
    store::Shared,
};

/// How long a write waits for its vectors before it goes ahead without them.
const WRITE_PATIENCE: Duration = Duration::from_secs(1);
const MAX_ROWS_EMBEDDED_ON_WRITE: usize = 32;

impl Shared {
    /// One for each record. They are taken to follow the stored rows.
    pub(crate) async fn vectors_if_quick(self: &Arc<Self>, records: &[Record]) -> Vec<Option<Vector>> {
        self.suggest_multilingual(records).await;
        if self.embedder.is_ready()
            && records.len() <= MAX_ROWS_EMBEDDED_ON_WRITE
            && let Ok(texts) = self.texts_to_embed(records.to_vec()).await
            && let Ok(Ok(vectors)) = tokio::time::timeout(WRITE_PATIENCE, self.embedder.vectors(&texts)).await
        {
            return vectors.into_iter().map(Some).collect();
        }
        vec![None; records.len()]
    }

    async fn texts_to_embed(self: &Arc<Self>, records: Vec<Record>) -> Result<Vec<String>> {
        let look = move |index: &Index| {
            let stored = || index.oldest_first().rev().map(|row| &*row.record);
            let text = |(at, record)| replies::text_to_embed(record, records[..at].iter().rev().chain(stored()));
            records.iter().enumerate().map(text).collect()
        };
        self.read(look).await
    }

    /// Each batch is a commit of its own, so an interrupted run resumes where it stopped.
    pub(crate) async fn fill_vectors(self: &Arc<Self>) -> Result<()> {
        while self.embedder.is_on() && self.writer().await?.check_writable().is_ok() {
            let _alone = self.filling.lock().await;
            let (ids, texts): (Vec<_>, Vec<_>) = self
                .read(|index| {
                    let rows = index.without_vector().take(embed::BATCH);
                    rows.map(|row| (row.record.id.clone(), index.text_to_embed(row))).unzip()
                })
                .await?;
            if ids.is_empty() {
                break;
            }
            let vectors = self.embedder.vectors(&texts).await?;
            self.write(Old::Lingers, move |index| {
                let filled = ids.iter().zip(texts).zip(vectors).filter_map(|((id, text), vector)| {
                    let unchanged = index.get(id).filter(|row| index.text_to_embed(row) == text)?;
                    Some(Entry::put(Record::clone(&unchanged.record), Some(vector)))
                });
                Ok((filled.rev().collect(), ()))
            })
            .await?;
        }
        Ok(())
    }

    pub(crate) async fn keep_vectors_filled(self: &Arc<Self>) {
        let mut rest = embed::REST;
        while self.embedder.is_on() {
            let round = async {
                if !self.embedder.is_at_hand() {
                    // Embedding nothing fetches the model, so that it is there when a player asks.
                    self.embedder.embed::<&str>(&[]).await?;
                }
                self.fill_vectors().await
            };
            match round.await {
                Ok(()) => {
                    rest = embed::REST;
                    self.vectors_wanted.notified().await;
                }
                Err(error) => {
                    self.notice(format!("{error} Until then, recall is by keyword."));
                    tokio::time::sleep(rest).await;
                    rest = (rest * 2).min(Duration::from_secs(30 * 60));
                }
            }
        }
    }

    async fn suggest_multilingual(&self, records: &[Record]) {
        const KEY: &str = "suggested_multilingual";
        if self.config.embeddings != Embeddings::English
            || !records.iter().any(|record| embed::is_beyond_english_model(&record.text))
            || self.has_suggested_multilingual.swap(true, Ordering::Relaxed)
        {
            return;
        }
        let state = SealedState { vault: self.vault.clone(), namespace: "echo-memory".into() };
        if state.load(KEY).await == Ok(None) {
            self.notice(
                "Players write in a script that the English embedding model cannot read, so those memories are found \
                 by keyword alone. Start with `--embeddings multilingual` (a 471 MB download) to find them by meaning."
                    .into(),
            );
            // At worst, the suggestion is made again after a restart.
            let _ = state.save(KEY, Some(json!({ "version": 1 }))).await;
        }
    }
}
