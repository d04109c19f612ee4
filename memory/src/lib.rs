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
mod error;
mod http;
mod import;
mod index;
mod owner;
mod recall;
mod record;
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
pub use error::Error;
pub use record::{Kind, Record, Table};
pub use request::{Counts, Day, ExportPage, Filter, Forgotten, Imported, Page, Ranking, Rekeyed, Request, Stats};
pub use scope::Scope;
pub use seal::{KeySource, Passphrase};
pub use state::{SealedState, read_state};
pub use store::Store;

type Result<T, E = Error> = std::result::Result<T, E>;
