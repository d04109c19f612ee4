//! Records to and from files and wikis. Nothing here needs a store, and what is written here is not sealed.

mod csv;
mod jsonl;
mod passages;
mod tables;
mod wiki;

use std::{
    fmt,
    fs::File,
    io::{self, Read, Write},
    path::Path,
    str::FromStr,
};

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, Utc};
pub use wiki::{DEFAULT_WIKI, fetch_wiki};

use crate::{Error, Record, Result, changes::quoted, seal::write_atomically};

const MAX_FILE_BYTES: u64 = 512 << 20;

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
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::io("read", path, &error))?;
    parse(path, bytes).map_err(|(place, problem)| {
        let place = if place.is_empty() { place } else { format!(", {place}") };
        Error::Invalid(format!("{}{place}: {problem}. Nothing was imported.", path.display()))
    })
}

pub(crate) fn parse(path: &Path, bytes: Vec<u8>) -> Result<Vec<Record>, Problem> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err((String::new(), format!("The file is larger than {} MiB. Split it", MAX_FILE_BYTES >> 20)));
    }
    let format = Format::of_path(path);
    if format == Some(Format::Arrow) || bytes.starts_with(b"ARROW1\0\0") {
        return tables::read(bytes, Format::Arrow);
    }
    if format == Some(Format::Parquet) || (bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1")) {
        return tables::read(bytes, Format::Parquet);
    }
    let text = decode(&bytes)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (format, extension.as_str()) {
        (Some(Format::Csv), _) | (_, "tsv") => csv::read(&text),
        (Some(_), _) => jsonl::read(&text),
        (_, "md" | "markdown") => Ok(passages::of_markdown(&text, &name)),
        _ if text.trim_start().starts_with("{\"") || (extension != "txt" && text.trim_start().starts_with('{')) => {
            jsonl::read(&text)
        }
        _ => Ok(passages::of_plain_text(&text, &name)),
    }
}

/// UTF-8 or UTF-16, with or without a BOM, and with any line ending.
fn decode(bytes: &[u8]) -> Result<String, Problem> {
    let zeros = |offset: usize| bytes.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count();
    let guess = match (zeros(0), zeros(1)) {
        (even, odd) if odd > even && odd * 8 > bytes.len() => encoding_rs::UTF_16LE,
        (even, odd) if even > odd && even * 8 > bytes.len() => encoding_rs::UTF_16BE,
        _ => encoding_rs::UTF_8,
    };
    let (text, _, is_malformed) = guess.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => {
            Err(on_line(text[..at].matches('\n').count() + 1, "This is not UTF-8 or UTF-16 text. Save it as UTF-8"))
        }
        None => Ok(text),
    }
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
    let mut bytes = Vec::new();
    write(records, format, &mut bytes).map_err(failed)?;
    write_atomically(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), &bytes)
}

/// Reads `2026-12-31T18:00:00Z`, a date or a time without a zone (as UTC), or an age such as `2d` or `90 min ago`.
pub fn parse_time(text: &str) -> Result<DateTime<Utc>, String> {
    let text = text.trim();
    let without_zone = || {
        ["%FT%T%.f", "%F %T%.f", "%FT%R", "%F %R"]
            .iter()
            .find_map(|form| NaiveDateTime::parse_from_str(text, form).ok())
    };
    let date = || text.parse::<NaiveDate>().ok().map(NaiveDateTime::from);
    let age = || {
        let age = humantime::parse_duration(text.trim_end_matches("ago").trim()).ok()?;
        Utc::now().checked_sub_signed(TimeDelta::from_std(age).ok()?)
    };
    let time = text.parse().ok().or_else(|| Some(without_zone().or_else(date)?.and_utc())).or_else(age);
    time.ok_or_else(|| {
        format!("{} is not a time. Write 2026-12-31, 2026-12-31T18:00:00Z, or an age such as 2d", quoted(text))
    })
}
