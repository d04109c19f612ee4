//! Pages from a MediaWiki API.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::passages::Passages;
use crate::{Error, Record, Result, changes::quoted, error::with_causes, http};

pub const DEFAULT_WIKI: &str = "https://minecraft.wiki/api.php";

/// Long, and of no use in play.
const SKIPPED_SECTIONS: [&str; 10] = [
    "history",
    "gallery",
    "references",
    "navigation",
    "issues",
    "sounds",
    "data values",
    "videos",
    "see also",
    "external links",
];

/// The passages of every page, or an error if any page fails. `api` is the wiki's address, or its `api.php`.
pub async fn fetch_wiki(api: &str, pages: &[String]) -> Result<Vec<Record>> {
    let mut api =
        Url::parse(api.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
            Error::Invalid(format!("{} is not a wiki's address. Give one such as {DEFAULT_WIKI}.", quoted(api)))
        })?;
    if !api.path().ends_with(".php") {
        api.set_path(&format!("{}/api.php", api.path().trim_end_matches('/')));
    }
    let host = api.host_str().unwrap_or_default();
    let failed = |cause: String| {
        Error::Failed(format!("Could not read the wiki at {host}: {cause}. Check the address. Nothing was imported."))
    };
    let client = http::client(Duration::from_secs(60)).map_err(|error| failed(with_causes(&error)))?;
    let mut records = Vec::new();
    for title in pages.iter().map(|title| title.trim()) {
        let request = client.get(api.clone()).query(&[
            ("action", "query"),
            ("format", "json"),
            ("formatversion", "2"),
            ("redirects", "1"),
            ("prop", "extracts|revisions|info"),
            ("explaintext", "1"),
            ("rvprop", "content"),
            ("rvslots", "main"),
            ("inprop", "url"),
            ("titles", title),
        ]);
        let reply: Value = http::json(request).await.map_err(|error| failed(with_causes(&*error)))?;
        if let Some(refusal) = reply["error"]["info"].as_str() {
            return Err(failed(format!("it answered {}", quoted(refusal))));
        }
        let passages = of_page(&reply["query"]["pages"][0], host);
        if passages.is_empty() {
            let title = quoted(title);
            return Err(Error::Invalid(format!(
                "{host} has no page {title}. Check its spelling. Nothing was imported."
            )));
        }
        records.extend(passages);
    }
    Ok(records)
}

/// Plain text comes from the TextExtracts extension. Without it, the markup is stripped here.
fn of_page(page: &Value, host: &str) -> Vec<Record> {
    let title = page["title"].as_str().unwrap_or_default();
    let source = page["fullurl"].as_str().map_or_else(|| format!("{host}: {title}"), str::to_owned);
    let text = match page["extract"].as_str().filter(|extract| !extract.trim().is_empty()) {
        Some(extract) => extract.to_owned(),
        None => without_markup(page["revisions"][0]["slots"]["main"]["content"].as_str().unwrap_or_default()),
    };
    let (mut passages, mut skipped_level) = (Passages::new(&source), None);
    passages.heading(0, title);
    for line in text.lines().map(str::trim) {
        let level = line.bytes().take_while(|byte| *byte == b'=').count();
        if level >= 2 && line.ends_with("==") {
            let heading = line.trim_matches('=').trim();
            let is_skipped = SKIPPED_SECTIONS.contains(&heading.to_lowercase().as_str());
            skipped_level = skipped_level.filter(|outer| level > *outer).or(is_skipped.then_some(level));
            passages.heading(level, heading);
        } else if skipped_level.is_none() {
            passages.block(line.trim_start_matches(['*', '#', ':', ';']));
        }
    }
    passages.finish()
}

fn without_markup(wikitext: &str) -> String {
    let text = replace_nested(wikitext, "<!--", "-->", |_| "");
    let text = replace_nested(&text, "{{", "}}", |_| "");
    let text = replace_nested(&text, "{|", "|}", |_| "");
    // A link shows its label. Files and categories have a namespace, and show nothing.
    let text = replace_nested(&text, "[[", "]]", |link| {
        if link.split('|').next().is_some_and(|target| target.contains(':')) {
            ""
        } else {
            link.rsplit('|').next().unwrap_or(link)
        }
    });
    without_tags(&text).replace("'''", "").replace("''", "").replace("&nbsp;", " ")
}

pub(super) fn without_tags(html: &str) -> String {
    replace_nested(html, "<", ">", |_| " ")
}

/// Replaces each outermost `open … close` by a part of what it holds. An unclosed one stays as text.
fn replace_nested(text: &str, open: &str, close: &str, shown: fn(&str) -> &str) -> String {
    let (mut output, mut starts, mut rest) = (String::new(), Vec::new(), text);
    while let Some(c) = rest.chars().next() {
        if rest.starts_with(open) {
            starts.push(output.len());
            output.push_str(open);
            rest = &rest[open.len()..];
        } else if rest.starts_with(close)
            && let Some(start) = starts.pop()
        {
            let inside = output.split_off(start);
            output.push_str(shown(&inside[open.len()..]));
            rest = &rest[close.len()..];
        } else {
            output.push(c);
            rest = &rest[c.len_utf8()..];
        }
    }
    output
}
