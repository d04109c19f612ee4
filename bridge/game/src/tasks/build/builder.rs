//! Working through one stage: all that can be done from here, and then a move to the next spot.

use std::sync::Arc;

use azalea::BlockPos;
use echo_tools::{ErrorKind, ToolError, words};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    agenda::{Agenda, Stage},
    people::Bystanders,
    scaffold,
    site::Site,
    spot::{Search, Task},
    yard::Yard,
};
use crate::{
    body::{Body, Outcome, Shift},
    data::{self, Name},
    rules::{
        footing::Stance,
        placement::{Act, Piece},
        property::{Origin, Reason},
    },
    world::{REACH, Terrain, Traits, shown},
};

/// A search considers at most so many tasks, from within so many columns if there are any.
const CONSIDERED: usize = 128;
const NEIGHBOURHOOD: i32 = 14;
/// So many refusals in a row mean that the whole site is protected.
const MOST_REFUSALS: u32 = 5;
/// So many moves in a row may come to nothing.
const MOST_IDLE_MOVES: u32 = 6;
/// How often a cell may be dug. Sand may fall into it again and again.
const MOST_DIGS: u32 = 12;
/// How many clicks and placements it may take. Eight layers of snow take most.
const MOST_CLICKS: u32 = 9;

pub(super) struct Builder<'a> {
    pub(super) body: &'a Body,
    pub(super) site: Arc<Site>,
    pub(super) terrain: Terrain,
    /// The scaffolding that is this bot's to use and to remove.
    pub(super) towers: FxHashSet<BlockPos>,
    pub(super) bystanders: Bystanders,
    /// Whether scaffolding may be made of what the build itself needs.
    pub(super) borrows: bool,
    /// Whether it may dig away its own way out.
    pub(super) is_bold: bool,
    /// How many blocks of scaffolding the last search lacked, if that is why it failed.
    pub(super) lacks_scaffolding: Option<u32>,
    /// What its digging has dropped, and since which tick.
    pub(super) yields: FxHashSet<Name>,
    pub(super) began: u64,
    pub(super) total: u32,
    /// How many pieces of the plan it has finished.
    pub(super) finished: u32,
    /// The cells that it has given up, and why it gave up the last.
    pub(super) abandoned: FxHashSet<BlockPos>,
    pub(super) trouble: Option<ToolError>,
    /// How often it has dug each cell, and clicked for it.
    tries: FxHashMap<BlockPos, (u32, u32)>,
    acts: u32,
    refusals: u32,
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        let avatar = self.body.avatar();
        avatar.commons.workshop.builders.lock().remove(&avatar.name);
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(body: &'a Body, site: Arc<Site>) -> Self {
        let builder = Self {
            body,
            site,
            terrain: body.terrain(),
            towers: scaffold::left_standing(body).into_iter().collect(),
            bystanders: Bystanders::default(),
            borrows: false,
            is_bold: false,
            lacks_scaffolding: None,
            yields: FxHashSet::default(),
            began: body.now(),
            total: 0,
            finished: 0,
            abandoned: FxHashSet::default(),
            trouble: None,
            tries: FxHashMap::default(),
            acts: 0,
            refusals: 0,
        };
        builder.share_towers();
        builder
    }

    /// Changes what the bot's teammates know of its work.
    pub(super) fn share(&self, change: impl FnOnce(&mut Shift)) {
        let avatar = self.body.avatar();
        change(avatar.commons.workshop.builders.lock().entry(avatar.name.clone()).or_default());
    }

    pub(super) fn share_towers(&self) {
        self.share(|shift| shift.scaffolding.clone_from(&self.towers));
    }

    /// Reads something from each teammate that is building.
    fn of_teammates<T: IntoIterator>(&self, read: impl Fn(&Shift) -> T) -> Vec<T::Item> {
        let avatar = self.body.avatar();
        let builders = avatar.commons.workshop.builders.lock();
        builders.iter().filter(|(name, _)| **name != avatar.name).flat_map(|(_, shift)| read(shift)).collect()
    }

    /// The cells on this site that teammates are working on.
    pub(super) fn claims(&self) -> Vec<BlockPos> {
        self.of_teammates(|shift| shift.claim.filter(|cell| self.site.gap(*cell) <= 1))
    }

    pub(super) fn yard(&self) -> Yard {
        let towers = self.towers.iter().copied().filter(|cell| self.terrain.is(*cell, Traits::SOLID)).collect();
        let others = self.of_teammates(|shift| shift.scaffolding.clone());
        Yard::new(self.terrain.clone(), self.site.clone(), towers, others.into_iter().collect())
    }

    pub(super) fn stance(&self) -> Stance {
        Stance::of(&self.body.world())
    }

    /// Whether it carries what the act takes. A block is not dug out to make room for one that is missing.
    pub(super) fn has_means(&self, piece: &Piece, act: Act, stage: Stage) -> bool {
        match act {
            _ if self.body.is_creative() => true,
            Act::Till => piece
                .tool_family()
                .and_then(|family| data::resolve_item(family).ok())
                .is_some_and(|tools| self.body.count(&tools) > 0),
            Act::Switch => true,
            Act::Dig if matches!(stage, Stage::Clearing(_)) || piece.items() == 0 => true,
            Act::Dig | Act::Place | Act::Stack => self.body.count(&[piece.item]) > 0,
        }
    }

    /// Those of the pieces that could be worked on now, from the right place.
    pub(super) fn tasks(&self, agenda: &mut Agenda, stage: Stage, pieces: Vec<Piece>) -> Vec<Task> {
        let claims = self.claims();
        let bodies = super::people::bodies(self.body);
        let mut tasks = Vec::new();
        for piece in pieces {
            let Some(act) = agenda.review(&piece, &self.terrain) else { continue };
            let is_possible = match act {
                Act::Dig => self.terrain.is_exposed(piece.cell) && !self.holds_up_a_tower(piece.cell),
                Act::Place => piece.first_form().has_support(&self.terrain),
                Act::Stack | Act::Switch | Act::Till => true,
            };
            let task = Task { piece, act };
            let is_free = !claims.contains(&task.piece.cell) && super::people::in_the_way(&bodies, &task).is_none();
            if is_possible && is_free && self.has_means(&task.piece, act, stage) {
                tasks.push(task);
            }
        }
        tasks
    }

    /// A tower is taken down from its top, so that none of it is left in the air.
    fn holds_up_a_tower(&self, cell: BlockPos) -> bool {
        self.towers.contains(&cell.up(1)) && self.terrain.is(cell.up(1), Traits::SOLID)
    }

    /// Does what it can of the agenda's first stage. Returns whether that was anything.
    pub(super) async fn work_through(&mut self, agenda: &mut Agenda) -> Outcome<bool> {
        let Some(stage) = agenda.stage() else { return Ok(false) };
        let acts_before = self.acts;
        let mut misses = FxHashSet::default();
        let mut out_of_reach = FxHashSet::default();
        self.lacks_scaffolding = None;
        self.work_from_here(agenda).await?;
        while agenda.stage() == Some(stage) && misses.len() < MOST_IDLE_MOVES as usize {
            let tasks = self.next_tasks(agenda, stage, &out_of_reach);
            if tasks.is_empty() {
                break;
            }
            let cells: Vec<_> = tasks.iter().map(|task| task.piece.cell).collect();
            let mut search = Search {
                yard: self.yard(),
                start: self.stance(),
                tasks,
                misses: misses.clone(),
                is_bold: self.is_bold,
            };
            let spare = self.spare_blocks(agenda).iter().map(|(_, count)| count).sum();
            let searching = move || search.run(spare).ok_or_else(|| search.run(u32::MAX).map(|spot| spot.route));
            let spot = match self.body.think(searching).await? {
                Ok(spot) => spot,
                Err(route) => {
                    let blocks = route.and_then(|route| Some(route.last()?.blocks));
                    self.lacks_scaffolding = self.lacks_scaffolding.max(blocks);
                    out_of_reach.extend(cells);
                    continue;
                }
            };
            self.share(|shift| shift.claim = Some(spot.target));
            let acts = self.acts;
            let interruptions = self.body.interruptions();
            let arrival = self.go(&spot.route, agenda).await;
            let arrival = match arrival {
                Ok(()) if self.acts == acts => self.take_stand(spot.stance, spot.feet).await,
                other => other,
            };
            self.body.check()?;
            tracing::debug!(?stage, to = ?spot.feet, steps = spot.route.len(), ?arrival, "a builder moved");
            self.work_from_here(agenda).await?;
            if self.acts > acts {
                misses.clear();
            } else if self.body.interruptions() == interruptions {
                misses.insert(spot.stance.cell);
            }
        }
        self.share(|shift| shift.claim = None);
        Ok(self.acts > acts_before)
    }

    /// The nearest tasks, and by choice not those beside a teammate.
    fn next_tasks(&self, agenda: &mut Agenda, stage: Stage, out_of_reach: &FxHashSet<BlockPos>) -> Vec<Task> {
        let here = self.body.me().cell();
        let claims = self.claims();
        let mut columns = NEIGHBOURHOOD;
        let widest = self.site.gap(here).max(0) + (self.site.high - self.site.low).xz().length() as i32 + 64;
        loop {
            let mut pieces = agenda.near(stage, here, columns);
            pieces.retain(|piece| !out_of_reach.contains(&piece.cell));
            let mut tasks = self.tasks(agenda, stage, pieces);
            if stage.is_late() {
                let mut yard = self.yard();
                tasks.retain(|task| super::people::would_shut_in(self.body, &mut yard, task).is_none());
            }
            if !tasks.is_empty() || columns > widest {
                let is_apart = |task: &Task| claims.iter().all(|claim| claim.distance_squared_to(task.piece.cell) > 16);
                if tasks.iter().any(is_apart) {
                    tasks.retain(is_apart);
                }
                tasks.sort_by_key(|task| task.piece.cell.distance_squared_to(here));
                tasks.truncate(CONSIDERED);
                return tasks;
            }
            columns *= 2;
        }
    }

    /// Does all that can be done without a step.
    pub(super) async fn work_from_here(&mut self, agenda: &mut Agenda) -> Outcome {
        while let Some(task) = self.choose(agenda) {
            self.body.check()?;
            self.share(|shift| shift.claim = Some(task.piece.cell));
            self.work_on(&task, agenda).await?;
        }
        self.body.check()
    }

    fn choose(&mut self, agenda: &mut Agenda) -> Option<Task> {
        let bodies = super::people::bodies(self.body);
        agenda.recall_vacated(|task| super::people::in_the_way(&bodies, task).is_none());
        let stage = agenda.stage()?;
        let me = self.body.me();
        let stance = self.stance();
        let near = |agenda: &Agenda, stage| agenda.near(stage, stance.cell, REACH as i32 + 1);
        let pieces = near(agenda, stage);
        // Walls rise ahead of their layer only where they can shut off no work on a floor.
        let may_run_ahead = !stage.is_late() && !pieces.iter().any(|piece| self.site.surrounds(piece.cell.up(1)));
        let mut tasks = self.tasks(agenda, stage, pieces);
        if may_run_ahead {
            let mut ahead = near(agenda, stage.next());
            ahead.retain(|piece| !agenda.has_earlier_work_at(piece.cell, stage.next()));
            tasks.extend(self.tasks(agenda, stage.next(), ahead));
        }
        // What must face a certain way comes before what could hide it, and far comes before near.
        let held = self.body.world().inventory.held().map(|stack| stack.name);
        tasks.sort_by_cached_key(|Task { piece, act }| {
            let is_begun = *act != Act::Dig && self.tries.contains_key(&piece.cell);
            let distance = piece.cell.distance_squared_to(stance.cell);
            (!is_begun, agenda.stage_of(piece.cell), piece.properties.is_empty(), -distance, held != Some(piece.item))
        });
        let mut surroundings = None;
        for task in tasks.into_iter().filter(|task| task.is_workable(&self.terrain, me.position, REACH)) {
            let cell = task.piece.cell;
            let (yard, exit) = surroundings.get_or_insert_with(|| {
                let mut yard = self.yard();
                let exit = yard.exit(stance);
                (yard, exit)
            });
            if super::people::would_shut_in(self.body, yard, &task).is_some() {
                agenda.leave_for_last(cell);
            } else if self.is_bold || !yard.would_shut_in(exit, cell, task.outcome()) {
                return Some(task);
            } else if task.act == Act::Place && task.piece.is_solid() && self.site.surrounds(stance.cell) {
                // It stays open as a doorway, and is closed from outside at the end.
                agenda.leave_for_last(cell);
            }
        }
        None
    }

    async fn work_on(&mut self, Task { piece, act }: &Task, agenda: &mut Agenda) -> Outcome {
        let body = self.body;
        let cell = piece.cell;
        let interruptions = body.interruptions();
        let outcome = self.perform(piece, *act).await;
        body.check()?;
        if outcome.is_err() && (body.interruptions() != interruptions || piece.next_act(&self.terrain) != Some(*act)) {
            return Ok(());
        }
        self.acts += 1;
        self.refusals = if outcome.is_ok() { 0 } else { self.refusals + 1 };
        let (digs, clicks) = self.tries.entry(cell).or_default();
        *if *act == Act::Dig { &mut *digs } else { &mut *clicks } += 1;
        let next = piece.next_act(&self.terrain);
        // A piece that came out wrong is reported, rather than broken and redone for ever.
        let is_hopeless = *digs > MOST_DIGS || *clicks > MOST_CLICKS || (*act != Act::Dig && next == Some(Act::Dig));
        let may_retry = *act == Act::Place && *clicks == 1 && agenda.stage_of(cell).is_some_and(|it| !it.is_late());
        match outcome {
            // An owner's no is for the whole build.
            Err(error) if self.refusals == MOST_REFUSALS || error.kind == ErrorKind::Denied => return Err(error),
            // An animal may have stepped in just then.
            Err(_) if may_retry => agenda.leave_for_last(cell),
            Err(error) => self.abandon(agenda, cell, error),
            Ok(()) if is_hopeless => {
                let wrong = words!("came-out-wrong", block = piece.block, at = shown(cell));
                self.abandon(agenda, cell, ToolError::failed(wrong));
            }
            Ok(()) if next.is_none() => {
                agenda.remove(cell);
                self.tries.remove(&cell);
                self.note_finished(piece);
            }
            Ok(()) => {}
        }
        Ok(())
    }

    fn note_finished(&mut self, piece: &Piece) {
        let is_scaffolding =
            if piece.is_air() { self.towers.remove(&piece.cell) } else { self.towers.contains(&piece.cell) };
        if !is_scaffolding {
            self.finished += 1;
            let done = self.finished.min(self.total);
            let progress = words!("built-so-far", done = done, total = self.total);
            self.body.progress(progress, done, self.total);
        }
    }

    pub(super) fn abandon(&mut self, agenda: &mut Agenda, cell: BlockPos, why: ToolError) {
        tracing::debug!(?cell, %why, "a builder gave up a block");
        agenda.remove(cell);
        self.abandoned.insert(cell);
        self.trouble = Some(why);
    }

    async fn perform(&mut self, piece: &Piece, act: Act) -> Outcome {
        let body = self.body;
        if act == Act::Dig {
            return self.dig(piece.cell).await;
        }
        match act {
            Act::Place if self.site.fills(piece.cell) => body.place(&piece.first_form(), Origin::Player).await,
            Act::Place => {
                self.towers.insert(piece.cell);
                self.share_towers();
                body.place(piece, Origin::Scaffold).await
            }
            _ => body.adjust(piece, act).await,
        }
    }

    pub(super) async fn dig(&mut self, cell: BlockPos) -> Outcome {
        let block = self.terrain.at(cell);
        self.yields.extend(block.data().iter().flat_map(|facts| &facts.drops).map(|loot| loot.item));
        self.yields.extend(crate::rules::placement::item_for(block.name()));
        let reason = if self.towers.contains(&cell) { Reason::Tidy } else { Reason::Order };
        self.body.dig(cell, block, reason).await
    }
}
