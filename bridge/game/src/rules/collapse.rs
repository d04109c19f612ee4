//! What comes in when a block is dug out.

use azalea::{BlockPos, Vec3};

use crate::world::{FACES, Grid, Terrain, Traits};

/// Whether lava, water, sand or gravel would enter the emptied cell.
/// With `above_is_cleared`, the block over it is dug first.
pub(crate) fn would_fill(grid: &mut Grid, cell: BlockPos, above_is_cleared: bool) -> bool {
    let floods = FACES.into_iter().any(|face| {
        let next = cell + face.normal();
        let block = grid.at(next);
        block.is(Traits::LAVA | Traits::UNKNOWN) || (block.is(Traits::WATER) && next.y >= cell.y)
    });
    floods || grid.is(cell, Traits::WATER) || (!above_is_cleared && grid.is(cell.up(1), Traits::LOOSE))
}

/// Whether digging the block from `feet` would bring sand, gravel or lava onto the digger.
pub(crate) fn would_bury(terrain: &Terrain, cell: BlockPos, feet: Vec3) -> bool {
    let offset = cell.center_bottom() - feet;
    let across = offset.x.abs().max(offset.z.abs());
    let drops_on_it = offset.y > 0.5 && across < 0.85 && terrain.is(cell.up(1), Traits::LOOSE);
    let holds_lava = FACES[..5].iter().any(|face| terrain.is(cell + face.normal(), Traits::LAVA));
    // Lava spreads three blocks, and never upwards.
    drops_on_it || (holds_lava && offset.y > -0.5 && across < 3.5)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::flat;

    #[test]
    fn gravel_buries_only_who_stands_beneath_and_lava_whoever_is_near() {
        let (terrain, _chunks) = flat();
        let cell = BlockPos::new(0, 66, 0);
        let buried_from = |x: f64| would_bury(&terrain, cell, Vec3::new(x, 64.0, 0.5));
        assert!(!buried_from(0.5));
        terrain.fill([0, 67, 0], [0, 67, 0], "gravel");
        assert_eq!([0.5, 1.5].map(buried_from), [true, false]);
        terrain.fill([0, 66, 1], [0, 66, 1], "lava");
        assert_eq!([1.5, 4.5].map(buried_from), [true, false]);
    }
}
