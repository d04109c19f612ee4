//! The memory tools.

use std::{sync::Arc, time::Duration};

use echo_tools::{
    Call, Caller, Identity, Place, Places, Position, Reach, Role, Spec, Summary, Surface, Tool, ToolError, Words,
    World, did_you_mean, words,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Filter, Record, Scope, Table,
    changes::quoted,
    named::parsed,
    owner,
    record::{FACT_IMPORTANCE, tidy},
    rights,
    transfer::parse_time,
};

const MAX_RECALLED: usize = 50;
const MAX_LISTED: usize = 200;
const MAX_PLACE_NAME_CHARS: usize = 64;
const MAX_RADIUS: u32 = 256;
/// Leaves an owner time to answer.
const APPROVAL_DEADLINE: Duration = Duration::from_secs(180);

#[derive(Clone)]
struct Context {
    scope: Scope,
    world: Arc<dyn World>,
}

pub(crate) fn all(scope: Scope, world: Arc<dyn World>) -> Vec<Tool> {
    let context = Context { scope, world };
    let remember_spec = Spec::writing(
        "remember",
        "Store a lasting fact as a full sentence with names. To correct one, pass its id as replaces.",
    );
    let recall_spec = Spec::reading("recall", "Search facts, chat, places and skills. Guests' words need player.");
    let forget_spec = Spec::writing("forget", "Erase a memory for good, by its id from recall.");
    let save_spec = Spec::writing("save_place", "Name a place for go_to. Omit x, y, z for where you stand.");
    let protect_spec = Spec::writing("protect", "Never gather within radius blocks of a saved place. 0 lifts it.");
    let list_spec = Spec::reading("list_memories", "List memories, newest first, with how many there are in all.");
    vec![
        Tool::new(remember_spec.role(Role::Guest).harmless(), context.clone(), remember),
        Tool::new(recall_spec, context.clone(), recall),
        Tool::new(forget_spec.role(Role::Guest).destructive().deadline(APPROVAL_DEADLINE), context.clone(), forget),
        Tool::new(save_spec.deadline(APPROVAL_DEADLINE), context.clone(), save_place),
        Tool::new(protect_spec.deadline(APPROVAL_DEADLINE), context.clone(), protect),
        Tool::new(list_spec.only(&[Surface::Mcp]), context, list),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Remember {
    text: String,
    /// Only for the asker and owners
    private: Option<bool>,
    replaces: Option<String>,
}

async fn remember(Context { scope, world }: Context, call: Call, input: Remember) -> Result<Record, ToolError> {
    check_name_is_believed(&call)?;
    let mut audience = call.caller().audience();
    if input.private == Some(true) {
        audience.reach = Reach::Private;
    }
    let fact = Record {
        role: Some(call.caller().role),
        request: call.request().map(Into::into),
        importance: FACT_IMPORTANCE,
        // "This is our base" means little without it.
        position: world.snapshot().ok().map(|seen| seen.me.position),
        ..Record::new(Table::Facts, input.text)
    };
    let replaces = input.replaces.filter(|id| !id.trim().is_empty());
    let mut stored = scope.shared().remember(scope.own(fact, &audience), replaces, call.caller().clone()).await?;
    if call.caller().role == Role::Guest {
        // The bot may be standing in its owner's base.
        stored.position = None;
    }
    Ok(brief(stored))
}

fn check_name_is_believed(call: &Call) -> Result<(), ToolError> {
    if call.caller().identity == Identity::Doubted {
        return Err(ToolError::denied(words!("name-not-believed")));
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
struct Recall {
    query: String,
    limit: Option<usize>,
    table: Option<Table>,
    player: Option<String>,
    /// Date or age, e.g. 2d
    since: Option<String>,
    until: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Memories {
    memories: Vec<Record>,
}

async fn recall(Context { scope, .. }: Context, call: Call, input: Recall) -> Result<Memories, ToolError> {
    let time =
        |text| given(text).map(|text| parse_time(&text).map_err(|why| ToolError::invalid(why + "."))).transpose();
    let (since, until) = (time(input.since)?, time(input.until)?);
    let filter = Filter { table: input.table, player: given(input.player), since, until, ..Filter::default() };
    let caller = call.caller();
    let hears_guests = caller.role == Role::Guest || !call.is_chosen_by_model() || filter.player.is_some();
    let limit = input.limit.unwrap_or(5).min(MAX_RECALLED);
    let found = scope.search(caller, &input.query, filter, limit, hears_guests).await?;
    if found.iter().any(|record| rights::holds_guests_words(caller, record)) {
        call.quotes(Role::Guest);
    }
    Ok(Memories { memories: found.into_iter().map(|record| shown_to(caller, record)).collect() })
}

/// A public line's words are everyone's. Where the bot stood, and who was with it, are not.
fn shown_to(caller: &Caller, mut record: Record) -> Record {
    if record.table != Table::Places && !caller.may_read_parts(Reach::Trusted, None, record.bot()) {
        let is_trusted_author = caller.role > Role::Guest && caller.is(record.player.as_deref());
        if !is_trusted_author {
            record.position = None;
            record.present.clear();
        }
    }
    brief(record)
}

/// Models send an empty string for an argument that they do not need.
fn given(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A skill's code is long, and `show_skill` has it.
fn brief(record: Record) -> Record {
    Record { data: record.data.filter(|_| record.table != Table::Skills), request: None, ..record }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    table: Option<Table>,
    player: Option<String>,
    offset: Option<usize>,
    /// 20 by default, and 200 at most.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    memories: Vec<Record>,
    total: usize,
}

async fn list(Context { scope, .. }: Context, call: Call, input: List) -> Result<Listed, ToolError> {
    let filter = Filter { table: input.table, player: given(input.player), ..Filter::default() };
    let admits = scope.visible_to(call.caller(), filter);
    let (offset, limit) = (input.offset.unwrap_or(0), input.limit.unwrap_or(20).min(MAX_LISTED));
    let page = scope.shared().read(move |index| owner::page(index, offset, limit, admits)).await?;
    Ok(Listed {
        memories: page.records.into_iter().map(|row| shown_to(call.caller(), row)).collect(),
        total: page.total,
    })
}

#[derive(Deserialize, JsonSchema)]
struct Forget {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Erased {
    /// How many rows were erased: the memory, the earlier facts that it corrected, and the lines that it came from.
    forgotten: usize,
    summary: String,
}

async fn forget(Context { scope, .. }: Context, call: Call, input: Forget) -> Result<Erased, ToolError> {
    check_name_is_believed(&call)?;
    let (caller, world) = (call.caller().clone(), scope.world.clone());
    let find =
        move |index: &_| rights::find(index, &input.id, Some(&world), &caller).map(|row| Record::clone(&row.record));
    let record = scope.shared().read(find).await??;
    rights::check_may_change(call.caller(), &record)?;
    if record.is_protection() || !call.caller().is(record.player.as_deref()) {
        // The question may be asked in public.
        let what = if record.public { quoted(&record.text).into() } else { words!("the-memory", id = &record.id) };
        call.confirm(words!("act-forget", what = what)).await?;
    }
    let forgotten = scope.shared().forget(record.id, call.caller().clone()).await?.forgotten;
    Ok(Erased { forgotten, summary: "Forgotten.".into() })
}

#[derive(Deserialize, JsonSchema)]
struct SavePlace {
    name: String,
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    #[serde(flatten)]
    place: Place,
    summary: Summary,
}

async fn save_place(Context { scope, world }: Context, call: Call, input: SavePlace) -> Result<Saved, ToolError> {
    let name = tidy(&input.name).split_whitespace().collect::<Vec<_>>().join(" ");
    if !(1..=MAX_PLACE_NAME_CHARS).contains(&name.chars().count()) {
        return Err(ToolError::invalid(format!("Give the place a name of 1 to {MAX_PLACE_NAME_CHARS} characters.")));
    }
    let seen = world.snapshot();
    let position = match (input.x, input.y, input.z) {
        (Some(x), Some(y), Some(z)) => Position { x, y, z },
        (None, None, None) => seen.as_ref().map_err(|error| error.clone().and("Give x, y and z."))?.me.position,
        _ => return Err(ToolError::invalid("Give all of x, y and z, or none of them for where I stand.")),
    };
    let old_row = scope.place_to_replace(call.caller(), &name).await?;
    let old: Option<Place> = old_row.as_ref().map(parsed).transpose()?;
    let dimension = seen.map(|seen| seen.dimension).ok().or_else(|| Some(old.as_ref()?.dimension.clone()));
    let dimension = dimension.unwrap_or_else(|| "overworld".into());
    let mut place = Place { name, position, dimension, protected_radius: None, note: None };
    let audience = call.caller().audience();
    if let Some(old) = old {
        let has_moved = old.position.block() != position.block() || old.dimension != place.dimension;
        if has_moved && radius_of(&old) > 0 {
            confirm_less_protection(&call, words!("act-move-place", place = &old.name)).await?;
        }
        // A note from a whisper must not become known by being saved again aloud.
        let keeps_note = !has_moved && old_row.as_ref().is_some_and(|row| row.reach() <= audience.reach);
        place.protected_radius = old.protected_radius;
        place.note = old.note.filter(|_| keeps_note);
    }
    let record = scope.own(Record { request: call.request().map(Into::into), ..Record::of_place(&place) }, &audience);
    scope.save_named(record, move |row| old_row.as_ref().is_some_and(|old| old.id == row.id)).await?;
    Ok(Saved { summary: words!("place-saved", place = &place.name, at = position.block()).into(), place })
}

#[derive(Deserialize, JsonSchema)]
struct Protect {
    place: String,
    radius: u32,
}

#[derive(Serialize, JsonSchema)]
struct Protected {
    /// Left out where others would hear where it is.
    #[serde(flatten)]
    place: Option<Place>,
    summary: Summary,
}

async fn protect(Context { scope, .. }: Context, call: Call, input: Protect) -> Result<Protected, ToolError> {
    let Protect { place: name, radius } = input;
    if radius > MAX_RADIUS {
        return Err(ToolError::invalid(words!("radius-too-large", radius = radius, most = MAX_RADIUS)));
    }
    let Some(row) = scope.place_named(call.caller(), name.trim()).await? else {
        let places = scope.places_for(call.caller()).await?;
        let hint = did_you_mean(&name, places.iter().map(|place| &*place.name));
        return Err(ToolError::invalid(format!(
            "No place is named {}.{hint} Save it first with save_place.",
            quoted(&name)
        )));
    };
    let mut place: Place = parsed(&row)?;
    if radius < radius_of(&place) {
        confirm_less_protection(&call, words!("act-protect-less", place = &place.name)).await?;
    }
    place.protected_radius = Some(radius).filter(|radius| *radius > 0);
    let Record { text, data, .. } = Record::of_place(&place);
    let id = row.id.clone();
    let may_read = rights::may_see(call.caller(), &row);
    scope.save_named(Record { text, data, ..row }, move |old| old.id == id).await?;
    let summary = match radius {
        0 => words!("unprotected", place = &place.name),
        _ => words!("protected", radius = radius, place = &place.name),
    };
    Ok(Protected { place: may_read.then_some(place), summary: summary.into() })
}

fn radius_of(place: &Place) -> u32 {
    place.protected_radius.unwrap_or(0)
}

async fn confirm_less_protection(call: &Call, act: Words) -> Result<(), ToolError> {
    if call.caller().role < Role::Owner {
        return Err(ToolError::denied(words!("only-an-owner-may", act = act)));
    }
    call.confirm(act).await
}
