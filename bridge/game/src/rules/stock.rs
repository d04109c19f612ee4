//! What is known of a chest, and where things belong.
//!
//! A chest's record is the note of a saved place. So it has that place's audience, is found by `recall`, and goes
//! when the place is forgotten, with no second copy to keep in step.

use azalea::BlockPos;
use chrono::{DateTime, NaiveDateTime, Utc};
use echo_tools::Place;

use crate::{
    data::{self, Name, Stock},
    world::{plain, point_in},
};

pub(crate) const GONE: &str = "It is gone.";
const HOLDS: &str = "It holds ";
const SEEN: &str = "Seen %Y-%m-%d %H:%M UTC";
const SHARED: &str = "Shared for any job";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chest {
    pub(crate) cell: BlockPos,
    pub(crate) dimension: String,
    pub(crate) items: Stock,
    /// Unknown for a note that has no time.
    pub(crate) seen: Option<DateTime<Utc>>,
    /// An owner lets any job take from it.
    pub(crate) is_shared: bool,
}

pub(crate) fn place_name(cell: BlockPos) -> String {
    format!("chest at {} {} {}", cell.x, cell.y, cell.z)
}

/// `3 coal, 14 iron_ingot`, or `nothing`.
pub(crate) fn listed(items: &Stock) -> String {
    let parts: Vec<_> = items.iter().map(|(item, count)| format!("{count} {item}")).collect();
    if parts.is_empty() { "nothing".into() } else { parts.join(", ") }
}

impl Chest {
    /// `None` for any other place, and for a chest that is gone.
    pub(crate) fn read(place: &Place) -> Option<Self> {
        let cell = BlockPos::from(point_in(place.position).ok()?);
        let note = place.note.as_deref().filter(|_| place.name == place_name(cell))?;
        let sentences: Vec<_> = note.split('.').map(str::trim).collect();
        let entries = sentences[0].strip_prefix(HOLDS)?.split(", ").filter_map(|entry| {
            let (count, item) = entry.split_once(' ')?;
            Some((data::item(item)?.name.to_owned(), count.parse::<u16>().ok()?.into()))
        });
        let seen = sentences.iter().find_map(|sentence| NaiveDateTime::parse_from_str(sentence, SEEN).ok());
        Some(Self {
            cell,
            dimension: plain(&place.dimension).into(),
            items: entries.collect(),
            seen: seen.map(|time| time.and_utc()),
            is_shared: sentences.contains(&SHARED),
        })
    }

    pub(crate) fn note(&self) -> String {
        let mut sentences = vec![format!("{HOLDS}{}", listed(&self.items))];
        sentences.extend(self.seen.map(|time| time.format(SEEN).to_string()));
        sentences.extend(self.is_shared.then(|| SHARED.into()));
        sentences.join(". ") + "."
    }

    pub(crate) fn count(&self, items: &[Name]) -> u32 {
        items.iter().filter_map(|item| self.items.get(*item)).sum()
    }
}

/// Things that a player would keep together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Gear,
    Food,
    Minerals,
    Wood,
    Blocks,
    Other,
}

fn family(name: &str) -> Family {
    let Some(item) = data::item(name) else { return Family::Other };
    let is_mineral = ["_ingot", "_nugget", "_ore"].iter().any(|ending| name.ends_with(ending))
        || name.starts_with("raw_")
        || data::blocks_dropping(name).iter().any(|block| block.ends_with("_ore"));
    if item.durability.is_some() {
        Family::Gear
    } else if item.food.is_some() || name.ends_with("_seeds") || name == "wheat" {
        Family::Food
    } else if is_mineral {
        Family::Minerals
    } else if item.places.is_none() {
        Family::Other
    } else if item.fuel_ticks > 0 {
        Family::Wood
    } else {
        Family::Blocks
    }
}

/// The chests in the order that an item belongs in them: with the most of itself, with the most of its family,
/// and then the emptiest.
pub(crate) fn homes_for(item: &str, chests: &[Chest]) -> Vec<BlockPos> {
    let kin = family(item);
    let mut ranked: Vec<_> = chests.iter().collect();
    ranked.sort_by_cached_key(|chest| {
        let same = chest.items.get(item).copied().unwrap_or(0);
        let related = chest.items.keys().filter(|other| family(other) == kin).count();
        (std::cmp::Reverse((same, related)), chest.items.len())
    });
    ranked.into_iter().map(|chest| chest.cell).collect()
}

/// The chest for each kind of item. Families stay together, each in the chest that has most of it and no other
/// family yet. With too few chests, the smaller families share.
pub(crate) fn sorted(chests: &[Chest]) -> Vec<(String, BlockPos)> {
    let kinds_in = |chest: &Chest, kin: Family| chest.items.keys().filter(|item| family(item) == kin).count();
    let mut items: Vec<_> = chests.iter().flat_map(|chest| chest.items.keys().cloned()).collect();
    items.sort_by_cached_key(|item| (family(item), item.clone()));
    items.dedup();
    let mut families: Vec<_> = items.chunk_by(|a, b| family(a) == family(b)).collect();
    families.sort_by_key(|members| std::cmp::Reverse(members.len()));

    let mut assigned = vec![0; chests.len()];
    let mut homes = Vec::new();
    for members in families {
        let rank =
            |index: &usize| (assigned[*index], std::cmp::Reverse(kinds_in(&chests[*index], family(&members[0]))));
        let Some(best) = (0..chests.len()).min_by_key(rank) else { break };
        assigned[best] += members.len();
        homes.extend(members.iter().map(|item| (item.clone(), chests[best].cell)));
    }
    homes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noted(note: &str) -> Option<Chest> {
        Chest::read(&Place {
            name: "chest at 1 64 -2".into(),
            position: echo_tools::Position { x: 1.0, y: 64.0, z: -2.0 },
            dimension: "overworld".into(),
            protected_radius: None,
            note: Some(note.into()),
        })
    }

    #[test]
    fn every_stored_form_of_a_note_is_read_and_written_back_unchanged() {
        for (note, iron, has_time, is_shared) in [
            ("It holds 3 coal, 14 iron_ingot.", 14, false, false),
            ("It holds nothing.", 0, false, false),
            ("It holds 2 iron_ingot. Seen 2026-05-04 09:30 UTC. Shared for any job.", 2, true, true),
        ] {
            let chest = noted(note).unwrap();
            assert_eq!(
                (chest.count(&["iron_ingot"]), chest.seen.is_some(), chest.is_shared),
                (iron, has_time, is_shared)
            );
            assert_eq!(chest.note(), note);
        }
        assert_eq!(noted(GONE), None);
    }
}
