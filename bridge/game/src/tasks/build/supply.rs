//! What a build needs, and the trips that fetch it.

use std::collections::BTreeMap;

use echo_tools::{ToolError, Words, words};

use super::{agenda::Agenda, builder::Builder};
use crate::{
    body::{Body, Outcome},
    data::{self, Name},
    rules::{
        blueprint::materials,
        placement::{Act, Piece},
        property::Sanctuary,
    },
    tasks::{Job, obtain::obtain},
    world::{Inventory, Terrain},
};

/// A trip leaves so many slots free, for tools and for what its materials are made from.
const SLOTS_KEPT_FREE: usize = 8;
/// A tool is fetched for so many blocks that drop nothing without one.
const WORTH_A_TOOL: u32 = 4;
/// Fetched beyond what the search for a spot lacked, so that one trip serves for several towers.
const EXTRA_SCAFFOLDING: u32 = 8;

pub(crate) type Needs = BTreeMap<Name, u32>;

/// The items that the pieces still take, with any hoe or shovel. With no terrain, as on empty ground.
pub(crate) fn needs<'a>(
    pieces: impl Iterator<Item = &'a Piece>,
    terrain: Option<&Terrain>,
    inventory: &Inventory,
) -> Needs {
    let mut needs = Needs::new();
    let mut families = Vec::new();
    for piece in pieces {
        *needs.entry(piece.item).or_default() += terrain.map_or(piece.items(), |terrain| piece.items_needed(terrain));
        let is_to_do = || terrain.is_none_or(|terrain| !piece.is_done(terrain));
        families.extend(piece.tool_family().filter(|family| !families.contains(family) && is_to_do()));
    }
    for tools in families.into_iter().filter_map(|family| data::resolve_item(family).ok()) {
        let carried = tools.iter().find(|tool| inventory.count(&[tool]) > 0);
        needs.extend(carried.or(tools.iter().find(|tool| tool.starts_with("wooden_"))).map(|tool| (*tool, 1)));
    }
    needs.retain(|_, count| *count > 0);
    needs
}

/// What is short of the needs, as "3 of 5 stone", or `None` if nothing is.
pub(super) fn shortage(needs: &Needs, count: impl Fn(Name) -> u32) -> Option<Words> {
    let short: Vec<_> = needs.iter().filter(|(item, needed)| count(item) < **needed).collect();
    let phrase = |(item, needed): &(&Name, &u32)| words!("some-of", have = count(item), needed = *needed, item = *item);
    (!short.is_empty()).then(|| Words::list(short.iter().map(phrase)))
}

/// A sentence that offers stand-ins for those of the items that survival play does not yield.
pub(crate) fn stand_ins_for(items: impl Iterator<Item = Name>) -> Words {
    let pair = |item| Some(words!("stand-in-pair", other = materials::stand_in(item)?, item = item));
    let pairs: Vec<_> = items.filter_map(pair).collect();
    match pairs.is_empty() {
        true => Words::default(),
        false => words!("stand-ins-offered", pairs = Words::list(pairs)),
    }
}

/// The needs of the next pieces, as far as the pockets can hold them.
fn next_load(agenda: &Agenda, terrain: &Terrain, inventory: &Inventory) -> Needs {
    let room = inventory.empty_slots().count().saturating_sub(SLOTS_KEPT_FREE).max(1) as u32;
    let slots_for = |item: Name, count: u32| {
        let stack = data::item(item).map_or(64, |item| item.stack_size);
        count.div_ceil(stack).saturating_sub(inventory.count(&[item]).div_ceil(stack))
    };
    let mut counts = Needs::new();
    let mut slots = 0;
    let fits = |piece: &&Piece| {
        let count = counts.entry(piece.item).or_default();
        slots += slots_for(piece.item, *count + piece.items()) - slots_for(piece.item, *count);
        *count += piece.items();
        slots <= room
    };
    needs(agenda.pieces().take_while(fits), Some(terrain), inventory)
}

/// Whether `part` goes into `item`, at once or by way of something else.
fn is_made_from(item: &str, part: &str, depth: u32) -> bool {
    let mut ingredients =
        data::recipes(item).iter().flat_map(|recipe| &recipe.ingredients).flat_map(|ingredient| &ingredient.options);
    ingredients.any(|option| *option == part || (depth > 0 && is_made_from(option, part, depth - 1)))
}

async fn fetch(body: &Body, items: &[Name], count: u32) -> Outcome {
    let mut job = Job::begin(body);
    // Obtaining may itself build, as when it casts obsidian.
    Box::pin(obtain(body, &mut job, items, count)).await.map(drop)
}

impl Builder<'_> {
    /// Runs a trip, during which nothing is gathered on or around the site.
    async fn trip(&mut self, errands: impl AsyncFnOnce(&Body) -> Outcome) -> Outcome {
        let radius = (self.site.high - self.site.low).length() as u32 / 2 + 4;
        let site = Sanctuary { centre: self.site.middle().with_y(self.site.low.y.midpoint(self.site.high.y)), radius };
        self.share(|shift| shift.spared_site = Some(site));
        self.body.look_at_places_again();
        let outcome = errands(self.body).await;
        self.share(|shift| shift.spared_site = None);
        self.body.look_at_places_again();
        outcome
    }

    /// Fetches the next load. The pieces for which nothing can be had are given up, and the rest go ahead.
    pub(super) async fn resupply(&mut self, agenda: &mut Agenda) -> Outcome {
        let body = self.body;
        let mut load = next_load(agenda, &self.terrain, &body.world().inventory);
        // A few more planks now save a trip for scaffolding later.
        let height = (self.site.high.y - self.site.low.y) as u32;
        if let Some((_, planks)) =
            load.iter_mut().find(|(item, count)| item.ends_with("_planks") && body.count(&[item]) < **count)
        {
            *planks += if height > 1 { 2 * height } else { 0 };
        }
        let mut order: Vec<_> = load.keys().copied().collect();
        // Stairs come before planks, since making them uses planks up.
        order.sort_by_cached_key(|part| load.keys().filter(|item| is_made_from(item, part, 1)).count());
        let mut failures = Vec::new();
        self.trip(async |body| {
            for item in order.iter().filter(|item| body.count(&[item]) < load[**item]) {
                if let Err(error) = fetch(body, &[item], load[item]).await {
                    body.check()?;
                    failures.push((*item, error));
                }
            }
            Ok(())
        })
        .await?;
        for (item, error) in failures.into_iter().filter(|(item, _)| body.count(&[item]) == 0) {
            let is_for =
                |piece: &&Piece| piece.item == item || piece.tool_family().is_some_and(|family| item.ends_with(family));
            let error = error.and(stand_ins_for([item].into_iter()));
            for cell in agenda.pieces().filter(is_for).map(|piece| piece.cell).collect::<Vec<_>>() {
                self.abandon(agenda, cell, error.clone());
            }
        }
        Ok(())
    }

    /// Scaffolding is made of planks, since digging up dirt would leave holes.
    pub(super) async fn fetch_scaffolding(&mut self, blocks: u32) -> Outcome {
        let planks = data::resolve_item("planks")?;
        self.trip(async |body| fetch(body, &planks, body.count(&planks) + blocks + EXTRA_SCAFFOLDING).await).await
    }

    /// Gets a pickaxe, if there is rock to clear. Without one the work is only slower.
    pub(super) async fn fetch_tools(&mut self, agenda: &Agenda) -> Outcome {
        let mut tools = Needs::new();
        for piece in agenda.pieces().filter(|piece| piece.next_act(&self.terrain) == Some(Act::Dig)) {
            let block = self.terrain.at(piece.cell).data().filter(|block| self.body.require_tool(block).is_err());
            block
                .and_then(|block| block.harvest_tools.first())
                .into_iter()
                .for_each(|tool| *tools.entry(tool).or_default() += 1);
        }
        for (tool, _) in tools.into_iter().filter(|(_, blocks)| *blocks >= WORTH_A_TOOL) {
            let _ = self.trip(async |body| fetch(body, &[tool], 1).await).await;
        }
        self.body.check()
    }

    pub(super) fn out_of_materials(&self, agenda: &Agenda) -> ToolError {
        let needs = needs(agenda.pieces(), Some(&self.terrain), &self.body.world().inventory);
        let short = shortage(&needs, |item| self.body.count(&[item])).unwrap_or_default();
        ToolError::failed(words!("ran-out", short = short))
    }
}
