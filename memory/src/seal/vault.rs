//! A folder of sealed files, with its keys, its head and its writer lock. Every method blocks.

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
    head::Head,
    keyring::{self, Keyring},
    keys::KeySource,
    layout::{self, HEAD},
};
use crate::{Error, Result};

pub(super) const FOLDER: &str = "memory";
pub(super) const LOCK_FILE: &str = "lock";

#[derive(Debug)]
pub(crate) struct Vault {
    root: PathBuf,
    /// `None` once closed. A write holds it, so that a change of keys waits for the write.
    keyring: RwLock<Option<Keyring>>,
    /// A write holds this too, so that the resealing of the same file cannot undo it.
    pub(super) head: Mutex<Head>,
    /// `None` when the vault is only read.
    writer_lock: Option<File>,
    /// What to back up, when this opening made the key.
    pub(crate) new_key_advice: Option<String>,
    /// How many more files fit on a pretend disk.
    #[cfg(test)]
    pub(crate) room: Mutex<Option<usize>>,
}

impl Vault {
    /// On a disk that takes no writes, a vault that exists is opened for reading.
    pub(crate) fn open(data_dir: &Path, source: &KeySource) -> Result<Self> {
        let mut vault = Self::at(data_dir)?;
        disk::create_private_folder(&vault.root)?;
        vault.writer_lock = match take_lock(&vault.path(LOCK_FILE), data_dir) {
            Ok(lock) => Some(lock),
            Err(error @ Error::ReadOnly(_)) => return Self::open_unlocked(data_dir, source)?.ok_or(error),
            Err(error) => return Err(error),
        };
        let keyring = match Keyring::read(&vault.root, source)? {
            Some(keyring) => keyring,
            None if !vault.names()?.is_empty() => return Err(keyring::lost(&vault.root, "is missing")),
            None => {
                let keyring = Keyring::create(source)?;
                keyring.write(&vault.root)?;
                vault.new_key_advice = Some(keyring.lock.advice());
                keyring
            }
        };
        let is_head_new = vault.unlock(keyring)?;
        for leftover in disk::files_beneath(&vault.root)?.iter().filter(|file| disk::is_staging(file)) {
            disk::remove(leftover)?;
        }
        match vault.settle(is_head_new) {
            // Reading needs none of it, and the next write tries again.
            Ok(()) | Err(Error::DiskFull) => Ok(vault),
            Err(error) => Err(error),
        }
    }

    /// For reading beside the writer. `None` when there is no store yet.
    pub(crate) fn open_unlocked(data_dir: &Path, source: &KeySource) -> Result<Option<Self>> {
        let mut vault = Self::at(data_dir)?;
        let Some(keyring) = Keyring::read(&vault.root, source)? else { return Ok(None) };
        vault.unlock(keyring)?;
        Ok(Some(vault))
    }

    fn at(data_dir: &Path) -> Result<Self> {
        Ok(Self {
            root: std::path::absolute(data_dir.join(FOLDER)).map_err(|error| Error::io("find", data_dir, &error))?,
            keyring: RwLock::default(),
            head: Mutex::default(),
            writer_lock: None,
            new_key_advice: None,
            #[cfg(test)]
            room: Mutex::default(),
        })
    }

    /// Answers whether the head has yet to be written.
    fn unlock(&mut self, keyring: Keyring) -> Result<bool> {
        let is_format_1 = keyring.is_format_1();
        *self.keyring.get_mut() = Some(keyring);
        let (head, is_new) = Head::read(self, is_format_1)?;
        *self.head.get_mut() = head;
        Ok(is_new)
    }

    /// Writes what a new store, or one of format 1, still lacks.
    fn settle(&self, is_head_new: bool) -> Result<()> {
        let head = self.head.lock();
        if head.is_guessed {
            // These keys may be the wrong ones, and the spare keyring may hold the right ones.
            return Ok(());
        }
        if is_head_new || self.keyring()?.is_format_1() {
            self.write_head(&head)?;
        }
        let keyring = self.keyring()?;
        if keyring.is_spare { Ok(()) } else { keyring.write_spare(&self.root) }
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

    pub(crate) fn data_dir(&self) -> &Path {
        self.root.parent().unwrap_or(&self.root)
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        if self.writer_lock.is_some() { Ok(()) } else { Err(Error::ReadOnly(self.root.clone())) }
    }

    pub(super) fn keyring(&self) -> Result<MappedRwLockReadGuard<'_, Keyring>> {
        RwLockReadGuard::try_map(self.keyring.read_recursive(), Option::as_ref).map_err(|_| Error::closed())
    }

    pub(super) fn set_keyring(&self, keyring: Keyring) -> Result<()> {
        let mut current = self.keyring.write();
        let current = current.as_mut().ok_or_else(Error::closed)?;
        keyring.write(&self.root)?;
        *current = Keyring { is_spare: false, ..keyring };
        current.write_spare(&self.root)
    }

    /// Absent for a passphrase.
    pub(crate) fn key_file(&self) -> Option<PathBuf> {
        self.keyring().ok()?.lock.key_file.clone()
    }

    /// The keyring's path, if only its spare copy is sound.
    pub(crate) fn damaged_keyring(&self) -> Result<Option<PathBuf>> {
        let is_damaged = self.keyring()?.is_damaged_in(&self.root);
        Ok(is_damaged.then(|| self.path(keyring::FILE)))
    }

    /// With a keyring from another store or an older copy, a repair would take every file for lost.
    pub(crate) fn check_keys_fit(&self) -> Result<()> {
        let names = self.names()?;
        let fits = |name: &String| self.with_file(name, false, |_| Ok(())).is_ok();
        if self.damaged_keyring()?.is_none() || names.is_empty() || names.iter().any(fits) {
            return Ok(());
        }
        Err(Error::Key(format!(
            "{} opens none of the files beside it, so it is not their keyring. Copy {} over it. Nothing was changed.",
            self.path(keyring::FILE).display(),
            keyring::SPARE
        )))
    }

    pub(crate) fn rewrite_keyring(&self) -> Result<()> {
        let keyring = self.keyring()?.clone();
        self.set_keyring(keyring)
    }

    /// A file name that says nothing of its parts.
    pub(crate) fn hidden_name(&self, parts: &[&str]) -> Result<String> {
        let parts = serde_json::json!(parts).to_string();
        Ok(hex::encode(&self.keyring()?.naming_key.derive(&[], &[parts.as_bytes()]).bytes()[..16]))
    }

    /// The name of every sealed file.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        Ok(self.every_name()?.into_iter().filter(|name| layout::is_sealed_file(name)).collect())
    }

    /// The files that something else has left, such as a sync tool.
    pub(crate) fn strays(&self) -> Result<Vec<PathBuf>> {
        let is_ours =
            |name: &str| layout::is_sealed_file(name) || [LOCK_FILE, keyring::FILE, keyring::SPARE].contains(&name);
        let strays = self.every_name()?.into_iter().filter(|name| !is_ours(name)).map(|name| self.path(&name));
        Ok(strays.filter(|path| !disk::is_staging(path)).collect())
    }

    fn every_name(&self) -> Result<Vec<String>> {
        let name = |file: &PathBuf| Some(file.strip_prefix(&self.root).ok()?.to_string_lossy().replace('\\', "/"));
        Ok(disk::files_beneath(&self.root)?.iter().filter_map(name).collect())
    }

    /// How many files there are, and their bytes.
    pub(crate) fn size(&self) -> Result<(usize, u64)> {
        let files = disk::files_beneath(&self.root)?;
        Ok((files.len(), files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()))
    }

    pub(crate) fn seal(&self, name: &str, plain: &[u8]) -> Result<Vec<u8>> {
        self.check_writable()?;
        #[cfg(test)]
        if let Some(room) = &mut *self.room.lock() {
            let full = || Error::io("write", &self.path(name), &io::ErrorKind::StorageFull.into());
            *room = room.checked_sub(1).ok_or_else(full)?;
        }
        format::seal(&self.keyring()?.data_keys[0], name, plain)
    }

    /// With `mends`, one wrong byte in each chunk is put right as it is read.
    pub(crate) fn unseal<T>(
        &self,
        name: &str,
        file: File,
        mends: bool,
        read: impl FnOnce(&mut Reader<File>) -> Result<T, Fault>,
    ) -> Result<T> {
        let open = if mends { Reader::mending } else { Reader::new };
        let reader = open(file, &self.keyring()?.data_keys, name);
        reader.and_then(|mut reader| read(&mut reader)).map_err(|fault| match fault {
            Fault::Damaged(problem) => Error::damaged(self.path(name), problem),
            // This is how a bad sector shows.
            Fault::Io => Error::damaged(self.path(name), "cannot be read from the disk"),
        })
    }

    pub(super) fn with_file<T>(
        &self,
        name: &str,
        mends: bool,
        read: impl FnOnce(&mut Reader<File>) -> Result<T, Fault>,
    ) -> Result<Option<T>> {
        let _same_keys = self.keyring()?;
        match File::open(self.path(name)) {
            Ok(file) => self.unseal(name, file, mends, read).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read", &self.path(name), &error)),
        }
    }

    pub(crate) fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.with_file(name, false, Reader::read_all)
    }

    pub(crate) fn read_mending(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.with_file(name, true, Reader::read_all)
    }

    /// Authenticates every byte of a file, if it exists.
    pub(crate) fn verify(&self, name: &str) -> Result<()> {
        self.with_file(name, false, Reader::verify).map(drop)
    }

    /// Durable on return. `None` removes the file.
    pub(crate) fn write(&self, name: &str, plain: Option<&[u8]>) -> Result<()> {
        let _alone = self.head.lock();
        self.replace(name, plain)
    }

    /// As [`Self::read_mending`], for a file that the head lists while it exists.
    pub(crate) fn read_state(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let head = self.head.lock();
        match self.read_mending(name)? {
            None if head.state.contains_key(name) => Err(Error::damaged(self.path(name), "is missing")),
            found => Ok(found),
        }
    }

    /// As [`Self::write`], in an order that never leaves the head listing a file that is not there.
    pub(crate) fn write_state(&self, name: &str, label: &str, plain: Option<&[u8]>) -> Result<()> {
        let mut head = self.head.lock();
        if plain.is_some() {
            self.replace(name, plain)?;
            self.change_locked_head(&mut head, |head| drop(head.state.insert(name.into(), label.into())))
        } else {
            self.change_locked_head(&mut head, |head| drop(head.state.remove(name)))?;
            self.replace(name, None)
        }
    }

    pub(crate) fn head(&self) -> Head {
        self.head.lock().clone()
    }

    /// Durable on return. If it fails, the head stays as it was.
    pub(crate) fn change_head(&self, change: impl FnOnce(&mut Head)) -> Result<()> {
        self.change_locked_head(&mut self.head.lock(), change)
    }

    /// Whether a store that must have a head has none that can be read.
    pub(crate) fn lacks_head(&self) -> bool {
        let head = self.head.lock();
        head.is_guessed || (head.rows.is_some() && !self.path(HEAD).exists())
    }

    /// Seals a file afresh, which leaves out a wrong byte that can be mended.
    pub(crate) fn rewrite(&self, name: &str) -> Result<()> {
        let _alone = self.head.lock();
        self.replace(name, self.read_mending(name)?.as_deref())
    }

    /// Removes the chosen files of any table. Durable on return.
    pub(crate) fn remove_table_files(&self, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
        self.check_writable()?;
        let mut names = self.names()?;
        names.retain(|name| layout::generation_of(name).is_some() && is_chosen(name));
        disk::remove_all(names.iter().map(|name| self.path(name)).collect())
    }

    fn change_locked_head(&self, head: &mut Head, change: impl FnOnce(&mut Head)) -> Result<()> {
        let mut changed = head.clone();
        change(&mut changed);
        if changed != *head && !changed.is_guessed {
            self.write_head(&changed)?;
        }
        *head = changed;
        Ok(())
    }

    /// The keyring's format says that there must be a head, so it is raised only once there is one.
    fn write_head(&self, head: &Head) -> Result<()> {
        self.replace(HEAD, Some(&head.to_json()))?;
        let keyring = self.keyring()?.clone();
        if keyring.is_format_1() { self.set_keyring(keyring.in_newest_format()) } else { Ok(()) }
    }

    pub(super) fn replace(&self, name: &str, plain: Option<&[u8]>) -> Result<()> {
        self.check_writable()?;
        let _same_keys = self.keyring()?;
        let path = self.path(name);
        let Some(plain) = plain else { return disk::remove(&path) };
        disk::create_private_folder(path.parent().unwrap_or(&self.root))?;
        disk::write_atomically(&path, &self.seal(name, plain)?)
    }
}

impl Drop for Vault {
    fn drop(&mut self) {
        self.close();
    }
}

pub(super) fn take_lock(path: &Path, data_dir: &Path) -> Result<File> {
    let file = File::options().append(true).read(true).create(true).open(path).map_err(|error| match error.kind() {
        io::ErrorKind::ReadOnlyFilesystem | io::ErrorKind::PermissionDenied => Error::ReadOnly(data_dir.to_owned()),
        _ => Error::io("open", path, &error),
    })?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Locked(data_dir.to_owned())),
        Err(TryLockError::Error(error)) => Err(Error::io("lock", path, &error)),
    }
}
