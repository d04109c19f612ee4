//! The page's files, built into the binary. They hold nothing private, so they need no token.

use axum::{Router, http::header, routing::get};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../dashboard/", $name)))),*]
    };
}

pub(crate) fn pages() -> Router {
    let files = files![
        "index.html",
        "address.js",
        "api.js",
        "backup.js",
        "builds.js",
        "chat.js",
        "control.js",
        "dialog.js",
        "dom.js",
        "feed.js",
        "fields.js",
        "form.js",
        "icon.svg",
        "lan.js",
        "land.js",
        "live-map.js",
        "log.js",
        "main.js",
        "map.js",
        "memory-row.js",
        "memory.js",
        "notices.js",
        "now.js",
        "pane.js",
        "placing.js",
        "questions.js",
        "script.js",
        "settings.js",
        "steps.js",
        "style.css",
        "tasks.js",
        "welcome.js",
        "words.js"
    ];
    files.into_iter().fold(Router::new(), |router, (name, contents)| {
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "no-referrer"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router.route(&format!("/{}", name.trim_end_matches("index.html")), get(async move || (headers, contents)))
    })
}
