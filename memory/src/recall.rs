//! A search, from the words of a query to its rows.

use std::{sync::Arc, time::Duration};

use crate::{Error, Ranking, Record, Result, embed, index::Query, record::first_chars, store::Shared};

const MAX_QUERY_CHARS: usize = 2000;
/// A model that was unloaded while idle is waited for, or unloading it would cost recall.
const RELOAD_WAIT: Duration = Duration::from_secs(20);

impl Shared {
    /// Falls back to keywords when the query's vector takes longer than `patience`.
    pub(crate) async fn search(
        self: &Arc<Self>,
        text: &str,
        ranking: Ranking,
        limit: usize,
        patience: Duration,
        admits: impl Fn(&Record) -> bool + Send + 'static,
    ) -> Result<Vec<Record>> {
        let text = first_chars(text.trim(), MAX_QUERY_CHARS).to_owned();
        if text.is_empty() {
            return Err(Error::Invalid("The query is empty. Give some words to search for.".into()));
        }
        if limit == 0 || self.read(|index| index.oldest_first().next().is_none()).await? {
            return Ok(Vec::new());
        }
        // To the English model, all text in a script that it cannot read looks alike.
        let is_unreadable =
            self.config.embeddings == crate::Embeddings::English && embed::is_beyond_english_model(&text);
        let wants_vector = match ranking {
            Ranking::Hybrid => self.embedder.is_on() && !is_unreadable,
            Ranking::Keyword => false,
            Ranking::Vector => true,
        };
        let mut vector = None;
        if wants_vector {
            let patience = if self.embedder.is_at_hand() { patience.max(RELOAD_WAIT) } else { patience };
            match tokio::time::timeout(patience, self.embedder.vectors(&[&text])).await {
                Ok(Ok(mut vectors)) => vector = vectors.pop(),
                Ok(Err(error)) if ranking == Ranking::Vector => return Err(error),
                Ok(Err(error)) => self.notice(format!("{error} Until then, recall is by keyword.")),
                Err(_) => tracing::debug!("the query's vector is late, so this recall is by keyword"),
            }
        }
        self.read(move |index| {
            index.search(&Query { text: &text, vector: vector.as_ref(), ranking, limit, admits: &admits })
        })
        .await
    }
}
