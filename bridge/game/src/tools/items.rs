//! Holding, eating, handing over and storing.

use echo_tools::{Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Counted, Done, acting, count_of, done, within};
use crate::{
    Bot,
    act::{Act, Amount, Outcome, Wear, amount},
    data,
};

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let storing = "Opens a chest or barrel, puts in and takes out, and returns what it holds. No count means all.";
    vec![
        acting(Spec::acting("equip", "Holds an item, or wears it if it is armour."), bot, equip),
        acting(Spec::acting("eat", "Eats the item, or the best food carried."), bot, eat),
        acting(Spec::acting("give", "Walks to a player and hands over carried items. No count means all."), bot, give),
        acting(Spec::acting("drop", "Throws items on the ground. No count means all.").destructive(), bot, discard),
        acting(Spec::acting("chest", storing), bot, chest),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    item: String,
}

async fn equip(act: Act, Item { item }: Item) -> Outcome<Done> {
    let mut items = data::resolve_item(&item)?;
    // Of a group such as `pickaxe`, the one that lasts longest is the best.
    let carried =
        items.iter().copied().filter(|name| act.see().inventory.stacks().any(|(_, stack)| stack.name == *name));
    if let Some(best) = carried.max_by_key(|name| data::item(name).and_then(|item| item.durability)) {
        items = vec![best];
    }
    let wear = Wear::usual(items[0]);
    let name = act.equip(&items, wear).await?;
    done(format!("I am {} the {name}.", if matches!(wear, Wear::Hand | Wear::OffHand) { "holding" } else { "wearing" }))
}

#[derive(Deserialize, JsonSchema)]
struct Meal {
    item: Option<String>,
}

async fn eat(act: Act, Meal { item }: Meal) -> Outcome<Done> {
    let mut foods = match item.filter(|name| !name.trim().is_empty()) {
        Some(name) => data::resolve_item(&name)?,
        None => vec![act.best_food().ok_or_else(|| ToolError::failed("I have no safe food. Use obtain to get some."))?],
    };
    let label = data::label(&foods);
    let is_drink = |name: &str| matches!(name, "potion" | "milk_bucket" | "honey_bottle");
    foods.retain(|name| is_drink(name) || data::item(name).is_some_and(|item| item.food.is_some()));
    if foods.is_empty() {
        return Err(ToolError::failed(format!("{label} is not food.")));
    }
    if act.me().food >= 20
        && !foods.iter().all(|name| is_drink(name) || name.ends_with("golden_apple") || *name == "chorus_fruit")
    {
        return Err(ToolError::failed("I am full, and cannot eat."));
    }
    let food = act.eat(&foods).await?;
    done(format!("I ate the {food}. My food is {} of 20.", act.me().food))
}

#[derive(Deserialize, JsonSchema)]
struct Portion {
    item: String,
    count: Option<u32>,
}

impl Portion {
    fn resolve(&self) -> Outcome<Amount> {
        let count = self.count.map(|count| count_of(Some(count))).transpose()?;
        Ok(Amount { items: data::resolve_item(&self.item)?, count })
    }

    /// Fails unless that many are carried.
    fn carried(&self, act: &Act) -> Outcome<(Vec<&'static str>, u32)> {
        let Amount { items, count } = self.resolve()?;
        let count = count.unwrap_or(act.count(&items)).max(1);
        if act.count(&items) < count { Err(act.lacking(&items, count)) } else { Ok((items, count)) }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Gift {
    player: String,
    #[serde(flatten)]
    portion: Portion,
}

async fn give(act: Act, gift: Gift) -> Outcome<Done> {
    let ((items, count), player) = (gift.portion.carried(&act)?, act.find_player(&gift.player)?);
    let (name, what) = (player.label(), amount(count, &items));
    if !act.is_for_owner(name) && act.treasures(&items) {
        act.confirm(&format!("give {name} {what}")).await?;
    }
    match act.give(player.id, &items, count).await? {
        taken if taken == count => done(format!("I gave {name} {what}.")),
        taken => Err(ToolError::failed(format!(
            "I threw {what} at {name}'s feet, and saw {taken} picked up. The rest lies there."
        ))),
    }
}

async fn discard(act: Act, portion: Portion) -> Outcome<Done> {
    let (items, count) = portion.carried(&act)?;
    if act.treasures(&items) {
        act.confirm(&format!("drop {}", amount(count, &items))).await?;
    }
    // Thrown level, they land out of the bot's own reach.
    let me = act.me();
    act.look_at(me.eye() + azalea::entity::view_vector(azalea::entity::LookDirection::new(me.yaw, -15.0)));
    act.tick().await?;
    act.throw(&items, count).await?;
    done(format!("I dropped {}.", amount(count, &items)))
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
    summary: String,
    /// What the chest holds now.
    items: Vec<Counted>,
}

async fn chest(act: Act, visit: Visit) -> Outcome<Contents> {
    let resolve = |portions: &Option<Vec<Portion>>| {
        within("The number of entries", portions.iter().flatten().count(), 0, 64)?;
        portions.iter().flatten().map(Portion::resolve).collect::<Outcome<Vec<_>>>()
    };
    let (contents, summary) = act.use_chest(visit.at.cell()?, &resolve(&visit.put)?, &resolve(&visit.take)?).await?;
    Ok(Contents { summary, items: contents.into_iter().map(|(name, count)| Counted { name, count }).collect() })
}
