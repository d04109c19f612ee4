//! Trading with villagers and wandering traders.

use echo_tools::{ToolError, words};

use super::{animals::use_on, hunt::in_sight};
use crate::{
    body::{Body, Outcome, Recipient},
    data::Name,
    rules::property::Reason,
    world::{Entity, Offer, Session},
};

const MERCHANTS: [Name; 2] = ["villager", "wandering_trader"];
const MARKET_RADIUS: f64 = 32.0;
const MOST_MERCHANTS: usize = 12;
const RESULT: u16 = 2;

/// Nearest first.
pub(crate) fn merchants(world: &Session) -> Vec<Entity> {
    let mut found = in_sight(world, &MERCHANTS);
    found.retain(|merchant| merchant.position.distance_to(world.me.position) <= MARKET_RADIUS);
    found.truncate(MOST_MERCHANTS);
    found
}

/// Opens a merchant's window, and notes the offers for the planner. One with no job has none.
pub(crate) async fn ask_offers(body: &Body, merchant: i32) -> Outcome<Vec<Offer>> {
    use_on(body, merchant, &[], Reason::Order).await?;
    let has_offers = |world: &Session| world.inventory.window.as_ref().is_some_and(|window| !window.offers.is_empty());
    body.wait_for(10, has_offers).await?;
    let offers = body.window().map(|window| window.offers).unwrap_or_default();
    let world = body.world();
    let known = &mut body.notes().offers;
    known.retain(|id, _| world.entities.get(*id).is_some());
    known.insert(merchant, offers.clone());
    Ok(offers)
}

/// Takes an offer up to `times`, as far as it lasts and the bot can pay. Returns how often it did.
/// `expected` guards against a list that has changed since it was read.
pub(crate) async fn trade(body: &Body, merchant: &Entity, index: usize, expected: Name, times: u32) -> Outcome<u32> {
    let offers = ask_offers(body, merchant.id).await?;
    let offer = offers.get(index).filter(|offer| offer.goods.name == expected && offer.left > 0);
    let offer =
        offer.ok_or_else(|| ToolError::failed(words!("sold-out", expected = expected, kind = merchant.name)))?;
    let mut times = times.min(offer.left);
    for cost in &offer.price {
        times = times.min(body.count(&[cost.name]) / cost.count);
        if times == 0 {
            return Err(body.lacking(&[cost.name], cost.count));
        }
    }
    for cost in &offer.price {
        body.ask_to_part_with(&[cost.name], cost.count * times, Recipient::Block(merchant.position.into())).await?;
    }
    let had = body.world().inventory.count_all(&[expected]);
    let _mid_trade = body.uninterrupted();
    let trading = async {
        for done in 0..times {
            if done == 0 || body.world().inventory.window_slot(RESULT).is_none_or(|stack| stack.name != expected) {
                body.choose_offer(index).await?;
            }
            body.take_once(RESULT).await?;
        }
        Ok(())
    };
    let outcome: Outcome = trading.await;
    body.close_window().await?;
    // What was left of the payment comes back as the window shuts.
    body.pause(3).await?;
    let done = body.world().inventory.count_all(&[expected]).saturating_sub(had) / offer.goods.count.max(1);
    if let Some(known) = body.notes().offers.get_mut(&merchant.id).and_then(|offers| offers.get_mut(index)) {
        known.left = known.left.saturating_sub(done);
    }
    if done == 0 { outcome.and(Err(ToolError::failed(words!("no-result")))) } else { Ok(done) }
}
