//! Positions on their way in from a tool's arguments, and out to its result.

use azalea::{BlockPos, Vec3};
use echo_tools::{Position, ToolError, words};

pub(crate) fn point_out(point: Vec3) -> Position {
    Position { x: point.x, y: point.y, z: point.z }
}

pub(crate) fn cell_out(cell: BlockPos) -> echo_tools::BlockPos {
    echo_tools::BlockPos { x: cell.x, y: cell.y, z: cell.z }
}

/// Refuses what lies beyond any world, so that no later sum overflows.
pub(crate) fn point_in(Position { x, y, z }: Position) -> Result<Vec3, ToolError> {
    if x.abs() <= 3e7 && z.abs() <= 3e7 && y.abs() <= 4096.0 {
        return Ok(Vec3::new(x, y, z));
    }
    Err(ToolError::invalid(words!("outside-the-world")))
}

pub(crate) fn cell_in(cell: echo_tools::BlockPos) -> Result<BlockPos, ToolError> {
    point_in(Position { x: cell.x.into(), y: cell.y.into(), z: cell.z.into() }).map(BlockPos::from)
}

/// `(x, y, z)`, for a sentence.
pub(crate) fn shown(cell: impl Into<BlockPos>) -> String {
    cell_out(cell.into()).to_string()
}

/// The cube of cells within `radius` of `centre` on each axis, `centre` included.
pub(crate) fn cells_around(centre: BlockPos, radius: i32) -> impl Iterator<Item = BlockPos> {
    let span = move || -radius..=radius;
    span().flat_map(move |y| span().flat_map(move |z| span().map(move |x| centre + BlockPos::new(x, y, z))))
}

/// The lowest and the highest corner of the box around the cells.
pub(crate) fn bounds_of(cells: impl Iterator<Item = BlockPos>) -> Option<(BlockPos, BlockPos)> {
    let each = |a: BlockPos, b: BlockPos, pick: fn(i32, i32) -> i32| {
        BlockPos::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z))
    };
    cells
        .map(|cell| (cell, cell))
        .reduce(|(low, high), (cell, _)| (each(low, cell, i32::min), each(high, cell, i32::max)))
}
