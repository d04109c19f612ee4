//! Gathering natural blocks, and picking up what falls.

use azalea::{BlockPos, Vec3, block::BlockState};
use echo_tools::ToolError;

use super::{Act, Outcome, Way, amount, unloaded};
use crate::{
    data,
    path::Goal,
    sense::{
        FACES, Seen, Session, Terrain, Wilds,
        blocks::{self, FLOOR, LAVA, LOG, SOLID, WATER, WILD_LEAVES},
        shown,
    },
};

/// How far the bot looks for something to gather.
pub(super) const SIGHT: u32 = 96;
/// How many of the nearest blocks are weighed against each other.
const SHORTLIST: usize = 32;
/// A teammate's claim covers this many blocks to each side, so that each has a tree of its own.
const CLAIMED: i32 = 2;
const MOST_FAILURES: u32 = 8;
/// How many legs of exploring a search has.
pub(super) const SURFACE_LEGS: u32 = 4;
const DEEP_LEGS: u32 = 6;
const LEG: f64 = 56.0;

/// What to dig, and what it should yield. With no items, the blocks themselves are counted.
#[derive(Clone, Debug)]
pub(crate) struct Quarry {
    pub(crate) blocks: Vec<&'static str>,
    pub(crate) items: Vec<&'static str>,
}

impl Quarry {
    pub(crate) fn label(&self, count: u32) -> String {
        amount(count, if self.items.is_empty() { &self.blocks } else { &self.items })
    }
}

impl Act {
    /// Gains `count` more. An error says how far it got.
    pub(crate) async fn gather(&self, quarry: &Quarry, count: u32) -> Outcome<u32> {
        let (had, mut dug) = (self.count(&quarry.items), 0);
        let gained =
            |dug: u32| if quarry.items.is_empty() { dug } else { self.count(&quarry.items).saturating_sub(had) };
        let outcome = self.quarry(quarry, count, &mut dug, &gained).await;
        self.0.team.claims.lock().remove(self.name());
        let got = gained(dug);
        outcome.map(|()| got).map_err(|error| error.and(format!("I collected {got} of {}.", quarry.label(count))))
    }

    async fn quarry(
        &self,
        quarry: &Quarry,
        count: u32,
        dug: &mut u32,
        gained: &(dyn Fn(u32) -> u32 + Sync),
    ) -> Outcome {
        let (mut failures, mut legs, mut fruitless, mut best) = (0, 0, 0, 0);
        let (start, mut unswept) = (self.me().position, None::<Vec3>);
        while gained(*dug) < count {
            self.progress(format!("Collected {} of {}", gained(*dug), quarry.label(count)), gained(*dug), count);
            let kinds = self.harvestable(quarry)?;
            let next = self.choose(&kinds).await?;
            let at_hand = next.is_some_and(|cell| self.is_at_hand(cell));
            let fallen = lying(&self.see(), &quarry.items, self.me().position)
                .filter_map(|seen| seen.item)
                .map(|stack| stack.count)
                .sum::<u32>();
            if let Some(place) = unswept.take_if(|_| !at_hand || gained(*dug) + fallen >= count) {
                self.sweep(&quarry.items, place, Way::Tunnel).await?;
                continue;
            }
            let Some(cell) = next else {
                let depth = kinds.first().and_then(|name| data::ore_depth(name));
                let (name, spared) = (data::label(&quarry.blocks), self.spared(&kinds));
                let most = if depth.is_some() { DEEP_LEGS } else { SURFACE_LEGS };
                if legs == most {
                    let _ = self.travel(&Goal::Near(start, 4.0), Way::Walk).await;
                    let spared = self.spared(&kinds);
                    return Err(ToolError::failed(format!("I explored, and found no more natural {name}.{spared}")));
                }
                self.progress(format!("Exploring for {name}.{spared}"), legs, most);
                self.explore(depth, legs).await?;
                legs += 1;
                continue;
            };
            let before = self.count(&quarry.items) + fallen;
            if let Err(error) = self.take(cell).await {
                self.check()?;
                self.harvestable(quarry)?;
                self.wilds.lock().useless.insert(cell);
                failures += 1;
                if failures == MOST_FAILURES {
                    return Err(error);
                }
                continue;
            }
            (*dug, failures, unswept) = (*dug + 1, 0, Some(cell.center()));
            // The drop shows a tick or two after the block goes.
            let total = |session: &Session| {
                let lying = lying(session, &quarry.items, session.me.position).filter_map(|seen| seen.item);
                session.inventory.count(&quarry.items) + lying.map(|stack| stack.count).sum::<u32>()
            };
            self.wait_for(4, |session| total(session) > before).await?;
            (fruitless, best) = (if gained(*dug) > best { 0 } else { fruitless + 1 }, best.max(gained(*dug)));
            if fruitless > 100 {
                return Err(ToolError::failed("A hundred blocks in a row gave me nothing."));
            }
        }
        Ok(())
    }

    /// The blocks that would drop something with the tools carried, and fit in the pockets.
    fn harvestable(&self, quarry: &Quarry) -> Outcome<Vec<&'static str>> {
        if !quarry.items.is_empty() && !quarry.items.iter().any(|item| self.see().inventory.has_room_for(item)) {
            return Err(ToolError::failed("My inventory is full. Drop or store something."));
        }
        let facts: Vec<_> = quarry.blocks.iter().filter_map(|name| data::block(name)).collect();
        let able: Vec<_> =
            facts.iter().filter(|block| self.require_tool(block).is_ok()).map(|block| block.name).collect();
        facts.first().filter(|_| able.is_empty()).map_or(Ok(()), |block| self.require_tool(block))?;
        Ok(able)
    }

    /// A sentence on the blocks nearby that the bot will not take, if there are any.
    fn spared(&self, kinds: &[&'static str]) -> String {
        let nearest = self.terrain().find(self.me().cell(), 32, 1, wanted(kinds), |_| true).pop();
        nearest.map_or(String::new(), |cell| {
            format!(" Those at {} look built, protected or out of reach; dig_block breaks one.", shown(cell))
        })
    }

    fn is_at_hand(&self, cell: BlockPos) -> bool {
        let me = self.me();
        Goal::Reach(cell, 2.3).is_met(&self.terrain(), me.position, me.cell())
    }

    async fn take(&self, cell: BlockPos) -> Outcome {
        let block = self.terrain().state(cell).and_then(blocks::facts).ok_or_else(|| unloaded(cell))?;
        if !self.is_at_hand(cell) {
            // The tool may wear out on the way.
            self.travel_until(&Goal::Reach(cell, 1.5), Way::Tunnel, &|_| self.require_tool(block).is_err()).await?;
            self.require_tool(block)?;
        }
        match block.crop {
            _ if self.terrain().name(cell) != block.name => Ok(()),
            true => self.harvest(cell).await.map(drop),
            false => self.dig(cell).await,
        }
    }

    /// Picks the cheapest block to go for, and claims it.
    async fn choose(&self, kinds: &[&'static str]) -> Outcome<Option<BlockPos>> {
        loop {
            let (terrain, me, kinds) = (self.terrain(), self.me(), kinds.to_vec());
            let (mut wilds, claims) = (self.wilds.lock().clone(), self.claims_of_others());
            let chosen = self.think(move || {
                let unclaimed = |cell: &BlockPos| !claims.iter().any(|claim| overlaps(*claim, *cell));
                let accept = |cell| unclaimed(&cell) && is_available(&terrain, &mut wilds, cell);
                let near = terrain.find(me.cell().up(1), SIGHT, SHORTLIST, wanted(&kinds), accept);
                (near.into_iter().min_by_key(|cell| effort(&terrain, me.position, *cell)), wilds)
            });
            let (cell, wilds) = chosen.await?;
            *self.wilds.lock() = wilds;
            let Some(cell) = cell else { return Ok(None) };
            // A teammate may have chosen during the search.
            if !self.claims_of_others().iter().any(|claim| overlaps(*claim, cell)) {
                self.0.team.claims.lock().insert(self.name().into(), cell);
                return Ok(Some(cell));
            }
        }
    }

    fn claims_of_others(&self) -> Vec<BlockPos> {
        self.0.team.claims.lock().iter().filter(|(name, _)| *name != self.name()).map(|(_, cell)| *cell).collect()
    }

    /// Picks up the `items` that lie near `place`, or anything if none is named.
    pub(crate) async fn sweep(&self, items: &[&'static str], place: Vec3, way: Way) -> Outcome {
        self.wait_for(5, |session| lying(session, items, place).next().is_some()).await?;
        let mut tried = self.0.controls.lock().reflexes.left_alone().to_vec();
        for _ in 0..48 {
            let next = {
                let session = self.see();
                let distance = |seen: &&Seen| (seen.position.distance_to(session.me.position) * 16.0) as u32;
                lying(&session, items, place)
                    .filter(|seen| !tried.contains(&seen.id))
                    .min_by_key(distance)
                    .map(|seen| seen.id)
            };
            let Some(id) = next else { break };
            tried.push(id);
            self.fetch(id, way).await?;
        }
        Ok(())
    }

    /// Goes for one dropped item. One that cannot be had is left alone from then on.
    pub(crate) async fn fetch(&self, id: i32, way: Way) -> Outcome {
        let is_gone = |session: &Session| session.entities.get(id).is_none();
        for attempt in 0..3 {
            let Some(place) = self.see().entities.get(id).map(|seen| resting_place(&self.terrain(), seen.position))
            else {
                return Ok(());
            };
            // The server reports a rolling item late, so a second try goes to its very block.
            let goal = if attempt == 1 { Goal::Near(place, 0.4) } else { Goal::Pickup(place) };
            let way = if attempt == 1 { Way::Stroll } else { way };
            if self.travel_until(&goal, way, &is_gone).await.is_ok() {
                self.wait_for(14, is_gone).await?;
            }
            self.check()?;
        }
        if !is_gone(&self.see()) {
            self.0.controls.lock().reflexes.leave_alone([id]);
        }
        Ok(())
    }

    /// One leg of a widening square, at `depth` if what is sought lies deep.
    pub(super) async fn explore(&self, depth: Option<i32>, leg: u32) -> Outcome {
        let here = self.me().position;
        let floor = self.terrain().heights().start + 6;
        let goal = match depth.map(|depth| depth.max(floor)) {
            // Ore shows through stone unless the server hides it, so walking the surface comes first.
            Some(depth) if leg >= 2 && (here.y - f64::from(depth)) > 8.0 => Goal::Level(depth),
            _ => {
                let (x, z) = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)][leg as usize % 4];
                Goal::Column(here + Vec3::new(x, 0.0, z) * (LEG * f64::from(1 + leg / 2)), 8.0)
            }
        };
        let way = if depth.is_some() && leg >= 2 { Way::Tunnel } else { Way::Walk };
        let _ = self.travel(&goal, way).await;
        self.wait(10).await
    }
}

/// Any state of these blocks, but of a crop only the ripe one.
pub(super) fn wanted(kinds: &[&'static str]) -> impl Fn(BlockState) -> bool + use<> {
    let named = blocks::named(kinds);
    move |state| named(state) && (blocks::is_ripe(state) || !blocks::facts(state).is_some_and(|block| block.crop))
}

/// Whether the bot may take the block, and could without harm.
pub(super) fn is_available(terrain: &Terrain, wilds: &mut Wilds, cell: BlockPos) -> bool {
    if terrain.state(cell).is_some_and(blocks::is_ripe) {
        return !wilds.is_protected(cell) && !wilds.useless.contains(&cell);
    }
    let is_ground = |below: BlockPos| terrain.traits(below) & (FLOOR | LOG | WILD_LEAVES) == FLOOR;
    let too_high = terrain.is(cell, LOG | WILD_LEAVES) && !(1..=6).any(|depth| is_ground(cell.down(depth)));
    !too_high && !FACES.iter().any(|face| terrain.is(cell + face.normal(), LAVA)) && wilds.may_take(terrain, cell)
}

fn overlaps(claim: BlockPos, cell: BlockPos) -> bool {
    (claim.x - cell.x).abs() <= CLAIMED && (claim.z - cell.z).abs() <= CLAIMED && (claim.y - cell.y).abs() <= 8
}

/// Roughly the steps that getting a block takes, in tenths.
fn effort(terrain: &Terrain, feet: Vec3, cell: BlockPos) -> u32 {
    let offset = cell.center_bottom() - feet;
    let beside = |traits| FACES.iter().filter(|face| terrain.is(cell + face.normal(), traits)).count();
    let height = if offset.y < -0.5 { -offset.y * 3.0 } else { offset.y * 0.2 };
    let buried = if beside(SOLID) == FACES.len() { 5.0 } else { 0.0 };
    let wet = if beside(WATER) > 0 { 30.0 } else { 0.0 };
    ((offset.horizontal_distance() + height.abs() + buried + wet) * 10.0) as u32
}

fn lying<'a>(session: &'a Session, items: &'a [&str], place: Vec3) -> impl Iterator<Item = &'a Seen> {
    session.entities.iter().filter(move |seen| {
        let wanted = |name| (items.is_empty() || items.contains(&name)) && session.inventory.has_room_for(name);
        seen.position.distance_to(place) <= 8.0 && seen.item.is_some_and(|stack| wanted(stack.name))
    })
}

/// Where a falling item will land.
fn resting_place(terrain: &Terrain, item: Vec3) -> Vec3 {
    let cell = BlockPos::from(item);
    let fall = (0..16).find(|depth| terrain.is(cell.down(*depth), SOLID | WATER));
    fall.filter(|depth| *depth > 0).map_or(item, |depth| item.with_y(f64::from(cell.y - depth + 1)))
}
