//! Names the damage in a store, and mends it.

use std::{fs, path::PathBuf, sync::Arc};

use echo_tools::{Place, Skill};
use serde::{Deserialize, Serialize};

use crate::{
    Counts, Error, Record, Result, Table,
    database::{Database, Finding, MISSING, find_damage},
    index::Index,
    seal::{Vault, disk, layout::STATE},
    store::Shared,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checked {
    /// How many sealed files were authenticated.
    pub files: usize,
    /// How many rows can be read.
    pub rows: usize,
    /// One sentence for each fault. Empty when the store is sound.
    pub damage: Vec<String>,
    /// What a repair would not bring back.
    pub lost: Vec<String>,
    /// Files that are no part of the store. They do no harm.
    pub strays: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repaired {
    /// What was found before the repair.
    #[serde(flatten)]
    pub checked: Checked,
    /// The folder that holds the files that could not be read.
    pub set_aside: Option<PathBuf>,
}

/// Everything that is wrong with a store.
struct Inspection {
    checked: Checked,
    table: Vec<Finding>,
    mendable_state: Vec<String>,
    lost_state: Vec<String>,
    is_keyring_damaged: bool,
    unreadable_rows: Vec<Record>,
}

impl Shared {
    /// Changes nothing.
    pub(crate) async fn check(self: &Arc<Self>) -> Result<Checked> {
        let database = self.writer().await?;
        Ok(self.inspect(&database).await?.checked)
    }

    pub(crate) async fn repair(self: &Arc<Self>) -> Result<Repaired> {
        self.vault.check_writable()?;
        let mut database = self.writer().await?;
        let shared = self.clone();
        // A repair that has begun goes on, whether or not the caller still waits.
        tokio::spawn(async move { shared.repair_with(&mut database).await }).await?
    }

    /// A running bot mends by itself whatever costs nothing, and otherwise leaves the choice to an owner.
    pub(crate) async fn repair_if_nothing_is_lost(self: &Arc<Self>) -> Result<()> {
        let Some(warning) = self.damage_warning() else { return Ok(()) };
        if !self.check().await?.lost.is_empty() {
            return Err(Error::Failed(warning));
        }
        let damage = self.repair().await?.checked.damage.join(" ");
        self.notice(format!("Memory was damaged, and has been mended with nothing lost. Check the disk. {damage}"));
        Ok(())
    }

    /// The copies come first and the new head last, so a crash at any step leaves a store that a repair can finish.
    async fn repair_with(self: &Arc<Self>, database: &mut Database) -> Result<Repaired> {
        self.vault.run(Vault::check_keys_fit).await?;
        let found = self.inspect(database).await?;
        let mut unreadable = found.lost_state.clone();
        if database.damage.as_ref().is_some_and(|damage| damage.has_gaps) {
            unreadable.extend(found.table.iter().map(|finding| finding.name.clone()));
        }
        let unreadable_rows = found.unreadable_rows.clone();
        let mend = move |vault: &Vault| {
            if found.is_keyring_damaged {
                vault.rewrite_keyring()?;
            }
            let folder = set_aside(vault, &unreadable, &unreadable_rows)?;
            for name in &found.lost_state {
                vault.write_state(name, "", None)?;
            }
            found.mendable_state.iter().try_for_each(|name| vault.rewrite(name))?;
            Ok(folder)
        };
        let set_aside = self.vault.run(mend).await?;
        if !found.table.is_empty() || !found.unreadable_rows.is_empty() {
            self.index.write().drop_rows(&found.unreadable_rows);
            self.rewrite(database).await?;
            *self.damage.lock() = None;
            self.finish_rekey().await;
            self.vectors_wanted.notify_one();
        }
        Ok(Repaired { checked: found.checked, set_aside })
    }

    async fn inspect(self: &Arc<Self>, database: &Database) -> Result<Inspection> {
        let table = database.inspect().await?;
        let has_gaps = database.damage.as_ref().is_some_and(|damage| damage.has_gaps);
        let (rows, unreadable_rows) = self.read(|index| (index.counts(), unreadable_rows(index))).await?;
        let inspect = move |vault: &Vault| {
            let head = vault.head();
            let names = vault.names()?;
            let mut state = find_damage(vault, names.iter().filter(|name| name.starts_with(STATE)))?;
            // A value may be removed at any moment, so an absent file counts only if the head still lists it.
            let absent = head.state.keys().filter(|name| !names.contains(name) && vault.read_state(name).is_err());
            state.extend(absent.map(|name| Finding { name: name.clone(), problem: MISSING }));
            let (mendable_state, lost_state): (Vec<_>, Vec<_>) =
                state.iter().map(|finding| finding.name.clone()).partition(|name| vault.read_state(name).is_ok());
            let keyring = vault.damaged_keyring()?;

            let sentence = |finding: &Finding| format!("{} {}.", vault.path(&finding.name).display(), finding.problem);
            let mut damage: Vec<_> = table.iter().chain(&state).map(sentence).collect();
            damage
                .extend(keyring.iter().map(|path| format!("{} is damaged. Its spare copy is sound.", path.display())));
            damage.extend(
                unreadable_rows.iter().map(|row| format!("The row {} of {} does not parse.", row.id, row.table)),
            );

            let mut lost = Vec::from_iter(has_gaps.then(|| lost_rows(head.rows, rows)));
            lost.extend(unreadable_rows.iter().map(|row| format!("the row {} of {}", row.id, row.table)));
            lost.extend(lost_state.iter().map(|name| match head.state.get(name).filter(|label| !label.is_empty()) {
                Some(label) => format!("the saved value {label}"),
                None => "a saved value, such as the budget, a job, the tokens or who is trusted".into(),
            }));
            let checked = Checked { files: names.len(), rows: rows.total(), damage, lost, strays: vault.strays()? };
            let is_keyring_damaged = keyring.is_some();
            Ok(Inspection { checked, table, mendable_state, lost_state, is_keyring_damaged, unreadable_rows })
        };
        self.vault.run(inspect).await
    }
}

fn unreadable_rows(index: &Index) -> Vec<Record> {
    let places = index.table(Table::Places).filter(|row| row.record.parse_data::<Place>().is_none());
    let skills = index.table(Table::Skills).filter(|row| row.record.parse_data::<Skill>().is_none());
    places.chain(skills).map(|row| Record::clone(&row.record)).collect()
}

fn lost_rows(before: Option<Counts>, now: Counts) -> String {
    let Some(before) = before else { return "perhaps some rows, since there is no count to compare with".into() };
    let fewer = |table| Some(before.of(table).saturating_sub(now.of(table))).filter(|count| *count > 0);
    let tables: Vec<_> =
        Table::ALL.into_iter().filter_map(|table| Some(format!("{} of {table}", fewer(table)?))).collect();
    match before.total().saturating_sub(now.total()) {
        0 => "no whole row, but perhaps the latest change to one".into(),
        count => format!("{count} of {} rows ({})", before.total(), tables.join(", ")),
    }
}

/// Copies the files and seals the rows into a new folder, if there are any.
fn set_aside(vault: &Vault, names: &[String], rows: &[Record]) -> Result<Option<PathBuf>> {
    let present: Vec<_> = names.iter().filter(|name| vault.path(name).exists()).collect();
    if present.is_empty() && rows.is_empty() {
        return Ok(None);
    }
    let folder = disk::new_set_aside_folder(vault.data_dir())?;
    for name in present {
        let copy = folder.join(name);
        disk::create_private_folder(copy.parent().unwrap_or(&folder))?;
        // A link needs no room, and works for a file whose sectors cannot be read.
        fs::hard_link(vault.path(name), &copy).map_err(|error| Error::io("write", &copy, &error))?;
    }
    if !rows.is_empty() {
        let name = "rows.json";
        disk::write_atomically(&folder.join(name), &vault.seal(name, serde_json::json!(rows).to_string().as_bytes())?)?;
    }
    Ok(Some(folder))
}
