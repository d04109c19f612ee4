//! A folder of sealed files, with its keys and its writer lock. Every method blocks.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

use super::{
    disk,
    format::{self, Fault, Reader},
    keyring::{self, Keyring, Lock},
    keys::{Key, KeySource},
};
use crate::{Error, Rekeyed, Result};

const FOLDER: &str = "memory";
const LOCK_FILE: &str = "lock";

#[derive(Debug)]
pub(crate) struct Vault {
    root: PathBuf,
    /// `None` once closed. A write holds it, so that a change of keys waits for the write.
    keyring: RwLock<Option<Keyring>>,
    /// Keeps a write from being undone by the resealing of the same file.
    replacing: Mutex<()>,
    writer_lock: Option<File>,
    /// What to back up, when this opening made the key.
    pub(crate) new_key_advice: Option<String>,
    /// How many more files fit on a pretend disk.
    #[cfg(test)]
    pub(crate) room: Mutex<Option<usize>>,
}

impl Vault {
    pub(crate) fn open(data_dir: &Path, source: &KeySource) -> Result<Self> {
        let mut vault = Self::at(data_dir)?;
        disk::create_private_folder(&vault.root)?;
        vault.writer_lock = Some(take_lock(&vault.root.join(LOCK_FILE), data_dir)?);
        let keyring = match Keyring::read(&vault.root, source)? {
            Some(keyring) => keyring,
            None if !vault.names()?.is_empty() => return Err(Error::damaged(vault.path(keyring::FILE), "is missing")),
            None => {
                let keyring = Keyring::create(source)?;
                keyring.write(&vault.root)?;
                vault.new_key_advice = Some(keyring.lock.advice());
                keyring
            }
        };
        *vault.keyring.get_mut() = Some(keyring);
        for leftover in disk::files_beneath(&vault.root)?.iter().filter(|file| disk::is_staging(file)) {
            disk::remove(leftover)?;
        }
        Ok(vault)
    }

    /// For reading beside the writer. `None` when there is no store yet.
    pub(crate) fn open_unlocked(data_dir: &Path, source: &KeySource) -> Result<Option<Self>> {
        let mut vault = Self::at(data_dir)?;
        *vault.keyring.get_mut() = Keyring::read(&vault.root, source)?;
        Ok(vault.keyring.get_mut().is_some().then_some(vault))
    }

    fn at(data_dir: &Path) -> Result<Self> {
        Ok(Self {
            root: std::path::absolute(data_dir.join(FOLDER)).map_err(|error| Error::io("find", data_dir, &error))?,
            keyring: RwLock::default(),
            replacing: Mutex::default(),
            writer_lock: None,
            new_key_advice: None,
            #[cfg(test)]
            room: Mutex::default(),
        })
    }

    /// Runs blocking work off the async threads.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let vault = self.clone();
        tokio::task::spawn_blocking(move || work(&vault)).await?
    }

    /// Wipes the keys, and lets the next process in.
    pub(crate) fn close(&self) {
        *self.keyring.write() = None;
        if let Some(lock) = &self.writer_lock {
            // Closing the file is not enough while a child process that is being started shares it.
            let _ = lock.unlock();
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn keyring(&self) -> Result<MappedRwLockReadGuard<'_, Keyring>> {
        RwLockReadGuard::try_map(self.keyring.read_recursive(), Option::as_ref).map_err(|_| Error::closed())
    }

    /// A file name that says nothing of its parts.
    pub(crate) fn hidden_name(&self, parts: &[&str]) -> Result<String> {
        let parts = serde_json::json!(parts).to_string();
        Ok(hex::encode(&self.keyring()?.naming_key.derive(&[], &[parts.as_bytes()]).bytes()[..16]))
    }

    /// The name of every sealed file. File managers leave hidden files of their own.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let is_sealed = |file: &&PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            !disk::is_staging(file)
                && !name.starts_with('.')
                && ![LOCK_FILE, keyring::FILE, "Thumbs.db", "desktop.ini"].contains(&&*name)
        };
        let name = |file: &PathBuf| Some(file.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"));
        Ok(disk::files_beneath(&self.root)?.iter().filter(is_sealed).filter_map(name).collect())
    }

    /// How many files there are, and their bytes.
    pub(crate) fn size(&self) -> Result<(usize, u64)> {
        let files = disk::files_beneath(&self.root)?;
        Ok((files.len(), files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()))
    }

    pub(crate) fn seal(&self, name: &str, plain: &[u8]) -> Result<Vec<u8>> {
        #[cfg(test)]
        if let Some(room) = &mut *self.room.lock() {
            let full = || Error::io("write", &self.path(name), &io::ErrorKind::StorageFull.into());
            *room = room.checked_sub(1).ok_or_else(full)?;
        }
        format::seal(&self.keyring()?.data_keys[0], name, plain)
    }

    pub(crate) fn unseal<T>(
        &self,
        name: &str,
        file: File,
        read: impl FnOnce(&mut Reader<File>) -> Result<T, Fault>,
    ) -> Result<T> {
        let reader = Reader::new(file, &self.keyring()?.data_keys, name);
        reader.and_then(|mut reader| read(&mut reader)).map_err(|fault| match fault {
            Fault::Damaged(problem) => Error::damaged(self.path(name), problem),
            Fault::Io(error) => Error::io("read", &self.path(name), &error),
        })
    }

    fn with_file<T>(&self, name: &str, read: impl FnOnce(&mut Reader<File>) -> Result<T, Fault>) -> Result<Option<T>> {
        let _same_keys = self.keyring()?;
        match File::open(self.path(name)) {
            Ok(file) => self.unseal(name, file, read).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read", &self.path(name), &error)),
        }
    }

    pub(crate) fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.with_file(name, Reader::read_all)
    }

    /// Durable on return. `None` removes the file.
    pub(crate) fn write(&self, name: &str, plain: Option<&[u8]>) -> Result<()> {
        let _alone = self.replacing.lock();
        self.replace(name, plain)
    }

    fn replace(&self, name: &str, plain: Option<&[u8]>) -> Result<()> {
        let (_same_keys, path) = (self.keyring()?, self.path(name));
        let Some(plain) = plain else { return disk::remove(&path) };
        disk::create_private_folder(path.parent().unwrap_or(&self.root))?;
        disk::write_atomically(&path, &self.seal(name, plain)?)
    }

    /// Authenticates every byte of the named files.
    pub(crate) fn verify(&self, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| self.with_file(name, Reader::verify).map(drop))
    }

    /// The keyring holds both data keys until every file is resealed, so a crash at any step loses nothing.
    /// Lance must not write meanwhile.
    pub(crate) fn rekey(&self, to: Option<&KeySource>) -> Result<Rekeyed> {
        self.verify(&self.names()?)?;
        let mut keyring = self.keyring()?.clone();
        let old_file = keyring.lock.key_file.clone();
        let same_folder = old_file.as_deref().and_then(Path::parent).map(|folder| KeySource::KeyFolder(folder.into()));
        if let Some(source) = to.or(same_folder.as_ref()) {
            keyring.lock = Lock::create(source)?;
        }
        keyring.data_keys.insert(0, Key::random()?);
        let mut advice = keyring.lock.advice();
        if let Some(file) = old_file {
            advice += &format!(" {} now opens only older backups. Delete it when they are gone.", file.display());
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
        let (names, new_id) = (self.names()?, keyring.data_keys[0].id());
        for name in &names {
            let _alone = self.replacing.lock();
            let stale = self.with_file(name, |file| (file.key_id != new_id).then(|| file.read_all()).transpose())?;
            if let Some(plain) = stale.flatten() {
                self.replace(name, Some(&plain))?;
            }
        }
        keyring.data_keys.truncate(1);
        self.set_keyring(keyring)?;
        Ok(names.len())
    }

    fn set_keyring(&self, keyring: Keyring) -> Result<()> {
        let mut current = self.keyring.write();
        let current = current.as_mut().ok_or_else(Error::closed)?;
        keyring.write(&self.root)?;
        *current = keyring;
        Ok(())
    }
}

impl Drop for Vault {
    fn drop(&mut self) {
        self.close();
    }
}

fn take_lock(path: &Path, data_dir: &Path) -> Result<File> {
    let file = File::options().append(true).read(true).create(true).open(path);
    let file = file.map_err(|error| Error::io("open", path, &error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Locked(data_dir.to_owned())),
        Err(TryLockError::Error(error)) => Err(Error::io("lock", path, &error)),
    }
}
