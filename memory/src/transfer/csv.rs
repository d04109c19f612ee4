//! CSV that a spreadsheet shows as text and never runs.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{
    Problem,
    fields::{self, Conventions, Visitor, plain_name},
    on_line,
    text::line_at,
};
use crate::{Record, changes::quoted, columns};

/// Spreadsheets save with semicolons where the decimal mark is a comma.
const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header may stand below this many lines of title.
const MAX_TITLE_LINES: usize = 20;
const MAX_COLUMNS: usize = 1000;
/// A cell that starts with one of these gets a `'` in front. `'` is among them, so that reading can undo it.
const ESCAPED: [char; 11] = ['=', '+', '-', '@', '\t', '\r', '\'', '＝', '＋', '－', '＠'];

pub(super) fn write(records: &[Record], output: &mut impl Write) -> io::Result<()> {
    // Without a BOM, Excel does not read UTF-8.
    output.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(output);
    let names: Vec<_> = columns::to_columns(&[]).into_iter().map(|(name, ..)| name).collect();
    writer.write_record(&names)?;
    for record in records {
        let fields = json!(record);
        writer.write_record(names.iter().map(|&name| match fields.get(name).unwrap_or(&fields["position"][name]) {
            Value::Null => String::new(),
            Value::String(text) if text.starts_with(ESCAPED) => format!("'{text}"),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }))?;
    }
    writer.flush()
}

pub(super) fn read(text: &str) -> Result<Vec<Record>, Problem> {
    let Some(header) = find_header(text)? else { return Ok(Vec::new()) };
    let lines_above = line_at(text, header.offset) - 1;
    let table = with_sound_quotes(&text[header.offset..], header.delimiter)
        .map_err(|offset| on_line(line_at(text, header.offset + offset), OPEN_QUOTE))?;
    let mut conventions = Conventions::default();
    conventions.marks.doubts_point = header.delimiter == b';';
    fields::read(conventions, |visitor| {
        visit_rows(&table, header.delimiter, visitor).map_err(|(offset, problem)| {
            // The reader's own positions point at the blank lines before a row.
            let start = table.len() - table[offset..].trim_start_matches('\n').len();
            on_line(lines_above + line_at(&table, start), problem)
        })
    })
}

const OPEN_QUOTE: &str =
    "A quote opens a cell here, and does not close at its end. Close it, and double each quote within a quoted cell";

struct Header {
    offset: usize,
    delimiter: u8,
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().flexible(true).has_headers(false).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The first line that names a column `text`. `None` for an empty file.
fn find_header(text: &str) -> Result<Option<Header>, Problem> {
    let mut delimiters = DELIMITERS.to_vec();
    let mut widest = None::<(usize, Vec<String>)>;
    for line in text.lines().filter(|line| line.contains(char::is_alphanumeric)).take(MAX_TITLE_LINES + 1) {
        // Excel's way to name the delimiter.
        if let Some([delimiter, ..]) = line.trim_matches('"').to_lowercase().strip_prefix("sep=").map(str::as_bytes) {
            delimiters = vec![*delimiter];
            continue;
        }
        let offset = line.as_ptr().addr() - text.as_ptr().addr();
        let names_by = |delimiter: u8| -> Vec<String> {
            let row = reader(line, delimiter).into_records().next().and_then(Result::ok).unwrap_or_default();
            row.iter().take(MAX_COLUMNS + 1).map(plain_name).collect()
        };
        let splits = delimiters.iter().rev().filter(|it| it.is_ascii()).map(|it| (*it, names_by(*it)));
        let Some((delimiter, names)) = splits.max_by_key(|(_, names)| names.len()) else { continue };
        if names.iter().any(|name| name == "text") {
            return Ok(Some(Header { offset, delimiter }));
        }
        if widest.as_ref().is_none_or(|(_, others)| names.len() > others.len()) {
            widest = Some((offset, names));
        }
    }
    let Some((offset, names)) = widest else { return Ok(None) };
    let problem = format!("No column is named \"text\" among {}. Rename the one to import", quoted(&names.join(", ")));
    Err(on_line(line_at(text, offset), problem))
}

/// The reader takes any quote without a word, joining rows or dropping quotes, so they are checked first.
/// Spaces around a quoted cell go. An error is the offset of the quote.
fn with_sound_quotes(text: &str, delimiter: u8) -> Result<String, usize> {
    let ends = [char::from(delimiter), '\n'];
    let mut sound = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let cell = rest.trim_start_matches(' ');
        let closed = quoted_length(cell).map(|length| (&cell[..length], cell[length..].trim_start_matches(' ')));
        match closed.filter(|(_, after)| after.is_empty() || after.starts_with(ends)) {
            Some((quoted, after)) => {
                sound.push_str(quoted);
                rest = after;
            }
            None if cell.starts_with('"') => return Err(text.len() - cell.len()),
            None => {}
        }
        let (plain, after) = rest.split_at(rest.find(ends).map_or(rest.len(), |end| end + 1));
        sound.push_str(plain);
        rest = after;
    }
    Ok(sound)
}

/// The length of the quoted text that `cell` starts with, with both of its quotes.
fn quoted_length(cell: &str) -> Option<usize> {
    let mut rest = cell.strip_prefix('"')?;
    loop {
        let (_, after) = rest.split_once('"')?;
        match after.strip_prefix('"') {
            Some(further) => rest = further,
            None => return Some(cell.len() - after.len()),
        }
    }
}

/// An error comes with the offset of its row.
fn visit_rows(table: &str, delimiter: u8, visitor: Visitor) -> Result<(), (usize, String)> {
    let mut rows = reader(table, delimiter).into_records();
    let header = rows.next().and_then(Result::ok).unwrap_or_default();
    if header.len() > MAX_COLUMNS {
        return Err((0, format!("There are more than {MAX_COLUMNS} columns. Remove some")));
    }
    let name = |(at, name): (usize, &str)| match name.trim() {
        "" => format!("column {}", at + 1),
        name => name.to_lowercase(),
    };
    let names: Vec<_> = header.iter().enumerate().map(name).collect();
    let offset = |position: Option<&csv::Position>| position.map_or(0, |at| at.byte() as usize);
    let is_empty = |cell: &str| cell.trim().is_empty();
    for row in rows {
        let row = row.map_err(|error| (offset(error.position()), "This is not CSV".to_owned()))?;
        let is_header_again = header.len() > 1 && row.iter().eq(&header);
        if row.iter().all(is_empty) || is_header_again {
            continue;
        }
        let outcome = if row.iter().skip(names.len()).all(is_empty) {
            let cells = names.iter().zip(&row).filter(|(_, cell)| !is_empty(cell));
            visitor(cells.map(|(name, cell)| (name.clone(), unescaped(cell).into())).collect())
        } else {
            Err("There are more cells than columns. Put text that has a comma or a semicolon in double quotes".into())
        };
        outcome.map_err(|problem| (offset(row.position()), problem))?;
    }
    Ok(())
}

fn unescaped(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(ESCAPED)).unwrap_or(cell)
}
