//! Opens the table, finds its damage, and reads it as far as that allows.

use futures::TryStreamExt;
use lancedb::query::ExecutableQuery;

use super::{Database, connect::connect, entry, entry::Entry, live_files, salvage};
use crate::{
    Error, Result,
    seal::{
        Vault,
        layout::{self, ERASING, HEAD},
    },
};

pub(crate) const MISSING: &str = "is missing";

/// One damaged file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    /// Within the vault.
    pub(crate) name: String,
    /// Completes a sentence that starts with the file's name.
    pub(crate) problem: &'static str,
}

/// What was wrong when the table was loaded. Until a repair, it takes no writes.
#[derive(Clone, Debug)]
pub(crate) struct Damage {
    pub(crate) findings: Vec<Finding>,
    /// Whether rows may have been lost.
    pub(crate) has_gaps: bool,
}

impl Finding {
    pub(crate) fn to_error(&self, vault: &Vault) -> Error {
        Error::damaged(vault.path(&self.name), self.problem)
    }
}

/// Authenticates every byte of the named files.
pub(crate) fn find_damage<'a>(vault: &Vault, names: impl IntoIterator<Item = &'a String>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for name in names {
        match vault.verify(name) {
            Err(Error::Damaged { problem, .. }) => findings.push(Finding { name: name.clone(), problem }),
            outcome => outcome?,
        }
    }
    Ok(findings)
}

impl Database {
    /// Every entry that can be read, oldest first.
    pub(crate) async fn load(&mut self) -> Result<Vec<Entry>> {
        let head = self.vault.run(|vault| Ok(vault.head())).await?;
        self.generation = head.generation;
        let (names, mut findings) = self.inspect_files().await?;
        let own_manifests = names.iter().filter(|name| self.is_own(name) && name.ends_with(".manifest"));
        self.commits = own_manifests.count();
        self.is_erasing = names.iter().any(|name| name == ERASING);
        self.has_leftovers = names.iter().any(|name| layout::generation_of(name).is_some() && !self.is_own(name));

        let mut whole = None;
        if !head.is_guessed {
            match self.read_table(&names, head.table_version, &mut findings).await {
                Ok(entries) => whole = entries,
                // The damage explains the failure.
                Err(_) if !findings.is_empty() => {}
                Err(error) => return Err(error),
            }
        }
        let mut has_gaps = false;
        let mut entries = match whole {
            Some(entries) => entries,
            None => {
                let salvage = salvage::read_data_files(&self.vault, &names, &mut self.embedder).await?;
                let lacks_a_file = findings.iter().any(|it| it.problem == MISSING && layout::is_data_file(&it.name));
                has_gaps = salvage.has_gaps || lacks_a_file || head.rows.is_none();
                salvage.entries
            }
        };
        entries.sort_unstable_by_key(|entry| entry.seq);
        self.next_seq = entries.last().map_or(0, |entry| entry.seq + 1);
        self.damage = (!findings.is_empty()).then_some(Damage { findings, has_gaps });
        Ok(entries)
    }

    /// What is wrong with the head and the table now.
    pub(crate) async fn inspect(&self) -> Result<Vec<Finding>> {
        let (names, mut findings) = self.inspect_files().await?;
        if let Some(table) = &self.table {
            findings.extend(self.missing_files(table, &names).await?);
        }
        for earlier in self.damage.iter().flat_map(|damage| &damage.findings) {
            if findings.iter().all(|finding| finding.name != earlier.name) {
                findings.push(earlier.clone());
            }
        }
        Ok(findings)
    }

    /// The name of every sealed file, and the damage in those that the rows depend on.
    async fn inspect_files(&self) -> Result<(Vec<String>, Vec<Finding>)> {
        let generation = self.generation;
        let inspect = move |vault: &Vault| {
            let names = vault.names()?;
            let is_needed = |name: &&String| *name == HEAD || layout::generation_of(name) == Some(generation);
            let mut findings = find_damage(vault, names.iter().filter(is_needed))?;
            if vault.lacks_head() && findings.iter().all(|finding| finding.name != HEAD) {
                findings.push(Finding { name: HEAD.into(), problem: MISSING });
            }
            Ok((names, findings))
        };
        self.vault.run(inspect).await
    }

    async fn missing_files(&self, table: &lancedb::Table, names: &[String]) -> Result<Vec<Finding>> {
        let mut needed = live_files(table, self.generation).await?;
        needed.retain(|name| !name.ends_with(".txn"));
        for name in names {
            needed.remove(name);
        }
        Ok(needed.into_iter().map(|name| Finding { name, problem: MISSING }).collect())
    }

    /// `None` when files are missing, which it adds to `findings`.
    async fn read_table(
        &mut self,
        names: &[String],
        least_version: u64,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Vec<Entry>>> {
        let newest_lost = Finding { name: layout::manifest_name(self.generation, least_version), problem: MISSING };
        if self.commits == 0 {
            if least_version == 0 {
                return Ok(Some(Vec::new()));
            }
            findings.push(newest_lost);
            return Ok(None);
        }
        let connection = connect(&self.vault, !findings.is_empty()).await?;
        let table = connection.open_table(layout::table_name(self.generation)).execute().await?;
        let mut missing = self.missing_files(&table, names).await?;
        if table.version().await? < least_version {
            missing.push(newest_lost);
        }
        if !missing.is_empty() {
            findings.extend(missing);
            return Ok(None);
        }
        let mut entries = Vec::new();
        let mut batches = table.query().execute().await?;
        while let Some(batch) = batches.try_next().await? {
            entries.extend(entry::from_batch(&batch, &mut self.embedder).ok_or_else(Error::fault)?);
            tokio::task::yield_now().await;
        }
        self.is_format_1 = entry::is_format_1(&*table.schema().await?);
        self.table = Some(table);
        Ok(Some(entries))
    }

    fn is_own(&self, name: &str) -> bool {
        layout::generation_of(name) == Some(self.generation)
    }
}
