//! Merchants, the anvil, the enchanting table and the brewing stand.

use echo_tools::{Group, Spec, Summary, Tool, ToolError, Words, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Counted, Done, acting, count_of, done, minutes, within};
use crate::{
    Bot,
    body::{Body, Outcome},
    data::{self, Name},
    tasks::{
        self, Job,
        benches::{self, Choice, Worked},
        stations::pack_up,
        trade::{ask_offers, merchants},
    },
    world::{Offer, Stack, mentions},
};

/// No potion takes more ingredients than this.
const MOST_INGREDIENTS: usize = 6;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let trading = "With no item, lists what the villagers nearby offer. Else trades until count more of buy are gained, \
                   or count of sell are sold.";
    let hammering =
        "Mends an item with add (its material or a second one), adds an enchanted book, or names it. Costs levels.";
    let enchanting = "Enchants an item with carried lapis: offer 1 to 3, or the best that the bot's level allows.";
    let brewing = "Brews up to 3 carried bottles with each ingredient in turn, such as nether_wart then sugar. Needs blaze_powder.";
    let group = Group::new(
        "stations",
        "villager buy sell emerald mend repair rename name book potion level 村民 交易 买 卖 修 附魔 药水 酿",
    );
    group.of([
        acting(Spec::acting("trade", trading).deadline(minutes(10)), bot, trade),
        acting(Spec::acting("anvil", hammering), bot, anvil),
        acting(Spec::acting("enchant", enchanting), bot, enchant),
        acting(Spec::acting("brew", brewing).deadline(minutes(10)), bot, brew),
    ])
}

#[derive(Deserialize, JsonSchema)]
struct Bargain {
    buy: Option<String>,
    sell: Option<String>,
    count: Option<u32>,
    /// Words of the goods' enchantments.
    with: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Market {
    summary: Summary,
    /// Of the merchants that it asked.
    offers: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    price: Vec<Counted>,
    goods: Counted,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
    /// How many more times it can be taken.
    left: u32,
}

impl From<&Offer> for Listed {
    fn from(offer: &Offer) -> Self {
        let counted = |stack: &Stack| Counted { name: stack.name.into(), count: stack.count };
        let details = Some(offer.details.clone()).filter(|details| !details.is_empty());
        Self {
            price: offer.price.iter().map(counted).collect(),
            goods: counted(&offer.goods),
            details,
            left: offer.left,
        }
    }
}

fn items_named(typed: Option<&String>) -> Outcome<Option<Vec<Name>>> {
    typed.filter(|name| !name.trim().is_empty()).map(|name| data::resolve_item(name)).transpose()
}

async fn trade(body: &Body, bargain: Bargain) -> Outcome<Market> {
    let buy = items_named(bargain.buy.as_ref())?;
    let sell = items_named(bargain.sell.as_ref())?;
    let count = count_of(bargain.count)?;
    let suits = |offer: &Offer| {
        buy.as_ref().is_none_or(|items| items.contains(&offer.goods.name))
            && sell.as_ref().is_none_or(|items| items.contains(&offer.price[0].name))
            && bargain.with.as_ref().is_none_or(|words| mentions(&offer.details, words))
    };
    let market = merchants(&body.world());
    if market.is_empty() {
        return Err(ToolError::failed(words!("no-merchant")));
    }
    let mut all = Vec::new();
    for merchant in &market {
        let offers = ask_offers(body, merchant.id).await.unwrap_or_default();
        body.close_window().await?;
        body.check()?;
        all.extend(offers.into_iter().enumerate().map(|(index, offer)| (merchant, index, offer)));
    }
    let offers = all.iter().map(|(_, _, offer)| offer.into()).collect();
    let Some(wanted) = buy.as_ref().or(sell.as_ref()) else {
        let summary = words!("offers-listed", merchants = market.len(), count = all.len());
        return Ok(Market { summary: summary.into(), offers });
    };
    all.retain(|(_, _, offer)| suits(offer) && offer.left > 0);
    all.sort_by_key(|(_, _, offer)| offer.price[0].count * 64 / offer.goods.count.max(1));
    let mut account = Words::default();
    let mut problem = ToolError::failed(words!("nobody-trades", item = data::label(wanted)));
    let mut left = count;
    for (merchant, index, offer) in all {
        let each = if buy.is_some() { offer.goods.count } else { offer.price[0].count }.max(1);
        // It never sells more than it was told to. With no count, it sells one lot.
        let times = if buy.is_some() || bargain.count.is_none() { left.div_ceil(each) } else { left / each };
        if times == 0 {
            problem =
                ToolError::failed(words!("lot-too-big", each = each, kind = merchant.name, item = offer.price[0].name));
            continue;
        }
        match tasks::trade::trade(body, merchant, index, offer.goods.name, times).await {
            Ok(times) => {
                let paid = Words::list(offer.price.iter().map(|cost| data::amount(cost.count * times, &[cost.name])));
                account = account.and(words!(
                    "traded",
                    paid = paid,
                    count = offer.goods.count * times,
                    item = offer.goods.name
                ));
                left = left.saturating_sub(each * times);
            }
            Err(error) if error.kind == echo_tools::ErrorKind::Failed => problem = error,
            Err(error) => return Err(error.and(account)),
        }
        if left == 0 {
            return Ok(Market { summary: account.into(), offers: Vec::new() });
        }
    }
    Err(problem.and(account))
}

/// Takes along any station that the work put down.
async fn packing_up<T>(body: &Body, job: &mut Job, outcome: Outcome<T>) -> Outcome<T> {
    let packed = pack_up(body, job).await;
    outcome.and_then(|value| packed.map(|()| value))
}

fn report(Worked { item, description, levels }: Worked) -> Outcome<Done> {
    let details = if description.is_empty() { String::new() } else { format!(" ({description})") };
    let mut account = words!("worked", details = details, levels = levels, item = item.name);
    if let Some(uses) = item.uses_left() {
        account = account.and(words!("uses-remain", uses = uses));
    }
    done(account)
}

#[derive(Deserialize, JsonSchema)]
struct Smithy {
    item: String,
    /// Words of the item's name or enchantments.
    with: Option<String>,
    add: Option<String>,
    /// The same for add.
    add_with: Option<String>,
    name: Option<String>,
}

async fn anvil(body: &Body, work: Smithy) -> Outcome<Done> {
    let base = Choice { items: data::resolve_item(&work.item)?, with: work.with };
    let addition = items_named(work.add.as_ref())?.map(|items| Choice { items, with: work.add_with });
    if addition.is_none() && work.name.is_none() {
        return Err(ToolError::invalid("Give add, to mend or enchant the item, or name."));
    }
    let mut job = Job::begin(body);
    let outcome = benches::anvil(body, &mut job, &base, addition.as_ref(), work.name.as_deref()).await;
    report(packing_up(body, &mut job, outcome).await?)
}

#[derive(Deserialize, JsonSchema)]
struct Spell {
    item: String,
    offer: Option<u32>,
}

async fn enchant(body: &Body, Spell { item, offer }: Spell) -> Outcome<Done> {
    let item = Choice { items: data::resolve_item(&item)?, with: None };
    let offer = offer.map(|offer| within("offer", offer, 1, 3)).transpose()?;
    let mut job = Job::begin(body);
    let outcome = benches::enchant(body, &mut job, &item, offer).await;
    report(packing_up(body, &mut job, outcome).await?)
}

#[derive(Deserialize, JsonSchema)]
struct Brewing {
    ingredients: Vec<String>,
    /// The potion in the bottles to start from. Default water.
    base: Option<String>,
    count: Option<u32>,
}

async fn brew(body: &Body, Brewing { ingredients, base, count }: Brewing) -> Outcome<Done> {
    within("The number of ingredients", ingredients.len(), 1, MOST_INGREDIENTS)?;
    let ingredients = ingredients.iter().map(|name| Ok(data::resolve_item(name)?[0])).collect::<Outcome<Vec<_>>>()?;
    let count = within("count", count.unwrap_or(3), 1, 3)?;
    let base = format!("{:.40}", base.as_deref().unwrap_or("water"));
    let mut job = Job::begin(body);
    let outcome = tasks::brew::brew(body, &mut job, &base, &ingredients, count as usize).await;
    done(words!("brewed", items = Words::list(packing_up(body, &mut job, outcome).await?)))
}
