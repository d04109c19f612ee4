//! One sealed file: a header, then chunks that are each sealed with AES-256-GCM.

use std::{
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
};

use aes_gcm::{AeadInOut, Aes256Gcm};

use super::{
    keys::{Key, KeyId, random},
    mend::mend_one_byte,
};

pub(crate) const MAGIC: &[u8; 8] = b"ECHOSEAL";
const VERSION: [u8; 2] = 1u16.to_be_bytes();
const KEY_ID: Range<usize> = 10..18;
const SALT: Range<usize> = 18..HEADER_BYTES;
pub(crate) const HEADER_BYTES: usize = 50;
pub(crate) const CHUNK_BYTES: usize = 64 * 1024;
const TAG_BYTES: usize = 16;
pub(crate) const SEALED_CHUNK_BYTES: usize = CHUNK_BYTES + TAG_BYTES;

#[derive(Debug)]
pub(crate) enum Fault {
    /// Completes a sentence that starts with the file's name.
    Damaged(&'static str),
    Io,
}

const CUT_SHORT: Fault = Fault::Damaged("is cut short");
const ALTERED: Fault = Fault::Damaged("has been altered, cut short or moved");

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { CUT_SHORT } else { Self::Io }
    }
}

/// The size of the contents, from the size on disk. `None` when no sealed file has that size.
pub(crate) fn plain_size(sealed_size: u64) -> Option<u64> {
    let body = sealed_size.checked_sub(HEADER_BYTES as u64)?;
    let size = body.checked_sub(body.div_ceil(SEALED_CHUNK_BYTES as u64) * TAG_BYTES as u64)?;
    (size + chunk_count(size) * TAG_BYTES as u64 == body).then_some(size)
}

/// An empty file has one empty chunk, so that it too is authenticated.
fn chunk_count(plain_size: u64) -> u64 {
    plain_size.div_ceil(CHUNK_BYTES as u64).max(1)
}

/// The name is part of the key, so a file opens only in its own place.
fn file_key(key: &Key, header: &[u8], name: &str) -> Key {
    key.derive(&header[SALT], &[&header[..SALT.start], name.as_bytes()])
}

/// The index defeats reordering, and the flag defeats truncation.
fn nonce(index: u64, is_last: bool) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[3..11].copy_from_slice(&index.to_be_bytes());
    nonce[11] = is_last.into();
    nonce
}

pub(crate) fn seal(key: &Key, name: &str, plain: &[u8]) -> crate::Result<Vec<u8>> {
    let chunks = chunk_count(plain.len() as u64) as usize;
    let mut sealed = [&MAGIC[..], &VERSION, &key.id(), &random::<32>()?].concat();
    let cipher = file_key(key, &sealed, name).cipher();
    sealed.reserve_exact(plain.len() + chunks * TAG_BYTES);
    for index in 0..chunks {
        let start = sealed.len();
        sealed.extend_from_slice(&plain[index * CHUNK_BYTES..plain.len().min((index + 1) * CHUNK_BYTES)]);
        let tag = cipher
            .encrypt_inout_detached(
                &nonce(index as u64, index + 1 == chunks).into(),
                &[],
                (&mut sealed[start..]).into(),
            )
            .expect("a chunk is far below GCM's size limit");
        sealed.extend_from_slice(&tag);
    }
    Ok(sealed)
}

pub(crate) struct Reader<R> {
    source: R,
    cipher: Aes256Gcm,
    /// The file's key, in a reader that mends.
    mending_key: Option<Key>,
    pub(crate) key_id: KeyId,
    /// Proven only by reading the last chunk.
    pub(crate) size: u64,
}

impl<R: Read + Seek> Reader<R> {
    pub(crate) fn new(mut source: R, keys: &[Key], name: &str) -> Result<Self, Fault> {
        let mut header = [0; HEADER_BYTES];
        source.read_exact(&mut header)?;
        // The keyring announces a newer format, so another version here is damage.
        if !header.starts_with(MAGIC) || header[MAGIC.len()..KEY_ID.start] != VERSION {
            return Err(Fault::Damaged("does not start as a sealed file does"));
        }
        let key = keys.iter().find(|key| key.id() == header[KEY_ID]);
        let key = key.ok_or(Fault::Damaged("was sealed with another key, or has been altered"))?;
        let size = plain_size(source.seek(SeekFrom::End(0))?).ok_or(CUT_SHORT)?;
        Ok(Self { source, cipher: file_key(key, &header, name).cipher(), mending_key: None, key_id: key.id(), size })
    }

    /// A reader that puts right one wrong byte in each chunk, or one bit of the salt. What it gives is authenticated.
    pub(crate) fn mending(mut source: R, keys: &[Key], name: &str) -> Result<Self, Fault> {
        let mut found = [0; HEADER_BYTES];
        source.read_exact(&mut found)?;
        let size = plain_size(source.seek(SeekFrom::End(0))?).ok_or(CUT_SHORT)?;
        let likeness = |key: &&Key| key.id().iter().zip(&found[KEY_ID]).filter(|(a, b)| a == b).count();
        let key = keys.iter().max_by_key(likeness).ok_or(ALTERED)?;
        let mut header = [&MAGIC[..], &VERSION, &key.id(), &found[SALT]].concat();
        let first_guess = file_key(key, &header, name);
        let cipher = first_guess.cipher();
        let mut reader = Self { source, cipher, mending_key: Some(first_guess), key_id: key.id(), size };
        let last = chunk_count(size) - 1;
        let mut chunk = Vec::new();
        if [last, 0].into_iter().any(|index| reader.open_chunk(index, &mut chunk).is_ok()) {
            return Ok(reader);
        }
        // The fault may be in the salt, which only trying can tell.
        reader.mending_key = None;
        for (at, change) in SALT.flat_map(|at| (0..u8::BITS).map(move |bit| (at, 1u8 << bit))) {
            header[at] ^= change;
            let guess = file_key(key, &header, name);
            header[at] ^= change;
            reader.cipher = guess.cipher();
            if reader.open_chunk(last, &mut chunk).is_ok() {
                return Ok(Self { mending_key: Some(guess), ..reader });
            }
        }
        Err(ALTERED)
    }

    /// Authenticates every chunk that the range touches.
    pub(crate) fn read(&mut self, range: Range<u64>) -> Result<Vec<u8>, Fault> {
        if range.start > range.end || range.end > self.size {
            return Err(CUT_SHORT);
        }
        let last = chunk_count(range.end) - 1;
        let first = (range.start / CHUNK_BYTES as u64).min(last);
        let (mut plain, mut chunk) = (Vec::with_capacity((range.end - range.start) as usize), Vec::new());
        for index in first..=last {
            let offset = index * CHUNK_BYTES as u64;
            let opened = self.open_chunk(index, &mut chunk)?;
            let end = opened.len().min((range.end - offset) as usize);
            plain.extend_from_slice(&opened[range.start.saturating_sub(offset) as usize..end]);
        }
        Ok(plain)
    }

    pub(crate) fn read_all(&mut self) -> Result<Vec<u8>, Fault> {
        self.read(0..self.size)
    }

    pub(crate) fn verify(&mut self) -> Result<(), Fault> {
        let mut chunk = Vec::new();
        (0..chunk_count(self.size)).try_for_each(|index| self.open_chunk(index, &mut chunk).map(drop))
    }

    fn open_chunk<'a>(&mut self, index: u64, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Fault> {
        let length = (self.size - index * CHUNK_BYTES as u64).min(CHUNK_BYTES as u64) as usize;
        if buffer.len() < length {
            *buffer = vec![0; length];
        }
        let chunk = &mut buffer[..length];
        let nonce = nonce(index, index + 1 == chunk_count(self.size));
        for mending_key in [None].into_iter().chain(self.mending_key.iter().map(Some)) {
            let mut tag = [0; TAG_BYTES];
            self.source.seek(SeekFrom::Start(HEADER_BYTES as u64 + index * SEALED_CHUNK_BYTES as u64))?;
            self.source.read_exact(chunk)?;
            self.source.read_exact(&mut tag)?;
            if let Some(key) = mending_key {
                mend_one_byte(key, nonce, chunk, &mut tag);
            }
            if self.cipher.decrypt_inout_detached(&nonce.into(), &[], (&mut *chunk).into(), &tag.into()).is_ok() {
                return Ok(chunk);
            }
        }
        Err(ALTERED)
    }
}
