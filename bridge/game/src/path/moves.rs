//! The steps that a body can take from one cell.

use azalea::BlockPos;

use super::Grid;
use crate::sense::blocks::{self, DOOR, FARMLAND, FLOOR, HATCH, HAZARD, LADDER, LAVA, LOOSE, SOLID, Traits, WATER};

const SIDES: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
/// A longer fall hurts.
const SAFE_FALL: i32 = 3;
const LONGEST_DIVE: i32 = 12;
/// A jump's height, in sixteenths.
const JUMP: i32 = 19;

const WALK: u32 = 10;
const DIAGONAL: u32 = 14;
const CLIMB: u32 = 20;
const OPEN: u32 = 25;
const WADE: u32 = 20;
const HOLD_BREATH: u32 = 60;
const SKIRT_LAVA: u32 = 40;
const BURN: u32 = 300;

/// The cells that must be free for a step, from the top down.
pub(crate) fn clearance(from: BlockPos, to: BlockPos) -> Vec<BlockPos> {
    let sideways = (from.x, from.z) != (to.x, to.z);
    let top = if sideways { from.y.max(to.y) } else { to.y } + 1;
    let overhead = (sideways && to.y > from.y).then(|| from.up(2));
    overhead.into_iter().chain((to.y..=top).rev().map(|y| to.with_y(y))).collect()
}

/// Adds each neighbour of `cell` with its cost. `parent` is where the bot came from.
pub(super) fn from(grid: &mut Grid, cell: BlockPos, parent: BlockPos, steps: &mut Vec<(BlockPos, u32)>) {
    let BlockPos { x, y, z } = cell;
    let (feet, head) = (grid.at(x, y, z), grid.at(x, y + 1, z));
    // From within lava or fire, the way out may lead through more of it.
    let trapped = feet & HAZARD != 0;
    let mut mover = Mover { grid, cell, parent, steps, barred: if trapped { SOLID } else { SOLID | HAZARD } };
    let mut level = [false; 4];
    let mut side = 0;
    while side < 4 {
        level[side] = mover.sideways(x + SIDES[side].0, z + SIDES[side].1);
        side += 1;
    }
    if (feet | head) & DOOR == 0 {
        for side in 0..4 {
            let (a, b) = (SIDES[side], SIDES[(side + 1) % 4]);
            if level[side] && level[(side + 1) % 4] {
                mover.diagonal(x + a.0 + b.0, z + a.1 + b.1);
            }
        }
    }
    mover.vertical(feet);
}

struct Mover<'a> {
    grid: &'a mut Grid,
    cell: BlockPos,
    parent: BlockPos,
    steps: &'a mut Vec<(BlockPos, u32)>,
    barred: Traits,
}

impl Mover<'_> {
    /// Returns whether the neighbour is plain level ground or water, which a diagonal may cut across.
    fn sideways(&mut self, x: i32, z: i32) -> bool {
        let y = self.cell.y;
        let (feet, head) = (self.grid.at(x, y, z), self.grid.at(x, y + 1, z));
        let open = self.is_free(feet) && self.is_headroom(head);
        let level = open && self.holds(x, y, z);
        if level {
            self.add(x, y, z, WALK);
        } else if open {
            self.fall(x, z);
        }
        if feet & FLOOR != 0 || (head & (LADDER | WATER) != 0 && !level) {
            self.step_up(x, z, feet);
        }
        if self.grid.tunnels() {
            if !open {
                self.tunnel(BlockPos::new(x, y, z), WALK);
            }
            if !open || level {
                self.tunnel(BlockPos::new(x, y - 1, z), CLIMB);
            }
        }
        level && (feet | head) & (DOOR | LADDER) == 0
    }

    fn diagonal(&mut self, x: i32, z: i32) {
        let y = self.cell.y;
        let (feet, head) = (self.grid.at(x, y, z), self.grid.at(x, y + 1, z));
        if self.is_free(feet) && self.is_headroom(head) && (feet | head) & (DOOR | LADDER) == 0 && self.holds(x, y, z) {
            self.add(x, y, z, DIAGONAL);
        }
    }

    fn step_up(&mut self, x: i32, z: i32, floor: Traits) {
        let BlockPos { x: from_x, y, z: from_z } = self.cell;
        let height = if floor & FLOOR == 0 { 16 } else { blocks::height(floor) };
        if height + self.grid.sunk(from_x, y, from_z) > JUMP {
            return;
        }
        let (overhead, feet, head) =
            (self.grid.at(from_x, y + 2, from_z), self.grid.at(x, y + 1, z), self.grid.at(x, y + 2, z));
        if self.is_headroom(overhead) && self.is_free(feet) && self.is_headroom(head) {
            self.add(x, y + 1, z, if floor & FARMLAND == 0 { CLIMB } else { BURN });
        } else if self.grid.tunnels() && self.grid.at(from_x, y + 3, from_z) & LOOSE == 0 {
            self.tunnel(BlockPos::new(x, y + 1, z), CLIMB);
        }
    }

    fn fall(&mut self, x: i32, z: i32) {
        for depth in 1..=LONGEST_DIVE {
            let y = self.cell.y - depth;
            let feet = self.grid.at(x, y, z);
            if !self.is_free(feet) && !self.is_hatchway(x, y, z) {
                return;
            }
            if self.holds(x, y, z) {
                let fallen = depth * 16 + self.grid.sunk(x, y, z);
                let tramples = self.grid.at(x, y - 1, z) & FARMLAND != 0;
                if fallen <= SAFE_FALL * 16 || feet & WATER != 0 {
                    // A drop of two or more cannot be climbed back.
                    self.add(x, y, z, if tramples { BURN } else { 4 + 10 * (depth * depth).min(12) as u32 });
                }
                return;
            }
        }
    }

    fn vertical(&mut self, feet: Traits) {
        let BlockPos { x, y, z } = self.cell;
        let (above, overhead, below) =
            (self.grid.at(x, y + 1, z), self.grid.at(x, y + 2, z), self.grid.at(x, y - 1, z));
        let carried = (feet | above) & LADDER != 0 || feet & (WATER | LAVA) != 0;
        if carried
            && ((above & (LADDER | WATER | LAVA) != 0 && self.is_free(above)) || self.is_hatchway(x, y + 1, z))
            && (self.is_headroom(overhead) || self.is_hatchway(x, y + 2, z))
        {
            self.add(x, y + 1, z, CLIMB);
        }
        if (below & (LADDER | WATER) != 0 && self.is_free(below)) || self.is_hatchway(x, y - 1, z) {
            self.add(x, y - 1, z, CLIMB);
        }
    }

    /// A step that needs digging. It never goes straight down, and keeps the way back whole.
    fn tunnel(&mut self, to: BlockPos, mut cost: u32) {
        let floor = to.down(1);
        let was_dug = floor.xz() == self.parent.xz() && floor.y >= self.parent.y;
        let afloat = self.grid.at(self.cell.x, self.cell.y, self.cell.z) & (WATER | LADDER) != 0
            && self.grid.at(self.cell.x, self.cell.y - 1, self.cell.z) & FLOOR == 0;
        if was_dug || afloat || self.grid.at(floor.x, floor.y, floor.z) & FLOOR == 0 {
            return;
        }
        for part in clearance(self.cell, to) {
            let traits = self.grid.at(part.x, part.y, part.z);
            if self.is_free(traits) {
                continue;
            }
            match self.grid.dig_cost(part) {
                Some(digging) if part != self.parent.down(1) => cost += digging,
                _ => return,
            }
        }
        self.add(to.x, to.y, to.z, cost);
    }

    fn add(&mut self, x: i32, y: i32, z: i32, mut cost: u32) {
        let (feet, head) = (self.grid.at(x, y, z), self.grid.at(x, y + 1, z));
        let beside = self.grid.at(x + 1, y - 1, z)
            | self.grid.at(x - 1, y - 1, z)
            | self.grid.at(x, y - 1, z + 1)
            | self.grid.at(x, y - 1, z - 1);
        if (feet | head) & (WATER | HAZARD | DOOR | HATCH) != 0 || beside & LAVA != 0 {
            let extras = [(feet & WATER, WADE), (head & WATER, HOLD_BREATH), (feet & HAZARD, BURN)];
            let more = [(feet & (DOOR | HATCH), OPEN), (beside & LAVA, SKIRT_LAVA)];
            cost += extras.iter().chain(&more).filter(|(flag, _)| *flag != 0).map(|(_, extra)| extra).sum::<u32>();
        }
        self.steps.push((BlockPos { x, y, z }, cost));
    }

    fn is_free(&self, traits: Traits) -> bool {
        traits & self.barred == 0
    }

    /// A carpet can be walked over, but not through at the height of the head.
    fn is_headroom(&self, traits: Traits) -> bool {
        traits & self.barred == 0 && (blocks::height(traits) == 0 || traits & (DOOR | LADDER) != 0)
    }

    /// A trapdoor over a ladder.
    fn is_hatchway(&mut self, x: i32, y: i32, z: i32) -> bool {
        self.grid.at(x, y, z) & HATCH != 0 && self.grid.at(x, y - 1, z) & LADDER != 0
    }

    /// Whether a body stays in the cell without falling.
    fn holds(&mut self, x: i32, y: i32, z: i32) -> bool {
        let (feet, below) = (self.grid.at(x, y, z), self.grid.at(x, y - 1, z));
        below & FLOOR != 0
            || feet & (WATER | LADDER | LAVA) != 0
            || (1..=3).contains(&blocks::height(feet))
            || self.is_hatchway(x, y, z)
    }
}
