//! Sponge's `.schem`, which WorldEdit saves. Versions 1 to 3 are read, and version 2, which most tools open, is written.

use std::io::{self, Write};

use azalea::{BlockPos, block::BlockState};
use flate2::{Compression, write::GzEncoder};
use rustc_hash::FxHashMap;
use simdnbt::{
    borrow::NbtCompound,
    owned::{self, BaseNbt, NbtList, NbtTag},
};

use super::{Contents, MOST_KINDS, Problem, check_size, refused};
use crate::{
    rules::blueprint::{cells_between, volume},
    world::states,
};

/// Minecraft 26.1's.
const DATA_VERSION: i32 = 4786;

pub(super) fn read(root: &NbtCompound) -> Result<Contents, Problem> {
    let version = root.int("Version").ok_or("it has no version")?;
    if version > 3 {
        return Err(refused(format!("It is a Sponge schematic of version {version}. Save it as version 2 or 3.")));
    }
    // The sizes are unsigned.
    let side =
        |name| root.short(name).map(|size| i32::from(size as u16)).filter(|size| *size > 0).ok_or("it has no size");
    let high = BlockPos::new(side("Width")? - 1, side("Height")? - 1, side("Length")? - 1);
    check_size(volume(BlockPos::default(), high))?;
    let (palette, data) = match root.compound("Blocks") {
        Some(blocks) => (blocks.compound("Palette"), blocks.byte_array("Data")),
        None => (root.compound("Palette"), root.byte_array("BlockData")),
    };
    let mut contents = Contents {
        extent: high + BlockPos::new(1, 1, 1),
        data_version: root.int("DataVersion"),
        ..Contents::default()
    };
    let mut places = FxHashMap::default();
    for (name, number) in palette.ok_or("it has no palette")?.iter().take(MOST_KINDS + 1) {
        places.insert(number.int().ok_or("its palette is not of numbers")? as u32, contents.palette.len() as u32);
        contents.palette.push(name.to_str().into_owned());
    }
    let mut bytes = data.ok_or("it has no blocks")?.iter().copied();
    for cell in cells_between(BlockPos::default(), high) {
        let number = read_varint(&mut bytes).ok_or("it has fewer blocks than its size says")?;
        contents.cells.push((cell, *places.get(&number).ok_or("a block is missing from its palette")?));
    }
    if bytes.next().is_some() { Err("it has more blocks than its size says".into()) } else { Ok(contents) }
}

fn read_varint(bytes: &mut impl Iterator<Item = u8>) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = bytes.next()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// `states` are in the order of [`cells_between`]. No side may be over 65,535.
pub(crate) fn write(size: BlockPos, states: impl Iterator<Item = BlockState>) -> io::Result<Vec<u8>> {
    let mut numbers = FxHashMap::default();
    let mut palette = owned::NbtCompound::new();
    let mut data = Vec::new();
    for state in states {
        let mut number = *numbers.entry(state).or_insert_with(|| {
            let number = palette.len() as i32;
            palette.insert(format!("minecraft:{}", states::text_of(state)), number);
            number
        });
        while number >= 0x80 {
            data.push(number as u8 | 0x80);
            number >>= 7;
        }
        data.push(number as u8);
    }
    let root = owned::NbtCompound::from([
        ("Version", NbtTag::Int(2)),
        ("DataVersion", NbtTag::Int(DATA_VERSION)),
        ("Width", NbtTag::Short(size.x as i16)),
        ("Height", NbtTag::Short(size.y as i16)),
        ("Length", NbtTag::Short(size.z as i16)),
        ("Offset", NbtTag::IntArray(vec![0; 3])),
        ("PaletteMax", NbtTag::Int(palette.len() as i32)),
        ("Palette", NbtTag::Compound(palette)),
        ("BlockData", NbtTag::ByteArray(data)),
        ("BlockEntities", NbtTag::List(NbtList::Empty)),
    ]);
    let mut bytes = Vec::new();
    BaseNbt::new("Schematic", root).write(&mut bytes);
    let mut file = GzEncoder::new(Vec::new(), Compression::default());
    file.write_all(&bytes)?;
    file.finish()
}
