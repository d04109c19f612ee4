//! Pages from a MediaWiki API.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::{
    passages::Passages,
    wikitext::{self, Line},
};
use crate::{Error, Record, Result, changes::quoted, error::with_causes, http};

pub const DEFAULT_WIKI: &str = "https://minecraft.wiki/api.php";
/// Twice what MediaWiki allows by default.
const MAX_PAGE_BYTES: usize = 4 << 20;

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
        let passages = of_page(&reply["query"]["pages"][0], host).map_err(failed)?;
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

/// The TextExtracts extension words the prose best, but leaves out recipes and tables, which come from the markup.
fn of_page(page: &Value, host: &str) -> Result<Vec<Record>, String> {
    let title = page["title"].as_str().unwrap_or_default();
    let source = page["fullurl"].as_str().map_or_else(|| format!("{host}: {title}"), str::to_owned);
    let extract = page["extract"].as_str().unwrap_or_default().trim();
    let markup = page["revisions"][0]["slots"]["main"]["content"].as_str().unwrap_or_default();
    if extract.len().max(markup.len()) > MAX_PAGE_BYTES {
        return Err(format!("the page {} is larger than {} MiB", quoted(title), MAX_PAGE_BYTES >> 20));
    }
    let mut from_markup = wikitext::read(markup);
    from_markup.retain(|line| extract.is_empty() || !matches!(line, Line::Prose(_)));

    let mut passages = Passages::new(&source);
    for lines in [extract.lines().map(Line::of_text).collect(), from_markup] {
        let mut skipped_level = None;
        passages.heading(0, title);
        for line in lines {
            match line {
                Line::Heading(level, heading) => {
                    let is_skipped = SKIPPED_SECTIONS.contains(&heading.to_lowercase().as_str());
                    skipped_level = skipped_level.filter(|outer| level > *outer).or(is_skipped.then_some(level));
                    passages.heading(level, &heading);
                }
                Line::Prose(text) | Line::Data(text) if skipped_level.is_none() => passages.block(&text),
                _ => {}
            }
        }
    }
    passages.finish().map_err(|(_, problem)| problem)
}
