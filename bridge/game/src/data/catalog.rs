//! The game's names and ids as scripts see them, under minecraft-data's field names.

use std::sync::{Arc, LazyLock};

use echo_tools::{Catalog, CatalogEntry};
use serde_json::{Map, Value, json};

use super::{Block, Item, Mob, blocks, item, items, mobs, names, recipes};

pub fn catalog() -> Arc<Catalog> {
    static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        Arc::new(Catalog {
            blocks: blocks().iter().map(describe_block).collect(),
            items: items().iter().map(describe_item).collect(),
            entities: mobs().iter().map(describe_mob).collect(),
            groups: names::GROUPS.iter().map(|(name, members)| (name.to_string(), owned(members))).collect(),
        })
    });
    CATALOG.clone()
}

fn describe_block(block: &Block) -> CatalogEntry {
    let tools: Map<_, _> =
        block.harvest_tools.iter().filter_map(|name| Some((item(name)?.id.to_string(), true.into()))).collect();
    let drops: Vec<_> = block.drops.iter().filter_map(|loot| Some(item(loot.item)?.id)).collect();
    let facts = [
        ("displayName", json!(block.display_name)),
        ("hardness", decimal(block.hardness)),
        ("diggable", json!(block.hardness >= 0.0)),
        ("boundingBox", json!(if block.solid { "block" } else { "empty" })),
        ("harvestTools", json!((!tools.is_empty()).then_some(tools))),
        ("drops", json!(drops)),
    ];
    entry(block.id, block.name, facts)
}

fn describe_item(item: &Item) -> CatalogEntry {
    let facts = [
        ("displayName", json!(item.display_name)),
        ("stackSize", json!(item.stack_size)),
        ("maxDurability", json!(item.durability)),
        ("foodPoints", json!(item.food.map(|food| food.points))),
        ("saturation", json!(item.food.map(|food| decimal(food.saturation)))),
        ("craftYield", json!(recipes(item.name).iter().map(|recipe| recipe.count).max())),
    ];
    entry(item.id, item.name, facts)
}

fn describe_mob(mob: &Mob) -> CatalogEntry {
    let facts = [
        ("displayName", json!(mob.display_name)),
        ("type", json!(mob.category.as_str())),
        ("width", decimal(mob.width)),
        ("height", decimal(mob.height)),
    ];
    entry(mob.id, mob.name, facts)
}

fn entry<const N: usize>(id: u32, name: &str, facts: [(&str, Value); N]) -> CatalogEntry {
    let facts = facts.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value));
    CatalogEntry { id, name: name.into(), facts: facts.collect() }
}

/// 0.6, not the 0.6000000238418579 that widening gives.
fn decimal(number: f32) -> Value {
    json!((f64::from(number) * 1e4).round() / 1e4)
}
