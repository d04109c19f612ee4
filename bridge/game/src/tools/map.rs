//! A picture of the land from above.

use echo_tools::{Spec, Surface, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{reading, within};
use crate::{
    Bot,
    body::Outcome,
    data::Category,
    rules::picture::{Colour, colour_of, png_base64},
    world::{Entity, blocks},
};

/// The picture is at most this many pixels wide.
const WIDEST: u32 = 520;
const UNSEEN: Colour = [24, 24, 28];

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
    let size = scale * width as u32;
    let png_base64 = png_base64(&enlarged(&cells, width as usize, scale as usize), size, size)?;
    Ok(Map { png_base64, left, top, scale, size })
}

/// Each cell as a square of pixels.
fn enlarged(cells: &[Colour], width: usize, scale: usize) -> Vec<u8> {
    let row = |row: &[Colour]| row.iter().flat_map(|colour| colour.repeat(scale)).collect::<Vec<_>>().repeat(scale);
    cells.chunks(width).flat_map(row).collect()
}
