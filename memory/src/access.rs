//! Reading and writing rows, with the index kept in step with the disk.

use std::sync::{Arc, atomic::Ordering};

use tokio::sync::{OwnedMutexGuard, oneshot};

use crate::{
    Counts, Error, Result,
    database::{self, Database, Entry},
    index::Index,
    seal::Vault,
    store::Shared,
};

/// What becomes of the entries that a change replaces.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Old {
    /// They go with the next routine tidy.
    Lingers,
    /// They are off the disk before the change is acknowledged.
    IsErased,
}

impl Shared {
    /// The right to write, with the rows loaded.
    pub(crate) async fn writer(self: &Arc<Self>) -> Result<OwnedMutexGuard<Database>> {
        let mut database = self.database.clone().lock_owned().await;
        if self.closing.is_cancelled() {
            return Err(Error::closed());
        }
        if self.is_loaded.load(Ordering::Acquire) {
            return Ok(database);
        }
        // In a task of its own, so that a caller who stops waiting does not throw the load away.
        let shared = self.clone();
        tokio::spawn(async move {
            let entries = database.load().await?;
            shared.apply(&mut database, entries).await?;
            let expected = shared.vault.run(|vault| Ok(vault.head().rows)).await?.unwrap_or_default();
            if let Some(damage) = &mut database.damage {
                damage.has_gaps |= shared.index.read().counts().total() < expected.total();
            }
            shared.damage.lock().clone_from(&database.damage);
            shared.is_loaded.store(true, Ordering::Release);
            crate::return_free_memory();
            if database.check_writable().is_ok() {
                shared.finish_rekey().await;
            }
            shared.tidy_if_due(&mut database).await;
            Ok(database)
        })
        .await?
    }

    pub(crate) async fn finish_rekey(&self) {
        match self.vault.run(Vault::resume_rekey).await {
            Ok(None) => {}
            Ok(Some(advice)) => self.notice(format!("An interrupted rekey has been finished. {advice}")),
            Err(error) => self.notice(format!("An interrupted rekey could not be finished. {error}")),
        }
    }

    /// What to tell whoever reads the loaded rows of a damaged store.
    pub(crate) fn damage_warning(&self) -> Option<String> {
        let damage = self.damage.lock().clone()?;
        let effect = if damage.has_gaps { "some rows may be missing" } else { "every row could be read" };
        let cause = damage.findings[0].to_error(&self.vault);
        Some(format!("Memory is damaged and takes no writes, and {effect}. {cause}"))
    }

    /// For a reader that would do harm with only some of the rows.
    pub(crate) fn check_whole(&self) -> Result<()> {
        let damage = self.damage.lock().clone().filter(|damage| damage.has_gaps);
        damage.map_or(Ok(()), |damage| Err(damage.findings[0].to_error(&self.vault)))
    }

    /// Runs off the async threads, and never waits for the disk once the rows are loaded.
    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        look: impl FnOnce(&Index) -> T + Send + 'static,
    ) -> Result<T> {
        if self.closing.is_cancelled() {
            return Err(Error::closed());
        }
        if !self.is_loaded.load(Ordering::Acquire) {
            self.writer().await?;
        }
        let shared = self.clone();
        Ok(tokio::task::spawn_blocking(move || look(&shared.index.read())).await?)
    }

    /// Stores the entries that `plan` chooses, all or none. No other write comes between the plan and its commit.
    pub(crate) async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        old: Old,
        plan: impl FnOnce(&Index) -> Result<(Vec<Entry>, T)> + Send + 'static,
    ) -> Result<T> {
        let mut database = self.writer().await?;
        database.check_writable()?;
        let (entries, answer) = self.read(plan).await??;
        // With nothing left to forget, older entries may still tell of it.
        if entries.is_empty() && !(old == Old::IsErased && database.has_dead_entries()) {
            return Ok(answer);
        }
        // A commit that has begun must reach the index, whether or not the caller still waits.
        let (shared, (acknowledge, acknowledged)) = (self.clone(), oneshot::channel());
        tokio::spawn(async move {
            let outcome = shared.commit(&mut database, old, entries).await;
            let has_failed = outcome.is_err();
            let _ = acknowledge.send(outcome);
            if !has_failed {
                shared.tidy_if_due(&mut database).await;
            }
        });
        acknowledged.await.map_err(|_| Error::fault())??;
        Ok(answer)
    }

    async fn commit(self: &Arc<Self>, database: &mut Database, old: Old, mut entries: Vec<Entry>) -> Result<()> {
        if database.is_format_1 {
            self.rewrite(database).await?;
        }
        if old == Old::IsErased {
            database.begin_erasing().await?;
        }
        if !entries.is_empty() {
            database.append(&mut entries).await?;
            self.apply(database, entries).await?;
            // The rows are safe on disk. A head that lags only fails to show their loss, until the next write.
            let _ = database.update_head(self.counts()).await;
        }
        if old == Old::IsErased {
            database.tidy(self.counts()).await.map_err(|error| {
                let cause = if matches!(error, Error::DiskFull) { "The disk is full.".into() } else { error.to_string() };
                Error::Failed(format!(
                    "The change is saved, but the old text stays on disk, sealed, until a later write erases it. {cause}"
                ))
            })?;
        }
        Ok(())
    }

    /// Writes the rows that are in RAM as a new table.
    pub(crate) async fn rewrite(self: &Arc<Self>, database: &mut Database) -> Result<()> {
        let embedder = database.embedder.clone();
        let batches =
            self.read(move |index| database::to_batches(index.rows_from(0).map(|(_, row)| row), embedder.as_deref()));
        database.rewrite(batches.await??, self.counts()).await
    }

    fn counts(&self) -> Counts {
        self.index.read().counts()
    }

    async fn apply(self: &Arc<Self>, database: &mut Database, entries: Vec<Entry>) -> Result<()> {
        let shared = self.clone();
        let wants_vectors = entries.iter().any(|entry| entry.vector.is_none() && !entry.is_removal);
        database.discard(tokio::task::spawn_blocking(move || shared.index.write().apply(entries)).await?);
        if wants_vectors {
            self.vectors_wanted.notify_one();
        }
        Ok(())
    }

    async fn tidy_if_due(&self, database: &mut Database) {
        if database.needs_tidying() {
            self.tidy(database).await;
        }
    }

    /// A failure loses nothing, so it is only a notice.
    pub(crate) async fn tidy(&self, database: &mut Database) {
        match database.tidy(self.counts()).await {
            Ok(()) => {}
            Err(Error::DiskFull) => self.notice("The disk is too full to compact memory. Free some space.".into()),
            Err(error) => self.notice(format!("Memory could not be compacted. {error}")),
        }
    }
}
