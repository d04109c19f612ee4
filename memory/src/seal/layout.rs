//! The names of the files in `memory/`. Any other file is a stray, which is never read, changed or removed.

pub(crate) const HEAD: &str = "head";
/// Present while forgotten rows may still be on disk.
pub(crate) const ERASING: &str = "erasing";
/// How format 1 showed that a table must exist.
pub(crate) const CREATED: &str = "created";
pub(crate) const STATE: &str = "state/";
pub(crate) const DATABASE: &str = "echo-loop.lancedb";
pub(crate) const VERSION_HINT: &str = "latest_version_hint.json";

/// A repair or a migration writes the next generation of the table.
pub(crate) fn table_name(generation: u32) -> String {
    if generation == 0 { "rows".into() } else { format!("rows-{generation}") }
}

pub(crate) fn table_folder(generation: u32) -> String {
    format!("{DATABASE}/{}.lance", table_name(generation))
}

/// Which generation of the table a file is a part of.
pub(crate) fn generation_of(name: &str) -> Option<u32> {
    let (table, _) = name.strip_prefix(DATABASE)?.strip_prefix("/rows")?.split_once(".lance/")?;
    if table.is_empty() { Some(0) } else { table.strip_prefix('-')?.parse().ok() }
}

/// Lance numbers its manifests downwards, so that the newest is listed first.
pub(crate) fn manifest_name(generation: u32, version: u64) -> String {
    format!("{}/_versions/{:020}.manifest", table_folder(generation), u64::MAX - version)
}

pub(crate) fn is_data_file(name: &str) -> bool {
    generation_of(name).is_some() && name.contains(".lance/data/")
}

pub(crate) fn is_sealed_file(name: &str) -> bool {
    let is_id = |id: &str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    match name.split('/').collect::<Vec<_>>()[..] {
        [HEAD | ERASING | CREATED] => true,
        ["state", id] => id.len() == 32 && is_id(id),
        [DATABASE, _, folder, file] if generation_of(name).is_some() => match (folder, file.split_once('.')) {
            ("_versions", Some((id, "manifest")))
            | ("_transactions", Some((id, "txn")))
            | ("_deletions", Some((id, "arrow" | "bin")))
            | ("data", Some((id, "lance"))) => is_id(id),
            _ => folder == "_versions" && file == VERSION_HINT,
        },
        _ => false,
    }
}
