//! Records to and from files and wikis. Nothing here needs a store, and what is written here is not sealed.

mod csv;
mod fields;
mod jsonl;
mod lance;
mod markdown;
mod markup;
mod numbers;
mod passages;
mod sql;
mod tables;
mod text;
pub(crate) mod times;
mod wiki;
mod wikitext;

use std::{
    borrow::Cow,
    fmt,
    fs::File,
    io::{self, Read, Write},
    path::Path,
    str::FromStr,
};

pub use lance::write_lancedb;
pub use numbers::parse_yes_or_no;
pub use sql::{Answer, query};
pub use text::decode_text;
pub use times::parse_time;
pub use wiki::{DEFAULT_WIKI, fetch_wiki};

use crate::{Error, Record, Result, changes::quoted, seal::disk};

const MAX_FILE_BYTES: u64 = 512 << 20;
pub(crate) const MAX_ROWS: usize = 1_000_000;

/// Where in a file something is wrong, such as "line 3", and what.
type Problem = (String, String);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Jsonl,
    /// Arrow's IPC file format.
    Arrow,
    Parquet,
    Csv,
}

impl Format {
    /// By the file's extension.
    pub fn of_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Jsonl => "jsonl",
            Self::Arrow => "arrow",
            Self::Parquet => "parquet",
            Self::Csv => "csv",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.extension())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "jsonl" | "ndjson" | "json" => Ok(Self::Jsonl),
            "arrow" | "feather" | "ipc" => Ok(Self::Arrow),
            "parquet" => Ok(Self::Parquet),
            "csv" => Ok(Self::Csv),
            _ => Err(format!("{} is not a format. Choose jsonl, arrow, parquet or csv", quoted(text))),
        }
    }
}

/// Reads any [`Format`], Markdown or plain text. A fault anywhere fails the whole file, and names its line.
pub fn read_file(path: &Path) -> Result<Vec<Record>> {
    let refuse = |(place, problem): Problem| {
        let place = if place.is_empty() { place } else { format!(", {place}") };
        Error::Invalid(format!("{}{place}: {problem}. Nothing was imported.", path.display()))
    };
    let too_large =
        || refuse((String::new(), format!("The file is larger than {} MiB. Split it", MAX_FILE_BYTES >> 20)));
    let file = File::open(path).map_err(|error| Error::io("read", path, &error))?;
    let stated_size = file.metadata().map_or(0, |file| file.len());
    if stated_size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A pipe states no size.
    let mut bytes = Vec::with_capacity(stated_size as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Error::io("read", path, &error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    parse(path, bytes).map_err(refuse)
}

pub(crate) fn parse(path: &Path, bytes: Vec<u8>) -> Result<Vec<Record>, Problem> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err((String::new(), "This is a workbook, a document or an archive. Save it as CSV or as text".into()));
    }
    let format = Format::of_path(path);
    if format == Some(Format::Arrow) || bytes.starts_with(b"ARROW1\0\0") {
        return tables::read(bytes, Format::Arrow);
    }
    if format == Some(Format::Parquet) || (bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1")) {
        return tables::read(bytes, Format::Parquet);
    }
    let text = decode_text(&bytes).map_err(|(line, problem)| on_line(line, problem))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (format, extension.as_str()) {
        (Some(Format::Csv), _) | (_, "tsv") => csv::read(&without_fence(text)),
        (Some(_), _) => jsonl::read(&without_fence(text)),
        (_, "md" | "markdown") => markdown::read(&text, &name),
        _ if text.trim_start().starts_with("{\"") || (extension != "txt" && text.trim_start().starts_with('{')) => {
            jsonl::read(&text)
        }
        _ => passages::of_plain_text(&text, &name),
    }
}

/// What is copied from a chat assistant comes between two lines of backticks. The lines keep their numbers.
fn without_fence(text: Cow<str>) -> Cow<str> {
    let fenced = text.trim_end().strip_suffix("```").and_then(|start| start.split_once("```"));
    match fenced
        .filter(|(above, _)| above.trim().is_empty())
        .and_then(|(above, rest)| Some((above, rest.split_once('\n')?.1)))
    {
        Some((above, inside)) => format!("{above}\n{inside}").into(),
        None => text,
    }
}

pub(crate) fn too_many_rows() -> String {
    format!("One import takes at most {MAX_ROWS} rows. Split the file")
}

fn on_line(line: usize, problem: impl Into<String>) -> Problem {
    (format!("line {line}"), problem.into())
}

pub fn write(records: &[Record], format: Format, output: impl Write + Send) -> io::Result<()> {
    let mut output = io::BufWriter::new(output);
    match format {
        Format::Jsonl => jsonl::write(records, &mut output)?,
        Format::Csv => csv::write(records, &mut output)?,
        Format::Arrow | Format::Parquet => tables::write(records, format, &mut output).map_err(io::Error::other)?,
    }
    output.flush()
}

/// The file appears whole or not at all, and only the user can read it.
pub fn write_file(records: &[Record], format: Format, path: &Path) -> Result<()> {
    let failed = |error: io::Error| Error::io("write", path, &error);
    // A pipe or a device must be written to, not replaced.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return File::create(path).and_then(|file| write(records, format, file)).map_err(failed);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut staged = disk::stage(&path).map_err(failed)?;
    write(records, format, staged.as_file_mut()).map_err(failed)?;
    disk::publish(staged, &path).map_err(failed)
}
