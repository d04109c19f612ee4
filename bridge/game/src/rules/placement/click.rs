//! The click that makes a piece: against a face that the bot can see, and with the look that turns it the right way.

use azalea::{
    BlockPos, Vec3,
    core::{aabb::Aabb, direction::Direction},
    registry::{builtin::BlockKind, tags::blocks as tags},
};

use super::{Act, Piece};
use crate::{
    rules::collapse::would_bury,
    world::{EYE_HEIGHT, FACES, Hit, Terrain, Traits, blocks, kinds::has_any_tag, states},
};

/// A look nearer than this to a diagonal, as a cosine, could round either way.
const CLEARLY_AHEAD: f64 = 0.75;
/// A click nearer than this to the middle of a face could count for either half.
const CLEARLY_ASIDE: f64 = 0.04;

pub(crate) fn compass(direction: Direction) -> &'static str {
    ["down", "up", "north", "south", "west", "east"][direction as usize]
}

pub(crate) fn direction_named(name: &str) -> Option<Direction> {
    FACES.into_iter().find(|direction| compass(*direction) == name)
}

/// As seen from above.
pub(crate) fn clockwise(direction: Direction) -> Direction {
    match direction {
        Direction::North => Direction::East,
        Direction::East => Direction::South,
        Direction::South => Direction::West,
        Direction::West => Direction::North,
        vertical => vertical,
    }
}

/// What it rests on.
impl Piece {
    /// The game has no tag for the wall forms of torches, signs, banners and heads.
    fn hangs_on_wall(&self) -> bool {
        self.block.contains("wall_") || matches!(self.kind, BlockKind::Ladder | BlockKind::TripwireHook)
    }

    fn stands_on_floor(&self) -> bool {
        use BlockKind::*;
        let standing = [
            &tags::DOORS,
            &tags::BEDS,
            &tags::SMALL_FLOWERS,
            &tags::SAPLINGS,
            &tags::CROPS,
            &tags::WOOL_CARPETS,
            &tags::PRESSURE_PLATES,
            &tags::RAILS,
            &tags::STANDING_SIGNS,
            &tags::BANNERS,
            &tags::CANDLES,
        ];
        let is_sown =
            self.block != self.item && !matches!(self.kind, Tripwire | Farmland | DirtPath | CaveVines | Cocoa);
        let is_listed = matches!(self.kind, Repeater | Comparator | Snow | ShortGrass | Fern | Cactus | SugarCane);
        is_sown || is_listed || has_any_tag(self.kind, &standing) || self.property("half") == Some("lower")
    }

    fn is_torch(&self) -> bool {
        self.block.ends_with("torch")
    }

    fn is_switch(&self) -> bool {
        tags::BUTTONS.contains(&self.kind) || matches!(self.kind, BlockKind::Lever | BlockKind::Grindstone)
    }

    fn is_halved(&self) -> bool {
        has_any_tag(self.kind, &[&tags::SLABS, &tags::STAIRS, &tags::TRAPDOORS])
            && self.property("type") != Some("double")
    }

    fn is_top_half(&self) -> bool {
        self.property("half").or(self.property("type")) == Some("top")
    }

    /// Whether it points away from the face that was clicked, wherever the builder looks.
    fn points_from(&self, face: Direction) -> bool {
        self.hangs_on_wall()
            || has_any_tag(self.kind, &[&tags::LIGHTNING_RODS, &tags::SHULKER_BOXES])
            || self.kind == BlockKind::EndRod
            || self.block.contains("amethyst")
            || (face.y() == 0 && (self.is_switch() || tags::TRAPDOORS.contains(&self.kind)))
    }

    /// Whether it falls or drops when the block that it was placed against goes, so that no prop can serve.
    pub(crate) fn needs_lasting_support(&self) -> bool {
        self.hangs_on_wall()
            || self.stands_on_floor()
            || self.is_torch()
            || self.is_switch()
            || self.property("hanging").is_some()
            || self.falls()
    }

    /// Whether nobody may be in its cell when it is placed.
    pub(crate) fn hinders_a_body(&self) -> bool {
        self.is_solid() || blocks::facts(self.kind.into()).is(Traits::HAZARD)
    }

    fn falls(&self) -> bool {
        blocks::facts(self.kind.into()).is(Traits::LOOSE)
    }

    /// The faces of its neighbours on which a click could make it, were those neighbours whole blocks.
    pub(crate) fn faces(&self) -> impl Iterator<Item = Direction> {
        FACES.into_iter().filter(|face| self.face.is_none_or(|only| only == *face) && self.takes_face(*face))
    }

    fn takes_face(&self, face: Direction) -> bool {
        let is_vertical = face.y() != 0;
        if let Some(axis) = self.property("axis") {
            return axis == if is_vertical { "y" } else { ["z", "x"][face.x().unsigned_abs() as usize] };
        }
        let facing = self.facing();
        let is_turned_right = match self.kind {
            BlockKind::Hopper | BlockKind::Cocoa => {
                facing.is_none_or(|facing| facing == if is_vertical { Direction::Down } else { face.opposite() })
            }
            _ => !self.points_from(face) || facing.is_none_or(|facing| facing == face),
        };
        let is_held_right = match (self.property("face"), self.property("hanging")) {
            (Some("floor"), _) | (_, Some("false")) => face == Direction::Up,
            (Some("ceiling"), _) | (_, Some("true")) => face == Direction::Down,
            (Some(_), _) => !is_vertical,
            _ if self.hangs_on_wall() => !is_vertical,
            _ if tags::CEILING_HANGING_SIGNS.contains(&self.kind) => face == Direction::Down,
            _ if self.stands_on_floor() || self.property("rotation").is_some() => face == Direction::Up,
            _ if self.is_torch() => face != Direction::Down,
            _ if self.is_halved() && is_vertical => self.is_top_half() == (face == Direction::Down),
            _ => true,
        };
        is_turned_right && is_held_right
    }

    pub(crate) fn has_support(&self, terrain: &Terrain) -> bool {
        self.faces().any(|face| self.may_lean(terrain, face))
    }

    /// Whether the neighbour that is there now offers this face.
    pub(crate) fn may_lean(&self, terrain: &Terrain, face: Direction) -> bool {
        let support = terrain.at(self.cell - face.normal());
        if support.is(Traits::REPLACEABLE | Traits::UNKNOWN) {
            return false;
        }
        if tags::CROPS.contains(&self.kind) {
            return support.is(Traits::FARMLAND);
        }
        if face.y() != 0 {
            // A click on the open side of a slab would double that slab.
            let open_side = if face == Direction::Up { "bottom" } else { "top" };
            return support.kind != self.kind
                || !tags::SLABS.contains(&self.kind)
                || support.property("type") != Some(open_side);
        }
        // A torch that can stand is not hung on the wall beside it.
        if self.is_torch() && !self.hangs_on_wall() && self.face.is_none() {
            return !terrain.is(self.cell.down(1), Traits::CUBE) && support.is(Traits::CUBE);
        }
        let spans_half = |part: &Aabb| if self.is_top_half() { part.max.y > 0.65 } else { part.min.y < 0.35 };
        !self.is_halved() || support.solids().iter().any(spans_half)
    }
}

/// Where to click.
impl Piece {
    /// Whether the act can be done from `feet`.
    pub(crate) fn is_workable(&self, act: Act, terrain: &Terrain, feet: Vec3, reach: f64) -> bool {
        if act != Act::Dig {
            return self.click_for(act, terrain, feet, reach).is_some();
        }
        !self.is_underfoot(feet)
            && terrain.aim(feet.up(EYE_HEIGHT), self.cell, reach).is_some()
            && !would_bury(terrain, self.cell, feet)
    }

    pub(crate) fn is_underfoot(&self, feet: Vec3) -> bool {
        let offset = self.cell.center() - feet;
        (-1.6..0.0).contains(&offset.y) && offset.x.abs() < 0.8 && offset.z.abs() < 0.8
    }

    pub(crate) fn click_for(&self, act: Act, terrain: &Terrain, feet: Vec3, reach: f64) -> Option<Hit> {
        let eye = feet.up(EYE_HEIGHT);
        let on = |face, suits: &dyn Fn(&Hit) -> bool| terrain.point_on_face(eye, (self.cell, face), reach, suits);
        match act {
            Act::Place if self.tool_family().is_some() => self.first_form().click(terrain, feet, reach),
            Act::Place => self.click(terrain, feet, reach),
            _ if self.cell.center().distance_to(eye) > reach + 0.9 => None,
            Act::Till => on(Direction::Up, &|_| true),
            // A trapdoor that swings must not catch the bot, or drop it.
            _ if is_in_the_way(self.cell, feet) || self.is_underfoot(feet) => None,
            Act::Stack if terrain.at(self.cell).property("type") == Some("top") => on(Direction::Down, &|_| true),
            Act::Stack => on(Direction::Up, &|_| true),
            Act::Switch | Act::Dig => terrain.aim(eye, self.cell, reach),
        }
    }

    /// The click that places it from `feet`, if there is one.
    pub(crate) fn click(&self, terrain: &Terrain, feet: Vec3, reach: f64) -> Option<Hit> {
        let eye = feet.up(EYE_HEIGHT);
        if self.cell.center().distance_to(eye) > reach + 0.9 {
            return None;
        }
        let has_room_above =
            || terrain.is(self.cell.up(1), Traits::REPLACEABLE) && !is_in_the_way(self.cell.up(1), feet);
        if (is_in_the_way(self.cell, feet) && self.hinders_a_body()) || (self.is_door() && !has_room_above()) {
            return None;
        }
        self.faces().filter(|face| self.may_lean(terrain, *face)).find_map(|face| {
            terrain.point_on_face(eye, (self.cell - face.normal(), face), reach, |hit| self.suits(terrain, hit, feet))
        })
    }

    /// Whether the click gives the wanted half, facing and hinge, by the game's rules.
    fn suits(&self, terrain: &Terrain, hit: &Hit, feet: Vec3) -> bool {
        let above_middle = hit.point.y - f64::from(self.cell.y) - 0.5;
        let into_half = if self.is_top_half() { above_middle } else { -above_middle };
        if hit.face.y() == 0 && into_half < CLEARLY_ASIDE && self.is_halved() {
            return false;
        }
        let look = hit.point - feet.up(EYE_HEIGHT);
        if let Some(rotation) = self.property("rotation") {
            return self.has_rotation(look, rotation);
        }
        let facing = self.facing();
        let look_matters = facing.is_some() || self.is_bed() || self.property("hinge").is_some();
        if !look_matters || self.points_from(hit.face) || matches!(self.kind, BlockKind::Hopper | BlockKind::Cocoa) {
            return true;
        }
        use BlockKind::{Barrel, Dispenser, Dropper, Observer, Piston, StickyPiston};
        let six_ways = matches!(self.kind, Piston | StickyPiston | Observer | Dispenser | Dropper | Barrel);
        let look = if six_ways { look } else { look.xz() };
        let ahead = Direction::nearest(look);
        let head = self.cell + ahead.normal();
        look.length() > 0.1
            && look.normalize().dot(ahead.normal_vec3()) > CLEARLY_AHEAD
            && facing.is_none_or(|facing| facing == self.facing_for(ahead))
            && (!self.is_bed() || (terrain.is(head, Traits::REPLACEABLE) && !is_in_the_way(head, feet)))
            && self.property("hinge").is_none_or(|hinge| self.hinge_for(terrain, ahead, hit.point) == Some(hinge))
    }

    fn facing_for(&self, ahead: Direction) -> Direction {
        use BlockKind::{Bell, CalibratedSculkSensor, DecoratedPot, Observer};
        let away = [&tags::STAIRS, &tags::DOORS, &tags::FENCE_GATES, &tags::BEDS, &tags::CAMPFIRES];
        let is_listed = matches!(self.kind, Observer | Bell | DecoratedPot | CalibratedSculkSensor);
        match self.kind {
            kind if tags::ANVIL.contains(&kind) => clockwise(ahead),
            kind if is_listed || has_any_tag(kind, &away) || self.is_switch() => ahead,
            _ => ahead.opposite(),
        }
    }

    /// Signs and banners turn to the builder in sixteenths of a circle, and heads count from the other side.
    fn has_rotation(&self, look: Vec3, wanted: &str) -> bool {
        let is_head = self.block.ends_with("_head") || self.block.ends_with("_skull");
        let yaw = (-look.x).atan2(look.z).to_degrees() + if is_head { 0.0 } else { 180.0 };
        let miss = (yaw / 22.5 - wanted.parse().unwrap_or(0.0) + 8.0).rem_euclid(16.0) - 8.0;
        miss.abs() < 0.4 && look.xz().length() > 0.3
    }

    /// A door hinges beside the fuller wall, or away from another door, or else on the side that was clicked.
    fn hinge_for(&self, terrain: &Terrain, ahead: Direction, point: Vec3) -> Option<&'static str> {
        let right = clockwise(ahead).normal();
        let cubes = |side: BlockPos| (0..2).filter(|up| terrain.is(side.up(*up), Traits::CUBE)).count();
        let has_door =
            |side: BlockPos| terrain.is(side, Traits::DOOR) && terrain.at(side).property("half") == Some("lower");
        let door_on_left = has_door(self.cell - right);
        let door_on_right = has_door(self.cell + right);
        if (door_on_left && !door_on_right) || cubes(self.cell + right) > cubes(self.cell - right) {
            return Some("right");
        }
        if (door_on_right && !door_on_left) || cubes(self.cell + right) < cubes(self.cell - right) {
            return Some("left");
        }
        let rightwards = (point - self.cell.center()).dot(right.to_vec3_floored());
        (rightwards.abs() > CLEARLY_ASIDE).then_some(if rightwards > 0.0 { "right" } else { "left" })
    }

    /// A chest joins its neighbour unless the builder sneaks, so it sneaks until the right neighbour stands.
    pub(crate) fn must_stay_apart(&self, terrain: &Terrain) -> bool {
        let Some(half) = self.property("type").filter(|_| states::is_chest(self.kind)) else { return false };
        let Some(right) = self.facing().map(clockwise) else { return half == "single" };
        let partner = self.cell + if half == "left" { right.normal() } else { right.opposite().normal() };
        half == "single" || terrain.at(partner).kind != self.kind
    }
}

fn is_in_the_way(cell: BlockPos, feet: Vec3) -> bool {
    let offset = cell.center_bottom() - feet;
    offset.x.abs() < 0.82 && offset.z.abs() < 0.82 && (-0.999..1.8).contains(&offset.y)
}
