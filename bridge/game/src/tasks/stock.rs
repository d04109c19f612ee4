//! The chests that the bot knows: keeping their records true, fetching from them, and putting things away.

use azalea::BlockPos;
use chrono::{SubsecRound, Timelike, Utc};
use echo_tools::{Place, ToolError, Words, words};

use super::chest::{Amount, use_chest};
use crate::{
    body::{Body, Outcome},
    data::{self, Name, Stock},
    rules::{
        stock::{self, Chest, GONE},
        supplies,
    },
    world::{Stack, Terrain, Traits, kinds, point_out, shown},
};

/// A job walks no further than this to a chest.
const FETCHING_RANGE: f64 = 128.0;
/// Things are put away, and chests are sorted, within this range.
const ROOM_RADIUS: u32 = 16;
const MOST_CHESTS: usize = 32;

/// Which chests a job may take from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chests {
    /// Those that an owner has shared.
    Shared,
    /// Any that whoever asked may know of.
    Any,
}

/// Whether the land shows that the chest is no longer there.
pub(crate) fn is_gone(terrain: &Terrain, chest: &Chest) -> bool {
    let block = terrain.at(chest.cell);
    !block.is(Traits::UNKNOWN) && !kinds::is_container(block.kind)
}

/// The chests of this dimension that the job may take from, nearest first. It corrects the record of any that is gone.
pub(crate) async fn usable(body: &Body, which: Chests) -> Outcome<Vec<Chest>> {
    let here = body.me().position;
    let distance = |chest: &Chest| chest.cell.center().distance_to(here);
    let mut chests = Vec::new();
    for chest in body.known_places().await?.iter().filter_map(Chest::read) {
        if chest.dimension != body.world().dimension {
            continue;
        }
        if is_gone(&body.terrain(), &chest) {
            note_gone(body, chest.cell).await;
        } else if distance(&chest) <= FETCHING_RANGE && (chest.is_shared || which == Chests::Any) {
            chests.push(chest);
        }
    }
    chests.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    Ok(chests)
}

/// Takes up to `count` of the items from known chests, and returns how many it took.
pub(crate) async fn fetch(body: &Body, items: &[Name], count: u32, which: Chests) -> Outcome<u32> {
    let had = body.world().inventory.count_all(items);
    let taken = || body.world().inventory.count_all(items).saturating_sub(had);
    for chest in usable(body, which).await?.iter().filter(|chest| chest.count(items) > 0) {
        if taken() >= count {
            break;
        }
        // A chest that has less than its record says, or is out of reach, leaves the rest to the next.
        let _ = use_chest(body, chest.cell, &[], &[Amount::of(items, count - taken())]).await;
        body.check()?;
    }
    Ok(taken())
}

async fn place_of(body: &Body, cell: BlockPos) -> Option<Place> {
    let name = stock::place_name(cell);
    body.known_places().await.unwrap_or_default().into_iter().find(|place| place.name == name)
}

async fn save(body: &Body, cell: BlockPos, known: Option<Place>, note: String) -> Outcome {
    let Some(call) = body.call() else { return Ok(()) };
    let place = Place {
        name: stock::place_name(cell),
        position: point_out(cell.to_vec3_floored()),
        dimension: body.world().dimension.clone(),
        protected_radius: known.as_ref().and_then(|place| place.protected_radius),
        note: Some(note),
    };
    if known.as_ref() == Some(&place) {
        return Ok(());
    }
    let saved = body.avatar().places.save_place_for(call.caller(), place).await;
    saved.inspect_err(|error| tracing::warn!(kind = ?error.kind, "a chest's contents were not saved"))
}

/// The other half of a double chest, which holds the same things.
fn other_half(terrain: &Terrain, cell: BlockPos) -> Option<BlockPos> {
    let block = terrain.at(cell);
    let facing = crate::world::Side::ALL
        .into_iter()
        .find(|side| block.property("facing") == Some(&format!("{side:?}").to_lowercase()))?;
    match block.property("type")? {
        "left" => Some(cell + facing.clockwise().step()),
        "right" => Some(cell - facing.clockwise().step()),
        _ => None,
    }
}

/// The cell under which a chest is recorded. A double chest has one record, under the half that had one first.
async fn recorded_as(body: &Body, cell: BlockPos) -> (BlockPos, Option<Place>) {
    for half in [Some(cell), other_half(&body.terrain(), cell)].into_iter().flatten() {
        if let Some(place) = place_of(body, half).await.filter(|place| Chest::read(place).is_some()) {
            return (half, Some(place));
        }
    }
    (cell, place_of(body, cell).await)
}

pub(super) async fn note_contents(body: &Body, cell: BlockPos, items: &Stock) {
    let (cell, known) = recorded_as(body, cell).await;
    let dimension = body.world().dimension.clone();
    let is_shared = known.as_ref().and_then(Chest::read).is_some_and(|old| old.is_shared && old.dimension == dimension);
    let seen = Utc::now().trunc_subsecs(0).with_second(0);
    let chest = Chest { cell, dimension, items: items.clone(), seen, is_shared };
    // What was moved stays moved, so a record that could not be saved is only logged.
    let _ = save(body, cell, known, chest.note()).await;
}

pub(super) async fn note_gone(body: &Body, cell: BlockPos) {
    if let Some(known) = place_of(body, cell).await {
        let _ = save(body, cell, Some(known), GONE.into()).await;
    }
}

/// Looks in a chest, and lets any job take from it, or none.
pub(crate) async fn share(body: &Body, cell: BlockPos, is_shared: bool) -> Outcome {
    let (items, _) = use_chest(body, cell, &[], &[]).await?;
    let (cell, known) = recorded_as(body, cell).await;
    let seen = known.as_ref().and_then(Chest::read).and_then(|chest| chest.seen);
    let chest = Chest { cell, dimension: body.world().dimension.clone(), items, seen, is_shared };
    save(body, cell, known, chest.note()).await
}

/// The chests and barrels in the room, nearest first. A hopper or a dispenser is part of a machine.
pub(crate) fn in_room(body: &Body) -> Outcome<Vec<BlockPos>> {
    let terrain = body.terrain();
    let is_storage = crate::world::blocks::named(&["chest", "barrel"]);
    let is_first_half = |cell| terrain.at(cell).property("type") != Some("right");
    let found = terrain.find(body.me().cell(), ROOM_RADIUS, MOST_CHESTS, is_storage, is_first_half);
    if found.is_empty() {
        return Err(ToolError::failed(words!("no-chest-near", radius = ROOM_RADIUS)));
    }
    Ok(found)
}

/// Looks in each, and leaves out those that do not open.
pub(crate) async fn look_in(body: &Body, cells: &[BlockPos]) -> Outcome<Vec<Chest>> {
    let mut chests = Vec::new();
    let mut problem = None;
    for &cell in cells {
        match use_chest(body, cell, &[], &[]).await {
            Ok((items, _)) => {
                chests.push(Chest { cell, dimension: String::new(), items, seen: None, is_shared: false })
            }
            Err(error) => problem = Some(error),
        }
        body.check()?;
    }
    problem.filter(|_| chests.is_empty()).map_or(Ok(chests), Err)
}

/// Puts the items, or all but the bot's kit, where they belong. Returns what went where.
pub(crate) async fn put_away(body: &Body, items: Option<&[Name]>, into: Option<BlockPos>) -> Outcome<Words> {
    let carried = body.carried();
    let load = match items {
        Some(items) => Stack::total(carried.into_iter().filter(|stack| items.contains(&stack.name))),
        None => supplies::surplus(&carried),
    };
    if load.is_empty() {
        return Err(
            items.map_or_else(|| ToolError::failed(words!("nothing-to-put-away")), |items| body.lacking(items, 1))
        );
    }
    let mut chests = match into {
        Some(cell) => look_in(body, &[cell]).await?,
        None => chests_to_fill(body).await?,
    };
    let mut account = Words::default();
    let mut left = Stock::new();
    for (item, count) in &load {
        let Some(item) = data::item(item).map(|item| item.name) else { continue };
        let kept = body.count(&[item]).saturating_sub(*count);
        for cell in stock::homes_for(item, &chests) {
            let stored = store(body, cell, item, body.count(&[item]).saturating_sub(kept)).await?;
            if stored > 0 {
                let chest = chests.iter_mut().find(|chest| chest.cell == cell);
                chest.into_iter().for_each(|chest| *chest.items.entry(item.into()).or_default() += stored);
                account = account.and(words!("put-in-chest", stored = stored, item = item, at = shown(cell)));
            }
        }
        left.extend(
            Some(body.count(&[item]).saturating_sub(kept)).filter(|rest| *rest > 0).map(|rest| (item.into(), rest)),
        );
    }
    if left.is_empty() { Ok(account) } else { Err(ToolError::failed(account.and(no_room_for(&left)))) }
}

fn no_room_for(left: &Stock) -> Words {
    words!("no-room-in-chests", items = stock::listed(left))
}

/// Shared chests, else known ones, else the nearest: any other might be a stranger's.
async fn chests_to_fill(body: &Body) -> Outcome<Vec<Chest>> {
    for which in [Chests::Shared, Chests::Any] {
        let mut known = usable(body, which).await?;
        let Some(nearest) = known.first().map(|chest| chest.cell) else { continue };
        known.retain(|chest| chest.cell.distance_squared_to(nearest) <= ROOM_RADIUS.pow(2) as i32);
        return Ok(known);
    }
    look_in(body, &in_room(body)?[..1]).await
}

/// Returns how many went in. A full chest is no failure, but an owner's no is.
async fn store(body: &Body, cell: BlockPos, item: Name, count: u32) -> Outcome<u32> {
    let had = body.count(&[item]);
    if count > 0
        && let Err(error) = use_chest(body, cell, &[Amount::of(&[item], count)], &[]).await
        && (error.kind != echo_tools::ErrorKind::Failed || body.check().is_err())
    {
        return Err(error);
    }
    Ok(had.saturating_sub(body.count(&[item])))
}

/// Gathers each family of things in one chest. Returns how many items it moved, and among how many chests.
pub(crate) async fn sort(body: &Body) -> Outcome<(u32, usize)> {
    let chests = look_in(body, &in_room(body)?).await?;
    let before = body.world().inventory.stock();
    let extra = |item: Name| body.count(&[item]).saturating_sub(before.get(item).copied().unwrap_or(0));
    let homes = stock::sorted(&chests);
    let mut moved = 0;
    for (index, (item, home)) in homes.iter().enumerate() {
        let Some(item) = data::item(item).map(|item| item.name) else { continue };
        // It could not tell its own pickaxe or book from the one that it was moving.
        if body.carried().iter().any(|own| own.name == item && (own.variant != 0 || own.uses_left().is_some())) {
            continue;
        }
        // Else it would put on the armour, or eat the food, that it carries across the room.
        let _mid_carry = body.uninterrupted();
        body.progress(words!("sorting", item = item), index as u32, homes.len() as u32);
        for source in chests.iter().filter(|chest| chest.cell != *home && chest.count(&[item]) > 0) {
            let mut left = source.count(&[item]);
            while left > 0 {
                let _ = use_chest(body, source.cell, &[], &[Amount::of(&[item], left)]).await;
                let taken = extra(item);
                let carry = async {
                    let stored = store(body, *home, item, taken).await?;
                    // What does not fit goes back where it was.
                    store(body, source.cell, item, extra(item)).await.map(|_| stored)
                };
                let stranded = || no_room_for(&Stock::from([(item.into(), extra(item))]));
                let stored =
                    carry.await.map_err(|error| if extra(item) > 0 { error.and(stranded()) } else { error })?;
                if extra(item) > 0 {
                    return Err(ToolError::failed(stranded()));
                }
                if taken == 0 && body.world().inventory.empty_slots().next().is_none() {
                    return Err(ToolError::failed(words!("pockets-full")));
                }
                moved += stored;
                left = if stored < taken || taken == 0 { 0 } else { left.saturating_sub(taken) };
            }
        }
    }
    Ok((moved, chests.len()))
}
