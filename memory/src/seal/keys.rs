//! Secrets that wipe themselves when dropped, and print as nothing.

use std::{fmt, path::PathBuf};

use aes_gcm::{Aes256Gcm, KeyInit};
use hkdf::Hkdf;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::{Error, Result};

pub(crate) const KEY_BYTES: usize = 32;
pub(crate) type KeyId = [u8; 8];

/// What locks the data key.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    /// A folder of generated key files, one for each store. Keep it outside the data folder.
    KeyFolder(PathBuf),
    Passphrase(Passphrase),
}

impl KeySource {
    pub fn passphrase(words: impl Into<String>) -> Self {
        Self::Passphrase(Passphrase(words.into()))
    }
}

#[derive(Clone, Serialize, Deserialize, ZeroizeOnDrop)]
pub struct Passphrase(pub(super) String);

impl From<String> for Passphrase {
    fn from(words: String) -> Self {
        Self(words)
    }
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passphrase(..)")
    }
}

/// Boxed, so that moving a key leaves no copy behind.
#[derive(Clone)]
pub(crate) struct Key(Box<Zeroizing<[u8; KEY_BYTES]>>);

impl Key {
    pub(crate) fn zeroed() -> Self {
        Self(Box::default())
    }

    pub(crate) fn random() -> Result<Self> {
        let mut key = Self::zeroed();
        fill_random(key.bytes_mut())?;
        Ok(key)
    }

    pub(crate) fn from_bytes(bytes: &[u8; KEY_BYTES]) -> Self {
        let mut key = Self::zeroed();
        key.bytes_mut().copy_from_slice(bytes);
        key
    }

    pub(crate) fn bytes(&self) -> &[u8; KEY_BYTES] {
        &self.0
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8; KEY_BYTES] {
        &mut self.0
    }

    pub(crate) fn derive(&self, salt: &[u8], purpose: &[&[u8]]) -> Self {
        let mut key = Self::zeroed();
        Hkdf::<Sha256>::new(Some(salt), self.bytes())
            .expand_multi_info(purpose, key.bytes_mut())
            .expect("HKDF yields far more than one key");
        key
    }

    pub(crate) fn id(&self) -> KeyId {
        let derived = self.derive(&[], &[b"echo-loop key id"]);
        std::array::from_fn(|at| derived.bytes()[at])
    }

    pub(crate) fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new(self.bytes().into())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|error| Error::Failed(format!("The system gave no random numbers: {error}.")))
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    fill_random(&mut bytes)?;
    Ok(bytes)
}
