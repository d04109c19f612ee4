//! Chooses the keys of a run by playing each choice ahead.
//!
//! A choice is a point of the route to head for, and whether to jump now. Each is played for a second with the
//! game's own physics. Those that would fall, burn or trample a field are thrown out, and the one that gets
//! furthest wins. So the bot cuts corners and times its jumps, and still never takes a step that it has not tried.

use azalea::Vec3;

use crate::{
    rules::motion::{Input, Motion, touched},
    world::{Grid, Me, Traits, body_box},
};

const HORIZON_TICKS: u32 = 18;
/// A jump that began within the horizon is followed to its landing, for at most this much longer.
const LONGEST_FLIGHT_TICKS: u32 = 20;
/// The points that a run may head straight for, by how far ahead they are. The furthest come first, and win ties.
const AIMS: [usize; 5] = [6, 4, 2, 1, 0];
/// About the blocks that a sprint covers in a tick.
const WORTH_OF_A_TICK: f64 = 0.28;
/// Jumping costs food, so it must gain this many blocks.
const PRICE_OF_A_JUMP: f64 = 0.2;
/// The bot bounds along only with this many steps ahead, and this much food.
const BOUNDING_STEPS: usize = 8;
const BOUNDING_FOOD: u32 = 14;
const SAFE_FALL: f64 = 3.0;
/// The game tramples farmland on a longer fall.
const TRAMPLING_FALL: f64 = 0.5;

/// The points of a run. The bot stops at the last.
pub(super) struct Course {
    points: Vec<Vec3>,
    /// From the first point to each.
    distances: Vec<f64>,
}

impl Course {
    pub(super) fn new(points: Vec<Vec3>) -> Self {
        let mut distances = vec![0.0];
        for pair in points.windows(2) {
            distances.push(distances[distances.len() - 1] + pair[0].horizontal_distance_to(pair[1]));
        }
        Self { points, distances }
    }

    pub(super) fn furthest_passed(&self, motion: &Motion) -> Option<usize> {
        (0..self.points.len()).rev().find(|index| self.is_passed(*index, motion))
    }

    fn is_last(&self, index: usize) -> bool {
        index + 1 == self.points.len()
    }

    fn is_passed(&self, index: usize, motion: &Motion) -> bool {
        let offset = motion.position - self.points[index];
        if self.is_last(index) {
            let rest = offset + motion.coast();
            return motion.on_ground
                && offset.y.abs() < 0.6
                && offset.horizontal_distance() < 0.4
                && rest.horizontal_distance() < 0.25;
        }
        let is_level = if motion.on_ground { offset.y.abs() < 0.6 } else { (-0.05..1.3).contains(&offset.y) };
        is_level && offset.x.abs() < 0.55 && offset.z.abs() < 0.55
    }
}

#[derive(Clone, Copy)]
struct Choice {
    aim: usize,
    jump: bool,
    /// At a walk, ready to stop at each point.
    is_careful: bool,
}

pub(super) struct Pilot<'a> {
    grid: &'a mut Grid,
    course: &'a Course,
    start: Motion,
    can_sprint: bool,
    may_bound: bool,
    /// It began in a hazard, so touching one is no reason to stay.
    is_escaping: bool,
    /// No choice may take the feet lower.
    floor: f64,
}

impl<'a> Pilot<'a> {
    pub(super) fn new(grid: &'a mut Grid, course: &'a Course, me: &Me) -> Self {
        let start = Motion::from(me);
        let is_escaping = is_harmed(grid, &start);
        let floor = course.points.iter().map(|point| point.y).fold(me.position.y, f64::min) - 0.7;
        let may_bound = course.points.len() >= BOUNDING_STEPS && me.food >= BOUNDING_FOOD;
        Self { grid, course, start, can_sprint: me.can_sprint(), may_bound, is_escaping, floor }
    }

    /// The keys for this tick, or `None` if no choice safely gets anywhere.
    pub(super) fn choose(&mut self) -> Option<Input> {
        let mut best: Option<(f64, Choice)> = None;
        for choice in self.choices() {
            let Some(score) = self.play(choice) else { continue };
            if best.is_none_or(|(most, _)| score > most + 0.01) {
                best = Some((score, choice));
            }
        }
        let (_, choice) = best?;
        Some(Input { jump: choice.jump, ..self.keys(&self.start.clone(), choice.aim, choice.is_careful) })
    }

    fn choices(&mut self) -> Vec<Choice> {
        let mut choices = Vec::new();
        let can_jump = self.start.on_ground || self.grid.is(self.start.position.into(), Traits::LADDER);
        for aim in AIMS.into_iter().filter(|aim| *aim < self.course.points.len()) {
            let climbs = self.course.points[..=aim].iter().any(|point| point.y - self.start.position.y > 0.1);
            for is_careful in if aim <= 1 { &[false, true][..] } else { &[false] } {
                choices.push(Choice { aim, jump: false, is_careful: *is_careful });
                if can_jump && (climbs || self.start.blocked || (self.may_bound && !is_careful)) {
                    choices.push(Choice { aim, jump: true, is_careful: *is_careful });
                }
            }
        }
        choices
    }

    /// The plain way to head for a point, which each choice follows after its first tick.
    fn keys(&mut self, motion: &Motion, index: usize, is_careful: bool) -> Input {
        let ahead = self.course.points[index] - motion.position;
        let level = ahead.xz();
        let coast = motion.coast();
        let should_stop = is_careful || self.course.is_last(index);
        // At a run only the sideways drift is corrected, since the bot is to pass the point at full speed.
        let miss =
            if should_stop { level - coast } else { level - coast + level.normalize() * coast.dot(level.normalize()) };
        let heading = (miss.length() > if should_stop { 0.11 } else { 0.01 }).then(|| miss.normalize());
        let sprint = self.can_sprint && !is_careful && (!should_stop || miss.length() > 0.5);
        // A jump clears a block after three ticks, so it starts that far before the block's side.
        let takeoff = 1.2 + 5.0 * motion.velocity.horizontal_distance();
        let jump = if motion.on_ground {
            ahead.y > 0.6 && (motion.blocked || level.length() < takeoff)
        } else {
            ahead.y > 0.0 && self.grid.is(motion.position.into(), Traits::LADDER)
        };
        Input { heading, sprint, jump }
    }

    /// How far along the course the choice gets. `None` if it comes to harm, or does not reach its aim.
    fn play(&mut self, choice: Choice) -> Option<f64> {
        let course = self.course;
        let mut motion = self.start;
        let mut next = choice.aim;
        let mut score = None;
        // A jump that is due is free, and putting it off is not. Else "on the next tick" would win on every tick.
        let is_due = motion.on_ground && self.keys(&motion, next, choice.is_careful).jump;
        let price = if choice.jump == is_due { 0.0 } else { PRICE_OF_A_JUMP };
        for tick in 0..HORIZON_TICKS + LONGEST_FLIGHT_TICKS {
            let mut input = self.keys(&motion, next, choice.is_careful);
            if tick == 0 {
                input.jump = choice.jump;
            }
            motion.advance(self.grid, input);
            if !self.is_safe(&motion, choice.is_careful) {
                return None;
            }
            let in_sight = next..(next + 3).min(course.points.len());
            if let Some(passed) = in_sight.rev().find(|index| course.is_passed(*index, &motion)) {
                if course.is_last(passed) {
                    let spare_ticks = f64::from(HORIZON_TICKS) - f64::from(tick);
                    return Some(score.unwrap_or(course.distances[passed] + spare_ticks * WORTH_OF_A_TICK) - price);
                }
                next = passed + 1;
            }
            if tick == HORIZON_TICKS {
                score = Some(course.distances[next] - motion.position.distance_to(course.points[next]));
            }
            let has_reached_aim = next > choice.aim;
            // The nearest aim has longer, since there is nothing to fall back on.
            if tick >= HORIZON_TICKS && (if has_reached_aim { motion.on_ground } else { choice.aim > 0 }) {
                break;
            }
        }
        score.filter(|_| next > choice.aim).map(|score| score - price)
    }

    fn is_safe(&mut self, motion: &Motion, is_careful: bool) -> bool {
        if motion.position.y < self.floor || (is_harmed(self.grid, motion) && !self.is_escaping) {
            return false;
        }
        let body = body_box(motion.position);
        if motion.on_ground && motion.fallen > TRAMPLING_FALL {
            let underfoot = touched(self.grid, &body.move_relative(Vec3::ZERO.down(0.2)));
            // A fall that has already begun cannot be helped.
            let is_too_far = motion.fallen > SAFE_FALL + 1e-3 && self.start.fallen < SAFE_FALL;
            if is_too_far || underfoot.contains(Traits::FARMLAND) {
                return false;
            }
        }
        // Water and lava are not played, so a run keeps clear of them.
        is_careful
            || !(touched(self.grid, &body).contains(Traits::WATER)
                || touched(self.grid, &body.inflate(Vec3::new(0.25, 0.5, 0.25))).contains(Traits::LAVA))
    }
}

fn is_harmed(grid: &mut Grid, motion: &Motion) -> bool {
    touched(grid, &body_box(motion.position).deflate_all(0.001)).contains(Traits::HAZARD)
        || (motion.on_ground && grid.is(motion.position.down(0.1).into(), Traits::HAZARD))
}
