//! Building, rebuilding and undoing, and looking at land and buildings.

mod changes;
mod files;
mod preview;
mod records;
mod request;
mod sight;
mod team;

use std::sync::Arc;

use echo_tools::{Call, Group, Position, Role, Spec, Summary, Tool, Words, words};
use request::{Request, Situation};
use schemars::JsonSchema;
use serde::Serialize;

use super::{acting, minutes};
use crate::{
    Bot,
    body::{Body, Outcome},
    rules::{
        placement::Piece,
        structure::{History, Structure},
    },
    tasks::build::{self, Materials},
    world::{point_out, shown},
};

const LONGEST_BUILD_MINUTES: u64 = 240;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let building = "Builds one of: a design (hut, house, tower, wall, bridge, pen, field, shelter; with no at, beside \
                    the speaker), shapes (corners count from at; air clears), a schematic, or blocks. supply fetches \
                    materials. preview only looks. Repeat to resume.";
    let rebuilding = "Changes a part (roof, walls, floor) or block of a structure that you built to another material. \
                      air takes that part down.";
    let undoing =
        "Takes back the latest change to a structure (the last, unless named), or with all: true the whole of it.";
    let flattening = "Levels the land between two corners, so that its top block is at y (default: its mean height).";
    let long = |name: &'static str, manual: &'static str| {
        Spec::acting(name, manual).deadline(minutes(LONGEST_BUILD_MINUTES)).destructive()
    };
    let saving =
        Spec::writing("save_schematic", "Saves a structure, or the blocks between two corners, as NAME.schem.");
    let viewing = "A picture from your eyes, looking towards a point if given, or of a structure, design or schematic.";
    let surveying =
        "Ground heights and surfaces around you or around x, z, in rows from north to south, and a level spot.";
    vec![
        Tool::new(long("build", building), bot.clone(), build_or_preview),
        acting(long("rebuild", rebuilding), bot, changes::rebuild),
        acting(long("undo", undoing), bot, changes::undo),
        acting(long("flatten", flattening), bot, changes::flatten),
        Tool::new(Spec::reading("structures", "What you have built, the latest first."), bot.clone(), records::list),
        Tool::new(
            Spec::reading("schematics", "The designs and schematic files that build can use.")
                .role(Role::Friend)
                .team_wide(),
            bot.clone(),
            files::list,
        ),
        Tool::new(saving.role(Role::Owner), bot.clone(), files::save),
        super::reading(Spec::reading("survey", surveying), bot, sight::survey),
        Tool::new(Spec::reading("view", viewing).role(Role::Friend).group(Group::LOOK), bot.clone(), sight::view),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Built {
    summary: Summary,
    /// How many blocks this call placed or cleared.
    placed: u32,
    /// The structure's name, for rebuild, undo and view.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Position>,
    #[serde(flatten)]
    preview: Option<preview::Preview>,
}

impl Built {
    fn new(summary: Words, placed: u32, structure: Option<&Structure>) -> Self {
        let bounds = structure.map(Structure::bounds);
        Self {
            summary: summary.into(),
            placed,
            name: structure.map(|structure| structure.name.clone()),
            from: bounds.map(|(low, _)| point_out(low.to_vec3_floored())),
            to: bounds.map(|(_, high)| point_out(high.to_vec3_floored())),
            preview: None,
        }
    }
}

async fn build_or_preview(bot: Bot, call: Call, request: Request) -> Outcome<Built> {
    match request.preview {
        Some(true) => preview::preview(&bot, &call, request).await,
        _ => bot.0.orders.run(call, async move |body| construct(body, request).await).await,
    }
}

async fn construct(body: &Body, request: Request) -> Outcome<Built> {
    body.require_building("build")?;
    let digest = records::digest(&request);
    let helpers = if request.team == Some(true) { team::idle_teammates(body) } else { Vec::new() };
    let known = records::known(body).await?;
    let is_near = |structure: &&Structure| !request.chooses_its_spot() || records::is_near(structure, body);
    let unfinished = match &request.name {
        Some(name) if request.only_resumes() => Some(records::named(&known, name)?),
        _ => known.iter().filter(is_near).find(|structure| !structure.finished && structure.request == digest),
    };
    let is_designed = request.design.is_some();
    let materials = match request.supply {
        Some(true) => Materials::Fetched,
        None if is_designed => Materials::Fetched,
        _ if request.team == Some(true) || request.only_resumes() => Materials::AsTheyCome,
        _ => Materials::Carried,
    };
    let mut remarks = Vec::new();
    let (structure, pieces) = match unfinished {
        Some(structure) => (Some(structure.clone()), records::pieces_of(body, structure).await?),
        None => {
            let name = request.name.clone();
            let (design, pieces);
            (design, pieces, remarks) = lay_out(body, request).await?;
            if materials != Materials::Fetched {
                build::check_materials(body, &pieces, |item| team::carried_by(&helpers, item))?;
            }
            build::ask_permission(body, &pieces).await?;
            (records::begin(body, &known, (name, design, digest), &pieces).await?, pieces)
        }
    };
    let total = pieces.len();
    let placed = match &structure {
        Some(structure) => raise(body, structure, pieces, (materials, helpers)).await?,
        None => build::build_from(body, pieces, materials).await?,
    };
    let mut summary = words!("all-are-right", placed = placed, total = total);
    if let Some(structure) = &structure {
        let (low, high) = structure.bounds();
        summary = summary.and(words!("it-stands", name = &structure.name, from = shown(low), to = shown(high)));
    }
    Ok(Built::new(remarks.into_iter().fold(summary, Words::and), placed, structure.as_ref()))
}

/// The name of what is asked for, its pieces, and remarks on them. A site out of sight is walked to first.
async fn lay_out(body: &Body, request: Request) -> Outcome<(String, Vec<Piece>, Vec<Words>)> {
    let request = Arc::new(request);
    let mut has_walked = false;
    loop {
        let situation = body.wait_on(Situation::of(body.avatar(), body.asker())).await??;
        let avatar = body.avatar().clone();
        let request = request.clone();
        let planning = move || {
            let plan = request.plan(&avatar, &situation)?;
            let pieces = build::settled(plan.blueprint.pieces(Some(&situation.terrain)), &situation.terrain);
            let is_seen = pieces.iter().all(|piece| situation.terrain.state(piece.cell).is_some());
            Outcome::Ok((plan.design, pieces, plan.blueprint.remarks, is_seen))
        };
        let (design, pieces, remarks, is_seen) = body.think(planning).await??;
        if is_seen || std::mem::replace(&mut has_walked, true) {
            return Ok((design, pieces, remarks));
        }
        build::bring_into_sight(body, &pieces).await?;
    }
}

/// Builds the pieces of a recorded structure, with any helpers, and marks it finished.
async fn raise(
    body: &Body,
    structure: &Structure,
    pieces: Vec<Piece>,
    (materials, helpers): (Materials, Vec<Arc<crate::body::Avatar>>),
) -> Outcome<u32> {
    let placed = team::together(body, &helpers, structure, pieces, materials).await?;
    body.wait_on(body.avatar().commons.workshop.mark(structure.id, true)).await??;
    Ok(placed)
}

/// Stores a structure with its history, as the latest.
async fn store(body: &Body, structure: &mut Structure, history: History) -> Outcome {
    body.wait_on(body.avatar().commons.workshop.save(structure, &Arc::new(history))).await?
}
