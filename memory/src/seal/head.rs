//! The head: what the store must hold. Without it, a deleted file would look like one that was never written.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Vault,
    layout::{self, CREATED, HEAD, STATE, VERSION_HINT},
};
use crate::{Counts, Error, Result};

const VERSION: u64 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Head {
    version: u64,
    pub(crate) generation: u32,
    /// The table has reached at least this version. 0 before there is a table.
    pub(crate) table_version: u64,
    /// How many rows it then held. Format 1 did not count them.
    pub(crate) rows: Option<Counts>,
    /// Each state file, with what it holds. Format 1 did not say.
    pub(crate) state: BTreeMap<String, String>,
    /// Digests of the settings that an owner has confirmed. `None` until the settings are first seen.
    pub(crate) confirmed: Option<BTreeSet<String>>,
    pub(crate) is_backed_up: bool,
    /// Made up from the files that are there. It is not written, or the damage would pass unseen.
    #[serde(skip)]
    pub(crate) is_guessed: bool,
}

impl Head {
    /// Answers with the head, and whether it has yet to be written.
    pub(super) fn read(vault: &Vault, is_format_1: bool) -> Result<(Self, bool)> {
        let stored = match vault.read_mending(HEAD) {
            Err(Error::Damaged { .. }) => None,
            stored => stored?,
        };
        if let Some(head) = stored.and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok((head, false));
        }
        let names = vault.names()?;
        let state = names.iter().filter(|name| name.starts_with(STATE)).map(|name| (name.clone(), String::new()));
        let newest = names.iter().filter_map(|name| layout::generation_of(name)).max();
        let mut head = Self { version: VERSION, state: state.collect(), ..Self::default() };
        if names.is_empty() || (is_format_1 && newest.unwrap_or(0) == 0) {
            let has_table = names.iter().any(|name| name == CREATED || name.ends_with(VERSION_HINT));
            head.table_version = hinted_version(vault).unwrap_or(has_table.into());
        } else {
            head.generation = newest.unwrap_or(0);
            // Removing the head must not confirm whatever the config file says.
            head.confirmed = Some(BTreeSet::new());
            head.is_guessed = true;
        }
        let is_new = !head.is_guessed;
        Ok((head, is_new))
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        serde_json::json!(self).to_string().into_bytes()
    }
}

fn hinted_version(vault: &Vault) -> Option<u64> {
    let hint = vault.read_mending(&format!("{}/_versions/{VERSION_HINT}", layout::table_folder(0))).ok()??;
    serde_json::from_slice::<serde_json::Value>(&hint).ok()?["version"].as_u64()
}
