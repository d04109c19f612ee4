//! Building files that other tools save. The format is told by what is in a file, not by its name.

mod litematic;
mod names;
pub(crate) mod sponge;
mod structure;

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use azalea::BlockPos;
use echo_tools::{ToolError, Words, words};
use flate2::read::GzDecoder;
use simdnbt::borrow::{Nbt, NbtCompound};

use super::{Blueprint, check_volume};
use crate::{rules::placement::Piece, world::states};

/// For a file, and for what it unpacks to.
pub(crate) const MOST_BYTES: u64 = 96 << 20;
/// Twice as many states as the game has.
const MOST_KINDS: usize = 65_536;
/// The data version of 1.13, in which blocks got their present kind of names.
const FLATTENING: i32 = 1519;

/// What every format comes down to.
#[derive(Default)]
struct Contents {
    /// Block states as they were written.
    palette: Vec<String>,
    /// Counted from the lowest corner.
    cells: Vec<(BlockPos, u32)>,
    extent: BlockPos,
    data_version: Option<i32>,
}

enum Problem {
    /// Completes "It is damaged: …".
    Damaged(&'static str),
    Refused(ToolError),
}

impl From<&'static str> for Problem {
    fn from(cause: &'static str) -> Self {
        Self::Damaged(cause)
    }
}

fn refused(message: impl Into<Words>) -> Problem {
    Problem::Refused(ToolError::invalid(message))
}

fn too_old() -> Problem {
    refused(words!("schematic-too-old"))
}

fn check_size(cells: u64) -> Result<(), Problem> {
    check_volume(cells).map_err(Problem::Refused)
}

/// Reads a file into a blueprint whose lowest corner is the origin.
pub(crate) fn read(name: &str, file: &[u8]) -> Result<Blueprint, ToolError> {
    contents(file).and_then(blueprint).map_err(|problem| match problem {
        Problem::Damaged(cause) => ToolError::invalid(words!("schematic-damaged", name = name, cause = cause)),
        Problem::Refused(error) => ToolError::invalid(words!("cannot-use-file", name = name)).and(error.words),
    })
}

fn contents(file: &[u8]) -> Result<Contents, Problem> {
    let mut bytes = Vec::new();
    GzDecoder::new(file).take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|_| "it does not unpack as gzip")?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(refused(words!("unpacks-too-large", most = MOST_BYTES >> 20)));
    }
    let Ok(Nbt::Some(nbt)) = simdnbt::borrow::read(&mut Cursor::new(&bytes[..])) else {
        return Err("what it holds is not NBT".into());
    };
    let root = nbt.as_compound();
    let root = root.compound("Schematic").unwrap_or(root);
    if root.contains("Regions") {
        litematic::read(&root)
    } else if root.contains("Materials") {
        Err(too_old())
    } else if root.contains("Width") {
        sponge::read(&root)
    } else {
        structure::read(&root)
    }
}

fn blueprint(contents: Contents) -> Result<Blueprint, Problem> {
    let version = contents.data_version.unwrap_or(FLATTENING);
    if version < FLATTENING {
        return Err(too_old());
    }
    if contents.palette.len() > MOST_KINDS {
        return Err("it lists more kinds of block than the game has".into());
    }
    let mut counts = vec![0_u32; contents.palette.len()];
    for (_, kind) in &contents.cells {
        *counts.get_mut(*kind as usize).ok_or("a block is missing from its palette")? += 1;
    }
    let mut blueprint = Blueprint { extent: contents.extent, ..Blueprint::default() };
    let mut left_out = BTreeMap::<String, u32>::new();
    let mut simplified = BTreeMap::<String, u32>::new();
    let mut places = Vec::new();
    for (written, count) in contents.palette.iter().zip(counts) {
        let text = names::current(written, version);
        let (name, _) = states::split(&text);
        let is_wanted = count > 0 && !names::is_no_block(name);
        let piece = Piece::exact(BlockPos::default(), &text).filter(|_| is_wanted);
        let piece = piece.or_else(|| {
            let simpler = Piece::exact(BlockPos::default(), names::placeable_form(name)?).filter(|_| is_wanted)?;
            *simplified.entry(format!("{name} as {}", simpler.block)).or_default() += count;
            Some(simpler)
        });
        if is_wanted && piece.is_none() {
            *left_out.entry(name.chars().take(48).collect()).or_default() += count;
        }
        if is_wanted && text.contains("waterlogged=true") {
            *left_out.entry("water within blocks".into()).or_default() += count;
        }
        places.push(piece.as_ref().map(|_| blueprint.palette.len() as u32));
        blueprint.palette.extend(piece);
    }
    blueprint.cells =
        contents.cells.into_iter().filter_map(|(cell, kind)| Some((cell, places[kind as usize]?))).collect();
    let listed = |counts: &BTreeMap<String, u32>| {
        let amounts = counts.iter().take(8).map(|(name, count)| format!("{count} {name}"));
        Words::list(amounts.chain((counts.len() > 8).then(|| "…".into())))
    };
    if !left_out.is_empty() {
        blueprint.remarks.push(words!("left-out", blocks = listed(&left_out)));
    }
    if !simplified.is_empty() {
        blueprint.remarks.push(words!("simplified", blocks = listed(&simplified)));
    }
    Ok(blueprint)
}

/// A palette entry of the form that structure files and Litematica share.
fn state_text(entry: &NbtCompound) -> Result<String, Problem> {
    let name = entry.string("Name").ok_or("a block in its palette has no name")?.to_str();
    let mut properties = Vec::new();
    for (key, value) in entry.compound("Properties").iter().flat_map(NbtCompound::iter) {
        properties.extend(value.string().map(|value| (key.to_str(), value.to_str())));
    }
    Ok(states::join(&name, properties.iter().map(|(key, value)| (&**key, &**value))))
}
