//! A block that should be at a place, and what must be done next to have it there.

mod click;

use std::sync::Arc;

use azalea::{
    BlockPos,
    block::{BlockState, BlockTrait},
    core::direction::Direction,
    registry::{builtin::BlockKind, tags::blocks as tags},
};
pub(crate) use click::{clockwise, compass, direction_named};
use echo_tools::{ToolError, words};

use crate::{
    data::{self, Name},
    world::{BlockFacts, Inventory, Terrain, Traits, kinds, plain, shown, states},
};

/// The properties that the manner of placing decides.
const PLACED: [&str; 8] = ["facing", "axis", "half", "part", "hinge", "face", "hanging", "rotation"];
/// Those that count how many items are in one cell.
const COUNTS: [&str; 6] = ["layers", "candles", "pickles", "eggs", "flower_amount", "segment_amount"];
/// Those that a click on the block changes.
const SWITCHED: [&str; 5] = ["open", "delay", "mode", "inverted", "powered"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub(crate) cell: BlockPos,
    pub(crate) kind: BlockKind,
    pub(crate) block: Name,
    pub(crate) item: Name,
    /// Only those that a builder can choose. The game works out the rest, such as how fences join.
    pub(crate) properties: Arc<[(Name, Name)]>,
    /// The only face to click, if it matters.
    pub(crate) face: Option<Direction>,
    /// What it is a part of, such as the roof.
    pub(crate) part: Option<Arc<str>>,
}

/// What a piece needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Act {
    Dig,
    Place,
    /// One more of the same item, as for a double slab.
    Stack,
    /// A click that opens or sets it.
    Switch,
    /// A stroke of a hoe or a shovel.
    Till,
}

/// The item that places a block.
pub(crate) fn item_for(block: &str) -> Option<Name> {
    let standing = block.replace("wall_", "");
    let places = |item: &&data::Item| item.places.is_some_and(|placed| placed == block || placed == standing);
    match block {
        "air" => Some("air"),
        "farmland" | "dirt_path" => Some("dirt"),
        _ => data::item(&standing).filter(places).or_else(|| data::items().iter().find(places)).map(|item| item.name),
    }
}

impl Piece {
    pub(crate) fn plain(cell: BlockPos, block: Name) -> Self {
        let kind = block.parse().unwrap_or(BlockKind::Air);
        Self { cell, kind, block, item: block, properties: Arc::default(), face: None, part: None }
    }

    /// Reads `oak_stairs[facing=east]`. Of a group such as `planks`, takes the kind most carried.
    pub(crate) fn parse(cell: BlockPos, typed: &str, inventory: &Inventory) -> Result<Self, ToolError> {
        let typed = typed.to_lowercase();
        let (name, properties) = states::split(&typed);
        if plain(name) == "air" {
            return Ok(Self::plain(cell, "air"));
        }
        let blocks = data::resolve_block(name)?.into_iter().rev().filter_map(|block| Some((block, item_for(block)?)));
        let unplaceable = || ToolError::invalid(words!("no-item-places", block = name));
        let (block, item) = blocks.max_by_key(|(_, item)| inventory.count(&[item])).ok_or_else(unplaceable)?;
        let piece = Self { item, ..Self::plain(cell, block) };
        let properties: Vec<_> = properties.collect();
        let mut sample = Box::<dyn BlockTrait>::from(piece.kind);
        if let Some((key, value)) = properties.iter().find(|(key, value)| sample.set_property(key, value).is_err()) {
            return Err(ToolError::invalid(format!(
                "{block} cannot have {key:.32}={value:.32}. Write a state as in oak_stairs[facing=east,half=top]."
            )));
        }
        Ok(piece.with(properties))
    }

    /// Reads a state by its exact name, and ignores properties that the block lacks. `None` if no item places it.
    pub(crate) fn exact(cell: BlockPos, text: &str) -> Option<Self> {
        let (name, properties) = states::split(text);
        let block = data::block(name)?.name;
        Some(Self { item: item_for(block)?, ..Self::plain(cell, block) }.with(properties))
    }

    /// Sets those of these properties that the block has and a builder can choose.
    pub(crate) fn with<'a>(mut self, properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut sample = Box::<dyn BlockTrait>::from(self.kind);
        let mut chosen = self.properties.to_vec();
        for (key, value) in properties {
            if let Some(key) = self.choosable(key)
                && sample.set_property(key, value).is_ok()
            {
                chosen.retain(|(other, _)| *other != key);
                chosen.extend(sample.get_property(key).map(|value| (key, value)));
            }
        }
        chosen.sort_unstable();
        self.properties = chosen.into();
        self
    }

    fn choosable(&self, key: &str) -> Option<Name> {
        let key = PLACED.into_iter().chain(COUNTS).chain(SWITCHED).chain(["type"]).find(|known| *known == key)?;
        let applies = match key {
            "type" => tags::SLABS.contains(&self.kind) || states::is_chest(self.kind),
            "open" => kinds::opens_by_hand(self.kind),
            "powered" => self.kind == BlockKind::Lever,
            _ => true,
        };
        applies.then_some(key)
    }

    pub(crate) fn at(&self, cell: BlockPos) -> Self {
        Self { cell, ..self.clone() }
    }

    pub(crate) fn text(&self) -> String {
        states::join(self.block, self.properties.iter().copied())
    }

    pub(crate) fn state(&self) -> BlockState {
        states::state_with(self.kind, self.properties.iter().copied())
    }

    pub(crate) fn property(&self, key: &str) -> Option<Name> {
        self.properties.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    pub(crate) fn facing(&self) -> Option<Direction> {
        direction_named(self.property("facing")?)
    }

    pub(crate) fn is_air(&self) -> bool {
        self.kind == BlockKind::Air
    }

    pub(crate) fn is_door(&self) -> bool {
        tags::DOORS.contains(&self.kind)
    }

    pub(crate) fn is_bed(&self) -> bool {
        tags::BEDS.contains(&self.kind)
    }

    pub(crate) fn is_solid(&self) -> bool {
        data::block(self.block).is_some_and(|block| block.solid)
    }

    /// The half of a door, a bed or a tall plant that comes with the other.
    pub(crate) fn is_by_product(&self) -> bool {
        self.property("half") == Some("upper") || self.property("part") == Some("head")
    }

    /// The half that comes with this one, where it is known.
    pub(crate) fn by_product(&self) -> Option<Self> {
        if self.is_by_product() {
            None
        } else if self.is_door() || self.property("half") == Some("lower") {
            Some(self.at(self.cell.up(1)).with([("half", "upper")]))
        } else if self.is_bed() {
            Some(self.at(self.cell + self.facing()?.normal()).with([("part", "head")]))
        } else {
            None
        }
    }

    /// The tools, any one of which makes this block of the soil that is there.
    pub(crate) fn tool_family(&self) -> Option<Name> {
        match self.kind {
            BlockKind::Farmland => Some("hoe"),
            BlockKind::DirtPath => Some("shovel"),
            _ => None,
        }
    }

    /// What one placement leaves. For farmland that is dirt.
    pub(crate) fn first_form(&self) -> Self {
        if self.tool_family().is_some() { Self::plain(self.cell, "dirt") } else { self.clone() }
    }

    /// How many items it is made of, given a way to read its properties.
    fn amount(property: impl Fn(&str) -> Option<Name>) -> u32 {
        let counted = COUNTS.iter().find_map(|key| property(key)?.parse().ok());
        counted.unwrap_or(if property("type") == Some("double") { 2 } else { 1 })
    }

    /// How many of its item it takes on empty ground.
    pub(crate) fn items(&self) -> u32 {
        if self.is_air() || self.is_by_product() { 0 } else { Self::amount(|key| self.property(key)) }
    }

    /// How many of its item it still takes.
    pub(crate) fn items_needed(&self, terrain: &Terrain) -> u32 {
        match self.next_act(terrain) {
            Some(Act::Dig | Act::Place) => self.items(),
            Some(Act::Stack) => self.items() - Self::amount(|key| terrain.at(self.cell).property(key)),
            Some(Act::Switch | Act::Till) | None => 0,
        }
    }

    /// The right block, whichever way it faces. A torch may have become a wall torch.
    pub(crate) fn is_present(&self, terrain: &Terrain) -> bool {
        let there = terrain.at(self.cell);
        there.kind == self.kind
            || (self.is_air() && there.is(Traits::AIR))
            || (there.name().contains("wall_") && there.name().replace("wall_", "") == self.block)
    }

    pub(crate) fn is_done(&self, terrain: &Terrain) -> bool {
        self.is_present(terrain) && self.differences(terrain.at(self.cell)).next().is_none()
    }

    /// A chest is single until its other half stands, so its type is no fault.
    fn differences(&self, there: &BlockFacts) -> impl Iterator<Item = Name> {
        let counts = |key: Name| key != "type" || !states::is_chest(self.kind);
        let differing =
            self.properties.iter().filter(move |(key, value)| counts(key) && there.property(key) != Some(value));
        differing.map(|(key, _)| *key)
    }

    /// `None` when it is done, or is no work of its own: air under water, or the top of a door.
    pub(crate) fn next_act(&self, terrain: &Terrain) -> Option<Act> {
        let there = terrain.at(self.cell);
        if self.is_air() {
            let is_empty = there.is(Traits::AIR) || matches!(there.kind, BlockKind::Water | BlockKind::Lava);
            return (!is_empty).then_some(Act::Dig);
        }
        let is_present = self.is_present(terrain);
        if self.is_by_product() {
            return (!is_present && !there.is(Traits::REPLACEABLE)).then_some(Act::Dig);
        }
        if is_present {
            let differences: Vec<_> = self.differences(there).collect();
            let is_count = |key: &Name| COUNTS.contains(key) || *key == "type";
            return match differences[..] {
                [] => None,
                _ if differences.iter().all(|key| SWITCHED.contains(key)) => Some(Act::Switch),
                [key] if is_count(&key) && Self::amount(|key| there.property(key)) < self.items() => Some(Act::Stack),
                _ => Some(Act::Dig),
            };
        }
        Some(match there.kind {
            BlockKind::Dirt | BlockKind::GrassBlock if self.tool_family().is_some() => Act::Till,
            _ if there.is(Traits::REPLACEABLE) => Act::Place,
            _ => Act::Dig,
        })
    }

    /// Fails if the place is taken, or has nothing beside it.
    pub(crate) fn check_place(&self, terrain: &Terrain) -> Result<(), ToolError> {
        let there = terrain.name(self.cell);
        let at = shown(self.cell);
        match (terrain.is(self.cell, Traits::REPLACEABLE), self.has_support(terrain)) {
            (false, _) => Err(ToolError::failed(words!("cell-is-taken", block = there, at = at))),
            (_, false) => Err(ToolError::failed(words!("cell-has-no-support", at = at))),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use azalea::Vec3;

    use super::*;
    use crate::world::flat;

    fn piece(text: &str) -> Piece {
        Piece::parse(BlockPos::new(0, 64, 0), text, &Inventory::default()).unwrap()
    }

    #[test]
    fn stairs_face_away_from_the_builder_and_a_furnace_towards_them() {
        let (terrain, _chunks) = flat();
        let from_the_west = |text: &str| piece(text).click(&terrain, Vec3::new(-1.5, 64.0, 0.5), 4.5).is_some();
        assert!(from_the_west("oak_stairs[facing=east]") && !from_the_west("oak_stairs[facing=west]"));
        assert!(from_the_west("furnace[facing=west]") && !from_the_west("furnace[facing=east]"));
    }

    #[test]
    fn a_block_cannot_be_placed_where_the_builder_stands() {
        let (terrain, _chunks) = flat();
        let underfoot = |text: &str| piece(text).click(&terrain, Vec3::new(0.5, 64.0, 0.5), 4.5).is_some();
        assert!(underfoot("torch") && !underfoot("stone"));
    }

    #[test]
    fn a_bed_is_not_laid_with_its_head_in_a_wall() {
        let (terrain, _chunks) = flat();
        terrain.fill([1, 64, -2], [1, 65, 2], "stone");
        let from = |x: f64, z: f64| piece("red_bed").click(&terrain, Vec3::new(x, 64.0, z), 4.5).is_some();
        assert_eq!([from(-2.5, 0.5), from(0.5, -2.5)], [false, true]);
    }

    #[test]
    fn what_stands_there_decides_the_next_act() {
        let (terrain, _chunks) = flat();
        for (there, wanted, act) in [
            ("short_grass", "stone", Some(Act::Place)),
            ("water", "air", None),
            ("oak_slab[type=top]", "oak_slab[type=double]", Some(Act::Stack)),
            ("oak_slab[type=top]", "oak_slab[type=bottom]", Some(Act::Dig)),
            ("oak_trapdoor", "oak_trapdoor[open=true]", Some(Act::Switch)),
            ("oak_fence", "oak_fence[east=true]", None),
            ("grass_block", "farmland", Some(Act::Till)),
        ] {
            terrain.fill([0, 64, 0], [0, 64, 0], there);
            assert_eq!(piece(wanted).next_act(&terrain), act, "{wanted} on {there}");
        }
    }
}
