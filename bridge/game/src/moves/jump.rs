//! Over a gap of one to three blocks, to the same level.

use azalea::{BlockPos, Vec3};
use futures::FutureExt;

use super::{Leg, Manner, Move, Offers, StepOutcome, walk};
use crate::{
    body::Outcome,
    rules::{
        footing::{JUMP_HEIGHT, Stance, Support},
        motion::{Input, Motion},
    },
    world::{Grid, Side, Traits},
};

const WIDEST_GAP: i32 = 3;
/// Stopping, lining up and landing.
const COST: u32 = 35;
/// Added when a miss would mean a fall that hurts.
const OVER_A_DROP: u32 = 60;
/// No jump is made with lava less than this far beneath.
const LAVA_DEPTH: i32 = 40;
const LONGEST_RUN_UP_TICKS: u32 = 8;
const LONGEST_TICKS: u32 = 40;

pub(super) static JUMP: Move =
    Move { name: "jump", manner: Manner::Careful, offer, take: |leg| take(leg).boxed_local() };

fn offer(offers: &mut Offers) {
    if !offers.is_on_ground() {
        return;
    }
    for side in Side::ALL {
        if let Some((to, cost)) = across(offers, side)
            && !offers.is_farmland(&to)
            && !offers.land.passes_a_door(offers.from.cell, to.cell)
        {
            offers.add(to, cost);
        }
    }
}

fn across(offers: &mut Offers, side: Side) -> Option<(Stance, u32)> {
    let from = offers.from;
    let widest = if offers.land.abilities.can_sprint { WIDEST_GAP } else { 1 };
    let ground = &mut offers.land.ground;
    let peak = from.feet + JUMP_HEIGHT;
    let mut risk = 0;
    for distance in 1..=widest + 1 {
        let cell = from.cell + side.step() * distance;
        if ground.is(cell.down(1), Traits::SOLID) {
            let to = (distance > 1).then(|| ground.stance(cell))??;
            let is_level = to.support == Support::Ground && (to.feet - from.feet).abs() <= 2;
            let has_room = ground.can_rise(&from, None, from.feet, peak) && ground.is_clear(cell, None, to.feet, peak);
            return (is_level && has_room).then_some((to, COST + walk::COST * distance as u32 + risk));
        }
        let is_open = (0..4).all(|up| ground.at(cell.up(up)).boxes.is_empty() && !ground.is(cell.up(up), SLOWING));
        if !is_open {
            return None;
        }
        let depth = (1..=LAVA_DEPTH).find(|depth| ground.is(cell.down(*depth), Traits::SOLID | SLOWING));
        if depth.is_some_and(|depth| ground.is(cell.down(depth), Traits::HAZARD)) {
            return None;
        }
        if depth.is_none_or(|depth| depth > 4) {
            risk = OVER_A_DROP;
        }
    }
    None
}

const SLOWING: Traits = Traits::WATER.union(Traits::HAZARD).union(Traits::LADDER);

/// How the jump is made.
#[derive(Clone, Copy)]
struct Leap {
    run_up_ticks: u32,
    sprint: bool,
}

impl Leap {
    fn keys(self, motion: &Motion, target: Vec3, tick: u32) -> Input {
        // In the air the keys do little, so the bot brakes well ahead.
        let coast = if motion.on_ground { motion.coast() } else { motion.velocity.xz() * 3.0 };
        let miss = (target - motion.position).xz() - if tick > self.run_up_ticks { coast } else { Vec3::ZERO };
        let heading = (miss.length() > 0.11).then(|| miss.normalize());
        Input { heading, sprint: self.sprint, jump: tick == self.run_up_ticks }
    }

    /// The ticks until the bot rests on the far side, if it does.
    fn play(self, grid: &mut Grid, mut motion: Motion, target: Vec3) -> Option<u32> {
        (0..LONGEST_TICKS).find(|tick| {
            motion.advance(grid, self.keys(&motion, target, *tick));
            has_landed(&motion, target)
        })
    }
}

fn has_landed(motion: &Motion, target: Vec3) -> bool {
    let rest = motion.position + motion.coast();
    motion.on_ground
        && (motion.position.y - target.y).abs() < 0.3
        && BlockPos::from(rest).xz() == BlockPos::from(target).xz()
        && rest.horizontal_distance_to(target) < 0.3
}

async fn take(leg: &Leg<'_>) -> Outcome<StepOutcome> {
    leg.centre().await?;
    if !leg.is_at_start() {
        return Ok(StepOutcome::Strayed);
    }
    let me = leg.body.me();
    let target = leg.to().point();
    let mut grid = leg.ground().grid;
    let sprints = if me.can_sprint() { &[false, true][..] } else { &[false] };
    let leaps = sprints
        .iter()
        .flat_map(|&sprint| (0..=LONGEST_RUN_UP_TICKS).map(move |run_up_ticks| Leap { run_up_ticks, sprint }));
    let landing: Vec<_> = leaps.filter(|leap| leap.play(&mut grid, Motion::from(&me), target).is_some()).collect();
    // Of those that land, the middle one has the most to spare either way.
    let Some(&leap) = landing.get(landing.len() / 2) else { return Ok(StepOutcome::Stuck) };
    let _mid_jump = leg.body.uninterrupted();
    for tick in 0..LONGEST_TICKS {
        let motion = Motion::from(&leg.body.me());
        if has_landed(&motion, target) {
            return Ok(StepOutcome::Advanced(1));
        }
        leg.body.apply(leap.keys(&motion, target, tick));
        // The journey may not end halfway over.
        if leg.tick().await? == Some(StepOutcome::Interrupted) {
            return Ok(StepOutcome::Interrupted);
        }
    }
    Ok(StepOutcome::Stuck)
}
