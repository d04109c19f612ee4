//! Markdown, with every word and number kept as it was written.

use std::{mem::take, ops::Range};

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Problem, markup::without_tags, passages::Passages};
use crate::Record;

struct Reader<'a> {
    passages: Passages<'a>,
    /// The block that is being read.
    text: String,
    /// The last heading, while nothing stands beneath it.
    bare_heading: Option<(usize, String)>,
    /// The next number of each list that is open, if it is numbered.
    numbers: Vec<Option<u64>>,
    addresses: Vec<String>,
}

pub(super) fn read(markdown: &str, source: &str) -> Result<Vec<Record>, Problem> {
    let passages = Passages::new(source);
    let mut reader = Reader { passages, text: String::new(), bare_heading: None, numbers: vec![], addresses: vec![] };
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_within_word(markdown, &span) => {
                reader.text.push('*');
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_within_word(markdown, &span) => {
                reader.text.push_str("**");
            }
            event => reader.take_in(event),
        }
    }
    reader.keep_bare_heading(0);
    reader.passages.finish()
}

/// Markdown takes the stars in `9*3*64` for emphasis.
fn is_within_word(markdown: &str, span: &Range<usize>) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    markdown[..span.start].ends_with(is_word) || markdown[span.end..].starts_with(is_word)
}

impl Reader<'_> {
    fn take_in(&mut self, event: Event) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) => self.text.push_str(&words),
            Event::InlineHtml(html) => self.text.push_str(&without_tags(&html)),
            Event::SoftBreak | Event::HardBreak => self.text.push(' '),
            Event::Start(Tag::TableCell) if !self.text.is_empty() => self.text.push_str(" | "),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let is_hidden = link_type != LinkType::Autolink && dest_url.contains("://");
                self.addresses.push(if is_hidden { format!(" ({dest_url})") } else { String::new() });
            }
            Event::End(TagEnd::Link) => self.text.extend(self.addresses.pop()),
            Event::Start(Tag::List(first)) => {
                self.end_block();
                self.numbers.push(first);
            }
            Event::Start(Tag::Item) => {
                if let Some(Some(number)) = self.numbers.last_mut() {
                    self.text.push_str(&format!("{number}. "));
                    *number += 1;
                }
            }
            Event::End(TagEnd::List(_)) => drop(self.numbers.pop()),
            Event::End(TagEnd::HtmlBlock) => {
                self.text = without_tags(&self.text);
                self.end_block();
            }
            Event::End(TagEnd::MetadataBlock(_)) => self.text.clear(),
            Event::End(TagEnd::Heading(level)) => {
                let title = take(&mut self.text);
                self.keep_bare_heading(level as usize);
                self.passages.heading(level as usize, &title);
                self.bare_heading = Some((level as usize, title));
            }
            Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock)
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::TableRow) =>
            {
                self.end_block();
            }
            _ => {}
        }
    }

    fn end_block(&mut self) {
        let text = take(&mut self.text);
        if text.contains(char::is_alphanumeric) {
            self.bare_heading = None;
        }
        self.passages.block(&text);
    }

    /// A heading that leads no passage becomes one.
    fn keep_bare_heading(&mut self, next_level: usize) {
        if let Some((level, title)) = self.bare_heading.take().filter(|(level, _)| *level >= next_level) {
            self.passages.end_sections(level);
            self.passages.block(&title);
        }
    }
}
