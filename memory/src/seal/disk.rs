//! File operations that survive a crash, and that only the user can read.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// Marks a file that is still being written. `object_store` uses the same mark.
const STAGING_MARK: char = '#';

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
        let mut staged = tempfile::Builder::new().prefix(&STAGING_MARK.to_string()).tempfile_in(parent(path))?;
        staged.as_file_mut().write_all(bytes)?;
        staged.as_file().sync_all()?;
        staged.persist(path)?;
        sync_parent(path)
    };
    write().map_err(|error| Error::io("write", path, &error))
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path).and_then(|()| sync_parent(path)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", path, &error)),
        _ => Ok(()),
    }
}

pub(crate) fn is_staging(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(STAGING_MARK))
}

/// Every file beneath a folder, which need not exist.
pub(crate) fn files_beneath(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            entries => entries.map_err(|error| Error::io("list", &folder, &error))?,
        };
        for path in entries.iter().map(fs::DirEntry::path) {
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.sort();
    Ok(files)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Only Unix can sync a folder.
fn sync_parent(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(parent(path))?.sync_all() } else { Ok(()) }
}
