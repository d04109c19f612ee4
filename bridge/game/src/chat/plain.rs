//! Turns a model's text into lines that a server accepts.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// In UTF-16 units, as the server counts.
pub(super) const LINE_LIMIT: usize = 256;
/// Text past this many bytes could never be sent, so it is not parsed.
const MAX_INPUT: usize = 32 * 1024;
/// More paragraphs than this share lines, so that a list does not flood the chat.
const MAX_PARAGRAPHS: usize = 6;
/// Put before a line that starts with a slash.
const QUOTE: &str = "> ";

pub(super) fn width(text: &str) -> usize {
    text.encode_utf16().count()
}

pub(super) fn is_sendable(line: &str) -> bool {
    width(line) <= LINE_LIMIT && !line.contains(|c: char| c == '§' || c.is_control())
}

/// One line with single spaces, and without the colour codes and controls that servers kick for.
pub(super) fn legal(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '§' => _ = chars.next_if(char::is_ascii_alphanumeric),
            c if c.is_control() => kept.push(' '),
            c => kept.push(c),
        }
    }
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `max_lines` plain lines that fit `room`, and whether any text was left out.
pub(super) fn lines(markdown: &str, room: usize, max_lines: usize) -> (Vec<String>, bool) {
    let source = &markdown[..markdown.floor_char_boundary(MAX_INPUT)];
    let split = |text: &str| text.lines().map(legal).filter(|line| !line.is_empty()).collect::<Vec<_>>();
    let mut paragraphs = split(&without_markdown(source));
    if paragraphs.is_empty() {
        // Such as `[Note]: hello`, which Markdown takes for the definition of a link.
        paragraphs = split(source);
    }
    if paragraphs.len() > MAX_PARAGRAPHS {
        paragraphs = vec![paragraphs.join(" ")];
    }

    let mut lines = Vec::new();
    for paragraph in &paragraphs {
        let mut rest = paragraph.as_str();
        while !rest.is_empty() {
            if lines.len() == max_lines {
                return (mark_cut(lines), true);
            }
            let quote = if rest.starts_with('/') { QUOTE } else { "" };
            let (line, tail) = rest.split_at(break_point(rest, room - quote.len()));
            lines.push(format!("{quote}{}", line.trim_end()));
            rest = tail.trim_start();
        }
    }
    (lines, source.len() < markdown.len())
}

fn mark_cut(mut lines: Vec<String>) -> Vec<String> {
    if let Some(last) = lines.last_mut() {
        last.pop();
        last.push('…');
    }
    lines
}

/// Where to end a line: after a sentence if that fills half of it, or else after a word.
fn break_point(text: &str, room: usize) -> usize {
    let mut used = 0;
    let Some((end, _)) = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > room
    }) else {
        return text.len();
    };
    let after_last = |marks: &[&str]| {
        let ends = marks.iter().filter_map(|mark| Some(text[..end].rfind(mark)? + mark.len()));
        ends.max().filter(|at| *at > end / 2)
    };
    after_last(&[". ", "! ", "? ", "。", "！", "？"]).or_else(|| after_last(&[" ", "，", "、"])).unwrap_or(end)
}

fn without_markdown(source: &str) -> String {
    let mut text = String::new();
    let mut list_numbers = Vec::new();
    let mut links = Vec::new();
    let parser = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part) => text.push_str(&part),
            // The stars of `5*3*2` are arithmetic.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if source.get(..range.start).is_some_and(|before| before.ends_with(|c: char| c.is_ascii_digit())) =>
            {
                text.push('*');
            }
            Event::Start(Tag::List(first)) => list_numbers.push(first),
            Event::End(TagEnd::List(_)) => _ = list_numbers.pop(),
            Event::Start(Tag::Item) => match list_numbers.last_mut() {
                Some(Some(number)) => {
                    text.push_str(&format!("\n{number}. "));
                    *number += 1;
                }
                _ => text.push_str("\n- "),
            },
            Event::Start(Tag::Link { dest_url, .. }) => links.push(dest_url),
            Event::End(TagEnd::Link) => {
                if let Some(url) = links.pop().filter(|url| !text.ends_with(&**url)) {
                    text.push_str(&format!(" ({url})"));
                }
            }
            Event::Start(Tag::TableCell) if !text.is_empty() && !text.ends_with('\n') => text.push_str(", "),
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Image | TagEnd::TableCell,
            ) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak | Event::Rule | Event::Start(Tag::CodeBlock(_)) => {
                text.push('\n');
            }
            _ => {}
        }
    }
    text
}
