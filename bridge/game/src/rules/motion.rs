//! A player's movement on land, one tick at a time, so that keys can be tried before they are pressed.
//!
//! The numbers are those of the game's `LivingEntity.travel`. Fluids are left out.

use azalea::{BlockPos, Vec3, core::aabb::Aabb};

use crate::world::{Grid, Me, Traits, body_box};

const GRAVITY: f64 = 0.08;
const JUMP_SPEED: f64 = 0.42;
const SPRINT_JUMP_BOOST: f64 = 0.2;
const SPRINT_FACTOR: f64 = 1.3;
const AIR_DRAG: f64 = 0.91;
const STEP_HEIGHT: f64 = 0.6;
const LADDER_SPEED: f64 = 0.15;
/// Overlaps this small are rounding.
const EPSILON: f64 = 1e-7;

/// The keys of one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Input {
    /// The level direction to face and walk in, of length 1.
    pub(crate) heading: Option<Vec3>,
    pub(crate) sprint: bool,
    pub(crate) jump: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) on_ground: bool,
    /// It ran into a wall on the last tick, which ends a sprint.
    pub(crate) blocked: bool,
    /// How far it has dropped. After a landing it holds that fall's height for one tick.
    pub(crate) fallen: f64,
    walk_speed: f64,
}

impl From<&Me> for Motion {
    fn from(me: &Me) -> Self {
        let Me { position, velocity, on_ground, blocked, fallen, walk_speed, .. } = *me;
        Self { position, velocity, on_ground, blocked, fallen, walk_speed }
    }
}

impl Motion {
    /// How far it would slide if the keys were let go. In the air the true figure depends on the landing.
    pub(crate) fn coast(&self) -> Vec3 {
        self.velocity.xz() * if self.on_ground { 2.2 } else { 4.0 }
    }

    pub(crate) fn advance(&mut self, grid: &mut Grid, input: Input) {
        let is_sprinting = input.sprint && input.heading.is_some() && !self.blocked;
        let heading = input.heading.unwrap_or_default();
        if self.on_ground {
            self.fallen = 0.0;
        }
        if input.jump && self.on_ground {
            self.velocity.y = JUMP_SPEED;
            self.velocity += heading * if is_sprinting { SPRINT_JUMP_BOOST } else { 0.0 };
        }
        let friction = grid.at(self.position.down(0.5).into()).friction;
        let push = if self.on_ground { self.walk_speed * 0.216 / friction.powi(3) } else { 0.02 };
        let drag = if self.on_ground { friction * AIR_DRAG } else { AIR_DRAG };
        self.velocity += heading * (0.98 * push * if is_sprinting { SPRINT_FACTOR } else { 1.0 });

        let is_climbing = grid.is(self.position.into(), Traits::LADDER);
        if is_climbing {
            self.velocity.x = self.velocity.x.clamp(-LADDER_SPEED, LADDER_SPEED);
            self.velocity.z = self.velocity.z.clamp(-LADDER_SPEED, LADDER_SPEED);
            self.velocity.y = self.velocity.y.max(-LADDER_SPEED);
            self.fallen = 0.0;
        }
        self.shift(grid);
        if is_climbing && (self.blocked || input.jump) {
            self.velocity.y = 0.2;
        }
        self.velocity = Vec3::new(self.velocity.x * drag, (self.velocity.y - GRAVITY) * 0.98, self.velocity.z * drag);
    }

    /// Moves by the velocity, as far as the blocks allow.
    fn shift(&mut self, grid: &mut Grid) {
        let wanted = self.velocity;
        let body = body_box(self.position);
        let obstacles = obstacles(grid, &body.expand_towards(wanted).expand_towards(Vec3::ZERO.up(STEP_HEIGHT)));
        let mut moved = slide(body, wanted, &obstacles);
        let is_standing = self.on_ground || (wanted.y < 0.0 && moved.y != wanted.y);
        if is_standing && moved.xz() != wanted.xz() {
            let over = slide(body, wanted.with_y(STEP_HEIGHT), &obstacles);
            if over.horizontal_distance_squared() > moved.horizontal_distance_squared() {
                moved = over + slide(body.move_relative(over), Vec3::ZERO.up(wanted.y - over.y), &obstacles);
            }
        }
        self.position += moved;
        self.fallen += (-moved.y).max(0.0);
        let is_stopped = |wanted: f64, moved: f64| (wanted - moved).abs() > EPSILON;
        self.blocked = is_stopped(wanted.x, moved.x) || is_stopped(wanted.z, moved.z);
        self.on_ground = wanted.y < 0.0 && is_stopped(wanted.y, moved.y);
        let kept = |wanted: f64, moved: f64| if is_stopped(wanted, moved) { 0.0 } else { wanted };
        self.velocity = Vec3::new(kept(wanted.x, moved.x), kept(wanted.y, moved.y), kept(wanted.z, moved.z));
    }
}

/// Every trait of the blocks whose cells `space` reaches into.
pub(crate) fn touched(grid: &mut Grid, space: &Aabb) -> Traits {
    let mut traits = Traits::empty();
    for_each_cell(space, |cell| traits |= grid.at(cell).traits);
    traits
}

fn for_each_cell(space: &Aabb, mut visit: impl FnMut(BlockPos)) {
    let low = BlockPos::from(space.min);
    let high = BlockPos::from(space.max);
    for y in low.y..high.y + 1 {
        for z in low.z..high.z + 1 {
            for x in low.x..high.x + 1 {
                visit(BlockPos::new(x, y, z));
            }
        }
    }
}

fn obstacles(grid: &mut Grid, space: &Aabb) -> Vec<Aabb> {
    let mut found = Vec::new();
    // A fence reaches into the cell above it.
    for_each_cell(&space.expand_towards(Vec3::ZERO.down(0.5)), |cell| {
        for part in grid.at(cell).boxes {
            found.push(part.move_relative(cell.to_vec3_floored()));
        }
    });
    found
}

/// The game moves a body along one axis at a time: up or down first, and then along the longer level axis.
fn slide(body: Aabb, wanted: Vec3, obstacles: &[Aabb]) -> Vec3 {
    let parts = |point: Vec3| [point.x, point.y, point.z];
    let mut low = parts(body.min);
    let mut high = parts(body.max);
    let mut moved = parts(wanted);
    for axis in if wanted.x.abs() < wanted.z.abs() { [1, 2, 0] } else { [1, 0, 2] } {
        for obstacle in obstacles {
            let near = parts(obstacle.min);
            let far = parts(obstacle.max);
            let overlaps = |other: usize| low[other] < far[other] - EPSILON && high[other] > near[other] + EPSILON;
            if !overlaps((axis + 1) % 3) || !overlaps((axis + 2) % 3) {
                continue;
            }
            if moved[axis] > 0.0 && near[axis] >= high[axis] - EPSILON {
                moved[axis] = moved[axis].min(near[axis] - high[axis]);
            } else if moved[axis] < 0.0 && far[axis] <= low[axis] + EPSILON {
                moved[axis] = moved[axis].max(far[axis] - low[axis]);
            }
        }
        low[axis] += moved[axis];
        high[axis] += moved[axis];
    }
    Vec3::new(moved[0], moved[1], moved[2])
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::world::flat;

    pub(crate) fn standing_at(position: Vec3) -> Motion {
        let velocity = Vec3::ZERO.down(GRAVITY * 0.98);
        Motion { position, velocity, on_ground: true, blocked: false, fallen: 0.0, walk_speed: 0.1 }
    }

    const START: Vec3 = Vec3::new(0.5, 64.0, 0.5);
    const EAST: Option<Vec3> = Some(Vec3::new(1.0, 0.0, 0.0));

    #[test]
    fn walking_and_sprinting_reach_the_games_speeds() {
        let (terrain, _chunks) = flat();
        let mut grid = Grid::new(terrain);
        for (sprint, blocks_a_second) in [(false, 4.317), (true, 5.612)] {
            let mut motion = standing_at(START);
            let mut run_a_second = || {
                (0..20).for_each(|_| motion.advance(&mut grid, Input { heading: EAST, sprint, jump: false }));
                motion.position.x
            };
            let first = run_a_second();
            assert!((run_a_second() - first - blocks_a_second).abs() < 0.002);
        }
    }

    #[test]
    fn a_jump_is_a_block_and_a_quarter_high() {
        let (terrain, _chunks) = flat();
        let mut grid = Grid::new(terrain);
        let mut motion = standing_at(START);
        motion.advance(&mut grid, Input { jump: true, ..Input::default() });
        while !motion.on_ground {
            motion.advance(&mut grid, Input::default());
        }
        assert!((motion.fallen - 1.2522).abs() < 0.001, "{motion:?}");
    }

    #[test]
    fn a_slab_is_walked_up_and_a_block_is_not() {
        let (terrain, _chunks) = flat();
        terrain.fill([2, 64, 0], [4, 64, 0], "oak_slab");
        terrain.fill([4, 65, 0], [4, 65, 0], "stone");
        let mut grid = Grid::new(terrain);
        let mut motion = standing_at(START);
        (0..40).for_each(|_| motion.advance(&mut grid, Input { heading: EAST, ..Input::default() }));
        assert!(motion.blocked && motion.position.distance_to(Vec3::new(3.7, 64.5, 0.5)) < 1e-6, "{motion:?}");
    }
}
