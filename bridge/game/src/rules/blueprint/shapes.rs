//! Boxes, roofs and the other shapes, as cells.

use azalea::{BlockPos, core::direction::Direction, registry::tags::blocks as tags};
use echo_tools::ToolError;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Axis, Blueprint, cells_between, check_volume, corners, materials, volume};
use crate::{
    rules::placement::{Piece, compass},
    world::Inventory,
};

const MOST_SHAPES: usize = 1024;
const FURTHEST: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    #[serde(alias = "block", alias = "cube")]
    Box,
    #[serde(alias = "wall")]
    Walls,
    Floor,
    Line,
    Cylinder,
    Dome,
    #[serde(alias = "stairs")]
    Stairway,
    #[serde(alias = "gable", alias = "roof")]
    GableRoof,
    #[serde(alias = "hip")]
    HipRoof,
}

// `C` is a coordinate: a number in a call, and a number or a sum in a design.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shape<C = i32> {
    pub(crate) shape: Form,
    pub(crate) from: [C; 3],
    pub(crate) to: Option<[C; 3]>,
    pub(crate) block: String,
    pub(crate) hollow: Option<bool>,
    /// For gable ends, or beneath a stairway.
    pub(crate) fill: Option<String>,
    pub(crate) ridge: Option<Axis>,
    /// A name for rebuild.
    pub(crate) part: Option<String>,
    pub(crate) openings: Option<Vec<Opening<C>>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Opening<C = i32> {
    pub(crate) from: [C; 3],
    pub(crate) to: Option<[C; 3]>,
    /// air unless given.
    pub(crate) block: Option<String>,
}

/// What a cell of a shape is made of.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Main,
    /// It rises in this direction, if it is stairs.
    Slope(Direction),
    /// The top of a roof: a slab, if the roof is of stairs.
    Ridge,
    Fill,
}

impl Form {
    fn usual_part(self) -> &'static str {
        match self {
            Self::Box => "box",
            Self::Walls => "walls",
            Self::Floor => "floor",
            Self::Line => "line",
            Self::Cylinder => "cylinder",
            Self::Dome => "dome",
            Self::Stairway => "stairway",
            Self::GableRoof | Self::HipRoof => "roof",
        }
    }
}

fn ends(from: [i32; 3], to: Option<[i32; 3]>) -> Result<(BlockPos, BlockPos), ToolError> {
    let cell = |[x, y, z]: [i32; 3]| match [x, y, z].iter().all(|along| along.unsigned_abs() <= FURTHEST) {
        true => Ok(BlockPos::new(x, y, z)),
        false => Err(ToolError::invalid(format!(
            "[{x}, {y}, {z}] is over {FURTHEST} blocks from `at`. A shape's corners count from `at`, not from the world's origin."
        ))),
    };
    Ok((cell(from)?, cell(to.unwrap_or(from))?))
}

/// A later shape takes the place of an earlier one where they meet.
pub(crate) fn draw(shapes: &[Shape], inventory: &Inventory) -> Result<Blueprint, ToolError> {
    let count = shapes.len() + shapes.iter().flat_map(|shape| &shape.openings).flatten().count();
    if !(1..=MOST_SHAPES).contains(&count) {
        return Err(ToolError::invalid(format!("Give from 1 to {MOST_SHAPES} shapes and openings, not {count}.")));
    }
    let mut blueprint = Blueprint::default();
    let mut cells = FxHashMap::default();
    let mut total: u64 = 0;
    let mut count_in = |from: BlockPos, to: BlockPos| {
        total = total.saturating_add(volume(from, to));
        check_volume(total)
    };
    for shape in shapes {
        let (from, to) = ends(shape.from, shape.to)?;
        let (low, high) = corners(from, to);
        match shape.shape {
            Form::Line => count_in(low, low.east((high - low).x + (high - low).y + (high - low).z))?,
            Form::GableRoof => count_in(low, high.with_y(low.y + (high - low).x.max((high - low).z) / 2))?,
            _ => count_in(low, high)?,
        }
        let part = shape.part.as_deref().unwrap_or(shape.shape.usual_part());
        let main = piece_of(&shape.block, part, inventory)?;
        // A gable end is the top of a wall, and keeps the wall's material when the roof changes.
        let fill_part = if shape.shape == Form::GableRoof { "walls" } else { part };
        let fill = shape.fill.as_deref().map(|block| piece_of(block, fill_part, inventory)).transpose()?;
        let mut kinds: Vec<(Role, Option<u32>)> = Vec::new();
        for (cell, role) in cells_of(shape, from, to)? {
            let known = kinds.iter().find(|(other, _)| *other == role).map(|(_, kind)| *kind);
            let kind = known.unwrap_or_else(|| {
                let piece = if role == Role::Fill { fill.clone() } else { Some(shaped(&main, role)) };
                let kind = piece.map(|piece| blueprint.kind(piece));
                kinds.push((role, kind));
                kind
            });
            cells.extend(kind.map(|kind| (cell, kind)));
        }
        for opening in shape.openings.iter().flatten() {
            let (from, to) = ends(opening.from, opening.to)?;
            count_in(from, to)?;
            let mut piece = piece_of(opening.block.as_deref().unwrap_or("air"), "windows", inventory)?;
            if piece.is_door() || tags::FENCE_GATES.contains(&piece.kind) {
                piece.part = Some("door".into());
            }
            let kind = blueprint.kind(piece);
            let (low, high) = corners(from, to);
            cells.extend(cells_between(low, high).map(|cell| (cell, kind)));
        }
    }
    blueprint.cells = cells.into_iter().collect();
    blueprint.cells.sort_unstable_by_key(|(cell, _)| (cell.y, cell.z, cell.x));
    Ok(blueprint)
}

fn piece_of(block: &str, part: &str, inventory: &Inventory) -> Result<Piece, ToolError> {
    let part: String = part.trim().to_lowercase().chars().take(32).collect();
    Ok(Piece { part: Some(part.into()), ..Piece::parse(BlockPos::default(), block, inventory)? })
}

fn shaped(main: &Piece, role: Role) -> Piece {
    let is_stairs = tags::STAIRS.contains(&main.kind);
    match role {
        Role::Slope(uphill) if is_stairs => main.clone().with([("facing", compass(uphill))]),
        Role::Ridge if is_stairs => match materials::in_form(main.block, "slab") {
            Some(slab) => Piece { part: main.part.clone(), ..Piece::plain(main.cell, slab) },
            None => main.clone(),
        },
        _ => main.clone(),
    }
}

fn cells_of(shape: &Shape, from: BlockPos, to: BlockPos) -> Result<Vec<(BlockPos, Role)>, ToolError> {
    let (low, high) = corners(from, to);
    let in_plan = |cell: BlockPos| (low.x..=high.x).contains(&cell.x) && (low.z..=high.z).contains(&cell.z);
    // From -1 to 1 across the box.
    let across = |along: i32, low: i32, high: i32| f64::from(2 * along - low - high) / f64::from(high - low + 1);
    let off_axis = |cell: BlockPos| across(cell.x, low.x, high.x).hypot(across(cell.z, low.z, high.z));
    let in_dome = |cell: BlockPos| {
        let rise = (f64::from(cell.y - low.y) + 0.25) / f64::from(high.y - low.y + 1);
        off_axis(cell).hypot(rise.max(0.0)) <= 1.0
    };
    let body = |holds: &dyn Fn(BlockPos) -> bool, is_hollow: bool| {
        let is_shell = |cell: BlockPos| crate::world::FACES.iter().any(|face| !holds(cell + face.normal()));
        let cells = cells_between(low, high).filter(|cell| holds(*cell) && (!is_hollow || is_shell(*cell)));
        cells.map(|cell| (cell, Role::Main)).collect()
    };
    let is_hollow = shape.hollow.unwrap_or(matches!(shape.shape, Form::Dome | Form::Walls));
    Ok(match shape.shape {
        Form::Box => body(&|cell| in_plan(cell) && (low.y..=high.y).contains(&cell.y), is_hollow),
        Form::Walls => body(&in_plan, true),
        Form::Floor => body(&in_plan, is_hollow),
        Form::Cylinder => body(&|cell| off_axis(cell) <= 1.0, is_hollow),
        Form::Dome => body(&in_dome, is_hollow),
        Form::Line => line(from, to),
        Form::Stairway => stairway(from, to)?,
        Form::GableRoof => {
            let longer = if high.x - low.x >= high.z - low.z { Axis::X } else { Axis::Z };
            roof(low, high, Some(shape.ridge.unwrap_or(longer)))
        }
        Form::HipRoof => roof(low, high, None),
    })
}

fn line(from: BlockPos, to: BlockPos) -> Vec<(BlockPos, Role)> {
    let span = to - from;
    let steps = span.x.abs().max(span.y.abs()).max(span.z.abs()).max(1);
    let at = |step: i32| BlockPos::from(from.center() + span.to_vec3_floored() * (f64::from(step) / f64::from(steps)));
    (0..=steps).map(|step| (at(step), Role::Main)).collect()
}

/// It runs along the longer side, and is as wide as the shorter.
fn stairway(from: BlockPos, to: BlockPos) -> Result<Vec<(BlockPos, Role)>, ToolError> {
    let (bottom, top) = if from.y <= to.y { (from, to) } else { (to, from) };
    let span = top - bottom;
    let run = span.x.abs().max(span.z.abs());
    if span.y > run {
        return Err(ToolError::invalid(format!(
            "A stairway that rises {0} blocks must run at least {0} blocks along x or z, not {run}.",
            span.y
        )));
    }
    let along = if span.x.abs() >= span.z.abs() { BlockPos::new(span.x, 0, 0) } else { BlockPos::new(0, 0, span.z) };
    let uphill = Direction::nearest(along.to_vec3_floored());
    let height = |step: i32| bottom.y + (step * (span.y + 1)).div_euclid(run + 1);
    let (low, high) = corners(bottom, top);
    let role = |cell: BlockPos| {
        let step = (cell.x - bottom.x) * uphill.x() + (cell.z - bottom.z) * uphill.z();
        match cell.y - height(step) {
            0 => Some(Role::Slope(uphill)),
            ..0 => Some(Role::Fill),
            _ => None,
        }
    };
    Ok(cells_between(low, high).filter_map(|cell| Some((cell, role(cell)?))).collect())
}

/// It covers the plan of the box, and rises from the box's bottom by one block for each block inwards.
/// With no `ridge` it slopes on all four sides.
fn roof(low: BlockPos, high: BlockPos, ridge: Option<Axis>) -> Vec<(BlockPos, Role)> {
    let mut cells = Vec::new();
    for cell in cells_between(low, high.with_y(low.y)) {
        let north_south = [(cell.z - low.z, Direction::South), (high.z - cell.z, Direction::North)];
        let east_west = [(cell.x - low.x, Direction::East), (high.x - cell.x, Direction::West)];
        let (slopes, gables) = match ridge {
            Some(Axis::X) => (north_south.to_vec(), east_west.to_vec()),
            Some(Axis::Z) => (east_west.to_vec(), north_south.to_vec()),
            None => ([north_south, east_west].concat(), Vec::new()),
        };
        let Some(&(rise, uphill)) = slopes.iter().min_by_key(|(rise, _)| *rise) else { continue };
        let is_ridge = slopes.chunks(2).any(|pair| pair[0].0 == rise && pair[1].0 == rise);
        cells.push((cell.up(rise), if is_ridge { Role::Ridge } else { Role::Slope(uphill) }));
        if gables.iter().any(|(inwards, _)| *inwards == 0) {
            cells.extend((0..rise).map(|up| (cell.up(up), Role::Fill)));
        }
    }
    cells
}
