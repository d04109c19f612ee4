//! `keyring.json`: the data keys, wrapped by a passphrase or a key file.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use aes_gcm::AeadInOut;
use argon2::{Algorithm, Argon2, Block, Params, Version};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::{
    disk,
    keys::{KEY_BYTES, Key, KeySource, Passphrase, random},
};
use crate::{Error, Result};

pub(super) const FILE: &str = "keyring.json";
/// A copy, since one wrong byte in the only keyring would lose everything.
pub(super) const SPARE: &str = "keyring-spare.json";
const FORMAT: u64 = 2;
/// RFC 9106's choice for machines with little memory.
const COST: Cost = Cost { memory_kib: 64 * 1024, passes: 3, lanes: 4 };
/// A damaged keyring must not ask for all of the machine's memory, or for hours.
const MAX_COST: Cost = Cost { memory_kib: 1024 * 1024, passes: 16, lanes: 16 };

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    lock: LockKind,
    nonce: String,
    keys: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum LockKind {
    KeyFile { id: String },
    Argon2id { salt: String, cost: Cost },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Cost {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
}

/// The key that wraps the others, and how to find it again.
#[derive(Clone, Debug)]
pub(super) struct Lock {
    kind: LockKind,
    key: Key,
    /// Absent for a passphrase, which is not kept.
    pub(super) key_file: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub(super) struct Keyring {
    pub(super) format: u64,
    /// Whether it was read from the spare copy.
    pub(super) is_spare: bool,
    pub(super) lock: Lock,
    /// Hides the names of state files. A rekey keeps it.
    pub(super) naming_key: Key,
    /// The first seals new files. There are more only during a rekey.
    pub(super) data_keys: Vec<Key>,
}

impl Lock {
    /// A key file is on disk before anything depends on it.
    pub(super) fn create(source: &KeySource) -> Result<Self> {
        match source {
            KeySource::KeyFolder(folder) => {
                let (id, key) = (hex::encode(random::<8>()?), Key::random()?);
                let mut line = Zeroizing::new([b'\n'; 2 * KEY_BYTES + 1]);
                hex::encode_to_slice(key.bytes(), &mut line[..2 * KEY_BYTES]).expect("two digits a byte");
                let file = key_file(folder, &id);
                disk::create_private_folder(folder)?;
                disk::write_atomically(&file, &*line)?;
                Ok(Self { kind: LockKind::KeyFile { id }, key, key_file: Some(file) })
            }
            KeySource::Passphrase(words) if words.0.trim().is_empty() => {
                Err(Error::Key("The passphrase is empty. Choose one of several words.".into()))
            }
            KeySource::Passphrase(words) => {
                let salt = hex::encode(random::<16>()?);
                let key =
                    stretch(words, &salt, COST).ok_or_else(|| Error::Key("The passphrase is too long.".into()))?;
                Ok(Self { kind: LockKind::Argon2id { salt, cost: COST }, key, key_file: None })
            }
        }
    }

    fn find(kind: LockKind, source: &KeySource, keyring: &Path) -> Result<Self> {
        let (key, key_file) = match (&kind, source) {
            (LockKind::KeyFile { id }, KeySource::KeyFolder(folder)) => {
                hex::decode(id).map_err(|_| unreadable(keyring))?;
                let file = key_file(folder, id);
                (read_key_file(&file)?, Some(file))
            }
            (LockKind::Argon2id { salt, cost }, KeySource::Passphrase(words)) => {
                (stretch(words, salt, *cost).ok_or_else(|| unreadable(keyring))?, None)
            }
            (LockKind::KeyFile { .. }, KeySource::Passphrase(_)) => {
                return Err(refusal(
                    "This memory is locked with a key file, not a passphrase. Unset ECHO_LOOP_PASSPHRASE; \
                     `echo-loop memory rekey` can then change it to a passphrase.",
                ));
            }
            (LockKind::Argon2id { .. }, KeySource::KeyFolder(_)) => {
                return Err(refusal("This memory's key is locked with a passphrase. Put it in ECHO_LOOP_PASSPHRASE."));
            }
        };
        Ok(Self { kind, key, key_file })
    }

    /// What to back up.
    pub(super) fn advice(&self) -> String {
        match &self.key_file {
            Some(file) => format!(
                "Memory is encrypted with the key in {}. Without it, the memory cannot be read. Back that file up, \
                 apart from the data folder, or run `echo-loop memory backup FILE`.",
                file.display()
            ),
            None => "Memory is encrypted with your passphrase. Keep a copy of it, apart from the data folder: \
                     without it, the memory cannot be read."
                .into(),
        }
    }
}

impl Keyring {
    pub(super) fn create(source: &KeySource) -> Result<Self> {
        let lock = Lock::create(source)?;
        Ok(Self { format: FORMAT, is_spare: false, lock, naming_key: Key::random()?, data_keys: vec![Key::random()?] })
    }

    /// The same names, under another lock and data key.
    pub(super) fn with_new_keys(&self, lock: Lock) -> Result<Self> {
        Ok(Self { format: FORMAT, is_spare: false, lock, data_keys: vec![Key::random()?], ..self.clone() })
    }

    /// Such a store has no head.
    pub(super) fn is_format_1(&self) -> bool {
        self.format == 1
    }

    pub(super) fn in_newest_format(self) -> Self {
        Self { format: FORMAT, ..self }
    }

    /// `None` when the folder has no keyring.
    pub(super) fn read(root: &Path, source: &KeySource) -> Result<Option<Self>> {
        let path = root.join(FILE);
        let json = fs::read(&path);
        let first = match &json {
            Ok(json) => Self::parse(json, source, &path).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read", &path, error)),
        };
        if matches!(first, Ok(Some(_))) {
            return first;
        }
        let spare = fs::read(root.join(SPARE)).ok().filter(|spare| json.as_ref().ok() != Some(spare));
        match spare.map(|spare| Self::parse(&spare, source, &path)) {
            Some(Ok(keyring)) => Ok(Some(Self { is_spare: true, ..keyring })),
            Some(Err(error)) if json.is_err() => Err(error),
            _ => first,
        }
    }

    pub(super) fn parse(json: &[u8], source: &KeySource, path: &Path) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(json).map_err(|_| unreadable(path))?;
        if let Some(version) = json["format"].as_u64().filter(|version| *version > FORMAT) {
            return Err(Error::Newer { what: path.display().to_string(), version });
        }
        let stored = Stored::deserialize(json).ok().filter(|stored| stored.format >= 1);
        let stored = stored.ok_or_else(|| unreadable(path))?;
        let mut nonce = [0; 12];
        hex::decode_to_slice(&stored.nonce, &mut nonce).map_err(|_| unreadable(path))?;
        let mut keys = Zeroizing::new(hex::decode(&stored.keys).map_err(|_| unreadable(path))?);

        let lock = Lock::find(stored.lock, source, path)?;
        if lock.key.cipher().decrypt_in_place(&nonce.into(), &associated_data(stored.format), &mut *keys).is_err() {
            let path = path.display();
            return Err(refusal(&match &lock.key_file {
                Some(file) => {
                    format!("The key in {} does not open {path}. Restore them from a backup.", file.display())
                }
                None => format!("Wrong passphrase: it does not open the key in {path}. Check ECHO_LOOP_PASSPHRASE."),
            }));
        }
        match keys.as_chunks() {
            ([naming_key, data_keys @ ..], []) if !data_keys.is_empty() => Ok(Self {
                format: stored.format,
                is_spare: false,
                lock,
                naming_key: Key::from_bytes(naming_key),
                data_keys: data_keys.iter().map(Key::from_bytes).collect(),
            }),
            _ => Err(unreadable(path)),
        }
    }

    pub(super) fn write(&self, root: &Path) -> Result<()> {
        disk::write_atomically(&root.join(FILE), self.to_json()?.as_bytes())
    }

    /// Copies the keyring that is on disk, unless the spare is the same already.
    pub(super) fn write_spare(&self, root: &Path) -> Result<()> {
        let path = root.join(FILE);
        let json = fs::read(&path).map_err(|error| Error::io("read", &path, &error))?;
        if fs::read(root.join(SPARE)).is_ok_and(|spare| spare == json) {
            return Ok(());
        }
        disk::write_atomically(&root.join(SPARE), &json)
    }

    /// Whether the keyring on disk would fail to open, or has changed since it was copied.
    pub(super) fn is_damaged_in(&self, root: &Path) -> bool {
        self.is_spare || fs::read(root.join(SPARE)).is_ok_and(|spare| fs::read(root.join(FILE)).ok() != Some(spare))
    }

    pub(super) fn to_json(&self) -> Result<String> {
        let nonce = random::<12>()?;
        // With room for the tag, the buffer never moves and leaves no copy.
        let mut keys = Zeroizing::new(Vec::with_capacity((self.data_keys.len() + 2) * KEY_BYTES));
        for key in std::iter::once(&self.naming_key).chain(&self.data_keys) {
            keys.extend_from_slice(key.bytes());
        }
        let cipher = self.lock.key.cipher();
        cipher
            .encrypt_in_place(&nonce.into(), &associated_data(self.format), &mut *keys)
            .expect("a few keys fit in one message");
        let stored = Stored {
            format: self.format,
            lock: self.lock.kind.clone(),
            nonce: hex::encode(nonce),
            keys: hex::encode(&*keys),
        };
        Ok(format!("{:#}\n", serde_json::json!(stored)))
    }
}

/// It holds the format, so that a store cannot be passed off as one that needs no head.
fn associated_data(format: u64) -> Vec<u8> {
    format!("echo-loop keyring {format}").into_bytes()
}

fn key_file(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}.key"))
}

fn read_key_file(file: &Path) -> Result<Key> {
    let shown = file.display();
    let text = Zeroizing::new(fs::read(file).map_err(|error| {
        refusal(&format!(
            "This memory's key file, {shown}, cannot be read: {error}. Restore it from your backup, \
             or start afresh with another --data-dir."
        ))
    })?);
    let digits = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).trim_ascii();
    let mut key = Key::zeroed();
    hex::decode_to_slice(digits, key.bytes_mut())
        .map_err(|_| refusal(&format!("{shown} does not hold a key. Restore it from your backup.")))?;
    Ok(key)
}

fn stretch(words: &Passphrase, salt: &str, cost: Cost) -> Option<Key> {
    if cost.memory_kib > MAX_COST.memory_kib || cost.passes > MAX_COST.passes || cost.lanes > MAX_COST.lanes {
        return None;
    }
    let params = Params::new(cost.memory_kib, cost.passes, cost.lanes, Some(KEY_BYTES)).ok()?;
    let (mut key, mut memory) = (Key::zeroed(), Zeroizing::new(vec![Block::new(); params.block_count()]));
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into_with_memory(words.0.as_bytes(), &hex::decode(salt).ok()?, key.bytes_mut(), &mut *memory)
        .ok()?;
    Some(key)
}

fn refusal(reason: &str) -> Error {
    Error::Key(format!("{reason} Nothing was changed."))
}

fn unreadable(keyring: &Path) -> Error {
    lost(keyring.parent().unwrap_or(keyring), "is not a readable keyring")
}

/// No repair can help without the keys.
pub(super) fn lost(root: &Path, problem: &'static str) -> Error {
    Error::NoKeyring { file: root.join(FILE), problem }
}
