//! Failures, each worded with its remedy.

use std::{
    io,
    path::{Path, PathBuf},
};

use echo_tools::ToolError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another process holds the writer lock.
    #[error("Another echo-loop process is using {}. End it with `echo-loop stop`, or use another --data-dir.", .0.display())]
    Locked(PathBuf),
    /// The key is wrong or missing. Nothing was changed.
    #[error("{0}")]
    Key(String),
    #[error("{} {problem}. Run `echo-loop memory repair`, which keeps all that can be read.", file.display())]
    Damaged { file: PathBuf, problem: &'static str },
    #[error("{} {problem}, and has no sound spare. Run `echo-loop memory restore` with a backup.", file.display())]
    NoKeyring { file: PathBuf, problem: &'static str },
    #[error("{} is read-only, so memory cannot be changed. Copy the data folder to where it can be written.", .0.display())]
    ReadOnly(PathBuf),
    #[error("{what} is in format {version}, which is newer than this echo-loop reads. Upgrade echo-loop.")]
    Newer { what: String, version: u64 },
    #[error("The disk is full, so this was not saved. Earlier memories are safe. Free some space, then try again.")]
    DiskFull,
    /// The request or the file is wrong.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        if is_disk_full(error) {
            return Self::DiskFull;
        }
        Self::Failed(format!("Could not {action} {}: {error}.", path.display()))
    }

    pub(crate) fn damaged(file: impl Into<PathBuf>, problem: &'static str) -> Self {
        Self::Damaged { file: file.into(), problem }
    }

    pub(crate) fn fault() -> Self {
        Self::Failed("Memory hit a fault in echo-loop. Please report it, with the log.".into())
    }

    pub(crate) fn closed() -> Self {
        Self::Failed("Memory is closed, because echo-loop is stopping.".into())
    }
}

/// Lance passes some causes on only as text, so the system's wording counts too.
fn is_disk_full(error: &(dyn std::error::Error + 'static)) -> bool {
    const WORDINGS: [&str; 4] =
        ["The disk is full", "No space left on device", "quota exceeded", "not enough space on the disk"];
    std::iter::successors(Some(error), |error| error.source()).any(|cause| {
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        let text = cause.to_string();
        matches!(kind, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
            || WORDINGS.iter().any(|wording| text.contains(wording))
    })
}

/// An error with its causes, which HTTP errors leave out of their own text.
pub(crate) fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let causes: Vec<_> = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.join(": ")
}

impl From<lancedb::Error> for Error {
    fn from(error: lancedb::Error) -> Self {
        if is_disk_full(&error) { Self::DiskFull } else { Self::Failed(format!("The memory database failed: {error}")) }
    }
}

impl From<arrow::error::ArrowError> for Error {
    fn from(error: arrow::error::ArrowError) -> Self {
        Self::Failed(format!("The rows could not be converted: {error}."))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        if error.is_cancelled() { Self::closed() } else { Self::fault() }
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => Self::invalid(message),
            Error::Denied(message) => Self::denied(message),
            other => Self::failed(other.to_string()),
        }
    }
}
