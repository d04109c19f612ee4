//! `echo-loop memory backup`, `restore`, `check` and `repair`.

use std::path::Path;

use anyhow::{bail, ensure};
use echo_memory::{BackedUp, Checked, Repaired, Request};
use serde_json::json;

use super::{
    memory::{Memory, counted},
    prompt,
    table::printable,
};
use crate::{
    paths::{Paths, read_text, write_atomically},
    resident::is_running,
};

const PASSPHRASE_VARIABLE: &str = "ECHO_LOOP_BACKUP_PASSPHRASE";

impl Memory {
    pub(super) async fn back_up(&self, paths: &Paths, file: &Path) -> anyhow::Result<()> {
        let passphrase = prompt::passphrase(PASSPHRASE_VARIABLE, true)?.into();
        let config = paths.config.exists().then(|| read_text(&paths.config)).transpose()?;
        let done: BackedUp =
            self.access.ask(Request::Backup { file: std::path::absolute(file)?, passphrase, config }).await?;
        let note = || {
            let (rows, file) = (counted(done.rows), file.display());
            format!("Backed up {rows}, with the settings and tokens, to {file}. Its passphrase alone opens it.")
        };
        self.show(&done, note)
    }

    pub(super) async fn check(&self) -> anyhow::Result<()> {
        let checked: Checked = self.access.ask(Request::Check).await?;
        let verdict = match (checked.damage.is_empty(), checked.lost.is_empty()) {
            (true, _) => format!("Memory is sound: {} in {} files.", counted(checked.rows), checked.files),
            (false, true) => format!("A repair keeps all {}, and loses nothing.", counted(checked.rows)),
            (false, false) => {
                format!("A repair keeps {}, and loses {}.", counted(checked.rows), checked.lost.join("; "))
            }
        };
        self.show(&checked, || report(&checked, verdict))?;
        if !checked.damage.is_empty() {
            bail!("memory is damaged. Run `echo-loop memory repair`, or `echo-loop memory restore` with a backup.");
        }
        Ok(())
    }

    pub(super) async fn repair(&self) -> anyhow::Result<()> {
        let repaired: Repaired = self.access.ask(Request::Repair).await?;
        let Repaired { checked, set_aside } = &repaired;
        let mut verdict = match (checked.damage.is_empty(), checked.lost.is_empty()) {
            (true, _) => "Memory is sound, so nothing was changed.".to_owned(),
            (false, true) => format!("Repaired. All {} are kept, and nothing was lost.", counted(checked.rows)),
            (false, false) => {
                format!("Repaired, with {} kept. Lost: {}.", counted(checked.rows), checked.lost.join("; "))
            }
        };
        if let Some(folder) = set_aside {
            verdict += &format!(" What could not be read is in {}, still sealed.", folder.display());
        }
        self.show(&repaired, || report(checked, verdict))
    }
}

fn report(checked: &Checked, verdict: String) -> String {
    let strays = checked.strays.iter().map(|file| format!("{} is no part of memory, and is ignored.", file.display()));
    printable(&checked.damage.iter().cloned().chain(strays).chain([verdict]).collect::<Vec<_>>().join("\n"))
}

/// Needs neither the old key nor a store that opens.
pub(super) async fn restore(paths: &Paths, file: &Path, json: bool) -> anyhow::Result<()> {
    ensure!(!is_running(paths), "a bot is running on {}. End it with `echo-loop stop` first.", paths.data.display());
    let passphrase = prompt::passphrase(PASSPHRASE_VARIABLE, false)?.into();
    let restored = echo_memory::restore(file, passphrase, &paths.data, &paths.key())?;
    let mut notes = vec![format!("Restored memory to {}.", paths.data.display()), restored.advice];
    if let Some(config) = restored.config {
        if !paths.config.exists() {
            write_atomically(&paths.config, &config)?;
        } else if read_text(&paths.config).ok().as_ref() != Some(&config) {
            let beside = paths.config.with_extension("restored.toml");
            write_atomically(&beside, &config)?;
            notes.push(format!("The config file is as it was. The backup's is {}.", beside.display()));
        }
    }
    notes.extend(restored.set_aside.iter().map(|old| format!("The memory that was there is in {}.", old.display())));
    let done = json!({ "restored": true, "set_aside": restored.set_aside, "notes": notes });
    Ok(out!("{}", if json { format!("{done:#}") } else { notes.join("\n") })?)
}
