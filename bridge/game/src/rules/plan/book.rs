//! Every rule: those of the game, and those that one plan adds for what is at hand.

use std::sync::LazyLock;

use super::{
    Surroundings, Work,
    estimate::{CRAFT_SECONDS, SMELT_SECONDS, dig_seconds, kill_seconds},
    rule::{Id, Method, Rule, Site, Slot, id, ids},
};
use crate::{
    data::{self, Category, Name, Stock},
    rules::portal,
};

/// Crops are sown together, so this is one plant's share of the wait.
const GROWING_SECONDS: f32 = 900.0;
/// The mean wait for a bite, with a cast and a reel.
const BITE_SECONDS: f32 = 22.0;
/// Of all catches. The rest is junk and treasure.
const CATCHES: [(Name, f32); 4] = [("cod", 0.51), ("salmon", 0.21), ("pufferfish", 0.11), ("tropical_fish", 0.017)];

pub(super) struct Book {
    /// By item.
    rules: Vec<Vec<Rule>>,
    /// It makes no item, but opens the Nether.
    pub(super) portal: Rule,
    /// Two families of fuel. Within each, all burn equally long.
    pub(super) coals: Vec<Id>,
    pub(super) planks: Vec<Id>,
}

pub(super) static BOOK: LazyLock<Book> = LazyLock::new(|| {
    let mut rules: Vec<Vec<Rule>> = data::items().iter().map(|_| Vec::new()).collect();
    for rule in [gathering(), smelting(), crafting(), handiwork(), husbandry()].into_iter().flatten() {
        rules[rule.item].push(rule);
    }
    let planks = data::items().iter().filter(|item| item.name.ends_with("_planks") && item.fuel_ticks > 0);
    let portal = work("air", Work::Portal, 60.0)
        .consuming("obsidian", portal::OBSIDIAN)
        .consuming("cobblestone", portal::CORNERS + portal::SCAFFOLD)
        .needing(&["flint_and_steel"]);
    Book { rules, portal, coals: ids(&["coal", "charcoal"]), planks: planks.map(|item| item.id as Id).collect() }
});

fn work(item: &str, work: Work, seconds: f32) -> Rule {
    Rule::new(item, Method::Work(work), seconds)
}

/// Every tool of a kind, the humblest first.
fn tools(kind: &str) -> Vec<Name> {
    let materials = ["wooden", "stone", "copper", "iron", "golden", "diamond", "netherite"];
    materials.iter().filter_map(|material| Some(data::item(&format!("{material}_{kind}"))?.name)).collect()
}

/// No monster is hunted with bare hands.
pub(super) fn weapons_for(mob: &data::Mob) -> Vec<Name> {
    if mob.category == Category::Hostile { [tools("sword"), tools("axe")].concat() } else { Vec::new() }
}

fn at_block(name: &str) -> Site {
    Site::Block(data::block(name).expect("the tests read every rule"))
}

fn at_mob(name: &str) -> Site {
    Site::Mob(data::mob(name).expect("the tests read every rule"))
}

fn gathering() -> Vec<Rule> {
    let mut rules = Vec::new();
    for block in data::blocks().iter().filter(|block| block.natural || block.crop) {
        for loot in &block.drops {
            let rule = Rule::new(loot.item, Method::Mine, dig_seconds(block));
            rules.push(rule.yielding(loot.count).needing(&block.harvest_tools).at(Site::Block(block)));
        }
        let cutting = block.cutting.map(|item| work(item, Work::Snip(block.name), 2.0));
        rules.extend(cutting.map(|rule| rule.needing(&["shears"]).at(Site::Block(block))));
    }
    for mob in data::mobs() {
        for loot in &mob.drops {
            let rule = Rule::new(loot.item, Method::Hunt, kill_seconds(mob));
            rules.push(rule.yielding(loot.count).needing(&weapons_for(mob)).at(Site::Mob(mob)));
        }
    }
    rules
}

fn smelting() -> Vec<Rule> {
    // Backwards, so that raw iron comes before the ore block, which only Silk Touch can take.
    let rules = data::items().iter().rev().filter_map(|input| {
        let rule = Rule::new(input.smelts_to?, Method::Smelt, SMELT_SECONDS);
        Some(rule.consuming(input.name, 1).at(Site::Station(id("furnace"))))
    });
    rules.collect()
}

fn crafting() -> Vec<Rule> {
    let rules = data::items().iter().flat_map(|item| data::recipes(item.name)).map(|recipe| {
        let slot = |part: &'static data::Ingredient| Slot {
            options: ids(&part.options),
            count: part.cells.len() as u32,
            cells: &part.cells,
        };
        let mut consumes: Vec<_> = recipe.ingredients.iter().map(slot).collect();
        consumes.sort_by_key(|slot| slot.options.len());
        let site = if recipe.needs_table() { Site::Station(id("crafting_table")) } else { Site::Anywhere };
        let rule = Rule::new(recipe.item, Method::Craft(recipe), CRAFT_SECONDS);
        Rule { consumes, site, ..rule.yielding(recipe.count as f32) }
    });
    rules.collect()
}

/// What is made with buckets, with a tool on a block, or at the smithing table.
fn handiwork() -> Vec<Rule> {
    let obsidian = data::block("obsidian").map_or(&[][..], |block| &block.harvest_tools);
    let mut rules = vec![
        work("water_bucket", Work::Fill("water"), 3.0).consuming("bucket", 1).at(at_block("water")),
        work("potion", Work::Fill("water"), 3.0).consuming("glass_bottle", 1).at(at_block("water")),
        work("lava_bucket", Work::Fill("lava"), 10.0).consuming("bucket", 1).at(at_block("lava")),
        work("obsidian", Work::Cast, 30.0)
            .needing(&["water_bucket"])
            .needing(&["bucket"])
            .needing(obsidian)
            .at(at_block("lava")),
        work("carved_pumpkin", Work::Carve, 4.0).consuming("pumpkin", 1).needing(&["shears"]),
    ];
    for item in data::items().iter().map(|item| item.name) {
        if let Some(log) = item.strip_prefix("stripped_") {
            rules.push(work(item, Work::Carve, 4.0).consuming(log, 1).needing(&tools("axe")));
        }
        if item.ends_with("_concrete") {
            let rule = work(item, Work::Harden, 4.0).consuming(&format!("{item}_powder"), 1);
            rules.push(rule.needing(&["water_bucket"]).needing(&tools("pickaxe")));
        }
        let base = item.strip_prefix("netherite_").and_then(|gear| data::item(&format!("diamond_{gear}")));
        if let Some(base) = base.filter(|base| base.stack_size == 1) {
            let rule = work(item, Work::Smith, 2.0).consuming("netherite_upgrade_smithing_template", 1);
            let rule = rule.consuming(base.name, 1).consuming("netherite_ingot", 1);
            rules.push(rule.at(Site::Station(id("smithing_table"))));
        }
    }
    rules
}

/// What comes from fields, flocks, hives and water.
fn husbandry() -> Vec<Rule> {
    let from = |item, mob, seconds| work(item, Work::Handle(mob), seconds).at(at_mob(mob));
    // Smoke keeps the bees calm.
    let from_hive = |item| work(item, Work::Hive, 120.0).consuming("campfire", 1).at(at_block("bee_nest"));
    let mut rules = vec![
        work("wheat", Work::Grow, GROWING_SECONDS).consuming("wheat_seeds", 1).needing(&tools("hoe")),
        work("beetroot", Work::Grow, GROWING_SECONDS).consuming("beetroot_seeds", 1).needing(&tools("hoe")),
        from("milk_bucket", "cow", 3.0).consuming("bucket", 1),
        from("white_wool", "sheep", 5.0).yielding(2.0).needing(&["shears"]),
        from("armadillo_scute", "armadillo", 3.0).needing(&["brush"]),
        from_hive("honeycomb").yielding(3.0).needing(&["shears"]),
        from_hive("honey_bottle").consuming("glass_bottle", 1),
    ];
    for (fish, share) in CATCHES {
        rules
            .push(work(fish, Work::Fish, BITE_SECONDS).yielding(share).needing(&["fishing_rod"]).at(at_block("water")));
    }
    rules
}

/// The rules for one plan.
#[derive(Default)]
pub(super) struct Rules {
    added: Vec<Rule>,
}

impl Rules {
    /// Adds the offers of the merchants in sight, and a stonecutter's work if one is at hand.
    pub(super) fn new(stock: &Stock, near: &Surroundings) -> Self {
        let mut added = Vec::new();
        for (merchant, index, offer) in &near.offers {
            let trade = work(offer.goods.name, Work::Trade { merchant: *merchant, index: *index }, 3.0);
            let rule = offer.price.iter().fold(trade, |rule, cost| rule.consuming(cost.name, cost.count));
            added.push(Rule { limit: Some(offer.left), ..rule.yielding(offer.goods.count as f32) });
        }
        if near.stations.contains("stonecutter") || stock.contains_key("stonecutter") {
            for (stone, cut) in data::items().iter().flat_map(|stone| stone.cuts.iter().map(move |cut| (stone, cut))) {
                let rule = work(cut.item, Work::Cut, 0.05).yielding(cut.count).consuming(stone.name, 1);
                added.push(rule.at(Site::Station(id("stonecutter"))));
            }
        }
        added.sort_by_key(|rule| rule.item);
        Self { added }
    }

    pub(super) fn of(&self, item: Id) -> impl Iterator<Item = &Rule> + Clone {
        let first = self.added.partition_point(|rule| rule.item < item);
        BOOK.rules[item].iter().chain(self.added[first..].iter().take_while(move |rule| rule.item == item))
    }

    /// Every item that a plan for `wanted` could touch, mostly with the parts before what they make.
    pub(super) fn involved(&self, wanted: &[Id]) -> Vec<Id> {
        let mut seen = vec![false; BOOK.rules.len()];
        let mut order = Vec::new();
        self.visit(wanted, &mut seen, &mut order);
        order
    }

    fn visit(&self, items: &[Id], seen: &mut [bool], order: &mut Vec<Id>) {
        for &item in items {
            if !std::mem::replace(&mut seen[item], true) {
                self.of(item).for_each(|rule| self.visit_rule(rule, seen, order));
                order.push(item);
            }
        }
    }

    fn visit_rule(&self, rule: &Rule, seen: &mut [bool], order: &mut Vec<Id>) {
        for options in rule.consumes.iter().map(|slot| &slot.options).chain(&rule.needs) {
            self.visit(options, seen, order);
        }
        match rule.site {
            Site::Station(station) => self.visit(&[station], seen, order),
            Site::Block(data::Block { dimension: Some("the_nether"), .. })
            | Site::Mob(data::Mob { dimension: Some("the_nether"), .. }) => self.visit_rule(&BOOK.portal, seen, order),
            _ => {}
        }
        if matches!(rule.method, Method::Smelt) {
            self.visit(&BOOK.coals, seen, order);
            self.visit(&BOOK.planks, seen, order);
        }
    }
}
