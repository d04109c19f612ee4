//! Wears the best armour that it carries.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::Body,
    rules::gear::{Wear, is_spared, protection},
    world::{Inventory, Stack},
};

const CHECKED_EVERY_TICKS: u64 = 10;

pub(super) static ARMOUR: Reflex = Reflex { urgency: Urgency::Upkeep, is_on: |on| on.armour, check };

fn check(body: &Body) -> Option<Reaction> {
    if !body.now().is_multiple_of(CHECKED_EVERY_TICKS) || !body.is_hand_free() {
        return None;
    }
    let inventory = &body.world().inventory;
    let taken_off = &mut body.notes().taken_off;
    taken_off.retain(|name| inventory.count_all(&[name]) > 0);
    let offers = inventory.pockets().map(|(_, stack)| stack).filter(|stack| !taken_off.contains(&stack.name));
    let best = offers.filter(|stack| is_better(inventory, stack)).max_by_key(protection)?;
    Some(Reaction::new(format!("putting on {}", best.name), async move |body| {
        body.equip_matching(|stack| *stack == best, Wear::usual(best.name)).await.map(drop)
    }))
}

fn is_better(inventory: &Inventory, offered: &Stack) -> bool {
    let Some(slot) = protection(offered).and(Wear::usual(offered.name).slot()) else { return false };
    // Something worn that is no armour, such as an elytra, was put on for a reason.
    let worn = inventory.slot(slot).map_or(Some(0), |worn| protection(&worn));
    !is_spared(offered) && worn.is_some() && protection(offered) > worn
}
