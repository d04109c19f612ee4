//! echo-loop's memory: rows in LanceDB beneath a seal, and recall over an index that lives only in RAM.
//!
//! A process opens one [`Store`]. The owner reaches it with a [`Request`], and each bot through a [`Scope`].
//! The [`transfer`] module reads and writes files, and needs no store.

#![recursion_limit = "256"]

mod access;
mod changes;
mod columns;
mod condense;
mod config;
mod correction;
mod database;
mod embed;
mod erase;
mod error;
mod http;
mod import;
mod index;
mod mention;
mod named;
mod owner;
mod recall;
mod record;
mod repair;
mod request;
mod rights;
mod scope;
mod seal;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod tools;
pub mod transfer;
mod vectors;

pub use config::{Embeddings, MemoryConfig};
pub use embed::StoredVector;
pub use error::Error;
pub use record::{Kind, Record, Table};
pub use repair::{Checked, Repaired};
pub use request::{
    BackedUp, Counts, Day, ExportPage, Filter, Forgotten, Imported, Page, Preview, Ranking, Rekeyed, Request, Stats,
};
pub use scope::{Housemates, Scope};
pub use seal::{KeySource, Passphrase, Restored, restore};
pub use state::{SealedState, read_confirmed, read_state};
pub use store::Store;

type Result<T, E = Error> = std::result::Result<T, E>;

/// After large work. glibc otherwise keeps what was freed.
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only releases pages that hold no allocation.
    unsafe {
        libc::malloc_trim(0);
    }
}

static MESSAGES: echo_tools::Messages = echo_tools::messages!("../..": "memory");
