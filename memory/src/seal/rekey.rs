//! Reseals a vault under a new key.

use std::path::Path;

use super::{
    Vault,
    keyring::Lock,
    keys::{Key, KeySource},
};
use crate::{Error, Rekeyed, Result};

impl Vault {
    /// The keyring holds both data keys until every file is resealed, so a crash at any step loses nothing.
    /// Lance must not write meanwhile.
    pub(crate) fn rekey(&self, to: Option<&KeySource>) -> Result<Rekeyed> {
        self.check_writable()?;
        self.names()?.iter().try_for_each(|name| self.verify(name))?;
        let mut keyring = self.keyring()?.clone();
        let old_file = keyring.lock.key_file.clone();
        let same_folder = old_file.as_deref().and_then(Path::parent).map(|folder| KeySource::KeyFolder(folder.into()));
        if let Some(source) = to.or(same_folder.as_ref()) {
            keyring.lock = Lock::create(source)?;
        }
        keyring.data_keys.insert(0, Key::random()?);
        let mut advice = keyring.lock.advice();
        if let Some(file) = old_file {
            advice += &format!(
                " {} now opens only older copies of the data folder. Delete it when they are gone.",
                file.display()
            );
        }
        self.set_keyring(keyring)?;
        let files = self.finish_rekey().map_err(|error| {
            Error::Failed(format!("The new key is in force, and the next start reseals the rest. {error} {advice}"))
        })?;
        Ok(Rekeyed { files, advice })
    }

    /// Finishes a rekey that was cut off, if there is one. Its user was never told what to back up, so this says it.
    pub(crate) fn resume_rekey(&self) -> Result<Option<String>> {
        if self.keyring()?.data_keys.len() == 1 {
            return Ok(None);
        }
        self.finish_rekey()?;
        Ok(Some(self.keyring()?.lock.advice()))
    }

    /// Reseals what is still under an old key, then drops that key. Answers with the number of files.
    fn finish_rekey(&self) -> Result<usize> {
        let mut keyring = self.keyring()?.clone();
        let names = self.names()?;
        let new_id = keyring.data_keys[0].id();
        for name in &names {
            let _no_writes = self.head.lock();
            let stale =
                self.with_file(name, false, |file| (file.key_id != new_id).then(|| file.read_all()).transpose());
            if let Some(plain) = stale?.flatten() {
                self.replace(name, Some(&plain))?;
            }
        }
        keyring.data_keys.truncate(1);
        self.set_keyring(keyring)?;
        Ok(names.len())
    }
}
