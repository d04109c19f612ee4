//! From one stage to the next, and what to do about the pieces that a stage has left.

use azalea::{BlockPos, core::direction::Direction};
use echo_tools::{ToolError, words};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    agenda::{Agenda, Stage},
    builder::Builder,
    people, scaffold,
    spot::Task,
    tidy::Effort,
};
use crate::{
    body::Outcome,
    rules::placement::{Act, Piece},
    search::Goal,
    travel::{Walk, travel},
    world::{Side, shown},
};

/// How long the last pieces wait for somebody to move.
const WAITED_TICKS: u32 = 300;
/// How long a stage waits for teammates who get nothing done.
const WAITED_FOR_TEAMMATES_TICKS: u32 = 600;
const LOOKED_EVERY_TICKS: u32 = 10;
/// A piece that is out of reach is tried again in so many later stages, and then once more at the end.
const MOST_DELAYS: u32 = 2;
/// Props are compared for so many of the nearest pieces.
const PROPS_COMPARED: usize = 12;
/// From further off than this, the bot first walks to the site.
const AT_THE_SITE: i32 = 12;
/// Drops vanish after five minutes, so a long build fetches them this often.
const SWEPT_EVERY_TICKS: u64 = 3_000;

/// Why the work has come to a halt.
pub(super) enum Halt {
    Finished,
    LacksMaterials,
    LacksScaffolding(u32),
}

/// What has been tried for pieces that were left.
#[derive(Default)]
struct Attempts {
    propped: FxHashSet<BlockPos>,
    delays: FxHashMap<BlockPos, u32>,
    waited_ticks: u32,
}

impl Builder<'_> {
    pub(super) async fn approach(&self) -> Outcome {
        let here = self.body.me().cell();
        if self.site.gap(here) <= AT_THE_SITE {
            return Ok(());
        }
        let nearest = BlockPos::new(
            here.x.clamp(self.site.low.x, self.site.high.x),
            0,
            here.z.clamp(self.site.low.z, self.site.high.z),
        );
        travel(self.body, &Goal::Column(nearest.center(), 5.0), Walk::Determined).await
    }

    pub(super) async fn raise(&mut self, agenda: &mut Agenda) -> Outcome<Halt> {
        let mut attempts = Attempts::default();
        let mut swept_at = self.body.now();
        while let Some(stage) = agenda.stage() {
            self.approach().await?;
            let pending = agenda.len();
            let has_worked = self.work_through(agenda).await?;
            if self.body.now() > swept_at + SWEPT_EVERY_TICKS {
                self.sweep(Effort::OnFoot).await?;
                swept_at = self.body.now();
            }
            if has_worked || agenda.len() < pending {
                attempts.waited_ticks = 0;
            } else if agenda.stage() == Some(stage)
                && let Some(halt) = self.unblock(agenda, stage, &mut attempts).await?
            {
                return Ok(halt);
            }
        }
        Ok(Halt::Finished)
    }

    /// Takes one measure for a stage in which nothing more can be done as things are.
    async fn unblock(&mut self, agenda: &mut Agenda, stage: Stage, attempts: &mut Attempts) -> Outcome<Option<Halt>> {
        let here = self.body.me().cell();
        let pieces: Vec<_> = agenda.of_stage(stage).cloned().collect();
        let review = |piece: Piece| Some(Task { act: agenda.review(&piece, &self.terrain)?, piece });
        let mut left: Vec<_> = pieces.into_iter().filter_map(review).collect();
        left.sort_by_key(|task| task.piece.cell.distance_squared_to(here));
        if left.is_empty() {
            return Ok(None);
        }
        if !self.claims().is_empty() && attempts.waited_ticks < WAITED_FOR_TEAMMATES_TICKS {
            return self.wait(attempts).await;
        }
        if left.iter().any(|task| !self.has_means(&task.piece, task.act, stage)) {
            return Ok(Some(Halt::LacksMaterials));
        }
        if let Some(blocks) = self.lacks_scaffolding {
            return Ok(Some(Halt::LacksScaffolding(blocks)));
        }
        if self.work_around_people(agenda, &left, attempts).await? || self.wait_for_support(agenda, stage, &left) {
            return Ok(None);
        }
        if let Some((piece, chain)) = self.best_props(&left, attempts) {
            let spare: u32 = self.spare_blocks(agenda).iter().map(|(_, count)| count).sum();
            if spare < chain.len() as u32 {
                return Ok(Some(Halt::LacksScaffolding(chain.len() as u32)));
            }
            attempts.propped.insert(piece.cell);
            self.prop_up(&piece, &chain, agenda).await?;
            let is_unplaced = piece.next_act(&self.terrain).is_some();
            return Ok(self
                .lacks_scaffolding
                .filter(|_| is_unplaced)
                .map(|blocks| Halt::LacksScaffolding(blocks + chain.len() as u32)));
        }
        if left.iter().any(|task| task.act == Act::Dig) && self.dig_boldly(&left).await? {
            return Ok(None);
        }
        for Task { piece, act } in left {
            let delays = attempts.delays.entry(piece.cell).or_default();
            *delays += 1;
            match stage {
                Stage::Late(_) => self.abandon(agenda, piece.cell, self.why_stuck(&piece, act)),
                _ if *delays > MOST_DELAYS => agenda.leave_for_last(piece.cell),
                _ => agenda.postpone(piece.cell, stage.next()),
            }
        }
        Ok(None)
    }

    async fn wait(&self, attempts: &mut Attempts) -> Outcome<Option<Halt>> {
        attempts.waited_ticks += LOOKED_EVERY_TICKS;
        // A teammate may want the very place where this bot is waiting.
        let _ = people::make_way(self.body).await;
        self.body.pause(LOOKED_EVERY_TICKS).await.map(|()| None)
    }

    /// Asks whoever is in the way to move. Their cells wait until the end, and there for a while. Returns whether there
    /// was anybody.
    async fn work_around_people(
        &mut self,
        agenda: &mut Agenda,
        left: &[Task],
        attempts: &mut Attempts,
    ) -> Outcome<bool> {
        let bodies = people::bodies(self.body);
        let mut yard = self.yard();
        let hindered = left.iter().filter_map(|task| {
            let who = people::in_the_way(&bodies, task).cloned();
            Some((task, who.or_else(|| people::would_shut_in(self.body, &mut yard, task))?))
        });
        let hindered: Vec<_> = hindered.collect();
        for (task, who) in &hindered {
            let cell = task.piece.cell;
            self.bystanders.ask_to_move(self.body, &self.site, who).await?;
            if attempts.waited_ticks >= WAITED_TICKS {
                let why = words!("somebody-in-the-way", who = &who.label, at = shown(cell));
                self.abandon(agenda, cell, ToolError::failed(why));
            } else if attempts.waited_ticks >= 4 * LOOKED_EVERY_TICKS {
                match people::in_the_way(&bodies, task) {
                    Some(_) => agenda.leave_until_vacated((*task).clone()),
                    None => agenda.leave_for_last(cell),
                }
            }
        }
        if !hindered.is_empty() {
            self.wait(attempts).await?;
        }
        Ok(!hindered.is_empty())
    }

    /// Moves to the next stage what will hang from a piece above it, with all that will lean on that in turn.
    fn wait_for_support(&self, agenda: &mut Agenda, stage: Stage, left: &[Task]) -> bool {
        let is_to_come =
            |cell: BlockPos| self.site.fills(cell) && agenda.stage_of(cell).is_some_and(|other| other > stage);
        let placed: FxHashMap<_, _> = left
            .iter()
            .filter(|task| task.act == Act::Place && !task.piece.has_support(&self.terrain))
            .map(|task| (task.piece.cell, &task.piece))
            .collect();
        // A cobweb could hang from the roof, but the roof may bar the way back to it. So it gets a prop.
        let is_ornament =
            |piece: &Piece| !piece.is_solid() && !piece.needs_lasting_support() && !self.site.covers(piece.cell.up(1));
        let hangs = |piece: &&&Piece| {
            piece.faces().any(|face| face == Direction::Down) && is_to_come(piece.cell.up(1)) && !is_ornament(piece)
        };
        let mut open: Vec<_> = placed.values().filter(hangs).map(|piece| piece.cell).collect();
        let mut waiting: FxHashSet<_> = open.iter().copied().collect();
        while let Some(cell) = open.pop() {
            let beside = Side::ALL.map(|side| cell + side.step());
            open.extend(beside.into_iter().filter(|near| placed.contains_key(near) && waiting.insert(*near)));
        }
        // What is above may itself have nothing but this to rest on.
        let is_held = |cell: &BlockPos| {
            Side::ALL
                .iter()
                .any(|side| self.site.fills(cell.up(1) + side.step()) && !waiting.contains(&(*cell + side.step())))
        };
        if !waiting.iter().any(|cell| is_to_come(cell.up(1)) && is_held(cell)) {
            return false;
        }
        waiting.iter().for_each(|cell| agenda.postpone(*cell, stage.next()));
        true
    }

    fn best_props(&self, left: &[Task], attempts: &Attempts) -> Option<(Piece, Vec<BlockPos>)> {
        let can_be_propped = |task: &&Task| {
            task.act == Act::Place
                && !task.piece.needs_lasting_support()
                && !attempts.propped.contains(&task.piece.cell)
        };
        let chains = left
            .iter()
            .filter(can_be_propped)
            .filter_map(|task| Some((task.piece.clone(), self.props_for(&task.piece)?)));
        chains.take(PROPS_COMPARED).min_by_key(|(_, chain)| chain.len())
    }

    /// Digs even what was the way out. Returns whether that got anything done.
    async fn dig_boldly(&mut self, left: &[Task]) -> Outcome<bool> {
        let digs = left.iter().filter(|task| task.act == Act::Dig).map(|task| Piece::plain(task.piece.cell, "air"));
        self.is_bold = true;
        let outcome = self.work_through(&mut Agenda::errand(digs)).await;
        self.is_bold = false;
        outcome
    }

    fn why_stuck(&self, piece: &Piece, act: Act) -> ToolError {
        let at = shown(piece.cell);
        ToolError::failed(match self.lacks_scaffolding {
            Some(blocks) => return scaffold::lack_of(blocks),
            None if act == Act::Place && !piece.first_form().has_support(&self.terrain) => {
                words!("nothing-to-lean-on", block = piece.block, at = at)
            }
            None => words!("nowhere-to-stand", at = at),
        })
    }
}
