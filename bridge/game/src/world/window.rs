//! An open window: a chest, a workstation, a merchant's offers or a plugin's menu.

use azalea::{protocol::packets::game::c_merchant_offers::MerchantOffer, registry::builtin::MenuKind};

use super::Stack;

#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub(crate) id: i32,
    pub(crate) kind: MenuKind,
    pub(crate) title: String,
    /// The window's own slots. Empty until the server has sent them.
    pub(crate) slots: Vec<Option<Stack>>,
    /// The numbers that it shows, such as an anvil's cost. An enchanting table has the most.
    pub(crate) gauges: [i16; 10],
    pub(crate) offers: Vec<Offer>,
}

/// One of a merchant's trades.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    /// One stack or two, at today's price.
    pub(crate) price: Vec<Stack>,
    pub(crate) goods: Stack,
    /// The enchantments or the potion that the goods have.
    pub(crate) details: String,
    /// How many more times it can be taken.
    pub(crate) left: u32,
}

impl Offer {
    pub(super) fn read(offer: &MerchantOffer, goods: Stack, details: String) -> Self {
        let base = &offer.base_cost_a;
        let for_demand = (base.count as f32 * offer.demand as f32 * offer.price_multiplier).floor().max(0.0);
        let asked = base.count.saturating_add(for_demand as i32).saturating_add(offer.special_price_diff);
        let most = Stack::new(base.item, 0).room().max(1);
        let mut price = vec![Stack::new(base.item, (asked.max(1) as u32).min(most))];
        price.extend(offer.cost_b.iter().map(|cost| Stack::new(cost.item, cost.count.clamp(1, 99) as u32)));
        let left = if offer.out_of_stock { 0 } else { offer.max_uses.saturating_sub(offer.uses).max(0) as u32 };
        Self { price, goods, details, left }
    }
}
