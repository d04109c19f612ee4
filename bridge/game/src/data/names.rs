//! From what a player or a model typed to registry names.

use std::{collections::BTreeMap, sync::LazyLock};

use echo_tools::{Language, ToolError, did_you_mean, words};
use rustc_hash::FxHashMap;

use super::{Category, Name, block, blocks, blocks_dropping, item, items, mob, mobs};

/// Longer than any name, and short enough to quote.
const LONGEST: usize = 64;

/// Each stands for every name that ends with it.
const FAMILIES: &str = "planks leaves sapling ore wool bed carpet door trapdoor fence fence_gate boat sign button slab \
                        stairs dye pickaxe axe shovel hoe sword helmet chestplate leggings boots";

const FLOWERS: &str = "dandelion poppy blue_orchid allium azure_bluet red_tulip orange_tulip white_tulip pink_tulip \
                       oxeye_daisy cornflower lily_of_the_valley";

/// Generic names, with the blocks, items or mobs that they stand for.
pub(super) static GROUPS: LazyLock<BTreeMap<Name, Vec<Name>>> = LazyLock::new(|| {
    let item_names = || items().iter().map(|item| item.name);
    let mut groups: BTreeMap<Name, Vec<Name>> = BTreeMap::new();
    for family in FAMILIES.split(' ') {
        let suffix = format!("_{family}");
        groups.insert(family, item_names().filter(|name| name.ends_with(&suffix)).collect());
    }
    // Metal ones do not open by hand, which is not what "a door" asks for.
    for family in ["door", "trapdoor"] {
        groups.entry(family).or_default().retain(|name| !name.starts_with("iron_"));
    }
    let is_log = |name: &Name| name.ends_with("_log") || matches!(*name, "crimson_stem" | "warped_stem");
    groups.insert("log", item_names().filter(is_log).filter(|name| !name.starts_with("stripped_")).collect());
    groups.insert("flower", FLOWERS.split(' ').collect());
    let meals = items().iter().filter(|item| item.food.is_some_and(|food| food.safe && food.points >= 4));
    groups.insert("food", meals.map(|item| item.name).collect());
    for category in [Category::Hostile, Category::Animal] {
        let members = mobs().iter().filter(|mob| mob.category == category && !mob.neutral);
        groups.insert(category.as_str(), members.map(|mob| mob.name).collect());
    }
    groups
});

/// Other names, and the names on screen where they differ: `steak`, `block_of_iron`.
static ALIASES: LazyLock<FxHashMap<String, Name>> = LazyLock::new(|| {
    let shown = items().iter().map(|item| (normalise(item.display_name), item.name));
    let mut aliases: FxHashMap<_, _> = shown.filter(|(shown, name)| shown != name).rev().collect();
    let all = items().iter().map(|item| item.name).chain(blocks().iter().map(|block| block.name));
    for name in all.chain(mobs().iter().map(|mob| mob.name)) {
        for translated in Language::ALL.iter().skip(1).filter_map(|language| language.name_of(name)) {
            aliases.entry(normalise(&translated)).or_insert(name);
        }
    }
    for line in include_str!("aliases.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        let Some(name) = words.next() else { continue };
        aliases.extend(words.map(|alias| (alias.to_owned(), name)));
    }
    aliases
});

/// The items that `typed` can mean. Never empty.
pub fn resolve_item(typed: &str) -> Result<Vec<Name>, ToolError> {
    find_item(typed).ok_or_else(|| unknown("item", typed, items().iter().map(|item| item.name), is_item))
}

/// The blocks that `typed` can mean. An ore includes its deepslate form, and an item means where it comes from.
pub fn resolve_block(typed: &str) -> Result<Vec<Name>, ToolError> {
    let found = find(typed, is_block).or_else(|| {
        let sources: Vec<_> = find_item(typed)?.into_iter().flat_map(blocks_for).collect();
        (!sources.is_empty()).then_some(sources)
    });
    let mut found = found.ok_or_else(|| unknown("block", typed, blocks().iter().map(|block| block.name), is_block))?;
    if let [ore] = found[..]
        && ore.ends_with("_ore")
    {
        found.extend(is_block(&format!("deepslate_{ore}")));
    }
    Ok(found)
}

/// The kinds of entity that `typed` can mean. Never empty.
pub fn resolve_mob(typed: &str) -> Result<Vec<Name>, ToolError> {
    let living = mobs().iter().filter(|mob| mob.category != Category::Other);
    find(typed, is_mob).ok_or_else(|| unknown("mob", typed, living.map(|mob| mob.name), is_mob))
}

/// Whether `typed` is an item, or a generic name for some.
pub fn names_item(typed: &str) -> bool {
    find_item(typed).is_some()
}

/// Whether `typed` is a block, or a generic name for some.
pub fn names_block(typed: &str) -> bool {
    find(typed, is_block).is_some()
}

/// Whether `typed` is a living thing other than a player, or a generic name for some.
pub fn names_mob(typed: &str) -> bool {
    find(typed, |name| {
        mob(name).filter(|mob| !matches!(mob.category, Category::Other | Category::Player)).map(|mob| mob.name)
    })
    .is_some()
}

/// One short name for a set of alternatives: `log`, or `coal or charcoal`.
pub fn label(names: &[Name]) -> String {
    let group = GROUPS.iter().find(|(_, members)| names.len() > 2 && names.iter().all(|name| members.contains(name)));
    match (group, names) {
        (Some((group, _)), _) => group.to_string(),
        (None, [first, _, _, _, ..]) => format!("{first} or the like"),
        (None, _) => names.join(" or "),
    }
}

/// `3 oak_log`, or `3 log` for a whole group.
pub fn amount(count: u32, names: &[Name]) -> String {
    format!("{count} {}", label(names))
}

fn is_item(name: &str) -> Option<Name> {
    item(name).map(|item| item.name).filter(|name| *name != "air")
}

fn is_block(name: &str) -> Option<Name> {
    block(name).map(|block| block.name)
}

fn is_mob(name: &str) -> Option<Name> {
    mob(name).map(|mob| mob.name)
}

fn find_item(typed: &str) -> Option<Vec<Name>> {
    find(typed, is_item)
}

/// The blocks that an item is placed as, is dropped by, or is smelted from the drops of.
fn blocks_for(name: Name) -> Vec<Name> {
    let raw = name.strip_suffix("_ingot").map(|metal| format!("raw_{metal}"));
    let dropping = blocks_dropping(raw.as_deref().unwrap_or(name));
    let placed = item(name).and_then(|item| item.places);
    match placed {
        Some(placed) if !dropping.iter().any(|source| source.ends_with("_ore")) => vec![placed],
        _ => dropping,
    }
}

fn find(typed: &str, exact: fn(&str) -> Option<Name>) -> Option<Vec<Name>> {
    let direct = |name: &str| -> Option<Vec<Name>> {
        let members = || GROUPS.get(name).map(|members| members.iter().filter_map(|member| exact(member)).collect());
        exact(name).map(|name| vec![name]).or_else(members).filter(|found: &Vec<Name>| !found.is_empty())
    };
    spellings(&normalise(typed)).iter().find_map(|name| direct(name).or_else(|| direct(ALIASES.get(name)?)))
}

fn normalise(typed: &str) -> String {
    let lower = typed.trim().chars().take(2 * LONGEST).collect::<String>().to_lowercase();
    let bare = lower.trim_start_matches('#').trim_start_matches("minecraft:");
    let words = bare.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.skip_while(|word| matches!(*word, "a" | "an" | "the" | "some" | "any")).collect::<Vec<_>>().join("_")
}

/// What `name` may be a way of writing, the most literal first.
fn spellings(name: &str) -> Vec<String> {
    const ENDINGS: [(&str, &str); 6] = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("men", "man"), ("", "s")];
    const BEGINNINGS: [(&str, &str); 5] =
        [("wood_", "wooden_"), ("gold_", "golden_"), ("raw_", ""), ("block_of_", ""), ("piece_of_", "")];
    const TAILS: [(&str, &str); 3] = [("_pick", "_pickaxe"), ("_block", ""), ("_wood_planks", "_planks")];
    let with_ending = |name: &str, (from, to): (&str, &str)| Some(format!("{}{to}", name.strip_suffix(from)?));

    let mut all = vec![name.to_owned(), name.replacen("s_of_", "_of_", 1)];
    all.extend(ENDINGS.into_iter().filter_map(|ending| with_ending(name, ending)));
    for name in all.clone() {
        all.extend(BEGINNINGS.into_iter().filter_map(|(from, to)| Some(format!("{to}{}", name.strip_prefix(from)?))));
    }
    for name in all.clone() {
        all.extend(TAILS.into_iter().filter_map(|tail| with_ending(&name, tail)));
    }
    all
}

fn unknown(kind: &str, typed: &str, names: impl Iterator<Item = Name>, exact: fn(&str) -> Option<Name>) -> ToolError {
    let groups = GROUPS.iter().filter(|(_, members)| members.iter().any(|member| exact(member).is_some()));
    let hint = did_you_mean(&normalise(typed), names.chain(groups.map(|(name, _)| *name)));
    let hint = if hint.is_empty() { " Use its name in the game.".to_owned() } else { hint };
    let shown: String = typed.chars().take(LONGEST).collect();
    ToolError::invalid(words!("no-such-name", kind = kind, name = shown)).and(hint)
}
