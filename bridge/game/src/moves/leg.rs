//! What the moves share in carrying out a step.

use azalea::{BlockPos, Vec3};

use super::{
    Manner, Step,
    pilot::{Course, Pilot},
};
use crate::{
    body::{Body, Outcome, Tick},
    rules::{
        collapse::would_fill,
        footing::{Ground, Stance},
        motion::Motion,
        placement::Piece,
        property::Reason,
        supplies,
    },
    world::{Grid, Me, REACH, Session, Traits},
};

/// How many steps ahead a run looks.
const LOOKAHEAD: usize = 14;
/// A step that takes longer has stuck.
const STEP_TICKS: u32 = 50;
/// A run that for so long finds no keys to get it further has stuck.
const BAFFLED_TICKS: u32 = 12;
/// Further than this from its next cell, the bot is not where the plan had it.
const STRAYED: f64 = 2.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepOutcome {
    /// It took this many steps.
    Advanced(usize),
    /// The journey's end came early.
    Done,
    /// A reflex took over.
    Interrupted,
    /// The bot or the ground is not where the plan had it.
    Strayed,
    Stuck,
}

/// The rest of a route, as the move that takes its first step sees it.
pub(crate) struct Leg<'a> {
    pub(crate) body: &'a Body,
    /// Never empty.
    pub(crate) steps: &'a [Step],
    pub(crate) is_done: &'a dyn Fn(&Session) -> bool,
}

impl Leg<'_> {
    pub(super) fn from(&self) -> BlockPos {
        self.steps[0].from
    }

    pub(super) fn to(&self) -> Stance {
        self.steps[0].to
    }

    pub(super) fn ground(&self) -> Ground {
        Ground::new(Grid::new(self.body.terrain()))
    }

    /// Plays one tick, and says so if that ends the step.
    pub(super) async fn tick(&self) -> Outcome<Option<StepOutcome>> {
        if self.body.tick().await? == Tick::Resumed {
            return Ok(Some(StepOutcome::Interrupted));
        }
        let world = self.body.world();
        let is_in_doorway = world.terrain.touches(world.me.position, Traits::DOOR);
        Ok(((self.is_done)(&world) && !is_in_doorway).then_some(StepOutcome::Done))
    }

    /// Runs on land, cutting corners and timing jumps, until it has passed at least one step.
    pub(super) async fn run(&self) -> Outcome<StepOutcome> {
        let mut ground = self.ground();
        // A door that is to be shut must still be in reach.
        let lookahead = if self.body.notes().swung_doors.is_empty() { LOOKAHEAD } else { 2 };
        let joined = self.steps[1..].iter().take(lookahead - 1).take_while(|step| step.kind.manner == Manner::Running);
        let points = self.steps[..1].iter().chain(joined).map(|step| ground.free_point(&step.to)).collect();
        let course = Course::new(points);
        let mut baffled = 0;
        for _ in 0..STEP_TICKS {
            let me = self.body.me();
            let motion = Motion::from(&me);
            if let Some(index) = course.furthest_passed(&motion) {
                return Ok(StepOutcome::Advanced(index + 1));
            }
            if me.in_water || me.in_lava {
                return self.glide(STEP_TICKS).await;
            }
            match Pilot::new(&mut ground.grid, &course, &me).choose() {
                Some(input) => self.body.apply(input),
                None if !me.on_ground => _ = self.body.steer(self.to().point(), false),
                None if self.has_strayed(&me) => return Ok(StepOutcome::Strayed),
                None if baffled == BAFFLED_TICKS => return Ok(StepOutcome::Stuck),
                None => {
                    // From the middle of the last cell, the step is as the plan saw it.
                    baffled += 1;
                    self.body.steer(self.from().center_bottom(), false);
                }
            }
            if let Some(outcome) = self.tick().await? {
                return Ok(outcome);
            }
        }
        Ok(StepOutcome::Stuck)
    }

    /// Steers into the next cell, holding jump to rise. It serves in water and on ladders, where momentum is slight.
    pub(super) async fn glide(&self, most_ticks: u32) -> Outcome<StepOutcome> {
        let to = self.to();
        let target = self.ground().free_point(&to);
        let terrain = self.body.terrain();
        let is_afloat =
            !terrain.is(to.cell.down(1), Traits::FLOOR) || terrain.is(to.cell, Traits::WATER | Traits::LAVA);
        let is_rising = to.cell.y > self.from().y;
        let is_sinking = to.cell.y < self.from().y;
        let goes_on = self.steps.get(1).is_some_and(|next| next.to.cell - to.cell == to.cell - self.from());
        for _ in 0..most_ticks {
            let me = self.body.me();
            let rise = target.y - me.position.y;
            let is_level = if is_afloat {
                (-0.9..=if is_rising { 0.0 } else { 0.4 }).contains(&rise)
            } else {
                me.on_ground && rise.abs() < 0.6
            };
            if is_level && me.position.horizontal_distance_to(target) < if goes_on { 0.6 } else { 0.35 } {
                return Ok(StepOutcome::Advanced(1));
            }
            if self.has_strayed(&me) {
                return Ok(StepOutcome::Strayed);
            }
            let jump = if me.in_water || me.in_lava {
                rise > if is_sinking { 0.0 } else { -0.4 }
            } else {
                !is_sinking && rise > if me.on_ground { 0.3 } else { -0.15 }
            };
            self.body.steer(target, jump);
            if let Some(outcome) = self.tick().await? {
                return Ok(outcome);
            }
        }
        Ok(StepOutcome::Stuck)
    }

    pub(super) fn has_strayed(&self, me: &Me) -> bool {
        let to = self.to().point();
        // A dive goes well under before it comes up.
        let allowance = if me.in_water { 6.0 } else { 1.6 };
        let lowest = to.y.min(f64::from(self.from().y)) - allowance;
        me.position.horizontal_distance_to(to) > STRAYED || me.position.y < lowest
    }

    pub(super) async fn centre(&self) -> Outcome {
        self.body.stand_at(self.from().center_bottom()).await
    }

    /// Digs whatever is in the way in these cells, in order. `None` means that they are clear.
    pub(super) async fn clear(&self, cells: &[BlockPos]) -> Outcome<Option<StepOutcome>> {
        let terrain = self.body.terrain();
        for &cell in cells {
            let block = terrain.at(cell);
            if block.boxes.is_empty() {
                continue;
            }
            if would_fill(&mut self.ground().grid, cell, false) {
                return Ok(Some(StepOutcome::Stuck));
            }
            if terrain.aim(self.body.me().eye(), cell, REACH).is_none() {
                self.centre().await?;
            }
            let dug = self.body.dig(cell, block, Reason::Route).await;
            self.body.check()?;
            if !self.is_at_start() {
                return Ok(Some(StepOutcome::Interrupted));
            }
            if dug.is_err() {
                return Ok(Some(StepOutcome::Stuck));
            }
            if (self.is_done)(&self.body.world()) {
                return Ok(Some(StepOutcome::Done));
            }
        }
        Ok(None)
    }

    pub(super) fn is_at_start(&self) -> bool {
        let offset: Vec3 = self.body.me().position - self.from().center_bottom();
        offset.horizontal_distance() < 1.2 && offset.y.abs() < 1.5
    }

    /// A block that the job can spare, for that cell.
    pub(super) fn spare_piece(&self, cell: BlockPos) -> Option<Piece> {
        let spare = supplies::spare_blocks(&self.body.carried(), &self.body.reserved(), false);
        spare.first().map(|(name, _)| Piece::plain(cell, name))
    }
}
