//! Every way to come by each item, by item id.

use std::sync::LazyLock;

use crate::data::{self, Block, Mob, Name, Recipe};

pub(super) type Id = usize;

pub(super) enum Source {
    /// `tools` is empty if a hand will do. `mean` is the yield of one block.
    Mine {
        block: &'static Block,
        mean: f32,
        tools: Vec<Id>,
    },
    Hunt {
        mob: &'static Mob,
        mean: f32,
    },
    /// The slots with the fewest options come first, so that the others cannot take their items.
    Craft {
        recipe: &'static Recipe,
        slots: Vec<Slot>,
        needs_table: bool,
    },
    Smelt {
        input: Id,
    },
}

pub(super) struct Slot {
    pub(super) options: Vec<Id>,
    pub(super) cells: &'static [usize],
}

pub(super) struct Graph {
    sources: Vec<Vec<Source>>,
    pub(super) table: Id,
    pub(super) furnace: Id,
    /// Two families of fuel. Within each, all burn equally long.
    pub(super) coals: Vec<Id>,
    pub(super) planks: Vec<Id>,
}

pub(super) static GRAPH: LazyLock<Graph> = LazyLock::new(|| {
    let mut sources: Vec<Vec<Source>> = data::items().iter().map(|_| Vec::new()).collect();
    for block in data::blocks().iter().filter(|block| block.natural || block.crop) {
        for loot in &block.drops {
            sources[id(loot.item)].push(Source::Mine { block, mean: loot.count, tools: ids(&block.harvest_tools) });
        }
    }
    for mob in data::mobs() {
        for loot in &mob.drops {
            sources[id(loot.item)].push(Source::Hunt { mob, mean: loot.count });
        }
    }
    // Backwards, so that raw iron comes before the ore block, which only Silk Touch can take.
    for (index, item) in data::items().iter().enumerate().rev() {
        if let Some(output) = item.smelts_to {
            sources[id(output)].push(Source::Smelt { input: index });
        }
    }
    for recipe in data::items().iter().flat_map(|item| data::recipes(item.name)) {
        let mut slots: Vec<_> =
            recipe.ingredients.iter().map(|part| Slot { options: ids(&part.options), cells: &part.cells }).collect();
        slots.sort_by_key(|slot| slot.options.len());
        sources[id(recipe.item)].push(Source::Craft { recipe, slots, needs_table: recipe.needs_table() });
    }
    let planks = data::items().iter().filter(|item| item.name.ends_with("_planks") && item.fuel_ticks > 0);
    Graph {
        sources,
        table: id("crafting_table"),
        furnace: id("furnace"),
        coals: ids(&["coal", "charcoal"]),
        planks: planks.map(|item| item.id as Id).collect(),
    }
});

/// Anything unknown is air, which has no source and no use.
pub(super) fn id(name: &str) -> Id {
    data::item(name).map_or(0, |item| item.id as Id)
}

pub(super) fn ids(names: &[Name]) -> Vec<Id> {
    names.iter().map(|name| id(name)).filter(|id| *id != 0).collect()
}

pub(super) fn name(id: Id) -> Name {
    data::items()[id].name
}

pub(super) fn names(ids: &[Id]) -> Vec<Name> {
    ids.iter().map(|id| name(*id)).collect()
}

pub(super) fn sources(id: Id) -> &'static [Source] {
    &GRAPH.sources[id]
}

/// Every item that a plan for `wanted` could touch, mostly with the parts before what they make.
pub(super) fn involved(wanted: &[Id]) -> Vec<Id> {
    let (mut seen, mut order) = (vec![false; GRAPH.sources.len()], Vec::new());
    visit(wanted, &mut seen, &mut order);
    order
}

fn visit(items: &[Id], seen: &mut [bool], order: &mut Vec<Id>) {
    for &item in items {
        if std::mem::replace(&mut seen[item], true) {
            continue;
        }
        for source in sources(item) {
            match source {
                Source::Mine { tools, .. } => visit(tools, seen, order),
                Source::Hunt { .. } => {}
                Source::Craft { slots, needs_table, .. } => {
                    slots.iter().for_each(|slot| visit(&slot.options, seen, order));
                    if *needs_table {
                        visit(&[GRAPH.table], seen, order);
                    }
                }
                Source::Smelt { input } => {
                    for items in [&[*input, GRAPH.furnace][..], &GRAPH.coals, &GRAPH.planks] {
                        visit(items, seen, order);
                    }
                }
            }
        }
        order.push(item);
    }
}
