//! Building a list of pieces. What already stands is kept, so a second call resumes.
//!
//! The `agenda` orders the work in stages. The `builder` does what it can from where it stands, and then moves to the
//! best `spot`, found by a search of the `yard`. What a stage leaves is dealt with in `stages`.

mod agenda;
mod builder;
mod people;
mod scaffold;
mod site;
mod spot;
mod stages;
pub(crate) mod supply;
mod tidy;
pub(crate) mod undo;
mod yard;

use std::sync::Arc;

use agenda::Agenda;
use builder::Builder;
use echo_tools::{ToolError, Words, words};
pub(crate) use people::make_way;
pub(crate) use scaffold::left_standing;
use site::Site;
pub(crate) use site::settled;
use stages::Halt;
pub(crate) use tidy::clear_scaffolding;

use crate::{
    body::{Body, Outcome, unloaded},
    data::Name,
    rules::{
        placement::{Act, Piece},
        property::Origin,
    },
    search::Goal,
    travel::{Walk, travel},
    world::{Traits, shown},
};

/// A block may drop off when the one that held it is replaced, so the plan is gone over again.
const MOST_ROUNDS: u32 = 3;
/// So many halts in a row may pass with nothing built between them.
const MOST_IDLE_HALTS: u32 = 3;

/// Where the materials come from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Materials {
    /// All of them must be in the pockets at the start.
    #[default]
    Carried,
    /// It builds for as long as they last. Teammates may have more, or digging may yield them.
    AsTheyCome,
    /// It goes for whatever is missing.
    Fetched,
}

/// Builds from what is carried, and returns how many pieces it placed. An error says how many stand, and what is wrong
/// with the rest.
pub(crate) async fn build(body: &Body, pieces: Vec<Piece>) -> Outcome<u32> {
    build_from(body, pieces, Materials::Carried).await
}

/// Walks until all of the pieces are in sight.
pub(crate) async fn bring_into_sight(body: &Body, pieces: &[Piece]) -> Outcome {
    let terrain = body.terrain();
    let unseen = || pieces.iter().map(|piece| piece.cell).find(|cell| terrain.state(*cell).is_none());
    let Some(cell) = unseen() else { return Ok(()) };
    let heights = terrain.heights();
    if let Some(piece) = pieces.iter().find(|piece| !heights.contains(&piece.cell.y)) {
        let outside = words!("above-the-world", at = shown(piece.cell), bottom = heights.start, top = heights.end - 1);
        return Err(ToolError::invalid(outside));
    }
    let (low, high) = crate::world::bounds_of(pieces.iter().map(|piece| piece.cell)).unwrap_or((cell, cell));
    travel(body, &Goal::Column((low.center() + high.center()) * 0.5, 12.0), Walk::Plain).await?;
    body.wait_for(40, |_| unseen().is_none()).await?;
    unseen().map_or(Ok(()), |cell| Err(unloaded(cell)))
}

/// Fails, before anything is changed, if the pockets hold too little. `helpers` are teammates who bring their own.
pub(crate) fn check_materials(body: &Body, pieces: &[Piece], helpers: impl Fn(Name) -> u32) -> Outcome {
    let needs = supply::needs(pieces.iter(), Some(&body.terrain()), &body.world().inventory);
    let count = |item: Name| body.count(&[item]) + helpers(item);
    let Some(short) = supply::shortage(&needs, count).filter(|_| !body.is_creative()) else { return Ok(()) };
    let error = words!("short-of-materials", short = short);
    Err(ToolError::failed(error).and(supply::stand_ins_for(
        needs.into_iter().filter(|(item, needed)| count(item) < *needed).map(|(item, _)| item),
    )))
}

/// Asks an owner, once for the whole build, for what needs a yes.
pub(crate) async fn ask_permission(body: &Body, pieces: &[Piece]) -> Outcome {
    let terrain = body.terrain();
    let needs = supply::needs(pieces.iter(), Some(&terrain), &body.world().inventory);
    for (item, count) in needs {
        body.ask_to_build_with(item, count).await?;
    }
    let dug = pieces.iter().filter(|piece| piece.next_act(&terrain) == Some(Act::Dig));
    body.ask_to_break(&dug.map(|piece| piece.cell).collect::<Vec<_>>()).await
}

pub(crate) async fn build_from(body: &Body, pieces: Vec<Piece>, materials: Materials) -> Outcome<u32> {
    body.require_building("build")?;
    bring_into_sight(body, &pieces).await?;
    let terrain = body.terrain();
    let planning = {
        let terrain = terrain.clone();
        move || {
            let site = Site::new(settled(pieces, &terrain));
            (site.pending(&terrain), Arc::new(site))
        }
    };
    let (pending, site) = body.think(planning).await?;
    if materials == Materials::Carried {
        check_materials(body, &pending, |_| 0)?;
    }
    ask_permission(body, &pending).await?;
    let start = body.me().position;
    let mut builder = Builder::new(body, site.clone());
    builder.total = pending.len() as u32;
    builder.borrows = materials == Materials::Fetched;
    // Scaffolding that happens to be just what the plan wants there becomes a part of it.
    for piece in site.pieces.iter().filter(|piece| !piece.is_air() && piece.is_done(&terrain)) {
        if body.origin_of(piece.cell).is_some() {
            builder.towers.remove(&piece.cell);
            body.note_placed(piece.cell, Origin::Player);
        }
    }
    let earlier = builder.towers.clone();
    let mut outcome = builder.complete(materials).await;
    if body.check().is_ok() {
        outcome = outcome.and(builder.tidy().await).and(builder.get_out(start).await);
    }
    if let (Err(error), true) = (&outcome, site.unseen(&terrain).is_some()) {
        let account = words!("placed-by-then", placed = builder.finished, total = builder.total);
        return Err(error.clone().and(account));
    }
    let placed = pending.iter().filter(|piece| piece.is_done(&terrain)).count() as u32;
    let is_left = |cell: &&azalea::BlockPos| !earlier.contains(cell) && terrain.is(**cell, Traits::SOLID);
    let left: Vec<_> = builder.towers.iter().filter(is_left).take(8).map(|cell| shown(*cell)).collect();
    // Air that water has filled is as clear as it can be.
    let is_wrong = |piece: &&Piece| !piece.is_done(&terrain) && (!piece.is_air() || builder.is_to_do(piece));
    let wrong: Vec<_> = site.pieces.iter().filter(is_wrong).collect();
    if wrong.is_empty() && left.is_empty() {
        return Ok(placed);
    }
    let differs = || ToolError::failed(words!("differs-from-plan"));
    let total = site.pieces.len();
    let account = words!("placed-and-right", placed = placed, right = total - wrong.len(), total = total);
    let mut error = outcome.err().or(builder.trouble.take()).unwrap_or_else(differs).and(account);
    if !wrong.is_empty() {
        let describe = |piece: &&Piece| {
            words!("block-still-to-do", block = piece.block, at = shown(piece.cell), now = terrain.name(piece.cell))
        };
        error = error.and(words!("still-to-do", blocks = Words::list(wrong.iter().take(4).map(describe))));
    }
    if !left.is_empty() {
        error = error.and(words!("scaffolding-remains", cells = Words::list(left)));
    }
    Err(error)
}

impl Builder<'_> {
    /// Scaffolding, a teammate's too, is not the plan's to clear.
    fn is_to_do(&self, piece: &Piece) -> bool {
        piece.next_act(&self.terrain).is_some()
            && !(piece.is_air() && self.body.origin_of(piece.cell) == Some(Origin::Scaffold))
    }

    async fn complete(&mut self, materials: Materials) -> Outcome {
        let fetches = materials == Materials::Fetched && !self.body.is_creative();
        for round in 0..MOST_ROUNDS {
            let site = self.site.clone();
            let terrain = self.terrain.clone();
            let mut pending = self.body.think(move || site.pending(&terrain)).await?;
            pending.retain(|piece| !self.abandoned.contains(&piece.cell) && self.is_to_do(piece));
            if pending.is_empty() {
                break;
            }
            let terrain = self.terrain.clone();
            let mut agenda = self.body.think(move || Agenda::new(pending, &terrain)).await?;
            if round > 0 {
                self.sweep(tidy::Effort::OnFoot).await?;
            } else if fetches {
                self.fetch_tools(&agenda).await?;
                if !self.digging_yields_materials(&agenda) {
                    self.resupply(&mut agenda).await?;
                }
            }
            self.see_through(&mut agenda, fetches).await?;
        }
        Ok(())
    }

    /// Whether clearing the site gives a part of what the build needs.
    fn digging_yields_materials(&self, agenda: &Agenda) -> bool {
        let mut drops = agenda.pieces().filter_map(|piece| self.terrain.at(piece.cell).data()?.drops.first());
        drops.any(|loot| agenda.needs.get(loot.item).is_some_and(|count| *count > 0))
    }

    /// Builds, and after each halt takes back its scaffolding and drops, or goes for more.
    async fn see_through(&mut self, agenda: &mut Agenda, fetches: bool) -> Outcome {
        let mut idle_halts = 0;
        loop {
            let pending = agenda.len();
            let halt = self.raise(agenda).await?;
            idle_halts = if agenda.len() < pending { 1 } else { idle_halts + 1 };
            let has_things_out = !self.towers.is_empty() || !self.drops().is_empty();
            match halt {
                Halt::Finished => return Ok(()),
                _ if has_things_out && idle_halts == 1 => self.tidy().await?,
                Halt::LacksMaterials if fetches && idle_halts <= MOST_IDLE_HALTS => self.resupply(agenda).await?,
                Halt::LacksScaffolding(blocks) if fetches && idle_halts <= MOST_IDLE_HALTS => {
                    self.fetch_scaffolding(blocks).await?
                }
                Halt::LacksMaterials => return Err(self.out_of_materials(agenda)),
                Halt::LacksScaffolding(blocks) => return Err(scaffold::lack_of(blocks)),
            }
        }
    }
}
