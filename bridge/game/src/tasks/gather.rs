//! Gathering natural blocks.

use azalea::{BlockPos, Vec3, registry::builtin::BlockKind};
use echo_tools::{ToolError, words};

use super::{
    Job,
    drops::{lying_near, pick_up_near},
    explore::{DEEP_LEGS, SURFACE_LEGS, explore},
    farm::harvest,
    lighting::light_if_dark,
    prospect::{choose, wanted},
    tidying::{make_room, replant},
};
use crate::{
    body::{Body, Outcome, unloaded},
    data::{self, Name},
    rules::property::Reason,
    search::Goal,
    travel::{Walk, travel_until},
    world::{Session, Side, Traits, cells_around, shown},
};

/// How many blocks in a row may turn out to be out of reach.
const MOST_FAILURES: u32 = 8;
/// How many blocks in a row may drop nothing that is wanted.
const MOST_FRUITLESS: u32 = 100;
/// A block this far to the side drops its item where the bot picks it up with a step at most.
const AT_HAND: f64 = 2.3;
/// How far off a tunnel's wall ore is noticed, while exploring.
const GLANCE_RADIUS: u32 = 5;

/// What to dig, and what it should yield. With no items, the blocks themselves are counted.
#[derive(Clone, Debug)]
pub(crate) struct GatherTarget {
    pub(crate) blocks: Vec<Name>,
    pub(crate) items: Vec<Name>,
}

impl GatherTarget {
    pub(crate) fn counted(&self) -> &[Name] {
        if self.items.is_empty() { &self.blocks } else { &self.items }
    }
}

struct Gathering<'a> {
    body: &'a Body,
    job: &'a mut Job,
    target: &'a GatherTarget,
    count: u32,
    had: u32,
    dug: u32,
    legs: u32,
    /// Where the logs that it took stood.
    felled: Vec<(BlockPos, Name)>,
}

/// Gains `count` more, and returns how many it gained. An error says how far it got.
pub(crate) async fn gather(body: &Body, job: &mut Job, target: &GatherTarget, count: u32) -> Outcome<u32> {
    body.require_building("gather")?;
    let mut gathering =
        Gathering { body, job, target, count, had: body.count(&target.items), dug: 0, legs: 0, felled: Vec::new() };
    let outcome = gathering.run().await;
    let outcome = outcome.and(replant(body, &gathering.felled).await);
    body.avatar().commons.targets.lock().remove(&body.avatar().name);
    let gained = gathering.gained();
    outcome.map(|()| gained).map_err(|error| {
        error.and(words!("collected-some", gained = gained, count = count, item = data::label(target.counted())))
    })
}

impl Gathering<'_> {
    fn gained(&self) -> u32 {
        if self.target.items.is_empty() {
            self.dug
        } else {
            self.body.count(&self.target.items).saturating_sub(self.had)
        }
    }

    /// What is wanted, in the pockets and lying nearby.
    fn within_grasp(&self, world: &Session) -> u32 {
        let items = &self.target.items;
        let drops = lying_near(world, items, world.me.position).filter(|drop| !self.body.notes().is_unwanted(drop.id));
        world.inventory.count(items) + drops.filter_map(|drop| drop.item).map(|stack| stack.count).sum::<u32>()
    }

    async fn run(&mut self) -> Outcome {
        let body = self.body;
        let mut failures = 0;
        let mut fruitless = 0;
        let mut unswept: Option<Vec3> = None;
        while self.gained() < self.count {
            make_room(body, self.job).await?;
            let gained = self.gained();
            body.progress(
                words!("collecting", gained = gained, count = self.count, item = data::label(self.target.counted())),
                gained,
                self.count,
            );
            let before = self.within_grasp(&body.world());
            let needed = (self.had + self.count).saturating_sub(before);
            let is_enough_dug = needed == 0 && unswept.is_some() && !self.target.items.is_empty();
            let next = if is_enough_dug { None } else { choose(body, self.job, &self.harvestable()?, needed).await? };
            if let Some(place) = unswept.take_if(|_| !next.is_some_and(|cell| self.is_at_hand(cell))) {
                make_room(body, self.job).await?;
                pick_up_near(body, &self.target.items, place, Walk::Mining).await?;
                continue;
            }
            let Some(cell) = next else {
                self.look_further().await?;
                continue;
            };
            let cell = self.log_that_hides(cell).unwrap_or(cell);
            let block = body.terrain().at(cell);
            match self.take(cell).await {
                Ok(false) => continue,
                Ok(true) => failures = 0,
                Err(error) => {
                    body.check()?;
                    make_room(body, self.job).await?;
                    self.harvestable()?;
                    self.write_off(cell);
                    failures += 1;
                    if failures == MOST_FAILURES {
                        return Err(error);
                    }
                    continue;
                }
            }
            self.dug += 1;
            self.felled.extend(block.is(Traits::LOG).then(|| (cell, block.name())));
            light_if_dark(body).await?;
            unswept = Some(cell.center());
            // The drop shows a tick or two after the block goes.
            let has_dropped = body.wait_for(4, |world| self.within_grasp(world) > before).await?;
            fruitless = if has_dropped || self.target.items.is_empty() { 0 } else { fruitless + 1 };
            if fruitless > MOST_FRUITLESS {
                return Err(ToolError::failed(words!("fruitless-digging")));
            }
        }
        Ok(())
    }

    /// The blocks that would drop something with the tools carried, and fit in the pockets.
    fn harvestable(&self) -> Outcome<Vec<Name>> {
        let GatherTarget { blocks, items } = self.target;
        if !items.is_empty() && !items.iter().any(|item| self.body.world().inventory.has_room_for(item)) {
            return Err(ToolError::failed(words!("inventory-is-full")));
        }
        let kinds: Vec<_> = blocks.iter().filter_map(|name| data::block(name)).collect();
        let able: Vec<_> =
            kinds.iter().filter(|block| self.body.require_tool(block).is_ok()).map(|block| block.name).collect();
        if let (Some(block), true) = (kinds.first(), able.is_empty()) {
            self.body.require_tool(block)?;
        }
        Ok(able)
    }

    /// A creaking heart lies within a trunk, through which no route digs.
    fn log_that_hides(&self, cell: BlockPos) -> Option<BlockPos> {
        let terrain = self.body.terrain();
        let is_hidden = terrain.at(cell).kind == BlockKind::CreakingHeart && !terrain.is_exposed(cell);
        let logs = Side::ALL.map(|side| cell + side.step()).into_iter().filter(|near| terrain.is(*near, Traits::LOG));
        logs.filter(|_| is_hidden).max_by_key(|log| terrain.is_exposed(*log))
    }

    fn is_at_hand(&self, cell: BlockPos) -> bool {
        Goal::Reach(cell, AT_HAND).is_met(&self.body.world())
    }

    /// What bars the way to one block of a vein bars it to the next.
    fn write_off(&mut self, cell: BlockPos) {
        let radius = i32::from(self.body.terrain().is(cell, Traits::ORE));
        self.job.unusable.extend(cells_around(cell, radius));
    }

    /// Returns whether it dug the block. The way there may have yielded enough, or led through it.
    async fn take(&self, cell: BlockPos) -> Outcome<bool> {
        let body = self.body;
        let block = body.terrain().at(cell);
        let facts = block.data().ok_or_else(|| unloaded(cell))?;
        // The tool may wear out on the way.
        let is_pointless = |_: &Session| self.gained() >= self.count || body.require_tool(facts).is_err();
        body.resuming(async || {
            if !self.is_at_hand(cell) {
                travel_until(body, &Goal::Reach(cell, 1.5), Walk::Mining, &is_pointless).await?;
            }
            if self.gained() >= self.count {
                return Ok(false);
            }
            if body.terrain().at(cell).kind != block.kind {
                return pick_up_near(body, &self.target.items, cell.center(), Walk::Short).await.map(|()| false);
            }
            body.require_tool(facts)?;
            make_room(body, self.job).await?;
            if facts.crop {
                harvest(body, cell).await.map(drop)?
            } else {
                body.dig(cell, block, Reason::Gather).await?
            }
            Ok(true)
        })
        .await
    }

    /// Explores one more leg, or says why there is no use in it.
    async fn look_further(&mut self) -> Outcome {
        let body = self.body;
        let kinds = self.harvestable()?;
        let terrain = body.terrain();
        let is_visible = |cell| !body.avatar().commons.plays_fair() || terrain.is_exposed(cell);
        let spared = terrain.find(body.me().cell(), 32, 1, wanted(&kinds), is_visible).pop();
        let dangers = body.notes().dangers(&body.world());
        if let Some(danger) = dangers.iter().find(|danger| spared.is_some_and(|cell| danger.covers(cell))) {
            return Err(danger.to_error());
        }
        let spared = spared.map(|cell| words!("those-are-spared", at = shown(cell))).unwrap_or_default();
        let name = data::label(&self.target.blocks);
        let depth = kinds.first().and_then(|name| data::ore_depth(name));
        let most_legs = if depth.is_some() { DEEP_LEGS } else { SURFACE_LEGS };
        if self.legs == most_legs {
            return Err(ToolError::failed(words!("explored-in-vain", block = name).and(spared)));
        }
        body.progress(words!("exploring", kind = name).and(spared), self.legs, most_legs);
        let uncovered = |world: &Session| {
            terrain.find(world.me.cell(), GLANCE_RADIUS, 64, wanted(&kinds), |cell| terrain.is_exposed(cell))
        };
        let known = uncovered(&body.world());
        let is_new = |cell: &BlockPos| !known.contains(cell) && !self.job.unusable.contains(cell);
        let is_found =
            |world: &Session| depth.is_some() && world.ticks.is_multiple_of(4) && uncovered(world).iter().any(is_new);
        explore(body, depth, self.legs, &is_found).await?;
        self.legs += 1;
        light_if_dark(body).await
    }
}
