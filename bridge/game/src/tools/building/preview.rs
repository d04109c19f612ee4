//! What a build would take and change, without doing it.

use azalea::{BlockPos, Vec3, block::BlockState, core::direction::Direction};
use echo_tools::{Call, Words, words};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Built, records,
    request::{Request, Situation},
};
use crate::{
    Bot,
    body::Outcome,
    data::Digging,
    rules::{
        blueprint::materials,
        gear,
        picture::Scene,
        placement::{Act, Piece, clockwise},
    },
    tasks::build::{settled, supply},
    tools::Counted,
    world::{bounds_of, point_out},
};

/// For each item placed and each block dug, with its share of the walking and climbing.
const TICKS_FOR_AN_ITEM: u32 = 9;
const TICKS_BETWEEN_DIGS: u32 = 10;

#[derive(Serialize, JsonSchema)]
pub(super) struct Preview {
    materials: Option<Vec<Material>>,
    /// The blocks that would be dug out.
    removes: Option<Vec<Counted>>,
    /// For the building alone, without any gathering.
    seconds: Option<u32>,
    png_base64: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Material {
    name: String,
    count: u32,
    have: u32,
    /// What `stand_ins` would use, since survival play does not yield it.
    #[serde(skip_serializing_if = "Option::is_none")]
    stand_in: Option<String>,
}

/// Looks down at one side, and at the one to its right.
pub(super) fn view_of(front: Direction) -> Vec3 {
    front.normal_vec3() * -1.0 + clockwise(front).normal_vec3() * 0.6 + Vec3::new(0.0, -0.65, 0.0)
}

pub(super) fn picture(pieces: &[Piece], front: Direction) -> Outcome<String> {
    let mut states = FxHashMap::default();
    let mut cells = FxHashMap::default();
    for piece in pieces.iter().filter(|piece| !piece.is_air()) {
        for half in [Some(piece.clone()), piece.by_product()].into_iter().flatten() {
            cells
                .insert(half.cell, *states.entry((half.kind, half.properties.clone())).or_insert_with(|| half.state()));
        }
    }
    let bounds = bounds_of(cells.keys().copied()).unwrap_or_default();
    let block_at = |cell: BlockPos| cells.get(&cell).copied().unwrap_or(BlockState::AIR);
    Scene::new(block_at, Vec::new()).model(bounds, view_of(front))
}

pub(super) async fn preview(bot: &Bot, call: &Call, request: Request) -> Outcome<Built> {
    let avatar = bot.0.avatar.clone();
    let situation = Situation::of(&avatar, call.caller().player.as_deref()).await?;
    if let Some(name) = request.name.as_ref().filter(|_| request.only_resumes()) {
        let id = records::named(&records::known_to(&avatar, call).await?, name)?.id;
        let history = avatar.commons.workshop.history(id).await?;
        let pieces = move || history.standing().into_iter().map(|change| change.piece).collect();
        return call.compute(move || describe(pieces(), &situation, true, Direction::South, Vec::new())).await?;
    }
    call.compute(move || {
        let plan = request.plan(&avatar, &situation)?;
        let pieces = settled(plan.blueprint.pieces(plan.has_place.then_some(&situation.terrain)), &situation.terrain);
        describe(pieces, &situation, plan.has_place, plan.front, plan.blueprint.remarks)
    })
    .await?
}

fn describe(
    pieces: Vec<Piece>,
    situation: &Situation,
    has_place: bool,
    front: Direction,
    remarks: Vec<Words>,
) -> Outcome<Built> {
    let Situation { inventory, is_creative, .. } = situation;
    let is_in_sight = has_place && pieces.iter().all(|piece| situation.terrain.state(piece.cell).is_some());
    let terrain = is_in_sight.then_some(&situation.terrain);
    let needs = supply::needs(pieces.iter(), terrain, inventory);
    let mut removes = supply::Needs::new();
    for (piece, terrain) in pieces.iter().filter_map(|piece| Some((piece, terrain?))) {
        if piece.next_act(terrain) == Some(Act::Dig) {
            *removes.entry(terrain.name(piece.cell)).or_default() += 1;
        }
    }
    let carried: Vec<_> = inventory.pockets().map(|(_, stack)| stack).collect();
    let dig_ticks = |name: &str| {
        let block = crate::data::block(name).filter(|_| !is_creative)?;
        gear::dig_ticks(block, gear::best_tool(block, &carried, true).as_ref(), Digging::default())
    };
    let digging: u64 = removes
        .iter()
        .map(|(name, count)| u64::from(*count) * u64::from(dig_ticks(name).unwrap_or(0) + TICKS_BETWEEN_DIGS))
        .sum();
    let items: u32 = needs.values().sum();
    let seconds = (u64::from(items * TICKS_FOR_AN_ITEM) + digging).div_ceil(20) as u32;
    let short = || needs.iter().filter(|(item, count)| !is_creative && inventory.count(&[item]) < **count);
    let lacking: u32 = short().map(|(item, count)| count - inventory.count(&[item])).sum();
    let mut summary = words!("would-take", items = items, lacking = lacking, minutes = seconds.div_ceil(60));
    summary = summary.and(match terrain {
        Some(_) => words!("would-remove", count = removes.values().sum::<u32>()),
        None => words!("site-not-seen"),
    });
    summary = remarks.into_iter().fold(summary.and(supply::stand_ins_for(short().map(|(item, _)| *item))), Words::and);
    let material = |(item, count): (&&str, &u32)| Material {
        name: item.to_string(),
        count: *count,
        have: inventory.count(&[item]),
        stand_in: materials::stand_in(item).filter(|_| !is_creative).map(Into::into),
    };
    let bounds = bounds_of(pieces.iter().map(|piece| piece.cell)).filter(|_| has_place);
    Ok(Built {
        from: bounds.map(|(low, _)| point_out(low.to_vec3_floored())),
        to: bounds.map(|(_, high)| point_out(high.to_vec3_floored())),
        preview: Some(Preview {
            materials: Some(needs.iter().map(material).collect()),
            removes: Some(removes.into_iter().map(|(name, count)| Counted { name: name.into(), count }).collect()),
            seconds: Some(seconds),
            png_base64: Some(picture(&pieces, front)?),
        }),
        ..Built::new(summary, 0, None)
    })
}
