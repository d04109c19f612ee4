//! Encryption at rest. `docs/sealed-format.md` describes the bytes.

mod backup;
pub(crate) mod disk;
pub(crate) mod format;
mod head;
mod keyring;
mod keys;
pub(crate) mod layout;
mod mend;
mod objects;
mod rekey;
mod vault;

pub use backup::{Restored, restore};
#[cfg(test)]
pub(crate) use keys::Key;
pub use keys::{KeySource, Passphrase};
pub(crate) use objects::SealedObjects;
pub(crate) use vault::Vault;
