//! The game's own structure `.nbt`. A cell that it does not list is left as it is.

use azalea::BlockPos;
use simdnbt::borrow::NbtCompound;

use super::{Contents, MOST_KINDS, Problem, check_size, state_text};
use crate::rules::blueprint::volume;

pub(super) fn read(root: &NbtCompound) -> Result<Contents, Problem> {
    let size = triple(root, "size").filter(|size| size.x > 0 && size.y > 0 && size.z > 0).ok_or("it has no size")?;
    let most = volume(BlockPos::new(1, 1, 1), size);
    check_size(most)?;
    // A shipwreck has a palette for each wood.
    let palette = root.list("palette").or_else(|| root.list("palettes")?.lists()?.first());
    let mut contents = Contents { extent: size, data_version: root.int("DataVersion"), ..Contents::default() };
    for entry in palette.and_then(|list| list.compounds()).ok_or("it has no palette")?.into_iter().take(MOST_KINDS + 1)
    {
        contents.palette.push(state_text(&entry)?);
    }
    let kinds = contents.palette.len();
    for block in root.list("blocks").and_then(|list| list.compounds()).ok_or("it has no blocks")? {
        let is_within = |cell: &BlockPos| {
            (0..size.x).contains(&cell.x) && (0..size.y).contains(&cell.y) && (0..size.z).contains(&cell.z)
        };
        let cell = triple(&block, "pos").filter(is_within).ok_or("a block lies outside its size")?;
        let number = block.int("state").and_then(|number| usize::try_from(number).ok());
        let mut kind = number.filter(|kind| *kind < kinds).ok_or("a block is missing from its palette")?;
        // A jigsaw block says what it turns into once the structure stands.
        if let Some(state) = block.compound("nbt").and_then(|extra| extra.string("final_state")) {
            kind = contents.palette.len();
            contents.palette.push(state.to_str().into_owned());
        }
        if contents.cells.len() as u64 == most {
            return Err("it has more blocks than its size says".into());
        }
        contents.cells.push((cell, kind as u32));
    }
    Ok(contents)
}

fn triple(fields: &NbtCompound, name: &str) -> Option<BlockPos> {
    match fields.list(name)?.ints()?[..] {
        [x, y, z] => Some(BlockPos::new(x, y, z)),
        _ => None,
    }
}
