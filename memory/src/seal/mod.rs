//! Encryption at rest. `docs/sealed-format.md` describes the bytes.

mod disk;
pub(crate) mod format;
mod keyring;
mod keys;
mod objects;
mod vault;

pub(crate) use disk::write_atomically;
#[cfg(test)]
pub(crate) use keys::Key;
pub use keys::{KeySource, Passphrase};
pub(crate) use objects::SealedObjects;
pub(crate) use vault::Vault;
