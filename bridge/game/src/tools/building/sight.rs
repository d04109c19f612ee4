//! `survey` and `view`: the land in a few lines, and a picture.

use std::collections::BTreeMap;

use azalea::{BlockPos, Vec3, block::BlockState, core::direction::Direction};
use echo_tools::{Call, Position, Summary, ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    preview::{picture, view_of},
    records,
    request::{Request, Situation},
};
use crate::{
    Bot,
    body::{Outcome, unloaded},
    data::Category,
    rules::{
        blueprint::{
            corners,
            siting::{self, Onlooker},
        },
        picture::Scene,
    },
    tools::{At, within},
    world::{Entity, Grid, Traits, point_out, shown},
};

/// A survey has at most this many points on each side of its middle.
const POINTS_ASIDE: i32 = 4;
const PLOT_SIDE: i32 = 7;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Area {
    x: Option<f64>,
    z: Option<f64>,
    /// 8 unless given.
    radius: Option<i32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Survey {
    /// The first point of the first row, at the height that counts as 0.
    north_west: Position,
    /// Blocks between points.
    step: i32,
    /// The y of each top block, less that of north_west.
    heights: Vec<String>,
    /// A letter for each point. A capital has a tree on it.
    surfaces: Vec<String>,
    legend: BTreeMap<char, String>,
    /// The `at` of the best free plot of 7 by 7.
    #[serde(skip_serializing_if = "Option::is_none")]
    level_spot: Option<Position>,
}

pub(super) fn survey(bot: &Bot, area: Area) -> Outcome<Survey> {
    let radius = within("radius", area.radius.unwrap_or(8), 1, 64)?;
    let (terrain, here, people) = bot.online().map(|world| {
        let people: Vec<_> =
            world.entities.iter().filter(|entity| entity.username.is_some()).map(|entity| entity.position).collect();
        (world.terrain.clone(), world.me.position, people)
    })?;
    let middle = At { x: area.x.unwrap_or(here.x), y: here.y + 0.5, z: area.z.unwrap_or(here.z) }.cell()?;
    let level = siting::surface(&terrain, middle).ok_or_else(|| unloaded(middle))?.y;
    let step = (radius + POINTS_ASIDE - 1) / POINTS_ASIDE;
    let aside = radius / step;
    let north_west = middle.with_y(level) - BlockPos::new(aside * step, 0, aside * step);
    let mut survey = Survey {
        north_west: point_out(north_west.to_vec3_floored()),
        step,
        heights: Vec::new(),
        surfaces: Vec::new(),
        legend: BTreeMap::new(),
        level_spot: None,
    };
    for row in 0..=2 * aside {
        let points = (0..=2 * aside)
            .map(|column| siting::surface(&terrain, north_west + BlockPos::new(column * step, 1, row * step)));
        let points: Vec<_> = points.collect();
        let heights: Vec<_> =
            points.iter().map(|point| point.map_or("?".into(), |top| (top.y - level).to_string())).collect();
        survey.heights.push(heights.join(" "));
        let mut letter = |top: &siting::Surface| {
            let name = top.block.name();
            let mut choices = name.chars().filter(char::is_ascii_lowercase).chain('a'..='z');
            let letter = choices.find(|letter| survey.legend.get(letter).is_none_or(|other| other == name))?;
            survey.legend.insert(letter, name.into());
            Some(if top.is_wooded { letter.to_ascii_uppercase() } else { letter })
        };
        let letters = points.iter().map(|point| point.as_ref().and_then(&mut letter).unwrap_or('?')).collect();
        survey.surfaces.push(letters);
    }
    let onlooker = Onlooker { feet: middle.with_y(level + 1), looks: Direction::South };
    survey.level_spot = siting::choose(&terrain, [PLOT_SIDE, 1, PLOT_SIDE], &onlooker, &people, &[]).map(|spot| {
        let far = spot.origin + spot.turn.cell(BlockPos::new(PLOT_SIDE - 1, 0, PLOT_SIDE - 1));
        point_out(corners(spot.origin, far).0.to_vec3_floored())
    });
    Ok(survey)
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Compass {
    North,
    East,
    South,
    West,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Subject {
    towards: Option<At>,
    structure: Option<String>,
    design: Option<String>,
    schematic: Option<String>,
    /// The side of a building to look at.
    side: Option<Compass>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct View {
    summary: Summary,
    png_base64: String,
}

pub(super) async fn view(bot: Bot, call: Call, subject: Subject) -> Outcome<View> {
    let Subject { towards, structure, design, schematic, side } = subject;
    if [towards.is_some(), structure.is_some(), design.is_some(), schematic.is_some()]
        .iter()
        .filter(|is_given| **is_given)
        .count()
        > 1
    {
        return Err(ToolError::invalid("Give at most one of towards, structure, design and schematic."));
    }
    let side = side.map(|side| [Direction::North, Direction::East, Direction::South, Direction::West][side as usize]);
    let avatar = bot.0.avatar.clone();
    let (terrain, me, seen) = bot
        .online()
        .map(|world| (world.terrain.clone(), world.me, world.entities.iter().filter_map(figure).collect()))?;
    let of = |name: &str| words!("picture-of", name = name).into();
    if let Some(name) = design.clone().or(schematic.clone()) {
        let situation = Situation::of(&avatar, None).await?;
        let drawing = move || {
            let plan = Request::to_look_at(design, schematic).plan(&avatar, &situation)?;
            picture(&plan.blueprint.pieces(None), side.unwrap_or(plan.front))
        };
        return Ok(View { png_base64: call.compute(drawing).await??, summary: of(&name) });
    }
    let is_visible = bot.visibility(&terrain);
    let mut grid = Grid::new(terrain.clone());
    let block_at = move |cell: BlockPos| match grid.at(cell) {
        block if block.is(Traits::ORE) && !is_visible(cell) => {
            BlockState::from(azalea::registry::builtin::BlockKind::Stone)
        }
        block => block.state,
    };
    if let Some(name) = structure {
        let known = records::known_to(&avatar, &call).await?;
        let structure = records::named(&known, &name)?;
        let (low, high) = structure.bounds();
        if let Some(cell) = [low, high].into_iter().find(|cell| terrain.state(*cell).is_none()) {
            return Err(unloaded(cell));
        }
        let nearest =
            Direction::nearest((me.position - (low.center() + high.center()) * 0.5).xz() + Vec3::new(0.0, 0.0, 0.01));
        let bounds = (low - BlockPos::new(1, 1, 1), high + BlockPos::new(1, 0, 1));
        let drawing = move || Scene::new(block_at, Vec::new()).model(bounds, view_of(side.unwrap_or(nearest)));
        return Ok(View { png_base64: call.compute(drawing).await??, summary: of(&structure.name) });
    }
    let (yaw, pitch) = (f64::from(me.yaw).to_radians(), f64::from(me.pitch).to_radians());
    let own_look = Vec3::new(-yaw.sin() * pitch.cos(), -pitch.sin(), yaw.cos() * pitch.cos());
    let towards = towards.map(|point| point.point()).transpose()?.map(|point| point - me.eye());
    let forward = towards.filter(|way| way.length() > 0.01).unwrap_or(own_look);
    let facing = crate::rules::placement::compass(Direction::nearest(forward));
    let summary = words!("picture-from", at = shown(me.position), way = facing);
    let drawing = move || Scene::new(block_at, seen).seen_from(me.eye(), forward);
    Ok(View { png_base64: call.compute(drawing).await??, summary: summary.into() })
}

fn figure(entity: &Entity) -> Option<(azalea::core::aabb::Aabb, [u8; 3])> {
    let colour = match entity.category {
        Category::Player => [40, 220, 255],
        Category::Hostile => [255, 40, 40],
        Category::Animal | Category::Mob => [240, 232, 220],
        Category::Other => return None,
    };
    Some((entity.bounds(), colour))
}
