//! Tables and lines for a terminal.

use comfy_table::{ContentArrangement, Table, presets};

pub(super) fn table(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = impl AsRef<[String]>>,
) -> String {
    let header = header.into_iter().map(|name| printable(name.as_ref()));
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.as_ref().iter().map(|cell| printable(cell)).collect::<Vec<_>>()));
    // The first column is an id or a name, which must stay whole to be copied.
    if let Some(first) = table.column_mut(0) {
        first.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
    }
    table.trim_fmt()
}

/// Text from players and models must not steer the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
}
