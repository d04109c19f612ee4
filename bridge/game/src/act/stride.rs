//! Walking a planned route with the keys, one cell at a time.

use azalea::{BlockPos, Vec3, WalkDirection, core::aabb::Aabb, physics::collision::BlockWithShape};

use super::{Act, Keys, Outcome, Way};
use crate::{
    path::{Grid, clearance},
    sense::{
        REACH, Session, Terrain,
        blocks::{self, DOOR, FLOOR, HATCH, HAZARD, LADDER, LAVA, LOOSE, SOLID, WATER},
        box_between,
    },
};

/// A step that takes more ticks than this has stuck.
const STEP_LIMIT: u32 = 50;
const SWIM_LIMIT: u32 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leg {
    Walked,
    /// The journey's end came early.
    Done,
    /// A reflex took over.
    Interrupted,
    /// The bot or the ground is not where the plan had it.
    Strayed,
    Stuck(BlockPos),
}

impl Leg {
    pub(super) fn stuck_at(self) -> Option<BlockPos> {
        if let Self::Stuck(cell) = self { Some(cell) } else { None }
    }
}

/// The doors that a walk opened.
#[derive(Default)]
pub(super) struct Doors(Vec<BlockPos>);

impl Act {
    pub(super) async fn follow_route(
        &self,
        cells: &[BlockPos],
        way: Way,
        doors: &mut Doors,
        done: &(dyn Fn(&Session) -> bool + Sync),
    ) -> Outcome<Leg> {
        for (index, pair) in cells.windows(2).enumerate() {
            let ahead = &cells[index + 1..];
            *self.0.route.lock() = ahead.to_vec();
            self.report_walk();
            self.mark_trail(pair[0]);
            self.shut_doors(doors, false).await?;
            let mut leg = self.clear_way(pair[0], pair[1], way, doors).await?;
            if leg == Leg::Walked {
                leg = self.stride(pair[0], ahead, done).await?;
            }
            if leg != Leg::Walked {
                return Ok(leg);
            }
        }
        Ok(Leg::Walked)
    }

    /// Opens or digs whatever is between two cells, and checks that the step is still safe.
    async fn clear_way(&self, from: BlockPos, to: BlockPos, way: Way, doors: &mut Doors) -> Outcome<Leg> {
        let terrain = self.terrain();
        let mut parts = clearance(from, to);
        // Sand and gravel fall into a tunnel, so the cells are cleared until they stay clear.
        for _ in 0..16 {
            let in_way = |part: &&BlockPos| terrain.traits(**part) & (SOLID | HATCH) == SOLID;
            let Some(part) = parts.iter().find(in_way).copied() else { break };
            if way != Way::Tunnel || Grid::new(terrain.clone(), Some(self.tunnelling())).dig_cost(part).is_none() {
                return Ok(Leg::Strayed);
            }
            let loose = terrain.is(part.up(1), LOOSE);
            if terrain.aim(self.me().eye(), part, REACH).is_none() {
                self.centre_on(from).await?;
            }
            let before = self.me().position;
            if self.dig(part).await.is_err() {
                return self.check().map(|()| Leg::Stuck(part));
            }
            if self.me().position.distance_to(before) > 1.0 {
                return Ok(Leg::Interrupted);
            }
            self.wait(if loose { 15 } else { 0 }).await?;
        }
        let escaping = terrain.is(from, HAZARD);
        let holds = terrain.is(to.down(1), FLOOR)
            || terrain.is(to, WATER | LAVA | LADDER | HATCH)
            || blocks::height(terrain.traits(to)) > 0;
        if !holds || (!escaping && parts.iter().any(|part| terrain.is(*part, HAZARD))) {
            return Ok(Leg::Strayed);
        }
        parts.extend([from, from.up(1)]);
        let Aabb { min, max } = box_between(from.center_bottom(), to.center_bottom());
        let corridor = Aabb { min: min + Vec3::new(-0.25, 0.2, -0.25), max: max + Vec3::new(0.25, 1.8, 0.25) };
        for part in parts {
            let is_hatchway = terrain.is(part, HATCH) && terrain.is(part.down(1), LADDER);
            if (terrain.is(part, DOOR) || is_hatchway) && terrain.obstructs(part, &corridor) {
                if !self.swing_door(part).await? {
                    return Ok(Leg::Stuck(to));
                }
                doors.0.push(part);
            }
        }
        Ok(Leg::Walked)
    }

    async fn swing_door(&self, door: BlockPos) -> Outcome<bool> {
        self.release();
        let (terrain, before) = (self.terrain(), self.terrain().state(door));
        let Some(hit) = terrain.aim(self.me().eye(), door, REACH) else { return Ok(false) };
        let sequence = self.click_block(hit, false).await?;
        self.confirmed(sequence, |session| session.terrain.state(door) != before).await
    }

    /// Puts back the doors that the bot is through. At the journey's end, any that it is clear of.
    pub(super) async fn shut_doors(&self, doors: &mut Doors, ending: bool) -> Outcome {
        while let Some(door) = doors.0.first().copied() {
            let offset = self.me().position - door.center_bottom();
            let is_clear = offset.x.abs() > 0.8 || offset.z.abs() > 0.8 || offset.y > 0.9 || offset.y < -1.9;
            let is_ahead =
                self.0.route.lock().iter().take(3).any(|cell| cell.xz() == door.xz() && (cell.y - door.y).abs() <= 1);
            if !ending && (is_ahead || !is_clear) {
                break;
            }
            doors.0.remove(0);
            if is_clear && self.terrain().is(door, DOOR | HATCH) {
                self.swing_door(door).await?;
            }
        }
        Ok(())
    }

    /// Moves from `from` into the first cell of `ahead`.
    async fn stride(
        &self,
        from: BlockPos,
        ahead: &[BlockPos],
        done: &(dyn Fn(&Session) -> bool + Sync),
    ) -> Outcome<Leg> {
        let (terrain, to) = (self.terrain(), ahead[0]);
        let (target, afloat) = (stance(&terrain, to), terrain.is(to, WATER | LAVA));
        let is_plain = |cell: &BlockPos| cell.y == from.y && !terrain.is(*cell, SOLID | DOOR | LADDER | WATER | HAZARD);
        let heading = (to - from).to_vec3_floored().normalize();
        let onward = |next: &BlockPos| is_plain(next) && (*next - to).to_vec3_floored().normalize().dot(heading) > 0.7;
        let flowing = is_plain(&to) && ahead.get(1).is_some_and(onward);
        let sprint = flowing && ahead.get(2).is_some_and(onward) && self.me().food > 6;
        for _ in 0..if afloat || terrain.is(from, WATER | LAVA) { SWIM_LIMIT } else { STEP_LIMIT } {
            let me = self.me();
            let (across, rise) = (me.position.horizontal_distance_to(target), target.y - me.position.y);
            let level = if afloat || terrain.is(to, LADDER | HATCH) {
                (-0.9..=if to.y > from.y { 0.0 } else { 0.4 }).contains(&rise)
            } else {
                me.on_ground && me.cell().y == to.y
            };
            if level && across < if flowing { 0.6 } else { 0.35 } {
                return Ok(Leg::Walked);
            }
            if across > 2.6 || me.position.y < f64::from(from.y.min(to.y)) - 1.6 - if afloat { 4.0 } else { 0.0 } {
                return Ok(Leg::Strayed);
            }
            let jump = if me.in_water || me.in_lava {
                rise > if to.y < from.y { 0.0 } else { -0.4 }
            } else if terrain.is(me.position.into(), LADDER | HATCH) || terrain.is(to, LADDER) {
                rise > if me.on_ground { 0.3 } else { -0.15 } && to.y >= from.y
            } else {
                let step = rise - f64::from(16 - blocks::height(terrain.traits(to.down(1))).min(16)) / 16.0;
                step > 0.6 && (across < 1.25 || me.blocked)
            };
            self.steer(target, Keys { sprint, jump, ..Keys::default() });
            self.tick().await?;
            if done(&self.see()) && !terrain.touches(self.me().position, DOOR) {
                return Ok(Leg::Done);
            }
            if self.heed().await? {
                return Ok(Leg::Interrupted);
            }
        }
        Ok(Leg::Stuck(to))
    }

    /// Heads for `target`, allowing for momentum. Returns how far from it the bot would come to rest.
    pub(super) fn steer(&self, target: Vec3, keys: Keys) -> f64 {
        let me = self.me();
        let coast = if me.on_ground && !me.in_water { 2.2 } else { 4.0 };
        let miss = (target - me.position - me.velocity * coast).xz();
        // One tick of walking carries about a fifth of a block.
        let walk = if miss.length() > 0.11 { WalkDirection::Forward } else { WalkDirection::None };
        if walk == WalkDirection::Forward {
            self.look_at(me.eye() + miss.normalize());
        }
        self.press(Keys { walk, ..keys });
        miss.length()
    }

    pub(super) async fn centre_on(&self, cell: BlockPos) -> Outcome {
        self.stand_at(stance(&self.terrain(), cell)).await
    }

    /// Stops a little past the middle of `cell`, since a goal's range may end at the very middle.
    pub(super) async fn lean_towards(&self, cell: BlockPos, point: Option<Vec3>) -> Outcome {
        let middle = stance(&self.terrain(), cell);
        self.stand_at(point.map_or(middle, |point| middle + (point - middle).xz().normalize() * 0.15)).await
    }

    async fn stand_at(&self, target: Vec3) -> Outcome {
        for _ in 0..20 {
            let me = self.me();
            let jump = me.in_water && me.position.y < target.y + 0.3 && !me.on_ground;
            if self.steer(target, Keys { jump, ..Keys::default() }) <= 0.11 && me.velocity.horizontal_distance() < 0.02
            {
                break;
            }
            self.tick().await?;
        }
        self.release();
        Ok(())
    }
}

/// The middle of the cell's free part: a ladder or an open door takes up one side.
fn stance(terrain: &Terrain, cell: BlockPos) -> Vec3 {
    let panel =
        terrain.state(cell).filter(|_| terrain.is(cell, LADDER | DOOR | HATCH)).map(|state| state.collision_shape());
    let Some(panel) = panel.filter(|shape| !shape.is_empty()) else { return cell.center_bottom() };
    cell.center_bottom() + (Vec3::new(0.5, 0.0, 0.5) - panel.bounds().get_center().xz()) * 0.3
}
