//! Splits prose into passages short enough to embed whole.

use super::{MAX_ROWS, Problem, too_many_rows};
use crate::{Kind, Record, Table, record::first_chars};

const MAX_BYTES: usize = 800;
const MAX_HEADING_CHARS: usize = 80;
/// Below a player's own facts.
const IMPORTANCE: f64 = 0.3;

/// Gathers blocks of text into passages. Each starts with its headings, which often name what "it" is.
pub(super) struct Passages<'a> {
    source: &'a str,
    headings: Vec<(usize, String)>,
    open: String,
    records: Vec<Record>,
}

impl<'a> Passages<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, headings: Vec::new(), open: String::new(), records: Vec::new() }
    }

    pub(super) fn heading(&mut self, level: usize, title: &str) {
        self.end_sections(level);
        let title = title.trim();
        let short = first_chars(title, MAX_HEADING_CHARS);
        self.headings.push((level, short.to_owned()));
        if short.len() < title.len() {
            self.block(title);
        }
    }

    /// Ends the sections of this level and below.
    pub(super) fn end_sections(&mut self, level: usize) {
        self.close();
        self.headings.retain(|(outer, _)| *outer < level);
    }

    /// A block stays whole if it can, and is otherwise split between sentences, then between words.
    pub(super) fn block(&mut self, text: &str) {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut rest = text.as_str();
        while rest.len() > MAX_BYTES {
            let (start, after) = rest.split_at(best_cut(&rest[..rest.floor_char_boundary(MAX_BYTES)]));
            self.push(start);
            rest = after;
        }
        self.push(rest);
        if !text.is_empty() {
            self.open.push('\n');
        }
    }

    fn push(&mut self, text: &str) {
        if self.open.len() + text.len() > MAX_BYTES {
            self.close();
        }
        self.open.push_str(text);
    }

    fn close(&mut self) {
        let body = std::mem::take(&mut self.open);
        if !body.chars().any(char::is_alphanumeric) {
            return;
        }
        let headings: Vec<_> = self.headings.iter().map(|(_, title)| title.as_str()).collect();
        let text = if headings.is_empty() { body } else { format!("{}: {body}", headings.join(" > ")) };
        let passage = Record {
            source: Some(first_chars(self.source, 250).to_owned()),
            kind: Some(Kind::Passage),
            public: true,
            importance: IMPORTANCE,
            ..Record::new(Table::Facts, text)
        };
        // One past the limit is enough to refuse the file.
        if self.records.len() <= MAX_ROWS {
            self.records.extend(passage.checked());
        }
    }

    pub(super) fn finish(mut self) -> Result<Vec<Record>, Problem> {
        self.close();
        if self.records.len() > MAX_ROWS { Err((String::new(), too_many_rows())) } else { Ok(self.records) }
    }
}

/// After the last sentence, or else after the last word.
fn best_cut(text: &str) -> usize {
    let after_last = |mark: &str| text.rfind(mark).map(|at| at + mark.len());
    let sentence_end = [". ", "! ", "? ", "。", "！", "？"].into_iter().filter_map(after_last).max();
    sentence_end.or_else(|| after_last(" ")).unwrap_or(text.len())
}

/// A line is a passage, unless it was wrapped in mid-sentence. Blank lines make no difference.
pub(super) fn of_plain_text(text: &str, source: &str) -> Result<Vec<Record>, Problem> {
    const WRAPPED_FROM_BYTES: usize = 60;
    let (mut passages, mut open) = (Passages::new(source), String::new());
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.next() {
        open.extend([line, " "]);
        let is_wrapped = line.len() >= WRAPPED_FROM_BYTES
            && !line.ends_with(['.', '!', '?', '。', '！', '？'])
            && lines.peek().is_some_and(|next| line.ends_with(',') || next.starts_with(char::is_lowercase));
        if !is_wrapped {
            passages.block(&std::mem::take(&mut open));
            passages.close();
        }
    }
    passages.finish()
}
