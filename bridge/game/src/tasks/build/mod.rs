//! Building from a list of blocks. What already stands is kept, so a second call resumes.

mod scaffold;
mod site;

use std::{collections::BTreeMap, sync::Arc};

use azalea::{BlockPos, Vec3};
use echo_tools::ToolError;
use site::{Site, can_work_on, is_blocked, layer, ready};

use crate::{
    body::{Body, Outcome, unloaded},
    data::Name,
    rules::{
        placement::Piece,
        property::{Origin, Reason},
    },
    search::Goal,
    travel::{Walk, travel},
    world::{REACH, Terrain, shown},
};

/// How many pieces one search looks for a place to work on.
const CONSIDERED: usize = 16;
/// So many refusals in a row mean that the whole site is protected.
const MOST_REFUSALS: u32 = 5;
/// How many rounds may pass with nothing placed: first on foot, and then from towers too.
const IDLE_ROUNDS_ON_FOOT: u32 = 2;
const MOST_IDLE_ROUNDS: u32 = 4;

struct Builder<'a> {
    body: &'a Body,
    site: Arc<Site>,
    terrain: Terrain,
    pending: Vec<Piece>,
    /// How many pieces were pending at the start.
    total: u32,
    /// How many blocks of the plan the server has confirmed.
    placed: u32,
    refusals: u32,
    last_refusal: Option<ToolError>,
    /// Whether the bot may stand within a building that has no door.
    indoors: bool,
}

/// Returns how many pieces it placed. An error says how many stand, and what is wrong with the rest.
pub(crate) async fn build(body: &Body, pieces: Vec<Piece>) -> Outcome<u32> {
    body.require_building("build")?;
    let terrain = body.terrain();
    let unseen = || pieces.iter().map(|piece| piece.cell).find(|cell| terrain.state(*cell).is_none());
    if let Some(cell) = unseen() {
        travel(body, &Goal::Column(cell.center(), 16.0), Walk::Plain).await?;
        unseen().map_or(Ok(()), |cell| Err(unloaded(cell)))?;
    }
    let site = Arc::new(Site::new(&pieces));
    let pending = site.pending(&terrain);
    check_materials(body, &pending).await?;
    let blocked: Vec<_> = pending.iter().filter(|piece| is_blocked(piece, &terrain)).map(|piece| piece.cell).collect();
    body.ask_to_break(&blocked).await?;

    // Scaffolding that happens to be just what the plan wants there becomes a part of it.
    let is_wanted = |piece: &&Piece| !piece.is_air() && piece.is_done(&terrain) && body.origin_of(piece.cell).is_some();
    pieces.iter().filter(is_wanted).for_each(|piece| body.note_placed(piece.cell, Origin::Player));
    let earlier = scaffold::standing(body);
    let mut builder = Builder::new(body, site, pending.clone());
    let mut outcome = builder.raise().await;
    if body.check().is_ok() {
        outcome = outcome.and(builder.clear_scaffolding().await);
    }
    if let (Err(error), true) = (&outcome, unseen().is_some()) {
        let account = format!("By then I had placed {} of {}. The same call resumes.", builder.placed, pending.len());
        return Err(error.clone().and(account));
    }
    let placed = pending.iter().filter(|piece| piece.is_done(&terrain)).count() as u32;
    let wrong: Vec<_> = pieces.iter().filter(|piece| !piece.is_done(&terrain)).collect();
    let left: Vec<_> = scaffold::standing(body).into_iter().filter(|cell| !earlier.contains(cell)).map(shown).collect();
    if wrong.is_empty() && left.is_empty() {
        return Ok(placed);
    }
    let mut error = outcome.err().unwrap_or_else(|| ToolError::failed("The result differs from the plan."));
    error = error.and(format!(
        "I placed {placed}, and {} of {} blocks are right.",
        pieces.len() - wrong.len(),
        pieces.len()
    ));
    if !wrong.is_empty() {
        let describe =
            |piece: &&Piece| format!("{} at {} (now {})", piece.block, shown(piece.cell), terrain.name(piece.cell));
        let first: Vec<_> = wrong.iter().take(4).map(describe).collect();
        error = error.and(format!("Still to do: {}. The same call resumes.", first.join(", ")));
    }
    Err(if left.is_empty() { error } else { error.and(format!("My scaffolding remains at {}.", left.join(", "))) })
}

async fn check_materials(body: &Body, pending: &[Piece]) -> Outcome {
    if body.is_creative() {
        return Ok(());
    }
    let mut needs = BTreeMap::<Name, u32>::new();
    pending.iter().filter(|piece| !piece.is_air()).for_each(|piece| *needs.entry(piece.item).or_default() += 1);
    let short = needs.iter().filter(|(item, needed)| body.count(&[item]) < **needed);
    let short: Vec<_> = short.map(|(item, needed)| format!("{} of {needed} {item}", body.count(&[item]))).collect();
    if !short.is_empty() {
        return Err(ToolError::failed(format!(
            "I placed nothing: I have {}. Obtain the rest first.",
            short.join(", ")
        )));
    }
    for (item, count) in needs {
        body.ask_to_build_with(item, count).await?;
    }
    Ok(())
}

impl<'a> Builder<'a> {
    fn new(body: &'a Body, site: Arc<Site>, pending: Vec<Piece>) -> Self {
        let total = pending.len() as u32;
        Self {
            body,
            site,
            terrain: body.terrain(),
            pending,
            total,
            placed: 0,
            refusals: 0,
            last_refusal: None,
            indoors: false,
        }
    }

    async fn clear_scaffolding(&self) -> Outcome {
        scaffold::descend(self.body).await?;
        let removal: Vec<_> = scaffold::standing(self.body).into_iter().map(|cell| Piece::plain(cell, "air")).collect();
        if removal.is_empty() { Ok(()) } else { Self::new(self.body, self.site.clone(), removal).raise().await }
    }

    /// Works through what is pending: from here, from the ground, from a tower, and last by propping a piece up.
    async fn raise(&mut self) -> Outcome {
        let body = self.body;
        let stuck = |cell: BlockPos| ToolError::failed(format!("I found nowhere to stand to work on {}.", shown(cell)));
        let mut idle_rounds = 0;
        loop {
            idle_rounds = if self.work_from_here().await? { 0 } else { idle_rounds + 1 };
            let Some(first) = self.pending.first().map(|piece| piece.cell) else {
                return self.last_refusal.take().map_or(Ok(()), Err);
            };
            let mut next = ready(&self.terrain, &self.pending);
            if next.is_empty() {
                self.pending.extend(scaffold::props_under(body, &self.site, &self.pending)?);
                continue;
            }
            if idle_rounds > MOST_IDLE_ROUNDS {
                return Err(self.last_refusal.take().unwrap_or_else(|| stuck(first)));
            }
            let here = body.me().cell();
            next.sort_by_key(|piece| (layer(piece), piece.cell.distance_squared_to(here)));
            next.truncate(CONSIDERED);
            let target = next[0].cell;
            if idle_rounds <= IDLE_ROUNDS_ON_FOOT && self.walk_to_work_on(next.clone()).await.is_ok() {
                continue;
            }
            scaffold::descend(body).await?;
            if let Some(tower) = scaffold::find_tower(body, &self.site, next, self.indoors).await? {
                let worked = match scaffold::climb(body, &self.site, &tower).await {
                    Ok(()) => self.work_from_here().await,
                    Err(error) => Err(error),
                };
                let descended = scaffold::descend(body).await;
                idle_rounds = if worked? { 0 } else { idle_rounds };
                descended?;
            } else if std::mem::replace(&mut self.indoors, true) {
                return Err(stuck(target));
            }
        }
    }

    async fn walk_to_work_on(&self, pieces: Vec<Piece>) -> Outcome {
        let target = pieces[0].cell;
        let site = self.site.clone();
        let indoors = self.indoors;
        let suits = move |terrain: &Terrain, feet: Vec3, reach| {
            (indoors || !site.encloses(feet.up(0.8).into()))
                && pieces.iter().any(|piece| can_work_on(piece, terrain, feet, reach))
        };
        let goal = Goal::Where(target, Arc::new(suits));
        let walk = if goal.distance(self.body.me().cell()) > 8.0 { Walk::Plain } else { Walk::Short };
        travel(self.body, &goal, walk).await?;
        self.body.settle().await
    }

    /// Does all that can be done without a step. Returns whether that was anything.
    async fn work_from_here(&mut self) -> Outcome<bool> {
        let before = self.pending.len();
        loop {
            self.body.check()?;
            let terrain = &self.terrain;
            self.pending.retain(|piece| !piece.is_done(terrain) && (!piece.is_air() || is_blocked(piece, terrain)));
            let done = self.total.saturating_sub(self.pending.len() as u32);
            self.body.progress(format!("Built {done} of {} blocks", self.total), done, self.total);
            let me = self.body.me();
            let mut near = ready(terrain, &self.pending);
            // Far before near, so that nothing hides a face that is still needed.
            near.sort_by_key(|piece| (layer(piece), -piece.cell.distance_squared_to(me.cell())));
            let may_work = self.indoors || !self.site.encloses(me.cell());
            match near.into_iter().find(|piece| may_work && can_work_on(piece, terrain, me.position, REACH)) {
                Some(piece) => self.work_on(&piece).await?,
                None => return Ok(self.pending.len() < before),
            }
        }
    }

    async fn work_on(&mut self, piece: &Piece) -> Outcome {
        let body = self.body;
        let is_clearing = is_blocked(piece, &self.terrain);
        let is_prop = !self.site.cells.contains(&piece.cell);
        let interruptions = body.interruptions();
        let outcome = if is_clearing {
            body.dig(piece.cell, self.terrain.at(piece.cell), Reason::Order).await
        } else {
            body.place(piece, if is_prop { Origin::Scaffold } else { Origin::Player }).await
        };
        self.placed += u32::from(outcome.is_ok() && !is_clearing && !is_prop);
        body.check()?;
        if outcome.is_err() && body.interruptions() != interruptions {
            return Ok(());
        }
        // A piece is tried once, so one that comes out wrong is reported rather than redone for ever.
        if !is_clearing || outcome.is_err() {
            self.pending.retain(|other| other.cell != piece.cell);
        }
        self.refusals = if outcome.is_ok() { 0 } else { self.refusals + 1 };
        match outcome {
            // An owner's no is for the whole build.
            Err(error) if self.refusals == MOST_REFUSALS || error.kind == echo_tools::ErrorKind::Denied => {
                return Err(error);
            }
            Err(error) => self.last_refusal = Some(error),
            Ok(()) => {}
        }
        Ok(())
    }
}
