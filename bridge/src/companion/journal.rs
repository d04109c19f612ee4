//! Writes what happens to episodic memory, in batches.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_tools::{Caller, Episode, Eraser, Memory, Recalled, ToolError};
use parking_lot::Mutex;
use tokio::sync::Notify;

/// A burst of chat becomes one write.
const GATHER: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_secs(30);
/// Bounds what waits while the disk is full.
const MOST_WAITING: usize = 5000;

pub(crate) struct Journal {
    memory: Arc<dyn Memory>,
    waiting: Mutex<Vec<Episode>>,
    arrived: Notify,
    writing: tokio::sync::Mutex<()>,
}

impl Journal {
    pub(crate) fn new(memory: Arc<dyn Memory>) -> Self {
        Self { memory, waiting: Mutex::default(), arrived: Notify::new(), writing: Default::default() }
    }

    pub(crate) fn note(&self, episode: Episode) {
        let mut waiting = self.waiting.lock();
        if waiting.len() < MOST_WAITING {
            waiting.push(episode);
        }
        self.arrived.notify_one();
    }

    pub(crate) async fn keep_writing(&self) {
        loop {
            self.arrived.notified().await;
            tokio::time::sleep(GATHER).await;
            while !self.flush().await {
                tokio::time::sleep(RETRY).await;
            }
        }
    }

    pub(crate) async fn erase(&self, eraser: &Eraser) {
        let _alone = self.writing.lock().await;
        self.waiting.lock().retain(|episode| !eraser.reaches(&episode.audience, &episode.text));
    }

    /// False if the write failed. Its episodes then wait for the next one.
    pub(crate) async fn flush(&self) -> bool {
        let _alone = self.writing.lock().await;
        let episodes = self.waiting.lock().clone();
        let count = episodes.len();
        if count > 0
            && let Err(error) = self.memory.record(episodes).await
        {
            tracing::warn!("{count} episodes wait to be stored. {error}");
            return false;
        }
        self.waiting.lock().drain(..count);
        true
    }
}

/// Memory as the agent loop has it, so that a turn's episode also outlasts a full disk and is found by an erasure.
#[async_trait]
impl Memory for Journal {
    async fn recall(&self, viewer: &Caller, query: &str, limit: usize) -> Result<Vec<Recalled>, ToolError> {
        self.memory.recall(viewer, query, limit).await
    }

    async fn record(&self, episodes: Vec<Episode>) -> Result<(), ToolError> {
        episodes.into_iter().for_each(|episode| self.note(episode));
        Ok(())
    }

    async fn learn(&self, caller: &Caller, lesson: &str) -> Result<(), ToolError> {
        self.memory.learn(caller, lesson).await
    }
}
