//! MediaWiki's markup as lines of text, with recipes, boxes of facts and tables put into words.

use super::markup::{replace_nested, without_tags};
use crate::record::first_chars;

/// Starts a line that was made from a template. Markup has no control characters.
const DATA_MARK: char = '\u{1}';
/// Templates whose arguments say something that the prose does not.
const DATA_TEMPLATES: [&str; 9] =
    ["crafting", "smelting", "brewing", "smithing", "stonecutting", "grinding", "looming", "infobox", "drop"];
/// Templates that show their first argument within a sentence, as do those whose names end in "link".
const INLINE_TEMPLATES: [&str; 10] = ["hp", "health", "hunger", "armor", "xp", "cd", "code", "cmd", "key", "w"];
/// The most columns in a table, and the most rows that one cell spans.
const MAX_SPAN: usize = 50;
/// A header, or a cell that spans others, is copied many times.
const MAX_REPEATED_CHARS: usize = 200;

#[derive(Debug, PartialEq)]
pub(super) enum Line {
    Heading(usize, String),
    Prose(String),
    /// A recipe, a box of facts, or a row of a table.
    Data(String),
}

impl Line {
    pub(super) fn of_text(line: &str) -> Self {
        let line = line.trim();
        let level = line.bytes().take_while(|byte| *byte == b'=').count();
        match line.strip_prefix(DATA_MARK) {
            Some(data) => Self::Data(data.into()),
            None if level >= 2 && line.ends_with("==") => Self::Heading(level, line.trim_matches('=').trim().into()),
            None => Self::Prose(line.trim_start_matches(['*', '#', ':', ';']).into()),
        }
    }
}

pub(super) fn read(markup: &str) -> Vec<Line> {
    let text = without_tags(markup).replace("'''", "").replace("''", "").replace("&nbsp;", " ");
    // Links go first, since their bars are not a template's or a table's.
    let text = replace_nested(&text, "[[", "]]", link);
    let text = replace_nested(&text, "{{", "}}", template);
    let text = replace_nested(&text, "{|", "|}", table);
    text.lines().map(Line::of_text).collect()
}

/// A link shows its label. Files and categories have a namespace, and show nothing.
fn link(inside: &str) -> String {
    let has_namespace = inside.split('|').next().is_some_and(|target| target.contains(':'));
    if has_namespace { String::new() } else { inside.rsplit('|').next().unwrap_or(inside).into() }
}

fn on_one_line(text: &str) -> String {
    text.replace(DATA_MARK, " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn data_line(text: &str) -> String {
    format!("\n{DATA_MARK}{}\n", on_one_line(text))
}

fn template(inside: &str) -> String {
    let mut parts = inside.split('|').map(str::trim);
    let title = parts.next().unwrap_or_default();
    let name = title.to_lowercase();
    let arguments =
        parts.map(|part| part.split_once('=').map_or(("", part), |(key, value)| (key.trim(), value.trim())));
    let arguments: Vec<_> = arguments.filter(|(_, value)| !value.is_empty()).collect();
    if name == "crafting" {
        return data_line(&crafting(&arguments));
    }
    if DATA_TEMPLATES.iter().any(|start| name.starts_with(start)) && !arguments.is_empty() {
        let shown = arguments.iter().filter(|(key, _)| !key.starts_with("image"));
        let shown: Vec<_> = shown.map(|(key, value)| labelled(key, value)).collect();
        return data_line(&format!("{title}: {}.", shown.join("; ")));
    }
    let is_inline = name.ends_with("link") || INLINE_TEMPLATES.contains(&name.as_str());
    let first = arguments.iter().find(|(key, _)| key.is_empty()).filter(|_| is_inline);
    first.map(|(_, value)| (*value).to_owned()).unwrap_or_default()
}

fn labelled(label: &str, value: &str) -> String {
    if label.is_empty() { value.into() } else { format!("{label}: {value}") }
}

/// The slots are A1 to C3, with a letter for the column. A recipe with no shape lists its ingredients.
fn crafting(arguments: &[(&str, &str)]) -> String {
    let named = |name: &str| arguments.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| *value);
    let output = named("output").unwrap_or("it").replace(',', " × ");
    let row = |row: u32| ["A", "B", "C"].map(|column| named(&format!("{column}{row}")));
    let rows = (1..=3).map(row).filter(|slots| slots.iter().any(Option::is_some));
    let rows: Vec<_> = rows.map(|slots| slots.map(|slot| slot.unwrap_or("nothing")).join(", ")).collect();
    if rows.is_empty() {
        let ingredients: Vec<_> = arguments.iter().filter(|(key, _)| key.is_empty()).map(|(_, value)| *value).collect();
        return format!("Crafting recipe for {output}, in any shape: {}.", ingredients.join(", "));
    }
    format!("Crafting recipe for {output}, row by row: {}.", rows.join(" / "))
}

#[derive(Clone, Default)]
struct Cell {
    text: String,
    is_header: bool,
    rows: usize,
    columns: usize,
}

/// Each row becomes a line that names its columns, so that it reads alone.
fn table(inside: &str) -> String {
    let mut headers = Vec::<String>::new();
    let mut lines = String::new();
    let mut above = Vec::new();
    for cells in rows_of(inside).into_iter().filter(|cells| !cells.is_empty()) {
        let row = with_spans(cells, &above);
        if row.iter().all(|cell| cell.is_header) {
            headers = row.iter().map(|cell| on_one_line(first_chars(&cell.text, MAX_REPEATED_CHARS))).collect();
        } else {
            let header = |at: usize| headers.get(at).map_or("", String::as_str);
            let filled = row.iter().enumerate().filter(|(_, cell)| !cell.text.trim().is_empty());
            let cells: Vec<_> = filled.map(|(at, cell)| labelled(header(at), cell.text.trim())).collect();
            lines += &data_line(&cells.join("; "));
        }
        above = row;
    }
    lines
}

fn rows_of(table: &str) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    let mut row = Vec::<Cell>::new();
    // The first line holds the table's style, and one that starts with "|+" its caption.
    for line in table.lines().skip(1).map(str::trim).filter(|line| !line.starts_with("|+")) {
        if line.starts_with("|-") {
            rows.push(std::mem::take(&mut row));
        } else if let Some(cells) = line.strip_prefix(['|', '!']) {
            let cells = cells.split("||").flat_map(|cells| cells.split("!!"));
            row.extend(cells.map(|cell| to_cell(cell, line.starts_with('!'))));
        } else if let Some(last) = row.last_mut() {
            last.text.extend([" ", line]);
        }
    }
    rows.push(row);
    rows
}

fn to_cell(markup: &str, is_header: bool) -> Cell {
    let (style, text) = markup.split_once('|').unwrap_or(("", markup));
    let span = |name: &str| {
        let (_, after) = style.split_once(name)?;
        after.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse::<usize>().ok()
    };
    let [rows, columns] = ["rowspan", "colspan"].map(|name| span(name).unwrap_or(1).clamp(1, MAX_SPAN));
    let text = if rows * columns > 1 { first_chars(text, MAX_REPEATED_CHARS) } else { text };
    Cell { text: text.into(), is_header, rows, columns }
}

/// One cell for each column, so that every value stays under its own header.
fn with_spans(cells: Vec<Cell>, above: &[Cell]) -> Vec<Cell> {
    let mut own = cells.into_iter().flat_map(|cell| std::iter::repeat_n(cell.clone(), cell.columns));
    let next = |at: usize| match above.get(at).filter(|cell| cell.rows > 1) {
        Some(cell) => Some(Cell { rows: cell.rows - 1, ..cell.clone() }),
        None => own.next(),
    };
    (0..MAX_SPAN).map_while(next).collect()
}
