//! Routes that the Builds page needs beside the building tools.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use axum::{
    Json,
    body::Bytes,
    extract::{
        Query, State,
        rejection::{BytesRejection, QueryRejection},
    },
};
use echo_tools::{BlockPos, Caller, ErrorKind, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, Input, Shared};

pub(super) const LARGEST_SCHEMATIC: usize = 64 << 20;
const ENDINGS: [&str; 3] = ["schem", "litematic", "nbt"];
const LONGEST_STEM: usize = 60;
/// How far above and below the bot the ground is looked for.
const GROUND_RANGE: i32 = 64;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct SchematicFile {
    name: String,
}

/// Puts the body in the folder of schematics, and answers with its name there. It replaces no other file.
pub(super) async fn schematic(
    State(site): Shared,
    file: Result<Query<SchematicFile>, QueryRejection>,
    contents: Result<Bytes, BytesRejection>,
) -> Answer<SchematicFile> {
    let Query(file) = file.map_err(|_| anyhow!("Name the file, as in /api/schematic?name=hut.schem."))?;
    let too_large = |_| anyhow!("The file was cut short, or is larger than {} MiB.", LARGEST_SCHEMATIC >> 20);
    let contents = contents.map_err(too_large)?;
    let folder = site.paths.data.join("schematics");
    let (path, is_new) = tokio::task::spawn_blocking(move || keep(&folder, &file.name, &contents)).await??;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    // Drawing it reads all of it, so a file that cannot be built is not left behind.
    let drawn = site.team.companion(None)?.order("view", json!({ "schematic": name }), Caller::console()).await;
    match drawn {
        Err(error) if error.kind != ErrorKind::Offline => {
            if is_new {
                std::fs::remove_file(&path)?;
            }
            Err(error.into())
        }
        _ => Ok(Json(SchematicFile { name })),
    }
}

/// Answers with where the contents are, and whether they were not there before.
fn keep(folder: &Path, typed_name: &str, contents: &[u8]) -> anyhow::Result<(PathBuf, bool)> {
    let (stem, ending) = plain_name(typed_name)?;
    let failed = || format!("could not write to {}. Check its permissions and free space", folder.display());
    let mut path = folder.join(format!("{stem}.{ending}"));
    for copy in 2.. {
        match std::fs::read(&path) {
            Ok(there) if there == contents => return Ok((path, false)),
            Ok(_) => path = folder.join(format!("{stem}-{copy}.{ending}")),
            Err(_) => break,
        }
    }
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        staged.write_all(contents)?;
        staged.persist_noclobber(&path)?;
        Ok(())
    };
    write().with_context(failed)?;
    Ok((path, true))
}

/// A stem of letters, digits, `-` and `_` alone, so that it names no other folder on any system.
fn plain_name(typed: &str) -> anyhow::Result<(String, String)> {
    let (stem, ending) = typed.trim().rsplit_once('.').unwrap_or_default();
    let ending = ending.to_lowercase();
    ensure!(
        ENDINGS.contains(&ending.as_str()),
        "That is no .schem, .litematic or .nbt file. Save it as one, with WorldEdit or Litematica."
    );
    let words = stem.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("_").chars().take(LONGEST_STEM).collect();
    Ok((if stem.is_empty() { "schematic".into() } else { stem }, ending))
}

#[derive(Deserialize)]
pub(super) struct Column {
    bot: Option<String>,
    x: i32,
    z: i32,
}

/// Answers with the cell on top of the ground, beneath any tree.
pub(super) async fn ground(State(site): Shared, Input(column): Input<Column>) -> Answer<BlockPos> {
    let Column { bot, x, z } = column;
    let bot = &site.team.companion(bot.as_deref())?.presence.bot;
    let view = bot.snapshot()?;
    let feet = view.me.position.block().y;
    // The Nether has a roof, so the search starts beneath it.
    let top = feet + if view.dimension == "the_nether" { 2 } else { GROUND_RANGE };
    for y in (feet - GROUND_RANGE..=top).rev() {
        let Some(block) = bot.block_at(BlockPos { x, y, z })? else { continue };
        let is_tree = block.name.ends_with("_leaves") || block.name.ends_with("_log");
        if (block.solid && !is_tree) || block.name == "water" {
            return Ok(Json(BlockPos { x, y: y + 1, z }));
        }
    }
    Err(anyhow!("The bot sees no ground at {x}, {z}. Choose a spot nearer to it.").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_stays_in_the_folder_and_replaces_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let kept = |name: &str, contents: &str| {
            let (path, is_new) = keep(folder.path(), name, contents.as_bytes()).unwrap();
            (path.strip_prefix(folder.path()).unwrap().display().to_string(), is_new)
        };
        assert_eq!(kept("../My Hut (1).SCHEM", "a"), ("My_Hut_1.schem".into(), true));
        assert_eq!(kept("My Hut 1.schem", "b"), ("My_Hut_1-2.schem".into(), true));
        assert_eq!(kept("My Hut 1.schem", "b"), ("My_Hut_1-2.schem".into(), false));
        assert!(keep(folder.path(), "config.toml", b"").is_err());
    }
}
