//! A picture of the land from above.

use base64::{Engine, prelude::BASE64_STANDARD};
use echo_tools::{Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{reading, within};
use crate::{
    Bot,
    body::Outcome,
    data::Category,
    world::{Entity, blocks},
};

type Colour = [u8; 3];

/// The picture is at most this many pixels wide.
const WIDEST: u32 = 520;
const UNSEEN: Colour = [24, 24, 28];
/// The first entry that is part of a block's name gives its colour.
const COLOURS: [(&str, Colour); 34] = [
    ("water", [56, 98, 200]),
    ("kelp", [56, 98, 200]),
    ("seagrass", [56, 98, 200]),
    ("lava", [235, 100, 20]),
    ("fire", [235, 140, 30]),
    ("cherry_leaves", [232, 170, 200]),
    ("leaves", [44, 108, 40]),
    ("grass", [106, 164, 72]),
    ("fern", [96, 154, 72]),
    ("moss", [90, 130, 50]),
    ("red_sand", [190, 104, 36]),
    ("sand", [218, 208, 160]),
    ("snow", [244, 248, 252]),
    ("white", [232, 234, 236]),
    ("ice", [156, 188, 246]),
    ("farmland", [100, 66, 36]),
    ("dirt", [134, 96, 66]),
    ("podzol", [104, 74, 36]),
    ("mud", [70, 62, 60]),
    ("wheat", [196, 180, 70]),
    ("_log", [102, 80, 50]),
    ("oak", [168, 136, 82]),
    ("spruce", [116, 86, 50]),
    ("birch", [198, 180, 124]),
    ("planks", [160, 116, 78]),
    ("chest", [176, 124, 40]),
    ("table", [150, 104, 60]),
    ("terracotta", [154, 94, 68]),
    ("nether", [112, 44, 44]),
    ("end_stone", [220, 222, 160]),
    ("deepslate", [76, 76, 80]),
    ("obsidian", [30, 22, 46]),
    ("glass", [196, 226, 232]),
    ("bedrock", [52, 52, 52]),
];

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let manual = "A top-down PNG of the land around the bot, with north up. The bot is the white dot, players are blue \
                  and monsters red. radius is 48 blocks unless given.";
    vec![reading(Spec::reading("map", manual).only(&[Surface::Mcp]), bot, map)]
}

#[derive(Deserialize, JsonSchema)]
struct Extent {
    radius: Option<u32>,
    /// false leaves out the dots.
    dots: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct Map {
    png_base64: String,
    /// The x of the left edge.
    left: i32,
    /// The z of the top edge.
    top: i32,
    /// Pixels to a block.
    scale: u32,
    /// The width and height, in pixels.
    size: u32,
}

fn map(bot: &Bot, extent: Extent) -> Outcome<Map> {
    let radius = within("radius", extent.radius.unwrap_or(48), 4, 128)? as i32;
    let (terrain, here, roofed, seen) = bot.online().map(|session| {
        let seen: Vec<Entity> = session.entities.iter().cloned().collect();
        (session.terrain.clone(), session.me.cell(), session.dimension == "the_nether", seen)
    })?;
    let (left, top, width) = (here.x - radius, here.z - radius, 2 * radius + 1);
    let index = |x: i32, z: i32| {
        [x - left, z - top].iter().all(|at| (0..width).contains(at)).then(|| ((z - top) * width + x - left) as usize)
    };

    let mut tops = vec![None; (width * width) as usize];
    for (x, z) in (left >> 4..=(left + width) >> 4).flat_map(|x| (top >> 4..=(top + width) >> 4).map(move |z| (x, z))) {
        let surface = terrain.surface(x, z, if roofed { here.y + 2 } else { i32::MAX }).unwrap_or_default();
        for (column, block) in (0..).zip(surface) {
            index(x * 16 + column % 16, z * 16 + column / 16).into_iter().for_each(|place| tops[place] = block);
        }
    }
    let mut known = rustc_hash::FxHashMap::default();
    let mut cells = vec![UNSEEN; tops.len()];
    for (place, (y, state)) in tops.iter().enumerate().filter_map(|(place, block)| Some((place, (*block)?))) {
        // As on the game's maps, a slope that faces north is lit.
        let north = place.checked_sub(width as usize).and_then(|north| tops[north]).map_or(y, |(y, _)| y);
        let colour: Colour = *known.entry(state).or_insert_with(|| colour_of(blocks::facts(state).name()));
        cells[place] =
            colour.map(|channel| (i32::from(channel) * (100 + 9 * (y - north).clamp(-3, 2)) / 100).min(255) as u8);
    }
    let dots = seen.iter().filter_map(|seen| match seen.category {
        Category::Player => Some((seen.position.into(), [40, 220, 255])),
        Category::Hostile => Some((seen.position.into(), [255, 40, 40])),
        _ => None,
    });
    for (cell, colour) in dots.chain([(here, [255; 3])]).filter(|_| extent.dots != Some(false)) {
        index(cell.x, cell.z).into_iter().for_each(|place| cells[place] = colour);
    }

    let scale = (WIDEST / width as u32).min(8);
    let png = encode(&cells, width as usize, scale as usize)
        .map_err(|error| ToolError::failed(format!("The map failed: {error}.")))?;
    Ok(Map { png_base64: BASE64_STANDARD.encode(png), left, top, scale, size: scale * width as u32 })
}

fn colour_of(name: &str) -> Colour {
    let is_plant = || crate::data::block(name).is_some_and(|block| !block.solid);
    let listed = COLOURS.iter().find(|(part, _)| name.contains(part)).map(|(_, colour)| *colour);
    listed.unwrap_or_else(|| if is_plant() { [128, 168, 80] } else { [126, 126, 126] })
}

fn encode(cells: &[Colour], width: usize, scale: usize) -> Result<Vec<u8>, png::EncodingError> {
    let (mut pixels, mut file) = (Vec::new(), Vec::new());
    for row in cells.chunks(width) {
        pixels.extend(row.iter().map(|colour| colour.repeat(scale)).collect::<Vec<_>>().concat().repeat(scale));
    }
    let mut encoder = png::Encoder::new(&mut file, (width * scale) as u32, (width * scale) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}
