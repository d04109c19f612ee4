//! Splits prose into passages short enough to embed whole.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_segmentation::UnicodeSegmentation;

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
        self.close();
        self.headings.retain(|(outer, _)| *outer < level);
        self.headings.push((level, first_chars(title.trim(), MAX_HEADING_CHARS).to_owned()));
    }

    /// A block stays whole if it can, and is otherwise split between sentences, then between words.
    pub(super) fn block(&mut self, text: &str) {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if text.len() <= MAX_BYTES {
            self.push(&text);
        } else {
            for mut sentence in text.split_sentence_bounds() {
                while sentence.len() > MAX_BYTES {
                    let fits = &sentence[..sentence.floor_char_boundary(MAX_BYTES)];
                    let (start, rest) = sentence.split_at(fits.rfind(' ').map_or(fits.len(), |space| space + 1));
                    self.push(start);
                    sentence = rest;
                }
                self.push(sentence);
            }
        }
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
        let (source, kind) = (Some(first_chars(self.source, 250).to_owned()), Some(Kind::Passage));
        self.records
            .extend(Record { source, kind, importance: IMPORTANCE, ..Record::new(Table::Facts, text) }.checked());
    }

    pub(super) fn finish(mut self) -> Vec<Record> {
        self.close();
        self.records
    }
}

pub(super) fn of_markdown(markdown: &str, source: &str) -> Vec<Record> {
    let (mut passages, mut text) = (Passages::new(source), String::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Html(html) => text.push_str(&super::wiki::without_tags(&html)),
            Event::SoftBreak | Event::HardBreak | Event::InlineHtml(_) => text.push(' '),
            Event::Start(Tag::TableCell) if !text.is_empty() => text.push_str(" | "),
            Event::End(TagEnd::MetadataBlock(_)) => text.clear(),
            Event::End(TagEnd::Heading(level)) => passages.heading(level as usize, &std::mem::take(&mut text)),
            Event::Start(Tag::List(_) | Tag::Heading { .. })
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock
                | TagEnd::TableHead
                | TagEnd::TableRow,
            ) => passages.block(&std::mem::take(&mut text)),
            _ => {}
        }
    }
    passages.finish()
}

/// A line is a passage, unless it was wrapped in mid-sentence. Blank lines make no difference.
pub(super) fn of_plain_text(text: &str, source: &str) -> Vec<Record> {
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
