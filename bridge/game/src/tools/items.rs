//! Holding, eating, handing over and storing.

use azalea::entity::{LookDirection, view_vector};
use echo_tools::{Group, Spec, Summary, Tool, ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Counted, Done, acting, count_of, done, find_player, within};
use crate::{
    Bot,
    body::{Body, Outcome, Recipient},
    data::{self, Name},
    rules::{gear::Wear, supplies::best_food},
    tasks::{self, chest::Amount},
};

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let storing = "Opens a chest or barrel, puts in and takes out, and returns what it holds. No count means all.";
    vec![
        acting(Spec::acting("equip", "Holds an item, or wears it if it is armour."), bot, equip),
        acting(Spec::acting("unequip", "Takes off worn armour or an off-hand item. No item means all."), bot, unequip),
        acting(Spec::acting("eat", "Eats the item, or the best food carried."), bot, eat),
        acting(
            Spec::acting("give", "Walks to a player and hands over carried items. No count means all.")
                .errand()
                .group(Group::CORE),
            bot,
            give,
        ),
        acting(Spec::acting("drop", "Throws items on the ground. No count means all.").destructive(), bot, discard),
        acting(Spec::acting("chest", storing), bot, chest),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    item: String,
    /// Words of its name or enchantments, to pick one of several.
    with: Option<String>,
}

async fn equip(body: &Body, Item { item, with }: Item) -> Outcome<Done> {
    body.single_out(with.as_deref());
    let mut items = data::resolve_item(&item)?;
    // Of a group such as `pickaxe`, the one that lasts longest is the best.
    let carried =
        items.iter().copied().filter(|name| body.world().inventory.stacks().any(|(_, stack)| stack.name == *name));
    if let Some(best) = carried.max_by_key(|name| data::item(name).and_then(|item| item.durability)) {
        items = vec![best];
    }
    let wear = Wear::usual(items[0]);
    let name = body.equip(&items, wear).await?;
    done(if matches!(wear, Wear::Hand | Wear::OffHand) {
        words!("holding", item = name)
    } else {
        words!("wearing", item = name)
    })
}

#[derive(Deserialize, JsonSchema)]
struct AnyItem {
    item: Option<String>,
}

async fn unequip(body: &Body, AnyItem { item }: AnyItem) -> Outcome<Done> {
    let is_all = |name: &String| matches!(name.trim().to_lowercase().as_str(), "" | "all" | "armour" | "armor");
    let items = item.filter(|name| !is_all(name)).map(|name| data::resolve_item(&name)).transpose()?;
    let taken_off = body.take_off(|stack| items.as_ref().is_none_or(|items| items.contains(&stack.name))).await?;
    if taken_off.is_empty() {
        let not_that = |items: Vec<Name>| words!("not-wearing", item = data::label(&items));
        return Err(ToolError::failed(items.map_or_else(|| words!("wearing-nothing"), not_that)));
    }
    done(words!("took-off", items = taken_off.join(", ")))
}

async fn eat(body: &Body, AnyItem { item }: AnyItem) -> Outcome<Done> {
    let mut foods = match item.filter(|name| !name.trim().is_empty()) {
        Some(name) => data::resolve_item(&name)?,
        None => {
            vec![best_food(&body.carried(), body.me().food).ok_or_else(|| ToolError::failed(words!("no-safe-food")))?]
        }
    };
    let label = data::label(&foods);
    let is_drink = |name: &str| matches!(name, "potion" | "milk_bucket" | "honey_bottle");
    foods.retain(|name| is_drink(name) || data::item(name).is_some_and(|item| item.food.is_some()));
    if foods.is_empty() {
        return Err(ToolError::failed(words!("not-food", item = label)));
    }
    if body.me().food >= 20
        && !foods.iter().all(|name| is_drink(name) || name.ends_with("golden_apple") || *name == "chorus_fruit")
    {
        return Err(ToolError::failed(words!("too-full")));
    }
    let food = body.resuming(async || body.eat(&foods).await).await?;
    done(words!("ate", item = food, food = body.me().food))
}

#[derive(Deserialize, JsonSchema)]
struct Portion {
    item: String,
    count: Option<u32>,
    /// Words of its name, enchantments or potion, to pick one of several.
    with: Option<String>,
}

impl Portion {
    fn resolve(&self) -> Outcome<Amount> {
        let count = self.count.map(|count| count_of(Some(count))).transpose()?;
        Ok(Amount { items: data::resolve_item(&self.item)?, count, with: self.with.clone() })
    }

    /// Fails unless that many are carried or worn. "All" leaves what is worn, unless there is no other.
    async fn carried(&self, body: &Body) -> Outcome<(Vec<Name>, u32)> {
        let Amount { items, count, with } = self.resolve()?;
        body.single_out(with.as_deref());
        if with.is_some_and(|words| !words.trim().is_empty()) {
            let fitting: u32 = body.meant(&items).iter().map(|(_, stack)| stack.count).sum();
            let count = count.unwrap_or(fitting.max(1));
            if fitting < count {
                return Err(ToolError::failed(words!("none-that-fits", item = data::label(&items))));
            }
            return Ok((items, count));
        }
        let count = count.unwrap_or(body.count(&items)).max(1);
        let missing = count.saturating_sub(body.world().inventory.count_all(&items));
        if missing > 0 && body.is_creative() {
            body.take_from_creative(items[0], missing).await?;
        } else if missing > 0 {
            return Err(body.lacking(&items, count));
        }
        Ok((items, count))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Gift {
    player: String,
    #[serde(flatten)]
    portion: Portion,
}

async fn give(body: &Body, gift: Gift) -> Outcome<Done> {
    let (items, count) = gift.portion.carried(body).await?;
    let player = find_player(body, &gift.player).await?;
    let name = player.label();
    let what = words!("amount", count = count, item = data::label(&items));
    match tasks::give::give(body, &player, &items, count).await? {
        taken if taken == count => done(words!("gave", player = name, items = what)),
        taken => Err(ToolError::failed(words!("gift-not-taken", player = name, items = what, taken = taken))),
    }
}

async fn discard(body: &Body, portion: Portion) -> Outcome<Done> {
    let (items, count) = portion.carried(body).await?;
    // Thrown level, they land out of the bot's own reach.
    let me = body.me();
    let ahead = me.eye() + view_vector(LookDirection::new(me.yaw, -15.0)) * 8.0;
    body.throw(&items, count, ahead, Recipient::Ground).await?;
    done(words!("dropped", count = count, item = data::label(&items)))
}

#[derive(Deserialize, JsonSchema)]
struct Visit {
    #[serde(flatten)]
    at: At,
    put: Option<Vec<Portion>>,
    take: Option<Vec<Portion>>,
}

#[derive(Serialize, JsonSchema)]
struct Contents {
    summary: Summary,
    /// What the chest holds now.
    items: Vec<Counted>,
}

async fn chest(body: &Body, visit: Visit) -> Outcome<Contents> {
    let resolve = |portions: &Option<Vec<Portion>>| {
        within("The number of entries", portions.iter().flatten().count(), 0, 64)?;
        portions.iter().flatten().map(Portion::resolve).collect::<Outcome<Vec<_>>>()
    };
    let (contents, summary) =
        tasks::chest::use_chest(body, visit.at.cell()?, &resolve(&visit.put)?, &resolve(&visit.take)?).await?;
    Ok(Contents {
        summary: summary.into(),
        items: contents.into_iter().map(|(name, count)| Counted { name, count }).collect(),
    })
}
