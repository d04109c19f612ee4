//! Building from a list of blocks. What already stands is kept, so a second call resumes.

use std::{collections::BTreeMap, sync::Arc};

use azalea::{BlockPos, Vec3};
use echo_tools::ToolError;
use rustc_hash::FxHashSet;

use super::{Act, Outcome, Piece, Way, dig::unloaded};
use crate::{
    path::Goal,
    sense::{
        EYE_HEIGHT, Hit, REACH, Terrain,
        blocks::{AIR, LAVA, REPLACEABLE, WATER},
        shown,
    },
};

/// How many pieces one search looks for a place to work on.
const CONSIDERED: usize = 16;
/// So many refusals in a row mean that the whole site is protected.
const MOST_REFUSALS: u32 = 5;

/// What stays the same throughout a build.
pub(super) struct Site {
    pub(super) cells: FxHashSet<BlockPos>,
    /// The corners of a building with no door, which the bot must not finish from within.
    sealed: Option<(BlockPos, BlockPos)>,
    /// What the pieces still need, which scaffolding must leave alone.
    pub(super) pieces: Vec<Piece>,
}

impl Site {
    fn new(pieces: &[Piece]) -> Self {
        let solid = || pieces.iter().filter(|piece| !piece.is_air()).map(|piece| piece.cell);
        let corner = |pick: fn(i32, i32) -> i32| {
            solid().reduce(|a, b| BlockPos::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z)))
        };
        let corners = corner(i32::min).zip(corner(i32::max));
        let has_door = pieces.iter().any(|piece| piece.block.ends_with("_door") && !piece.block.starts_with("iron"));
        let sealed =
            corners.filter(|(low, high)| !has_door && high.y > low.y && high.x - low.x > 1 && high.z - low.z > 1);
        Self { cells: solid().collect(), sealed, pieces: pieces.to_vec() }
    }

    pub(super) fn encloses(&self, cell: BlockPos) -> bool {
        self.sealed.is_some_and(|(low, high)| {
            (low.x..=high.x).contains(&cell.x)
                && (low.y..=high.y).contains(&cell.y)
                && (low.z..=high.z).contains(&cell.z)
        })
    }
}

impl Piece {
    /// The click that does the next thing for this piece: clearing its place, or filling it.
    pub(super) fn work(&self, terrain: &Terrain, feet: Vec3, reach: f64) -> Option<Hit> {
        if !self.is_blocked(terrain) {
            return self.click(terrain, feet, reach);
        }
        let offset = self.cell.center() - feet;
        let underfoot = offset.y < 0.0 && offset.x.abs() < 0.8 && offset.z.abs() < 0.8;
        terrain.aim(feet.up(EYE_HEIGHT), self.cell, reach).filter(|_| !underfoot)
    }

    fn is_blocked(&self, terrain: &Terrain) -> bool {
        !terrain.is(self.cell, if self.is_air() { AIR | WATER | LAVA } else { REPLACEABLE })
    }

    /// The half of a door or bed that comes with the other.
    fn is_by_product(&self, pieces: &[Piece]) -> bool {
        let is_below = |other: &Piece| other.block == self.block && other.cell == self.cell.down(1);
        self.property("half") == Some("upper")
            || self.property("part") == Some("head")
            || (self.block.ends_with("_door") && pieces.iter().any(is_below))
    }
}

impl Act {
    /// Returns how many pieces it placed. An error says how many stand, and what is wrong with the rest.
    pub(crate) async fn build(&self, pieces: Vec<Piece>) -> Outcome<u32> {
        let terrain = self.terrain();
        if let Some(piece) = pieces.iter().find(|piece| terrain.state(piece.cell).is_none()) {
            self.travel(&Goal::Column(piece.cell.center(), 16.0), Way::Walk).await?;
            pieces
                .iter()
                .find(|piece| terrain.state(piece.cell).is_none())
                .map_or(Ok(()), |piece| Err(unloaded(piece.cell)))?;
        }
        let pending: Vec<_> =
            pieces.iter().filter(|piece| !piece.is_done(&terrain) && !piece.is_by_product(&pieces)).cloned().collect();
        self.check_materials(&pending)?;
        let cherished = pending.iter().filter(|piece| piece.is_blocked(&terrain) && self.is_cherished(piece.cell));
        if let [first, rest @ ..] = cherished.map(|piece| piece.cell).collect::<Vec<_>>()[..].as_ref() {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more built blocks", rest.len()) };
            self.confirm(&format!("break the {} at {}{more}", terrain.name(*first), shown(*first))).await?;
        }

        let site = Arc::new(Site::new(&pieces));
        self.0.scaffolds.lock().retain(|scaffold| !site.cells.contains(&scaffold.cell));
        let earlier = self.scaffolds();
        let mut outcome = self.raise(&site, pending.clone()).await;
        if self.check().is_ok() {
            outcome = outcome.and(self.clear_scaffolding(&site).await);
        }

        let placed = pending.iter().filter(|piece| piece.is_done(&terrain)).count() as u32;
        let wrong: Vec<_> = pieces.iter().filter(|piece| !piece.is_done(&terrain)).collect();
        let left: Vec<_> = self.scaffolds().into_iter().filter(|cell| !earlier.contains(cell)).map(shown).collect();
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

    async fn clear_scaffolding(&self, site: &Arc<Site>) -> Outcome {
        self.descend().await?;
        let removal: Vec<_> = self.scaffolds().into_iter().map(|cell| Piece::plain(cell, "air")).collect();
        if removal.is_empty() { Ok(()) } else { self.raise(site, removal).await }
    }

    fn check_materials(&self, pending: &[Piece]) -> Outcome {
        let mut needs = BTreeMap::<&str, u32>::new();
        pending.iter().filter(|piece| !piece.is_air()).for_each(|piece| *needs.entry(piece.item).or_default() += 1);
        let short = needs
            .into_iter()
            .map(|(item, needed)| (item, needed, self.count(&[item])))
            .filter(|(_, needed, have)| have < needed);
        let short: Vec<_> = short.map(|(item, needed, have)| format!("{have} of {needed} {item}")).collect();
        if short.is_empty() {
            return Ok(());
        }
        Err(ToolError::failed(format!("I placed nothing: I have {}. Obtain the rest first.", short.join(", "))))
    }

    /// Works through `pending`: from here, from the ground, from a tower, and last by propping a piece up.
    async fn raise(&self, site: &Arc<Site>, mut pending: Vec<Piece>) -> Outcome {
        let (terrain, total) = (self.terrain(), pending.len() as u32);
        let mut work = Work { total, refusals: 0, refused: None, indoors: false };
        let mut idle_rounds = 0;
        loop {
            let before = pending.len();
            self.work_from_here(site, &mut pending, &mut work).await?;
            idle_rounds = if pending.len() < before { 0 } else { idle_rounds + 1 };
            let Some(first) = pending.first().cloned() else { return work.refused.map_or(Ok(()), Err) };
            let mut next = ready(&terrain, &pending);
            if next.is_empty() {
                let props = self.props_under(site, &pending)?;
                pending.extend(props);
                continue;
            }
            let stuck = |cell| ToolError::failed(format!("I found nowhere to stand to work on {}.", shown(cell)));
            if idle_rounds > 4 {
                return Err(work.refused.unwrap_or_else(|| stuck(first.cell)));
            }
            let here = self.me().cell();
            next.sort_by_key(|piece| {
                (if piece.is_air() { -piece.cell.y } else { piece.cell.y }, piece.cell.distance_squared_to(here))
            });
            next.truncate(CONSIDERED);
            let (target, indoors, shared, choices) = (next[0].cell, work.indoors, site.clone(), next.clone());
            let suits = move |terrain: &Terrain, feet: Vec3, reach| {
                (indoors || !shared.encloses(feet.up(0.8).into()))
                    && choices.iter().any(|piece| piece.work(terrain, feet, reach).is_some())
            };
            let goal = Goal::Where(target, Arc::new(suits));
            let way = if goal.distance(here) > 8.0 { Way::Walk } else { Way::Stroll };
            if idle_rounds <= 2 && self.travel(&goal, way).await.is_ok() {
                self.settle().await?;
                continue;
            }
            self.check()?;
            if let Some(tower) = self.find_tower(site, next, indoors).await? {
                let climbed = self.climb(site, &tower).await;
                let before = pending.len();
                let worked =
                    if climbed.is_ok() { self.work_from_here(site, &mut pending, &mut work).await } else { climbed };
                worked.and(self.descend().await)?;
                idle_rounds = if pending.len() < before { 0 } else { idle_rounds };
            } else if std::mem::replace(&mut work.indoors, true) {
                return Err(stuck(target));
            }
        }
    }

    async fn work_from_here(&self, site: &Site, pending: &mut Vec<Piece>, work: &mut Work) -> Outcome {
        let terrain = self.terrain();
        loop {
            self.heed().await?;
            pending.retain(|piece| !piece.is_done(&terrain) && (!piece.is_air() || piece.is_blocked(&terrain)));
            let done = work.total.saturating_sub(pending.len() as u32);
            self.progress(format!("Built {done} of {} blocks", work.total), done, work.total);
            let me = self.me();
            if !work.indoors && site.encloses(me.cell()) {
                return Ok(());
            }
            let mut near = ready(&terrain, pending);
            // Low before high and far before near, so that nothing hides a face that is still needed.
            near.sort_by_key(|piece| {
                (if piece.is_air() { -piece.cell.y } else { piece.cell.y }, -piece.cell.distance_squared_to(me.cell()))
            });
            let Some(piece) = near.into_iter().find(|piece| piece.work(&terrain, me.position, REACH).is_some()) else {
                return Ok(());
            };
            let clearing = piece.is_blocked(&terrain);
            let outcome = if clearing { self.dig(piece.cell).await } else { self.place(&piece).await };
            if !clearing && !site.cells.contains(&piece.cell) {
                self.note_scaffold(piece.cell, piece.block);
            }
            self.check()?;
            // A piece is tried once, so one that comes out wrong is reported rather than redone for ever.
            if !clearing || outcome.is_err() {
                pending.retain(|other| other.cell != piece.cell);
            }
            work.refusals = if outcome.is_ok() { 0 } else { work.refusals + 1 };
            match outcome {
                Err(error) if work.refusals == MOST_REFUSALS => return Err(error),
                Err(error) => work.refused = Some(error),
                Ok(()) => {}
            }
        }
    }
}

struct Work {
    total: u32,
    refusals: u32,
    refused: Option<ToolError>,
    /// Whether the bot may stand within a building that has no door.
    indoors: bool,
}

/// The pieces that can be worked on now. Doors and what hangs on walls wait for the walls.
fn ready(terrain: &Terrain, pending: &[Piece]) -> Vec<Piece> {
    let cells: FxHashSet<_> = pending.iter().filter(|piece| !piece.is_air()).map(|piece| piece.cell).collect();
    let is_fitting = |piece: &Piece| {
        !piece.is_air() && (!piece.is_solid() || piece.block.ends_with("_door") || piece.block == "ladder")
    };
    let possible = |piece: &&Piece| piece.is_blocked(terrain) || piece.has_support(terrain);
    let tiers: [&dyn Fn(&Piece) -> bool; 3] = [
        &|piece| piece.is_blocked(terrain) || (!is_fitting(piece) && !cells.contains(&piece.cell.down(1))),
        &|piece| !is_fitting(piece),
        &|_| true,
    ];
    let mut tiers = tiers
        .iter()
        .map(|tier| pending.iter().filter(possible).filter(|piece| tier(piece)).cloned().collect::<Vec<_>>());
    tiers.find(|pieces| !pieces.is_empty()).unwrap_or_default()
}
