//! What is in the chests, and keeping them in order.

use echo_tools::{Call, NoInput, Role, Spec, Summary, Tool, Words, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Counted, Done, MaybeAt, acting, done, minutes};
use crate::{
    Bot,
    body::{Body, Outcome},
    data,
    rules::stock::{Chest, listed},
    tasks::stock,
    world::{cell_out, shown},
};

/// The summary names this many chests. The list has them all.
const MOST_TOLD: usize = 5;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let recalling = "Which known chests hold an item, or what they all hold, as last seen. Walks nowhere.";
    let putting = "Puts an item, or all but tools, armour and some food, into the chests where such things are kept.";
    let sharing = "Lets every job take what it needs from this chest. shared: false ends that.";
    let sorting = "Sorts the chests within 16 blocks, so that like things are together.";
    vec![
        Tool::new(Spec::reading("stock", recalling).role(Role::Friend), bot.clone(), what_is_where),
        acting(Spec::acting("put_away", putting).deadline(minutes(10)), bot, put_away),
        acting(
            Spec::acting("check_chests", "Looks in every chest within 16 blocks, for stock.")
                .role(Role::Owner)
                .deadline(minutes(10)),
            bot,
            check,
        ),
        acting(Spec::acting("share_chest", sharing).role(Role::Owner), bot, share),
        acting(Spec::acting("sort_chests", sorting).role(Role::Owner).deadline(minutes(30)), bot, sort),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    item: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Stores {
    summary: Summary,
    /// Nearest first.
    chests: Vec<Store>,
}

#[derive(Serialize, JsonSchema)]
struct Store {
    position: echo_tools::BlockPos,
    dimension: String,
    /// When the bot last looked inside, in RFC 3339.
    seen: Option<String>,
    /// Every job may take from it.
    shared: bool,
    items: Vec<Counted>,
}

/// A metal's name means it in any form.
fn forms(typed: &str) -> Outcome<Vec<data::Name>> {
    let mut items = data::resolve_item(typed)?;
    if let [item] = items[..]
        && let Some(metal) = item.strip_suffix("_ingot").filter(|_| !typed.to_lowercase().contains("ingot"))
    {
        let others =
            [format!("raw_{metal}"), format!("{metal}_block"), format!("{metal}_nugget"), format!("{metal}_ore")];
        items.extend(others.iter().filter_map(|name| Some(data::item(name)?.name)));
    }
    Ok(items)
}

async fn what_is_where(bot: Bot, call: Call, Question { item }: Question) -> Outcome<Stores> {
    let wanted = item.filter(|name| !name.trim().is_empty()).map(|name| forms(&name)).transpose()?;
    let places = bot.0.avatar.places.places_for(call.caller()).await?;
    let mut chests: Vec<_> = places.iter().filter_map(Chest::read).collect();
    let world = bot.world();
    chests.retain(|chest| chest.dimension != world.dimension || !stock::is_gone(&world.terrain, chest));
    chests.sort_by_key(|chest| {
        (chest.dimension != world.dimension, chest.cell.center().distance_to(world.me.position) as u64)
    });
    if let Some(wanted) = &wanted {
        chests.iter_mut().for_each(|chest| chest.items.retain(|item, _| wanted.contains(&item.as_str())));
        chests.retain(|chest| !chest.items.is_empty());
    }
    let told = |chest: &Chest| words!("chest-had", at = shown(chest.cell), items = listed(&chest.items));
    let mut summary = chests.iter().take(MOST_TOLD).map(told).fold(Words::default(), Words::and);
    if chests.len() > MOST_TOLD {
        summary = summary.and(words!("more-chests", count = chests.len() - MOST_TOLD));
    } else if chests.is_empty() {
        summary = match &wanted {
            Some(wanted) => words!("in-no-chest", item = data::label(&wanted[..1])),
            None => words!("no-chest-known"),
        };
    }
    let stores = chests.into_iter().map(|chest| Store {
        position: cell_out(chest.cell),
        dimension: chest.dimension,
        seen: chest.seen.map(|time| time.to_rfc3339()),
        shared: chest.is_shared,
        items: chest.items.into_iter().map(|(name, count)| Counted { name, count }).collect(),
    });
    Ok(Stores { summary: summary.into(), chests: stores.collect() })
}

#[derive(Deserialize, JsonSchema)]
struct Load {
    item: Option<String>,
    #[serde(flatten)]
    chest: MaybeAt,
}

async fn put_away(body: &Body, Load { item, chest }: Load) -> Outcome<Done> {
    let is_all = |name: &String| matches!(name.trim().to_lowercase().as_str(), "" | "all" | "everything");
    let items = item.filter(|name| !is_all(name)).map(|name| data::resolve_item(&name)).transpose()?;
    done(stock::put_away(body, items.as_deref(), chest.cell()?).await?)
}

async fn check(body: &Body, _: NoInput) -> Outcome<Done> {
    let cells = stock::in_room(body)?;
    let opened = stock::look_in(body, &cells).await?.len();
    done(words!("checked-chests", opened = opened, count = cells.len()))
}

#[derive(Deserialize, JsonSchema)]
struct Sharing {
    #[serde(flatten)]
    at: At,
    shared: Option<bool>,
}

async fn share(body: &Body, Sharing { at, shared }: Sharing) -> Outcome<Done> {
    let is_shared = shared.unwrap_or(true);
    stock::share(body, at.cell()?, is_shared).await?;
    let at = shown(at.cell()?);
    done(if is_shared { words!("chest-shared", at = at) } else { words!("chest-unshared", at = at) })
}

async fn sort(body: &Body, _: NoInput) -> Outcome<Done> {
    let (moved, count) = stock::sort(body).await?;
    done(words!("sorted-chests", count = count, moved = moved))
}
