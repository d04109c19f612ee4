//! Finding, naming and listing the records of structures.

use std::hash::{Hash, Hasher};

use echo_tools::{Call, Caller, Channel, NoInput, Position, ToolError, did_you_mean, words};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Bot,
    body::{Avatar, Body, Outcome},
    rules::{
        blueprint::folder::is_same_name,
        placement::Piece,
        structure::{self, History, Patron, Structure, VERSION},
    },
    world::{bounds_of, point_out},
};

const LONGEST_NAME: usize = 40;
/// A call that chooses its own spot resumes an unfinished structure within this many blocks. Gathering may lead far.
const NEAR: f64 = 128.0;

/// Stands for a call's arguments, without keeping the words in them.
pub(super) fn digest(arguments: &impl Serialize) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    serde_json::to_string(arguments).unwrap_or_default().hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

pub(super) fn is_near(structure: &Structure, body: &Body) -> bool {
    structure.bounds().0.center().distance_to(body.me().position) < NEAR
}

async fn readable_by(avatar: &Avatar, caller: &Caller) -> Outcome<Vec<Structure>> {
    let mut structures = avatar.commons.workshop.structures().await?;
    structures.retain(|structure| caller.may_read(&structure.caller.audience()));
    Ok(structures)
}

/// The structures of this dimension that the caller may know of, the latest first. They may name aloud one that they
/// asked for in a whisper.
pub(super) async fn known_to(avatar: &Avatar, call: &Call) -> Outcome<Vec<Structure>> {
    let mut structures = readable_by(avatar, &call.caller().clone().on(Channel::Whisper)).await?;
    let dimension = avatar.online()?.dimension.clone();
    structures.retain(|structure| structure.dimension == dimension);
    Ok(structures)
}

pub(super) async fn known(body: &Body) -> Outcome<Vec<Structure>> {
    match body.call() {
        Some(call) => body.wait_on(known_to(body.avatar(), call)).await?,
        None => Ok(Vec::new()),
    }
}

/// By its name, or else the latest of that design. "The house" is the latest house, whatever its number.
pub(super) fn named<'a>(known: &'a [Structure], typed: &str) -> Outcome<&'a Structure> {
    let by_name = known.iter().find(|structure| is_same_name(&structure.name, typed));
    let is_of_that_kind = |structure: &&Structure| {
        is_same_name(&structure.design, typed)
            || structure.name.rsplit_once(' ').is_some_and(|(stem, _)| is_same_name(stem, typed))
    };
    let by_design = known.iter().find(is_of_that_kind);
    by_name.or(by_design).ok_or_else(|| {
        let missing = words!("no-such-structure", name = format!("{typed:.LONGEST_NAME$}"));
        ToolError::invalid(missing).and(did_you_mean(typed, known.iter().map(|structure| structure.name.as_str())))
    })
}

pub(super) fn latest(known: &[Structure]) -> Outcome<&Structure> {
    known.first().ok_or_else(|| ToolError::failed(words!("nothing-built")))
}

pub(super) async fn history_of(body: &Body, structure: &Structure) -> Outcome<History> {
    body.wait_on(body.avatar().commons.workshop.history(structure.id)).await?
}

pub(super) async fn pieces_of(body: &Body, structure: &Structure) -> Outcome<Vec<Piece>> {
    let history = history_of(body, structure).await?;
    body.think(move || history.standing().into_iter().map(|change| change.piece).collect()).await
}

/// Records a build before it starts. One that only mends a structure keeps that structure's record, and one that would
/// change nothing has none. `name` is the one asked for, with the design and the request's digest.
pub(super) async fn begin(
    body: &Body,
    known: &[Structure],
    (name, design, request): (Option<String>, String, String),
    pieces: &[Piece],
) -> Outcome<Option<Structure>> {
    let terrain = body.terrain();
    let wanted = pieces.to_vec();
    let changes = body.think(move || structure::changes(&wanted, &terrain)).await?;
    let (Some((low, high)), Some(call)) = (bounds_of(changes.iter().map(|change| change.piece.cell)), body.call())
    else {
        return Ok(None);
    };
    let holds_it = |structure: &&Structure| {
        let (from, to) = structure.bounds();
        structure.request == request && bounds_of([from, to, low, high].into_iter()) == Some((from, to))
    };
    if let Some(earlier) = known.iter().find(holds_it) {
        let standing: rustc_hash::FxHashMap<_, _> =
            pieces_of(body, earlier).await?.into_iter().map(|piece| (piece.cell, piece.kind)).collect();
        if changes.iter().all(|change| standing.get(&change.piece.cell) == Some(&change.piece.kind)) {
            return Ok(Some(earlier.clone()));
        }
    }
    let usual = if matches!(design.as_str(), "shapes" | "blocks") { "structure" } else { &design };
    let stem: String = name
        .as_deref()
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .unwrap_or(usual)
        .chars()
        .filter(|letter| !letter.is_control())
        .take(LONGEST_NAME)
        .collect();
    let mut numbered =
        (1..).map(|number| if number == 1 && stem != usual { stem.clone() } else { format!("{stem} {number}") });
    let name = numbered.find(|name| !known.iter().any(|other| is_same_name(&other.name, name))).unwrap_or_default();
    let mut structure = Structure {
        version: VERSION,
        id: 0,
        name,
        design,
        dimension: body.world().dimension.clone(),
        from: [0; 3],
        to: [0; 3],
        blocks: 0,
        finished: false,
        request,
        caller: Patron::new(call.caller(), &body.avatar().name),
    };
    super::store(body, &mut structure, History(vec![changes])).await?;
    Ok(Some(structure))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Listing {
    structures: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    name: String,
    design: String,
    dimension: String,
    from: Position,
    to: Position,
    blocks: u32,
    finished: bool,
}

pub(super) async fn list(bot: Bot, call: Call, _: NoInput) -> Outcome<Listing> {
    let listed = |structure: Structure| {
        // A name is its author's words.
        if !structure.name.starts_with(&structure.design) {
            call.quotes(structure.caller.role);
        }
        let (low, high) = structure.bounds();
        let Structure { name, design, dimension, blocks, finished, .. } = structure;
        Listed {
            name,
            design,
            dimension,
            from: point_out(low.to_vec3_floored()),
            to: point_out(high.to_vec3_floored()),
            blocks,
            finished,
        }
    };
    Ok(Listing { structures: readable_by(&bot.0.avatar, call.caller()).await?.into_iter().map(listed).collect() })
}
