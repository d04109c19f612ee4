//! File operations that survive a crash, and that only the user can read.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::{Error, Result};

/// Marks a file that is still being written. `object_store` uses the same mark.
const STAGING_MARK: char = '#';
const STAGING_LETTERS: usize = 6;

pub(crate) fn create_private_folder(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(folder).and_then(|()| sync_parent(folder));
    created.map_err(|error| Error::io("create", folder, &error))
}

/// After a crash the file is either as it was, or whole. Its mode is 0600.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut staged = stage(path)?;
        staged.as_file_mut().write_all(bytes)?;
        publish(staged, path)
    };
    write().map_err(|error| Error::io("write", path, &error))
}

/// A file to fill, and then to [`publish`] as `path`.
pub(crate) fn stage(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(&STAGING_MARK.to_string()).rand_bytes(STAGING_LETTERS).tempfile_in(parent(path))
}

pub(crate) fn publish(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    sync_parent(path)
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).and_then(|()| sync_parent(to)).map_err(|error| Error::io("move", from, &error))
}

/// A new folder for what a repair or a restore takes out of the store.
pub(crate) fn new_set_aside_folder(data_dir: &Path) -> Result<PathBuf> {
    let parent = data_dir.join("set-aside");
    create_private_folder(&parent)?;
    let prefix = chrono::Utc::now().format("%F-").to_string();
    let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(&parent);
    Ok(folder.map_err(|error| Error::io("write to", &parent, &error))?.keep())
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path).and_then(|()| sync_parent(path)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, &error)),
        _ => Ok(()),
    }
}

/// Oldest first, so that after a crash no row outlives the entry that removed it. Emptied folders go too.
pub(crate) fn remove_all(mut files: Vec<PathBuf>) -> Result<()> {
    files.sort_by_cached_key(|file| file.metadata().and_then(|file| file.modified()).ok());
    for file in &files {
        fs::remove_file(file).map_err(|error| Error::io("remove", file, &error))?;
    }
    for folder in files.iter().map(|file| parent(file)).collect::<BTreeSet<_>>() {
        sync_folder(folder).map_err(|error| Error::io("write to", folder, &error))?;
        // These fail unless the folder is empty.
        let _ = fs::remove_dir(folder).and_then(|()| fs::remove_dir(parent(folder)));
    }
    Ok(())
}

/// Ours are the mark and random letters. `object_store` adds the mark and a number to the file's name.
pub(crate) fn is_staging(path: &Path) -> bool {
    match path.file_name().and_then(|name| name.to_str()?.rsplit_once(STAGING_MARK)) {
        Some(("", letters)) => letters.len() == STAGING_LETTERS && letters.chars().all(|c| c.is_ascii_alphanumeric()),
        Some((_, number)) => number.parse::<u32>().is_ok(),
        None => false,
    }
}

/// Every file beneath a folder, which need not exist.
pub(crate) fn files_beneath(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        match entry.map_err(io::Error::from) {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.into_path()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(Error::io("list", folder, &error)),
        }
    }
    Ok(files)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn sync_parent(path: &Path) -> io::Result<()> {
    sync_folder(parent(path))
}

/// Only Unix can sync a folder.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
