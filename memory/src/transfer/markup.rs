//! What Markdown and wiki markup share: HTML tags, and brackets that nest.

/// Anything else in angle brackets is the writer's own, such as `/tpa <player>`.
const HTML_TAGS: &str = "a abbr b big blockquote br caption center code dd del details div dl dt em font gallery h1 h2 \
    h3 h4 h5 h6 hr i img includeonly ins kbd li mark noinclude nowiki ol onlyinclude p pre ref s samp section small span \
    strong sub summary sup table tbody td th thead tr tt u ul";
/// Each level copies what it holds, so deeper brackets stay as text.
const MAX_DEPTH: usize = 16;

pub(super) fn without_tags(html: &str) -> String {
    let html = replace_nested(html, "<!--", "-->", |_| String::new());
    replace_nested(&html, "<", ">", |inside| {
        let name = inside.trim_start_matches('/').split([' ', '\n', '/']).next().unwrap_or_default();
        let is_tag = HTML_TAGS.split_whitespace().any(|tag| tag.eq_ignore_ascii_case(name));
        if is_tag { " ".into() } else { format!("<{inside}>") }
    })
}

/// Replaces each `open … close`, innermost first. An unclosed one stays as text.
pub(super) fn replace_nested(text: &str, open: &str, close: &str, shown: impl Fn(&str) -> String) -> String {
    let mut output = String::new();
    let mut starts = Vec::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        if rest.starts_with(open) {
            if starts.len() == MAX_DEPTH {
                starts.remove(0);
            }
            starts.push(output.len());
            output.push_str(open);
            rest = &rest[open.len()..];
        } else if rest.starts_with(close)
            && let Some(start) = starts.pop()
        {
            let inside = output.split_off(start);
            output.push_str(&shown(&inside[open.len()..]));
            rest = &rest[close.len()..];
        } else {
            output.push(c);
            rest = &rest[c.len_utf8()..];
        }
    }
    output
}
