//! Holds each folder to the layers beneath it, by reading the source.

use std::{fs, path::Path};

use regex::Regex;

/// From the bottom up. `chat` and `config` are plain data that any layer may use.
const LAYERS: [&str; 10] =
    ["data", "world", "rules", "body", "search", "moves", "travel", "tasks", "reflexes", "driver"];
const EDGES: [&str; 7] = ["tools", "net", "records", "bot", "game", "Bot", "Game"];

fn source_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

#[test]
fn no_layer_uses_one_above_it() {
    let paths = Regex::new(r"crate::(\{[^;]*|\w+)").unwrap();
    let nested = Regex::new(r"::\{[^{}]*\}").unwrap();
    let first_names = Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap();
    for (level, layer) in LAYERS.iter().enumerate() {
        let source = source_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        assert!(!source.is_empty(), "{layer} is missing");
        for path in paths.captures_iter(&source) {
            let mut path = path[1].to_owned();
            while nested.is_match(&path) {
                path = nested.replace_all(&path, "").into();
            }
            for name in first_names.captures_iter(&path) {
                let used = &name[1];
                assert!(!LAYERS[level + 1..].contains(&used) && !EDGES.contains(&used), "{layer} uses {used}");
            }
        }
    }
}
