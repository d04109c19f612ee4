//! Litematica's `.litematic`: one or more regions, each with its own palette.

use azalea::BlockPos;
use simdnbt::borrow::NbtCompound;

use super::{Contents, MOST_KINDS, Problem, check_size, state_text};
use crate::{
    rules::blueprint::{cells_between, corners, volume},
    world::bounds_of,
};

const FURTHEST: u32 = 30_000_000;

pub(super) fn read(root: &NbtCompound) -> Result<Contents, Problem> {
    let mut contents = Contents { data_version: root.int("MinecraftDataVersion"), ..Contents::default() };
    for (_, region) in root.compound("Regions").ok_or("it has no regions")?.iter() {
        read_region(&region.compound().ok_or("a region is empty")?, &mut contents)?;
    }
    let (low, high) = bounds_of(contents.cells.iter().map(|(cell, _)| *cell)).ok_or("it has no regions")?;
    contents.extent = high - low + BlockPos::new(1, 1, 1);
    contents.cells.iter_mut().for_each(|(cell, _)| *cell = *cell - low);
    Ok(contents)
}

fn read_region(region: &NbtCompound, contents: &mut Contents) -> Result<(), Problem> {
    let triple = |name| {
        let fields = region.compound(name)?;
        let along = |axis| fields.int(axis).filter(|along| along.unsigned_abs() <= FURTHEST);
        Some(BlockPos::new(along("x")?, along("y")?, along("z")?))
    };
    let position = triple("Position").ok_or("a region has no position")?;
    let size = triple("Size").filter(|size| size.x != 0 && size.y != 0 && size.z != 0).ok_or("a region has no size")?;
    // A size is negative where the selection was dragged backwards. The blocks start at the lowest corner regardless.
    let (low, high) =
        corners(position, position + size - BlockPos::new(size.x.signum(), size.y.signum(), size.z.signum()));
    check_size(volume(low, high).saturating_add(contents.cells.len() as u64))?;

    let first = contents.palette.len();
    let palette =
        region.list("BlockStatePalette").and_then(|list| list.compounds()).ok_or("a region has no palette")?;
    for entry in palette.into_iter().take((MOST_KINDS + 1).saturating_sub(first)) {
        contents.palette.push(state_text(&entry)?);
    }
    let kinds = contents.palette.len() - first;
    let bits = kinds.next_power_of_two().trailing_zeros().max(2) as usize;
    let words = region.long_array("BlockStates").ok_or("a region has no blocks")?;
    if (words.len() as u64) * 64 < volume(low, high) * bits as u64 {
        return Err("it has fewer blocks than its size says".into());
    }
    for (index, cell) in cells_between(low, high).enumerate() {
        // Unlike in the game's chunks, a number may lie across two words.
        let word = |offset: usize| u128::from(words.get(index * bits / 64 + offset).map_or(0, |word| *word as u64));
        let number = ((word(1) << 64 | word(0)) >> (index * bits % 64)) as usize & ((1 << bits) - 1);
        if number >= kinds {
            return Err("a block is missing from its palette".into());
        }
        contents.cells.push((cell, (first + number) as u32));
    }
    Ok(())
}
