//! The arguments of `build`, and the pieces that they come to.

use std::collections::BTreeMap;

use azalea::{BlockPos, Vec3, core::direction::Direction};
use echo_tools::{ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    body::{Avatar, Outcome},
    rules::{
        blueprint::{
            Axis, Blueprint, Turn, corners,
            designs::{Design, Footing, Palette},
            materials, schematic,
            shapes::{self, Shape},
            siting::{self, Onlooker, Spot},
        },
        placement::Piece,
        property::Sanctuary,
    },
    tools::{At, blocks::Placement, within},
    world::{Inventory, Terrain},
};

const MOST_LISTED_BLOCKS: usize = 4096;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Request {
    pub(super) design: Option<String>,
    shapes: Option<Vec<Shape>>,
    pub(super) schematic: Option<String>,
    blocks: Option<Vec<Placement>>,
    pub(super) at: Option<At>,
    width: Option<i32>,
    height: Option<i32>,
    length: Option<i32>,
    material: Option<String>,
    /// Part or block: new material
    replace: Option<BTreeMap<String, String>>,
    /// Degrees clockwise
    rotate: Option<i32>,
    mirror: Option<Axis>,
    pub(super) name: Option<String>,
    // These do not change what is built, so they are no part of the digest by which a call is known again.
    #[serde(skip_serializing)]
    pub(super) preview: Option<bool>,
    #[serde(skip_serializing)]
    pub(super) supply: Option<bool>,
    #[serde(skip_serializing)]
    pub(super) team: Option<bool>,
    stand_ins: Option<bool>,
}

/// A request as blocks.
pub(super) struct Plan {
    pub(super) blueprint: Blueprint,
    /// A design's or a schematic's name, or else `shapes` or `blocks`.
    pub(super) design: String,
    /// False for a preview with no `at`, whose cells are counted from the origin.
    pub(super) has_place: bool,
    /// The side that is best looked at.
    pub(super) front: Direction,
}

/// What a plan depends on, besides the request.
pub(super) struct Situation {
    pub(super) terrain: Terrain,
    pub(super) inventory: Inventory,
    pub(super) is_creative: bool,
    /// Whoever asked, or the bot itself if they are not in sight.
    onlooker: Onlooker,
    people: Vec<Vec3>,
    sanctuaries: Vec<Sanctuary>,
}

impl Situation {
    pub(super) async fn of(avatar: &Avatar, asker: Option<&str>) -> Outcome<Self> {
        let sanctuaries = avatar.sanctuaries().await?.to_vec();
        let world = avatar.online()?;
        let asker = asker.and_then(|name| world.player(name));
        let (feet, yaw) = asker.map_or((world.me.position, world.me.yaw), |asker| (asker.position, asker.info().yaw));
        let (sine, cosine) = f64::from(yaw).to_radians().sin_cos();
        Ok(Self {
            terrain: world.terrain.clone(),
            inventory: world.inventory.clone(),
            is_creative: world.game_mode == azalea::core::game_type::GameMode::Creative,
            onlooker: Onlooker { feet: feet.up(0.5).into(), looks: Direction::nearest(Vec3::new(-sine, 0.0, cosine)) },
            people: world
                .entities
                .iter()
                .filter(|entity| entity.username.is_some())
                .map(|entity| entity.position)
                .collect(),
            sanctuaries,
        })
    }
}

impl Request {
    /// For a picture of a design or a schematic.
    pub(super) fn to_look_at(design: Option<String>, schematic: Option<String>) -> Self {
        Self { design, schematic, preview: Some(true), ..Self::default() }
    }

    fn sources(&self) -> usize {
        let given = [self.design.is_some(), self.shapes.is_some(), self.schematic.is_some(), self.blocks.is_some()];
        given.into_iter().filter(|is_given| *is_given).count()
    }

    /// Whether it names a structure to carry on with, and nothing more.
    pub(super) fn only_resumes(&self) -> bool {
        self.sources() == 0 && self.name.is_some()
    }

    pub(super) fn chooses_its_spot(&self) -> bool {
        self.at.is_none() && self.blocks.is_none()
    }

    fn turn(&self) -> Outcome<Turn> {
        let degrees = self.rotate.unwrap_or(0);
        if degrees % 90 != 0 {
            return Err(ToolError::invalid(format!("rotate must be 0, 90, 180 or 270, not {degrees}.")));
        }
        Ok(Turn { mirror: self.mirror, quarters: (degrees / 90).rem_euclid(4) as u8 })
    }

    /// It reads files, and may take a while.
    pub(super) fn plan(&self, avatar: &Avatar, situation: &Situation) -> Outcome<Plan> {
        if self.sources() != 1 {
            return Err(ToolError::invalid(
                "Give one of design, shapes, schematic and blocks, or a name alone to resume.",
            ));
        }
        let is_sized = self.width.or(self.height).or(self.length).is_some() || self.material.is_some();
        if is_sized && self.design.is_none() {
            return Err(ToolError::invalid(
                "width, height, length and material are for a design. To change blocks, use replace.",
            ));
        }
        let workshop = &avatar.commons.workshop;
        let at = self.at.as_ref().map(At::cell).transpose()?;
        let mut plan = match (&self.design, &self.schematic, &self.shapes) {
            (Some(name), ..) => self.designed(&Design::load(name, workshop.designs().as_ref())?, at, situation)?,
            (_, Some(name), _) => {
                let folder = workshop.schematics()?;
                let file = folder.find(name)?;
                let blueprint = schematic::read(&file.name, &folder.read(&file, schematic::MOST_BYTES)?)?;
                self.placed(blueprint, file.stem(), at, situation)?
            }
            (_, _, Some(shapes)) => self.drawn(shapes::draw(shapes, &situation.inventory)?, "shapes", at)?,
            _ if at.is_some() || self.rotate.is_some() || self.mirror.is_some() => {
                return Err(ToolError::invalid(
                    "blocks have their own coordinates, so they take no at, rotate or mirror.",
                ));
            }
            _ => self.drawn(self.listed(&situation.inventory)?, "blocks", Some(BlockPos::default()))?,
        };
        plan.blueprint.replace(self.replace.as_ref().unwrap_or(&BTreeMap::new()), &situation.inventory)?;
        if self.stand_ins == Some(true) {
            plan.blueprint.use_stand_ins();
        }
        Ok(plan)
    }

    fn listed(&self, inventory: &Inventory) -> Outcome<Blueprint> {
        let blocks = self.blocks.as_deref().unwrap_or_default();
        within("The number of blocks", blocks.len(), 1, MOST_LISTED_BLOCKS)?;
        let mut blueprint = Blueprint::default();
        let mut kinds = BTreeMap::new();
        // A later entry for the same place wins, so a door can be listed after its wall.
        let mut cells = rustc_hash::FxHashMap::default();
        for Placement { at, block } in blocks {
            if !kinds.contains_key(block) {
                kinds.insert(block, blueprint.kind(Piece::parse(BlockPos::default(), block, inventory)?));
            }
            cells.insert(at.cell()?, kinds[block]);
        }
        blueprint.cells = cells.into_iter().collect();
        Ok(blueprint)
    }

    /// Shapes turn about `at`.
    fn drawn(&self, mut blueprint: Blueprint, design: &str, at: Option<BlockPos>) -> Outcome<Plan> {
        if at.is_none() && self.preview != Some(true) {
            return Err(ToolError::invalid(
                "Give at: {x, y, z}, from which the shapes' corners count. survey finds a level spot.",
            ));
        }
        blueprint.turn(self.turn()?);
        blueprint.shift(at.unwrap_or_default());
        Ok(Plan { blueprint, design: design.into(), has_place: at.is_some(), front: Direction::South })
    }

    /// However a schematic is turned, `at` is its lowest corner.
    fn placed(
        &self,
        mut blueprint: Blueprint,
        name: &str,
        at: Option<BlockPos>,
        situation: &Situation,
    ) -> Outcome<Plan> {
        let turn = self.turn()?;
        let far = blueprint.extent - BlockPos::new(1, 1, 1);
        let (low, high) = corners(BlockPos::default(), turn.cell(far));
        let size = high - low + BlockPos::new(1, 1, 1);
        let corner = match at {
            None if self.preview == Some(true) => None,
            None => {
                // A square plot suits it whichever way the plot is turned.
                let side = size.x.max(size.z);
                let spot = choose([side, size.y, side], situation)?;
                Some(corners(spot.origin, spot.origin + spot.turn.cell(BlockPos::new(side - 1, 0, side - 1))).0)
            }
            at => at,
        };
        blueprint.turn(turn);
        blueprint.shift(corner.unwrap_or_default() - low);
        Ok(Plan { blueprint, design: name.into(), has_place: corner.is_some(), front: Direction::South })
    }

    fn designed(&self, design: &Design, at: Option<BlockPos>, situation: &Situation) -> Outcome<Plan> {
        let Situation { terrain, inventory, onlooker, .. } = situation;
        let mut size = design.sized([self.width, self.height, self.length])?;
        let turn = self.turn()?;
        let spot = match at {
            Some(at) => {
                let middle = at + BlockPos::new(size[0] / 2, 0, size[2] / 2);
                let facing = siting::facing(Direction::nearest((onlooker.feet - middle).xz().to_vec3_floored()));
                let turn = Turn { mirror: None, ..if self.rotate.is_some() { turn } else { facing } };
                let (low, _) = corners(BlockPos::default(), turn.cell(BlockPos::new(size[0] - 1, 0, size[2] - 1)));
                Ok(Spot { origin: at - low, turn })
            }
            None if self.rotate.is_some() => {
                return Err(ToolError::invalid("rotate needs at. Without it, the door faces whoever asked."));
            }
            None if design.ground == Footing::Span => siting::crossing(terrain, size[0], onlooker)
                .map(|(spot, length)| {
                    size[2] = self.length.unwrap_or(length);
                    spot
                })
                .ok_or_else(|| ToolError::failed(words!("no-gap-to-bridge"))),
            None => choose(size, situation),
        };
        // What a design takes and how it looks can be told even where there is no room for it.
        let spot = if self.preview == Some(true) { spot.ok() } else { Some(spot?) };
        let material = self.material.as_deref().map(|typed| materials::named(typed, inventory)).transpose()?;
        if let Some(loose) = material.as_ref().filter(|material| material.needs_lasting_support() || material.is_air())
        {
            return Err(ToolError::invalid(words!("no-building-material", block = loose.block)));
        }
        let wood = materials::wood_at_hand(inventory, terrain, onlooker.feet);
        let palette = Palette { wood, material, inventory, is_creative: situation.is_creative };
        let mut blueprint = design.draw(size, &palette)?;
        if self.mirror.is_some() {
            blueprint.turn(Turn { mirror: Some(Axis::X), quarters: 0 });
            blueprint.shift(BlockPos::new(size[0] - 1, 0, 0));
        }
        let mut front = Direction::North;
        if let Some(Spot { origin, turn }) = spot {
            front = turn.direction(front);
            blueprint.turn(turn);
            blueprint.shift(origin);
            let plot = (origin, origin + turn.cell(BlockPos::new(size[0] - 1, 0, size[2] - 1)));
            match design.ground {
                Footing::Foundation => blueprint.lay_foundation(
                    terrain,
                    plot,
                    Piece::parse(origin, &palette.block("{wood}_planks")?, inventory)?,
                ),
                Footing::Follow => blueprint.follow_ground(terrain, origin.y),
                Footing::Span => {}
            }
        }
        Ok(Plan { blueprint, design: design.name.clone(), has_place: spot.is_some(), front })
    }
}

fn choose(size: [i32; 3], situation: &Situation) -> Outcome<Spot> {
    let Situation { terrain, onlooker, people, sanctuaries, .. } = situation;
    siting::choose(terrain, size, onlooker, people, sanctuaries)
        .ok_or_else(|| ToolError::failed(words!("no-level-spot", width = size[0], length = size[2])))
}
