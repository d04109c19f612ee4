//! Placing one block: against a face that the bot can see, and facing the right way.

use azalea::{
    BlockPos, Vec3,
    block::BlockTrait,
    core::{aabb::Aabb, direction::Direction},
    registry::{builtin::BlockKind, tags::blocks as tags},
};
use echo_tools::ToolError;

use crate::{
    data,
    world::{EYE_HEIGHT, FACES, Hit, Inventory, Terrain, Traits, kinds::has_any_tag, plain, shown},
};

/// The properties that the manner of placing decides.
const CHOSEN: [&str; 5] = ["facing", "axis", "half", "type", "part"];

/// A block that should be at a place.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) cell: BlockPos,
    pub(crate) kind: BlockKind,
    pub(crate) block: &'static str,
    pub(crate) item: &'static str,
    pub(crate) properties: Vec<(String, String)>,
    /// The only face to click, if it matters.
    pub(crate) face: Option<Direction>,
}

impl Piece {
    pub(crate) fn plain(cell: BlockPos, block: &'static str) -> Self {
        Self {
            cell,
            kind: block.parse().unwrap_or(BlockKind::Air),
            block,
            item: block,
            properties: Vec::new(),
            face: None,
        }
    }

    /// Reads `oak_stairs[facing=east]`. Of a group such as `planks`, takes the kind most carried.
    pub(crate) fn parse(cell: BlockPos, typed: &str, inventory: &Inventory) -> Result<Self, ToolError> {
        let (name, properties) = typed.trim().trim_end_matches(']').split_once('[').unwrap_or((typed, ""));
        if plain(name.trim()).eq_ignore_ascii_case("air") {
            return Ok(Self::plain(cell, "air"));
        }
        let item_for = |block: &'static str| {
            let standing = block.replace("wall_", "");
            let places = |item: &&data::Item| item.places.is_some_and(|placed| placed == block || placed == standing);
            data::item(&standing)
                .filter(places)
                .or_else(|| data::items().iter().find(places))
                .map(|item| (block, item.name))
        };
        let kinds = data::resolve_block(name)?.into_iter().rev().filter_map(item_for);
        let unplaceable = || ToolError::invalid(format!("No item places {}.", name.trim()));
        let (block, item) = kinds.max_by_key(|(_, item)| inventory.count(&[item])).ok_or_else(unplaceable)?;
        let mut piece = Self { item, ..Self::plain(cell, block) };
        let mut sample = Box::<dyn BlockTrait>::from(piece.kind);
        for pair in properties.to_lowercase().split(',').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) = pair.split_once('=').map_or((pair, ""), |(key, value)| (key.trim(), value.trim()));
            if sample.set_property(key, value).is_err() {
                let message =
                    format!("{block} cannot have {pair}. Write a state as in oak_stairs[facing=east,half=top].");
                return Err(ToolError::invalid(message));
            }
            if CHOSEN.contains(&key) && (key != "type" || tags::SLABS.contains(&piece.kind)) {
                piece.properties.push((key.into(), value.into()));
            }
        }
        Ok(piece)
    }

    pub(crate) fn property(&self, key: &str) -> Option<&str> {
        self.properties.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn is_air(&self) -> bool {
        self.kind == BlockKind::Air
    }

    pub(crate) fn is_door(&self) -> bool {
        tags::DOORS.contains(&self.kind)
    }

    /// The game has no tag for the wall forms of torches, signs, banners and heads.
    fn hangs_on_wall(&self) -> bool {
        self.block.contains("wall_") || self.kind == BlockKind::Ladder
    }

    pub(crate) fn is_solid(&self) -> bool {
        data::block(self.block).is_some_and(|block| block.solid)
    }

    /// The right block, whichever way it faces. A torch may have become a wall torch.
    pub(crate) fn is_present(&self, terrain: &Terrain) -> bool {
        let name = terrain.name(self.cell);
        name == self.block
            || name.replace("wall_", "") == self.block
            || (self.is_air() && terrain.is(self.cell, Traits::AIR))
    }

    pub(crate) fn is_done(&self, terrain: &Terrain) -> bool {
        let has = |key: &str| terrain.at(self.cell).property(key);
        self.is_present(terrain) && self.properties.iter().all(|(key, value)| has(key) == Some(value))
    }

    /// Fails if the place is taken, or has nothing beside it.
    pub(crate) fn check_place(&self, terrain: &Terrain) -> Result<(), ToolError> {
        let there = terrain.name(self.cell);
        let at = shown(self.cell);
        match (terrain.is(self.cell, Traits::REPLACEABLE), self.has_support(terrain)) {
            (false, _) => Err(ToolError::failed(format!("There is {there} at {at}. Use dig_block to clear it."))),
            (_, false) => Err(ToolError::failed(format!("A block at {at} would have nothing to be placed against."))),
            _ => Ok(()),
        }
    }

    pub(crate) fn has_support(&self, terrain: &Terrain) -> bool {
        FACES.iter().any(|face| self.may_lean(terrain, *face))
    }

    /// Whether a click on this face of the neighbour could make the piece.
    fn may_lean(&self, terrain: &Terrain, face: Direction) -> bool {
        let support = self.cell - face.normal();
        let vertical = face.y() != 0;
        let needs_floor = has_any_tag(self.kind, &[&tags::DOORS, &tags::BEDS]) || self.block != self.item;
        let merges = vertical && tags::SLABS.contains(&self.kind) && terrain.at(support).kind == self.kind;
        let fits = match self.property("axis") {
            Some(axis) => axis == if vertical { "y" } else { ["z", "x"][face.x().unsigned_abs() as usize] },
            None if self.hangs_on_wall() => {
                !vertical && self.property("facing").is_none_or(|facing| facing == compass(face))
            }
            None => !needs_floor || face == Direction::Up,
        };
        fits && self.face.is_none_or(|only| only == face)
            && !merges
            && !terrain.is(support, Traits::REPLACEABLE | Traits::UNKNOWN)
    }

    /// The click that places it from `feet`, if there is one.
    pub(crate) fn click(&self, terrain: &Terrain, feet: Vec3, reach: f64) -> Option<Hit> {
        let eye = feet.up(EYE_HEIGHT);
        let height = if self.is_door() { 2.0 } else { 1.0 };
        let space =
            Aabb { min: self.cell.to_vec3_floored(), max: self.cell.to_vec3_floored() + Vec3::new(1.0, height, 1.0) };
        let in_the_way = Aabb::of_size(feet.up(0.9), 0.7, 1.79, 0.7).intersects_aabb(&space) && self.is_solid();
        if self.cell.center().distance_to(eye) > reach + 0.9 || in_the_way {
            return None;
        }
        let faces = FACES.into_iter().filter(|face| self.may_lean(terrain, *face));
        faces.into_iter().find_map(|face| {
            terrain.aim_at_face(eye, self.cell - face.normal(), face, reach, |hit| self.suits(hit, eye))
        })
    }

    /// Whether the click gives the wanted half and facing, by the game's rules.
    fn suits(&self, hit: &Hit, eye: Vec3) -> bool {
        let upper = match hit.face {
            Direction::Up => false,
            Direction::Down => true,
            _ => hit.point.y - f64::from(self.cell.y) > 0.5,
        };
        let halved = has_any_tag(self.kind, &[&tags::SLABS, &tags::STAIRS, &tags::TRAPDOORS]);
        if halved && upper != (self.property("half").or(self.property("type")) == Some("top")) {
            return false;
        }
        let Some(facing) = self.property("facing") else { return true };
        let is_switch = tags::BUTTONS.contains(&self.kind) || self.kind == BlockKind::Lever;
        let by_face = self.hangs_on_wall()
            || has_any_tag(self.kind, &[&tags::LIGHTNING_RODS, &tags::SHULKER_BOXES])
            || self.kind == BlockKind::EndRod
            || (hit.face.y() == 0 && (is_switch || tags::TRAPDOORS.contains(&self.kind)));
        if by_face || self.kind == BlockKind::Hopper {
            return facing == compass(if by_face { hit.face } else { hit.face.opposite() });
        }
        use BlockKind::{Barrel, Dispenser, Dropper, Observer, Piston, StickyPiston};
        let six_ways = matches!(self.kind, Piston | StickyPiston | Observer | Dispenser | Dropper | Barrel);
        let look = if six_ways { hit.point - eye } else { (hit.point - eye).xz() };
        let ahead = Direction::nearest(look);
        let away = [&tags::STAIRS, &tags::DOORS, &tags::FENCE_GATES, &tags::BEDS, &tags::CAMPFIRES];
        let faces_away = has_any_tag(self.kind, &away) || is_switch || self.kind == Observer;
        // A look near a diagonal could round either way.
        look.normalize().dot(ahead.normal_vec3()) > 0.75
            && facing == compass(if faces_away { ahead } else { ahead.opposite() })
    }
}

fn compass(direction: Direction) -> &'static str {
    ["down", "up", "north", "south", "west", "east"][direction as usize]
}

#[cfg(test)]
mod tests {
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
}
