//! Placing one block: against a face that the bot can see, and facing the right way.

use std::sync::Arc;

use azalea::{
    BlockPos, Vec3,
    block::BlockTrait,
    core::{aabb::Aabb, direction::Direction},
    registry::builtin::BlockKind,
};
use echo_tools::ToolError;

use super::{Act, Outcome, Way};
use crate::{
    data,
    path::Goal,
    sense::{
        EYE_HEIGHT, FACES, Hit, Inventory, REACH, Session, Terrain,
        blocks::{self, AIR, REPLACEABLE},
        shown,
    },
};

/// The properties that the manner of placing decides.
const CHOSEN: [&str; 5] = ["facing", "axis", "half", "type", "part"];
/// Enough of the bot's own blocks are remembered for any one building.
const REMEMBERED: usize = 16_384;

/// A block that should be at a place.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) cell: BlockPos,
    pub(crate) block: &'static str,
    pub(crate) item: &'static str,
    pub(crate) properties: Vec<(String, String)>,
    /// The only face to click, if it matters.
    pub(crate) face: Option<Direction>,
}

impl Piece {
    pub(crate) fn plain(cell: BlockPos, block: &'static str) -> Self {
        Self { cell, block, item: block, properties: Vec::new(), face: None }
    }

    /// Reads `oak_stairs[facing=east]`. Of a group such as `planks`, takes the kind most carried.
    pub(crate) fn parse(cell: BlockPos, typed: &str, inventory: &Inventory) -> Outcome<Self> {
        let (name, properties) = typed.trim().trim_end_matches(']').split_once('[').unwrap_or((typed, ""));
        if crate::sense::plain(name.trim()).eq_ignore_ascii_case("air") {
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
        let mut sample = Box::<dyn BlockTrait>::from(block.parse::<BlockKind>().map_err(|_| unplaceable())?);
        let mut piece = Self { item, ..Self::plain(cell, block) };
        for pair in properties.to_lowercase().split(',').filter(|pair| !pair.trim().is_empty()) {
            let (key, value) = pair.split_once('=').map_or((pair, ""), |(key, value)| (key.trim(), value.trim()));
            if sample.set_property(key, value).is_err() {
                let message =
                    format!("{block} cannot have {pair}. Write a state as in oak_stairs[facing=east,half=top].");
                return Err(ToolError::invalid(message));
            }
            if CHOSEN.contains(&key) && (key != "type" || block.ends_with("_slab")) {
                piece.properties.push((key.into(), value.into()));
            }
        }
        Ok(piece)
    }

    pub(super) fn property(&self, key: &str) -> Option<&str> {
        self.properties.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(super) fn is_air(&self) -> bool {
        self.block == "air"
    }

    pub(super) fn is_solid(&self) -> bool {
        data::block(self.block).is_some_and(|block| block.solid)
    }

    /// The right block, whichever way it faces. A torch may have become a wall torch.
    pub(super) fn is_present(&self, terrain: &Terrain) -> bool {
        let name = terrain.name(self.cell);
        name == self.block || name.replace("wall_", "") == self.block || (self.is_air() && terrain.is(self.cell, AIR))
    }

    pub(crate) fn is_done(&self, terrain: &Terrain) -> bool {
        let has = |key: &str| terrain.state(self.cell).and_then(|state| blocks::property(state, key));
        self.is_present(terrain) && self.properties.iter().all(|(key, value)| has(key) == Some(value))
    }

    /// Fails if the place is taken, or has nothing beside it.
    pub(crate) fn check_place(&self, terrain: &Terrain) -> Outcome {
        let (there, at) = (terrain.name(self.cell), shown(self.cell));
        match (terrain.is(self.cell, REPLACEABLE), self.has_support(terrain)) {
            (false, _) => Err(ToolError::failed(format!("There is {there} at {at}. Use dig_block to clear it."))),
            (_, false) => Err(ToolError::failed(format!("A block at {at} would have nothing to be placed against."))),
            _ => Ok(()),
        }
    }

    pub(super) fn has_support(&self, terrain: &Terrain) -> bool {
        FACES.iter().any(|face| self.may_lean(terrain, *face))
    }

    /// Whether a click on this face of the neighbour could make the piece.
    fn may_lean(&self, terrain: &Terrain, face: Direction) -> bool {
        let (support, vertical) = (self.cell - face.normal(), face.y() != 0);
        let on_wall = self.block.contains("wall_") || self.block == "ladder";
        let needs_floor =
            ["_door", "_bed"].iter().any(|ending| self.block.ends_with(ending)) || self.block != self.item;
        let merges = vertical && self.block.ends_with("_slab") && terrain.name(support) == self.block;
        let fits = match self.property("axis") {
            Some(axis) => axis == if vertical { "y" } else { ["z", "x"][face.x().unsigned_abs() as usize] },
            None if on_wall => !vertical && self.property("facing").is_none_or(|facing| facing == compass(face)),
            None => !needs_floor || face == Direction::Up,
        };
        fits && self.face.is_none_or(|only| only == face)
            && !merges
            && !terrain.is(support, REPLACEABLE | blocks::UNKNOWN)
    }

    /// The click that places it from `feet`, if there is one.
    pub(super) fn click(&self, terrain: &Terrain, feet: Vec3, reach: f64) -> Option<Hit> {
        let eye = feet.up(EYE_HEIGHT);
        let height = if self.block.ends_with("_door") { 2.0 } else { 1.0 };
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
        let halved = ["_slab", "_stairs", "_trapdoor"].iter().any(|ending| self.block.ends_with(ending));
        if halved && upper != (self.property("half").or(self.property("type")) == Some("top")) {
            return false;
        }
        let Some(facing) = self.property("facing") else { return true };
        let by_face = ["wall_", "ladder", "_rod", "shulker_box"].iter().any(|part| self.block.contains(part))
            || (hit.face.y() == 0
                && ["_trapdoor", "_button", "lever"].iter().any(|ending| self.block.ends_with(ending)));
        if by_face || self.block == "hopper" {
            return facing == compass(if by_face { hit.face } else { hit.face.opposite() });
        }
        let six_ways =
            ["piston", "observer", "dispenser", "dropper", "barrel"].iter().any(|ending| self.block.ends_with(ending));
        let look = if six_ways { hit.point - eye } else { (hit.point - eye).xz() };
        let ahead = Direction::nearest(look);
        let away = ["_stairs", "_door", "_gate", "_bed", "campfire", "observer", "_button", "lever"];
        let faces_away = away.iter().any(|ending| self.block.ends_with(ending));
        // A look near a diagonal could round either way.
        look.normalize().dot(ahead.normal_vec3()) > 0.75
            && facing == compass(if faces_away { ahead } else { ahead.opposite() })
    }
}

fn compass(direction: Direction) -> &'static str {
    ["down", "up", "north", "south", "west", "east"][direction as usize]
}

impl Act {
    /// Walks to where the piece can be placed, and places it.
    pub(crate) async fn go_place(&self, piece: &Piece, way: Way) -> Outcome {
        let wanted = piece.clone();
        let test = move |terrain: &Terrain, feet, reach| wanted.click(terrain, feet, reach).is_some();
        let goal = Goal::Where(piece.cell, Arc::new(test));
        for _ in 0..2 {
            self.travel(&goal, way).await?;
            self.settle().await?;
        }
        self.place(piece).await
    }

    /// Places the piece from where the bot stands.
    pub(super) async fn place(&self, piece: &Piece) -> Outcome {
        self.hold(&[piece.item]).await?;
        let unreachable =
            || ToolError::failed(format!("I cannot reach a face to place against at {}.", shown(piece.cell)));
        let hit = piece.click(&self.terrain(), self.me().position, REACH).ok_or_else(unreachable)?;
        self.place_on(hit, piece).await
    }

    pub(crate) async fn place_on(&self, hit: Hit, piece: &Piece) -> Outcome {
        let sneak = self.terrain().state(hit.block).is_some_and(blocks::is_interactive);
        let had = self.count(&[piece.item]);
        let sequence = self.click_block(hit, sneak).await?;
        self.confirm_placed(sequence, piece, had).await
    }

    pub(super) async fn confirm_placed(&self, sequence: u32, piece: &Piece, had: u32) -> Outcome {
        if !self.confirmed(sequence, |session: &Session| piece.is_present(&session.terrain)).await? {
            let (block, at) = (piece.block, shown(piece.cell));
            return Err(ToolError::failed(format!(
                "The server refused the {block} at {at}. The place may be protected, or someone may be standing there."
            )));
        }
        self.wait_for(3, |session| session.inventory.count(&[piece.item]) < had).await?;
        let mut placed = self.0.placed.lock();
        if placed.len() == REMEMBERED {
            placed.clear();
        }
        placed.insert(piece.cell);
        Ok(())
    }
}
