//! The user's folders of schematics and designs. A name is only ever matched against a folder's own list, so none
//! can reach outside it.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use echo_tools::{ToolError, Words, did_you_mean, words};

const LONGEST_NAME: usize = 64;

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// What one file in it is called, such as "schematic".
    noun: &'static str,
    endings: &'static [&'static str],
}

pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) bytes: u64,
}

impl File {
    pub(crate) fn stem(&self) -> &str {
        self.name.rsplit_once('.').map_or(&self.name, |(stem, _)| stem)
    }
}

/// Letter case, and spaces for `_` or `-`, make no difference to a name.
pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    let simple = |name: &str| name.trim().to_lowercase().replace(['_', '-'], " ");
    simple(one) == simple(other)
}

impl Folder {
    pub(crate) fn schematics(data: &Path) -> Self {
        Self { path: data.join("schematics"), noun: "schematic", endings: &["schem", "litematic", "nbt", "schematic"] }
    }

    pub(crate) fn designs(data: &Path) -> Self {
        Self { path: data.join("designs"), noun: "design", endings: &["toml"] }
    }

    /// Errors may be read out in chat, so they name the folder and not its path.
    fn trouble(&self, act: &str, error: &io::Error) -> ToolError {
        ToolError::failed(format!("I could not {act} in {}s/ in the data folder: {}.", self.noun, error.kind()))
    }

    /// By name. Links are left out, since they may lead anywhere.
    pub(crate) fn files(&self) -> Result<Vec<File>, ToolError> {
        let entries = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| self.trouble("list the files", &error))?,
        };
        let described = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            let ending = name.rsplit_once('.')?.1.to_lowercase();
            let facts = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            self.endings.contains(&ending.as_str()).then_some(File { name, bytes: facts.len() })
        };
        let mut files: Vec<_> = entries.flatten().filter_map(described).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(files)
    }

    /// The ending may be left off, if only one file has that name.
    pub(crate) fn find(&self, typed: &str) -> Result<File, ToolError> {
        let mut files = self.files()?;
        if let Some(exact) = files.iter().position(|file| file.name == typed) {
            return Ok(files.swap_remove(exact));
        }
        let is_it = |file: &mut File| is_same_name(&file.name, typed) || is_same_name(file.stem(), typed);
        let mut found: Vec<_> = files.extract_if(.., is_it).collect();
        let noun = self.noun;
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => {
                let missing = words!("no-such-file", name = format!("{typed:.64}"), folder = format!("{noun}s"));
                Err(ToolError::invalid(missing).and(did_you_mean(typed, files.iter().map(|file| file.name.as_str()))))
            }
            _ => {
                let names = Words::list(found.iter().map(|file| &file.name));
                Err(ToolError::invalid(words!("several-files", names = names)))
            }
        }
    }

    pub(crate) fn read(&self, file: &File, most_bytes: u64) -> Result<Vec<u8>, ToolError> {
        if file.bytes > most_bytes {
            let too_large = words!("file-too-large", name = &file.name, bytes = file.bytes, most = most_bytes);
            return Err(ToolError::invalid(too_large));
        }
        let mut bytes = Vec::new();
        let reading =
            fs::File::open(self.path.join(&file.name)).and_then(|open| open.take(most_bytes).read_to_end(&mut bytes));
        reading.map_err(|error| self.trouble(&format!("read {}", file.name), &error))?;
        Ok(bytes)
    }

    /// Writes a whole file or none, and returns its name.
    pub(crate) fn write(&self, typed: &str, bytes: &[u8], may_replace: bool) -> Result<String, ToolError> {
        let ending = format!(".{}", self.endings[0]);
        let stem = typed.trim().trim_end_matches(&ending);
        let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, ' ' | '_' | '-');
        if !(1..=LONGEST_NAME).contains(&stem.chars().count()) || !stem.chars().all(is_plain) {
            return Err(ToolError::invalid(format!(
                "A {}'s name has 1 to {LONGEST_NAME} letters, digits, spaces, _ and -, and no folder.",
                self.noun
            )));
        }
        let name = format!("{stem}{ending}");
        let writing = || -> io::Result<()> {
            fs::create_dir_all(&self.path)?;
            let mut draft = tempfile::NamedTempFile::new_in(&self.path)?;
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            let path = self.path.join(&name);
            if may_replace { draft.persist(path) } else { draft.persist_noclobber(path) }?;
            Ok(())
        };
        match writing() {
            Ok(()) => Ok(name),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(ToolError::failed(format!("{name} exists already. Choose another name, or pass replace: true.")))
            }
            Err(error) => Err(self.trouble(&format!("write {name}"), &error)),
        }
    }
}
