//! What animals eat, follow and are tamed with.

use std::sync::LazyLock;

use azalea::registry::{
    builtin::{EntityKind, ItemKind},
    tags::{RegistryTag, items as tags},
};

use crate::data::{self, Name};

/// In the order of the game's numbers for them.
const COLOURS: [&str; 16] = [
    "white",
    "orange",
    "magenta",
    "light_blue",
    "yellow",
    "lime",
    "pink",
    "gray",
    "light_gray",
    "cyan",
    "purple",
    "blue",
    "brown",
    "green",
    "red",
    "black",
];

fn members(tag: &LazyLock<RegistryTag<ItemKind>>) -> Vec<Name> {
    let is_member = |name: &Name| name.parse().is_ok_and(|kind| tag.contains(&kind));
    data::items().iter().map(|item| item.name).filter(is_member).collect()
}

/// What a kind follows, and breeds after eating. Empty if the bot does not know how to keep it.
pub(crate) fn feed(kind: EntityKind) -> Vec<Name> {
    use EntityKind::*;
    members(match kind {
        Cow | Mooshroom => &tags::COW_FOOD,
        Sheep => &tags::SHEEP_FOOD,
        Goat => &tags::GOAT_FOOD,
        Pig => &tags::PIG_FOOD,
        Chicken => &tags::CHICKEN_FOOD,
        Rabbit => &tags::RABBIT_FOOD,
        Turtle => &tags::TURTLE_FOOD,
        Bee => &tags::BEE_FOOD,
        Frog => &tags::FROG_FOOD,
        Armadillo => &tags::ARMADILLO_FOOD,
        _ => return Vec::new(),
    })
}

/// What may tame it. Horses are tamed by riding.
pub(crate) fn treats(kind: EntityKind) -> Vec<Name> {
    match kind {
        EntityKind::Wolf => vec!["bone"],
        EntityKind::Cat => members(&tags::CAT_FOOD),
        EntityKind::Parrot => members(&tags::PARROT_FOOD),
        _ => Vec::new(),
    }
}

pub(crate) fn wool(fleece: u8) -> Name {
    let colour = COLOURS[usize::from(fleece & 0x0f)];
    data::item(&format!("{colour}_wool")).map_or("white_wool", |item| item.name)
}
