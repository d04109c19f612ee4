//! `rebuild`, `undo` and `flatten`.

use azalea::BlockPos;
use echo_tools::{ToolError, Words, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, raise, records, store};
use crate::{
    body::{Body, Outcome},
    rules::{
        blueprint::{corners, folder::is_same_name, materials, siting},
        placement::Piece,
        structure::{self, Change, History, Structure},
    },
    tasks::build::{self, Materials, undo::Undone},
    tools::{At, Done, done, within},
    world::{bounds_of, shown},
};

const WIDEST_FLATTENED: i32 = 128;
/// A part that no structure was named for is looked for in so many of the latest.
const SEARCHED_FOR_A_PART: usize = 16;

/// The structure that is meant, and its history. A word that names none may be a part, as in "the roof".
async fn find(body: &Body, name: Option<&str>, part: Option<&str>) -> Outcome<(Structure, History, Option<String>)> {
    let known = records::known(body).await?;
    let named = name.map(|name| records::named(&known, name));
    let part = match (&named, part) {
        (Some(Ok(structure)), _) => {
            return Ok(((*structure).clone(), records::history_of(body, structure).await?, part.map(Into::into)));
        }
        (Some(Err(error)), Some(_)) => return Err(error.clone()),
        (_, part) => part.or(name),
    };
    // "The wall" is a structure of its own, and never the walls of a house.
    let is_meant = |piece: &Piece, word: &str| match name {
        Some(_) => piece.part.as_deref().is_some_and(|part| is_same_name(part, word)),
        None => materials::is_named_by(piece, word),
    };
    for structure in known.iter().take(SEARCHED_FOR_A_PART) {
        let history = records::history_of(body, structure).await?;
        if part.is_none_or(|part| history.0.iter().flatten().any(|change| is_meant(&change.piece, part))) {
            return Ok((structure.clone(), history, part.map(Into::into)));
        }
    }
    let structure = named.unwrap_or_else(|| records::latest(&known))?;
    Ok((structure.clone(), records::history_of(body, structure).await?, part.map(Into::into)))
}

/// The changes that a part names, and the pieces of the rest.
fn split(changes: Vec<Change>, part: Option<&str>) -> Outcome<(Vec<Change>, Vec<Piece>)> {
    let is_meant = |change: &Change| part.is_none_or(|part| materials::is_named_by(&change.piece, part));
    let (meant, rest): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_meant);
    let rest: Vec<_> = rest.into_iter().map(|change| change.piece).collect();
    match part {
        Some(part) if meant.is_empty() => Err(materials::no_such_part(part, rest.iter())),
        _ => Ok((meant, rest)),
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Rebuilding {
    name: Option<String>,
    part: Option<String>,
    material: String,
    supply: Option<bool>,
}

pub(super) async fn rebuild(body: &Body, order: Rebuilding) -> Outcome<Built> {
    body.require_building("build")?;
    let material = materials::named(&order.material, &body.world().inventory)?;
    let (mut structure, mut history, part) = find(body, order.name.as_deref(), order.part.as_deref()).await?;
    let request = records::digest(&order);
    let is_resumed = !structure.finished && structure.request == request;
    let (meant, mut rest) = split(history.standing(), part.as_deref().filter(|_| !is_resumed))?;
    let mut pieces: Vec<_> = meant.into_iter().map(|change| change.piece).collect();
    build::bring_into_sight(body, &pieces).await?;
    let terrain = body.terrain();
    let materials = if order.supply == Some(false) { Materials::Carried } else { Materials::Fetched };
    if !is_resumed {
        // With no part named, windows, lights and furniture stay as they are.
        let is_fabric = |piece: &Piece| {
            part.is_some()
                || material.is_air()
                || !(piece.needs_lasting_support()
                    || piece.block.contains("glass")
                    || crate::world::blocks::facts(piece.state()).is(crate::world::Traits::INTERACTIVE))
        };
        rest.extend(pieces.extract_if(.., |piece| piece.is_air() || !is_fabric(piece)));
        pieces.retain(|piece| build::undo::is_as_built(piece, &terrain) || !structure.finished);
        let mut restyled = Vec::new();
        for piece in pieces {
            if !build::undo::is_in_use(body, piece.cell).await? {
                restyled.push(materials::restyle(&piece, &material));
            }
        }
        pieces = restyled;
        let changes = structure::changes(&pieces, &terrain);
        if changes.is_empty() {
            return Ok(Built::new(words!("already-of-that", material = material.block), 0, Some(&structure)));
        }
        if materials == Materials::Carried {
            build::check_materials(body, &pieces, |_| 0)?;
        }
        build::ask_permission(body, &pieces).await?;
        history.0.push(changes);
        structure = Structure { finished: false, request, ..structure };
        store(body, &mut structure, history).await?;
        // A torch drops when its wall is dug, and goes back on the new one.
        pieces.extend(
            rest.into_iter()
                .filter(|piece| !material.is_air() && piece.needs_lasting_support() && piece.is_done(&terrain)),
        );
    }
    let placed = raise(body, &structure, pieces, (materials, Vec::new())).await?;
    let summary = words!("rebuilt", placed = placed, name = &structure.name);
    Ok(Built::new(summary, placed, Some(&structure)))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Undoing {
    name: Option<String>,
    all: Option<bool>,
}

pub(super) async fn undo(body: &Body, order: Undoing) -> Outcome<Done> {
    body.require_building("build")?;
    let (mut structure, mut history, part) = find(body, order.name.as_deref(), None).await?;
    if let Some(call) = body.call().filter(|_| order.name.is_none()) {
        // After a pause, another structure may be the last.
        call.leaves("name", structure.name.clone());
    }
    let (changes, staying) = if order.all == Some(true) || part.is_some() {
        let (changes, staying) = split(history.standing(), part.as_deref())?;
        let cells: rustc_hash::FxHashSet<_> = changes.iter().map(|change| change.piece.cell).collect();
        history.0.iter_mut().for_each(|step| step.retain(|change| !cells.contains(&change.piece.cell)));
        (changes, staying)
    } else {
        let changes = history.0.pop().unwrap_or_default();
        (changes, history.standing().into_iter().map(|change| change.piece).collect())
    };
    body.wait_on(body.avatar().commons.workshop.mark(structure.id, false)).await??;
    let Undone { removed, restored, kept, lacking } =
        build::undo::undo(body, &changes, &staying, !structure.finished).await?;
    let mut summary = words!("undone", removed = removed, name = &structure.name, restored = restored);
    if kept > 0 {
        summary = summary.and(words!("left-as-changed", count = kept));
    }
    if !lacking.is_empty() {
        let amounts = lacking.iter().map(|(item, count)| crate::data::amount(*count, &[item]));
        return Err(ToolError::failed(summary).and(words!("lack-to-restore", items = Words::list(amounts))));
    }
    history.0.retain(|step| !step.is_empty());
    if history.0.is_empty() {
        body.wait_on(body.avatar().commons.workshop.forget(structure.id)).await??;
    } else {
        structure = Structure { finished: true, request: String::new(), ..structure };
        store(body, &mut structure, history).await?;
    }
    done(summary)
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Flattening {
    from: Column,
    to: Column,
    y: Option<i32>,
    /// dirt unless given.
    fill: Option<String>,
}

/// A y is taken as a hint of where the ground is.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Column {
    x: f64,
    y: Option<f64>,
    z: f64,
}

pub(super) async fn flatten(body: &Body, order: Flattening) -> Outcome<Built> {
    body.require_building("build")?;
    let here = body.me().position;
    let cell = |column: &Column| At { x: column.x, y: column.y.unwrap_or(here.y), z: column.z }.cell();
    let (low, high) = corners(cell(&order.from)?, cell(&order.to)?);
    within("The longer side", (high.x - low.x).max(high.z - low.z) + 1, 1, WIDEST_FLATTENED)?;
    let fill = Piece::parse(low, order.fill.as_deref().unwrap_or("dirt"), &body.world().inventory)?;
    build::bring_into_sight(body, &[fill.at(low), fill.at(high)]).await?;
    let terrain = body.terrain();
    let heights = terrain.heights();
    let y = order.y.or_else(|| siting::middle_height(&terrain, low, high)).unwrap_or(low.y);
    within("y", y, heights.start, heights.end - 1)?;
    if let Some(call) = body.call() {
        // The mean height changes as the work goes on.
        call.leaves("y", y);
    }
    let (pieces, spared) = body.think(move || siting::levelling(&terrain, low.with_y(y), high, &fill)).await?;
    let request = records::digest(&(low.x, low.z, high.x, high.z, y));
    build::ask_permission(body, &pieces).await?;
    let known = records::known(body).await?;
    let structure = records::begin(body, &known, (None, "flatten".into(), request), &pieces).await?;
    let placed = match &structure {
        Some(structure) => raise(body, structure, pieces, (Materials::Fetched, Vec::new())).await?,
        None => 0,
    };
    let (from, to): (BlockPos, BlockPos) = bounds_of([low.with_y(y), high.with_y(y)].into_iter()).unwrap_or_default();
    let mut summary = words!("flattened", from = shown(from), to = shown(to), placed = placed);
    if spared > 0 {
        summary = summary.and(words!("columns-spared", count = spared));
    }
    Ok(Built::new(summary, placed, structure.as_ref()))
}
