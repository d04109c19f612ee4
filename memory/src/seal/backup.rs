//! A whole vault in one file, under a passphrase. `docs/sealed-format.md` describes the bytes.

use std::{
    fs::{self, File},
    io::{self, BufReader, Cursor, Read, Write},
    path::{Path, PathBuf},
};

use super::{
    Vault, disk,
    format::{self, Reader},
    keyring::{Keyring, Lock},
    keys::{Key, KeySource, Passphrase},
    layout::{self, HEAD, STATE},
    vault::{FOLDER, LOCK_FILE, take_lock},
};
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"ECHOBACK";
const VERSION: u16 = 1;
/// The parts that are no file of the vault.
const CONTENTS: &str = "contents";
const CONFIG: &str = "config.toml";
const MIN_PASSPHRASE_CHARS: usize = 8;

/// The keys of one backup. They are its own, so its passphrase opens nothing that is stored later.
pub(crate) struct BackupKeys(Keyring);

/// What [`restore`] did.
#[derive(Debug)]
pub struct Restored {
    /// The config file's text at the time of the backup.
    pub config: Option<String>,
    /// Where the memory that was there before is now.
    pub set_aside: Option<PathBuf>,
    /// What locks the restored memory.
    pub advice: String,
}

impl Vault {
    /// Slow, so it is done before writes are held up.
    pub(crate) fn backup_keys(&self, passphrase: Passphrase) -> Result<BackupKeys> {
        if passphrase.0.chars().count() < MIN_PASSPHRASE_CHARS {
            return Err(Error::Key(format!(
                "A backup's passphrase needs at least {MIN_PASSPHRASE_CHARS} characters. Choose one of several words."
            )));
        }
        let lock = Lock::create(&KeySource::Passphrase(passphrase))?;
        Ok(BackupKeys(self.keyring()?.with_new_keys(lock)?))
    }

    /// The file appears whole or not at all. Lance must not write meanwhile.
    pub(crate) fn back_up(&self, path: &Path, BackupKeys(keyring): &BackupKeys, config: Option<&str>) -> Result<u64> {
        let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.metadata().is_ok_and(|old| !old.is_file() || (old.len() > 0 && !is_backup(path))) {
            let path = path.display();
            return Err(Error::Invalid(format!("{path} exists, and is not a backup. Give the name of a new file.")));
        }
        let mut small_parts = self.head_and_state()?;
        small_parts.extend(config.map(|config| (CONFIG.to_owned(), config.as_bytes().to_vec())));
        let mut large_names = self.names()?;
        large_names.retain(|name| name != HEAD && !name.starts_with(STATE));
        let contents: Vec<_> = small_parts.iter().map(|(name, _)| name).chain(&large_names).collect();

        let failed = |error: io::Error| Error::io("write", path, &error);
        let mut staged = disk::stage(path).map_err(failed)?;
        staged.write_all(&[&MAGIC[..], &VERSION.to_be_bytes()].concat()).map_err(failed)?;
        write_part(&mut staged, keyring.to_json()?.as_bytes()).map_err(failed)?;
        let mut add = |name: &str, plain: &[u8]| {
            write_part(&mut staged, &format::seal(&keyring.data_keys[0], name, plain)?).map_err(failed)
        };
        add(CONTENTS, serde_json::json!(contents).to_string().as_bytes())?;
        for (name, plain) in &small_parts {
            add(name, plain)?;
        }
        for name in &large_names {
            add(name, &self.read_listed(name)?)?;
        }
        let bytes = staged.as_file().metadata().map_err(failed)?.len();
        disk::publish(staged, path).map_err(failed)?;
        Ok(bytes)
    }

    /// As they stand at one moment.
    fn head_and_state(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let head = self.head.lock();
        let mut saved = head.clone();
        saved.is_backed_up = true;
        let mut parts = vec![(HEAD.to_owned(), saved.to_json())];
        for name in self.names()?.into_iter().filter(|name| name.starts_with(STATE)) {
            let plain = self.read_listed(&name)?;
            parts.push((name, plain));
        }
        Ok(parts)
    }

    fn read_listed(&self, name: &str) -> Result<Vec<u8>> {
        self.read(name)?.ok_or_else(|| Error::damaged(self.path(name), "is missing"))
    }
}

/// Makes `data_dir`'s memory from a backup, locked by `key`. Memory that is there already is set aside, whole.
pub fn restore(backup: &Path, passphrase: Passphrase, data_dir: &Path, key: &KeySource) -> Result<Restored> {
    let mut archive = Archive::open(backup)?;
    let keyring = archive.keyring(passphrase)?;
    let contents = archive.unsealed_part(&keyring.data_keys, CONTENTS)?;
    let names: Vec<String> = serde_json::from_slice(&contents).map_err(|_| archive.damaged())?;
    if !names.iter().all(|name| name == CONFIG || layout::is_sealed_file(name)) {
        return Err(archive.damaged());
    }

    let root = data_dir.join(FOLDER);
    disk::create_private_folder(data_dir)?;
    let old_lock = root.exists().then(|| take_lock(&root.join(LOCK_FILE), data_dir)).transpose()?;
    let staging = tempfile::Builder::new().prefix("restoring-").tempdir_in(data_dir);
    let staging = staging.map_err(|error| Error::io("write to", data_dir, &error))?;
    let new_root = staging.path().join(FOLDER);
    let data_key = Key::random()?;
    let mut config = None;
    for name in &names {
        let plain = archive.unsealed_part(&keyring.data_keys, name)?;
        if name == CONFIG {
            config = String::from_utf8(plain).ok();
            continue;
        }
        let path = new_root.join(name);
        disk::create_private_folder(path.parent().unwrap_or(&new_root))?;
        disk::write_atomically(&path, &format::seal(&data_key, name, &plain)?)?;
    }
    let keyring = Keyring { lock: Lock::create(key)?, data_keys: vec![data_key], ..keyring };
    keyring.write(&new_root)?;
    keyring.write_spare(&new_root)?;

    // Windows moves no folder that holds an open file.
    let had_memory = old_lock.is_some();
    drop(old_lock);
    let set_aside = had_memory.then(|| disk::new_set_aside_folder(data_dir)).transpose()?;
    if let Some(folder) = &set_aside {
        disk::rename(&root, &folder.join(FOLDER))?;
    }
    disk::rename(&new_root, &root)?;
    Ok(Restored { config, set_aside, advice: keyring.lock.advice() })
}

fn is_backup(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
}

fn write_part(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    output.write_all(&(bytes.len() as u64).to_be_bytes())?;
    output.write_all(bytes)
}

/// A backup that is being read.
struct Archive<'a> {
    path: &'a Path,
    input: BufReader<File>,
}

impl<'a> Archive<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let file = fs::File::open(path).map_err(|error| Error::io("read", path, &error))?;
        let mut archive = Self { path, input: BufReader::new(file) };
        let mut start = [0; MAGIC.len() + 2];
        if archive.input.read_exact(&mut start).is_err() || !start.starts_with(MAGIC) {
            return Err(Error::Invalid(format!(
                "{} is not a backup. Give a file that `echo-loop memory backup` wrote, or read an export with \
                 `echo-loop memory import`.",
                path.display()
            )));
        }
        let version = u16::from_be_bytes([start[MAGIC.len()], start[MAGIC.len() + 1]]);
        if version > VERSION {
            return Err(Error::Newer { what: path.display().to_string(), version: version.into() });
        }
        Ok(archive)
    }

    fn keyring(&mut self, passphrase: Passphrase) -> Result<Keyring> {
        Keyring::parse(&self.part()?, &KeySource::Passphrase(passphrase), self.path).map_err(|error| match error {
            Error::Key(_) => {
                Error::Key(format!("That passphrase does not open {}. Nothing was changed.", self.path.display()))
            }
            Error::NoKeyring { .. } => self.damaged(),
            other => other,
        })
    }

    fn part(&mut self) -> Result<Vec<u8>> {
        let mut length = [0; 8];
        self.input.read_exact(&mut length).map_err(|_| self.damaged())?;
        let length = u64::from_be_bytes(length);
        let mut bytes = Vec::new();
        // The buffer grows with what is read, since a damaged length may be huge.
        let read = (&mut self.input).take(length).read_to_end(&mut bytes);
        let read = read.map_err(|error| Error::io("read", self.path, &error))?;
        if read as u64 == length { Ok(bytes) } else { Err(self.damaged()) }
    }

    fn unsealed_part(&mut self, keys: &[Key], name: &str) -> Result<Vec<u8>> {
        let sealed = Cursor::new(self.part()?);
        Reader::mending(sealed, keys, name).and_then(|mut reader| reader.read_all()).map_err(|_| self.damaged())
    }

    fn damaged(&self) -> Error {
        let path = self.path.display();
        Error::Invalid(format!("{path} is damaged or cut short. Use another copy of it. Nothing was changed."))
    }
}
