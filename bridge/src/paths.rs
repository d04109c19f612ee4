//! Where echo-loop keeps things on this machine.

use std::path::{Path, PathBuf};

use anyhow::Context;
use directories::ProjectDirs;
use echo_memory::KeySource;

use crate::cli::Folders;

pub(crate) const PASSPHRASE_VARIABLE: &str = "ECHO_LOOP_PASSPHRASE";
pub(crate) const KEY_FOLDER_VARIABLE: &str = "ECHO_LOOP_KEY_DIR";

#[derive(Clone, Debug)]
pub(crate) struct Paths {
    pub(crate) data: PathBuf,
    pub(crate) config: PathBuf,
    /// A config file that the user named must exist.
    pub(crate) config_was_named: bool,
    /// Embedding models and the compiled script engine. Nothing in it is private.
    pub(crate) cache: PathBuf,
    pub(crate) keys: PathBuf,
    /// Where the program is kept when it was built into the cache.
    pub(crate) programs: PathBuf,
}

impl Paths {
    pub(crate) fn new(folders: &Folders) -> anyhow::Result<Self> {
        let no_home = "there is no home folder to keep the key in. Set HOME";
        let platform = ProjectDirs::from("", "", "echo-loop").context(no_home)?;
        // Its own project name, because macOS puts a project's config and data in the same folder.
        let keys = ProjectDirs::from("", "", "echo-loop-keys").context(no_home)?;
        let programs = ProjectDirs::from("", "", "echo-loop-program").context(no_home)?;
        let data = std::path::absolute(folders.data_dir.as_deref().unwrap_or(platform.data_local_dir()))?;
        let config = folders.config.clone().unwrap_or_else(|| data.join("config.toml"));
        let keys = variable(KEY_FOLDER_VARIABLE).map_or_else(|| keys.config_dir().to_owned(), PathBuf::from);
        Ok(Self {
            config: std::path::absolute(config)?,
            config_was_named: folders.config.is_some(),
            cache: platform.cache_dir().to_owned(),
            keys: std::path::absolute(keys)?,
            programs: programs.data_local_dir().to_owned(),
            data,
        })
    }

    pub(crate) fn key(&self) -> KeySource {
        match variable(PASSPHRASE_VARIABLE) {
            Some(passphrase) => KeySource::passphrase(passphrase),
            None => KeySource::KeyFolder(self.keys.clone()),
        }
    }

    pub(crate) fn create_data_folder(&self) -> anyhow::Result<()> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let failed = || format!("could not create {}. Choose another --data-dir", self.data.display());
        folder.recursive(true).create(&self.data).with_context(failed)
    }

    /// The flags that lead another process to the same folders.
    pub(crate) fn to_arguments(&self) -> Vec<String> {
        let config = self.config_was_named.then_some(("--config", &self.config));
        let named = [("--data-dir", &self.data)].into_iter().chain(config);
        named.flat_map(|(flag, path)| [flag.to_owned(), path.display().to_string()]).collect()
    }

    /// Locked for as long as a process runs the bot.
    pub(crate) fn lock_file(&self) -> PathBuf {
        self.data.join("running.lock")
    }

    /// Where the running process writes its address.
    pub(crate) fn address_file(&self) -> PathBuf {
        self.data.join("running.json")
    }

    /// The log of a process that `echo-loop mcp` started.
    pub(crate) fn log_file(&self) -> PathBuf {
        self.data.join("echo-loop.log")
    }
}

/// An environment variable, with empty taken as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Replaces a file so that a crash leaves the old contents or the new.
pub(crate) fn write_atomically(path: &Path, contents: &str) -> anyhow::Result<()> {
    let write = || -> std::io::Result<()> {
        // Through a symbolic link, so that a file kept with the user's dotfiles stays linked.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        std::io::Write::write_all(&mut staged, contents.as_bytes())?;
        staged.as_file().sync_all()?;
        staged.persist(&path)?;
        Ok(())
    };
    write()
        .with_context(|| format!("could not write {}. Check its folder's permissions and free space", path.display()))
}

/// Reads a file that a person typed, whatever its encoding and line endings.
pub(crate) fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
    match echo_memory::transfer::decode_text(&bytes) {
        Ok(text) => Ok(text.into_owned()),
        Err((line, problem)) => anyhow::bail!("{}, line {line}: {problem}.", path.display()),
    }
}
