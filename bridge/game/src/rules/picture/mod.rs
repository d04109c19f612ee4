//! Pictures of blocks, made by following one ray for each pixel. Blocks have their real shapes and one colour each.

mod colours;

use azalea::{BlockPos, Vec3, block::BlockState, core::aabb::Aabb};
use base64::{Engine, prelude::BASE64_STANDARD};
pub(crate) use colours::{Colour, colour_of};
use echo_tools::ToolError;
use rustc_hash::FxHashMap;

use crate::world::{Traits, blocks};

const WIDTH: usize = 480;
const HEIGHT: usize = 320;
const SKY: Colour = [168, 204, 244];
/// Half the width of the view at a distance of one block, which gives 90° across.
const HALF_VIEW: f64 = 1.0;
const SIGHT: f64 = 64.0;
/// How bright a face is, by the axis that it faces along, as in the game.
const LIGHT: [f64; 3] = [0.64, 1.0, 0.82];
/// A dark seam of this width around each block lets a reader count them.
const SEAM: f64 = 0.04;

/// How a block is drawn.
struct Look {
    parts: Vec<Aabb>,
    colour: Colour,
    /// How much of what lies behind it hides.
    opacity: f64,
}

impl Look {
    fn of(state: BlockState) -> Self {
        let block = blocks::facts(state);
        let is_fluid = block.is(Traits::WATER | Traits::LAVA) && block.boxes.is_empty();
        let parts = match is_fluid {
            true => vec![Aabb { min: Vec3::ZERO, max: Vec3::new(1.0, 1.0, 1.0) }],
            false => block.solids().into_owned(),
        };
        let opacity = match block.name() {
            _ if block.is(Traits::LAVA) => 1.0,
            name if name.contains("glass") => 0.4,
            name if name.ends_with("torch") => 1.0,
            _ if block.boxes.is_empty() => 0.5,
            _ => 1.0,
        };
        Self { parts, colour: colour_of(block.name()), opacity }
    }
}

struct Ray {
    from: [f64; 3],
    along: [f64; 3],
}

fn axes(point: Vec3) -> [f64; 3] {
    [point.x, point.y, point.z]
}

impl Ray {
    /// How far along it enters and leaves the box, and the axis of the face by which it enters.
    fn through(&self, space: &Aabb) -> Option<(f64, f64, usize)> {
        let mut span = (f64::MIN, f64::MAX, 1);
        for (axis, (low, high)) in axes(space.min).into_iter().zip(axes(space.max)).enumerate() {
            let first = (low - self.from[axis]) / self.along[axis];
            let second = (high - self.from[axis]) / self.along[axis];
            if first.min(second) > span.0 {
                span = (first.min(second), span.1, axis);
            }
            span.1 = span.1.min(first.max(second));
        }
        (span.0 < span.1 && span.1 > 0.0).then_some(span)
    }

    fn at(&self, distance: f64) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.from[axis] + self.along[axis] * distance)
    }
}

/// What is to be seen: a way to read blocks, and the boxes of any creatures.
pub(crate) struct Scene<F> {
    block_at: F,
    figures: Vec<(Aabb, Colour)>,
    looks: FxHashMap<BlockState, Look>,
}

impl<F: FnMut(BlockPos) -> BlockState> Scene<F> {
    pub(crate) fn new(block_at: F, figures: Vec<(Aabb, Colour)>) -> Self {
        Self { block_at, figures, looks: FxHashMap::default() }
    }

    /// What an eye sees, as a PNG file in base64.
    pub(crate) fn seen_from(mut self, eye: Vec3, forward: Vec3) -> Result<String, ToolError> {
        let (forward, right, up) = frame(forward);
        render(|across, upwards| {
            let along = (forward + right * (across * HALF_VIEW) + up * (upwards * HALF_VIEW)).normalize();
            self.colour(&Ray { from: axes(eye), along: axes(along) }, 0.0, SIGHT)
        })
    }

    /// The whole box between two cells, without perspective, as a PNG file in base64.
    pub(crate) fn model(mut self, (low, high): (BlockPos, BlockPos), forward: Vec3) -> Result<String, ToolError> {
        let space = Aabb { min: low.to_vec3_floored(), max: high.to_vec3_floored() + Vec3::new(1.0, 1.0, 1.0) };
        let (forward, right, up) = frame(forward);
        let half = (space.max - space.min) * 0.5;
        let extent = |way: Vec3| half.x * way.x.abs() + half.y * way.y.abs() + half.z * way.z.abs();
        let scale = 1.06 * extent(right).max(extent(up) * WIDTH as f64 / HEIGHT as f64);
        let behind = space.get_center() - forward * (half.length() + 1.0);
        render(|across, upwards| {
            let ray =
                Ray { from: axes(behind + right * (across * scale) + up * (upwards * scale)), along: axes(forward) };
            ray.through(&space).map_or(SKY, |(enters, leaves, _)| self.colour(&ray, enters + 1e-6, leaves - 1e-6))
        })
    }

    /// Steps from cell to cell between two distances, and blends what the ray meets.
    fn colour(&mut self, ray: &Ray, start: f64, end: f64) -> Colour {
        let figures = self.figures.iter().filter_map(|(space, colour)| Some((ray.through(space)?, *colour)));
        let figure = figures.min_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let end = figure.map_or(end, |((distance, ..), _)| distance.min(end));
        let mut cell = ray.at(start).map(|along| along.floor() as i32);
        let steps = ray.along.map(|along| if along > 0.0 { 1 } else { -1 });
        let strides = ray.along.map(|along| 1.0 / along.abs());
        let mut next = [0, 1, 2].map(|axis| {
            let wall = f64::from(cell[axis] + i32::from(steps[axis] > 0));
            if ray.along[axis] == 0.0 { f64::MAX } else { (wall - ray.from[axis]) / ray.along[axis] }
        });
        let mut seen = [0.0; 3];
        let mut clear = 1.0;
        let mut blend = |colour: Colour, light: f64, opacity: f64| {
            (0..3).for_each(|channel| seen[channel] += f64::from(colour[channel]) * light * opacity * clear);
            clear *= 1.0 - opacity;
            clear < 0.03
        };
        loop {
            if let Some((colour, light, opacity)) = self.meet(ray, BlockPos::new(cell[0], cell[1], cell[2]))
                && blend(colour, light, opacity)
            {
                break;
            }
            let axis = if next[0] <= next[1] && next[0] <= next[2] { 0 } else { 1 + usize::from(next[2] < next[1]) };
            if next[axis] >= end {
                let (colour, light) = figure.map_or((SKY, 1.0), |((_, _, axis), colour)| (colour, LIGHT[axis]));
                blend(colour, light, 1.0);
                break;
            }
            cell[axis] += steps[axis];
            next[axis] += strides[axis];
        }
        seen.map(|channel| channel as u8)
    }

    /// The colour, light and opacity of what the ray meets in one cell.
    fn meet(&mut self, ray: &Ray, cell: BlockPos) -> Option<(Colour, f64, f64)> {
        let state = (self.block_at)(cell);
        if state.is_air() {
            return None;
        }
        let look = self.looks.entry(state).or_insert_with(|| Look::of(state));
        let hits = look.parts.iter().filter_map(|part| ray.through(&part.move_relative(cell.to_vec3_floored())));
        let (distance, _, facing) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let point = ray.at(distance);
        let is_seam = (0..3).any(|axis| axis != facing && (point[axis] - point[axis].round()).abs() < SEAM);
        Some((look.colour, LIGHT[facing] * if is_seam { 0.85 } else { 1.0 }, look.opacity))
    }
}

/// Forward, right and up.
fn frame(forward: Vec3) -> (Vec3, Vec3, Vec3) {
    let forward = forward.normalize();
    let right = Vec3::new(-forward.z + 1e-9, 0.0, forward.x);
    let right = right * (1.0 / right.length());
    let up = Vec3::new(-right.z * forward.y, right.z * forward.x - right.x * forward.z, right.x * forward.y);
    (forward, right, up)
}

/// `pixel` gets how far right and up a pixel is from the middle, in half widths.
fn render(mut pixel: impl FnMut(f64, f64) -> Colour) -> Result<String, ToolError> {
    let from_middle = |index: usize, size: usize| (2.0 * index as f64 + 1.0 - size as f64) / WIDTH as f64;
    let mut pixels = Vec::with_capacity(WIDTH * HEIGHT * 3);
    for row in 0..HEIGHT {
        for column in 0..WIDTH {
            pixels.extend(pixel(from_middle(column, WIDTH), -from_middle(row, HEIGHT)));
        }
    }
    png_base64(&pixels, WIDTH as u32, HEIGHT as u32)
}

/// `pixels` are red, green and blue bytes, row by row.
pub(crate) fn png_base64(pixels: &[u8], width: u32, height: u32) -> Result<String, ToolError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.map_err(|error| ToolError::failed(format!("The picture failed: {error}.")))?;
    Ok(BASE64_STANDARD.encode(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pixel(png: &str, across: f64, down: f64) -> Colour {
        let file = std::io::Cursor::new(BASE64_STANDARD.decode(png).unwrap());
        let mut pixels = vec![0; WIDTH * HEIGHT * 3];
        png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
        let index = ((down * HEIGHT as f64) as usize * WIDTH + (across * WIDTH as f64) as usize) * 3;
        pixels[index..index + 3].try_into().unwrap()
    }

    #[test]
    fn looking_north_the_east_is_on_the_right_and_the_ground_below() {
        let block_at = |cell: BlockPos| match (cell.x, cell.y, cell.z) {
            (_, ..0, _) => blocks::parse("lime_wool"),
            (1.., 0..3, -4) => blocks::parse("red_wool"),
            _ => BlockState::AIR,
        };
        let png = Scene::new(block_at, vec![]).seen_from(Vec3::new(0.5, 1.6, 0.5), Vec3::new(0.0, 0.0, -1.0)).unwrap();
        let strongest = |colour: Colour| (0..3).max_by_key(|channel| colour[*channel]).unwrap();
        let seen = [(0.8, 0.45), (0.5, 0.95), (0.2, 0.45)].map(|(across, down)| strongest(pixel(&png, across, down)));
        assert_eq!(seen, [0, 1, 2]);
    }
}
