//! The brewing stand.

use echo_tools::{ToolError, words};

use super::{
    Job,
    stations::{self, Station},
    turns::wait_for_turn,
};
use crate::{
    body::{Body, Outcome},
    data::Name,
    travel::Walk,
    world::{Session, mentions, shown},
};

const BOTTLES: [u16; 3] = [0, 1, 2];
const INGREDIENT: u16 = 3;
const FUEL: u16 = 4;
/// The window's gauges.
const TIME_LEFT: usize = 0;
const FUEL_LEFT: usize = 1;
/// One ingredient takes 400 ticks. The rest allows for a slow server.
const BREWING_TICKS: u32 = 900;

/// Brews up to three bottles of `base`, such as `water`, with each ingredient in turn. Returns what they became.
pub(crate) async fn brew(
    body: &Body,
    job: &mut Job,
    base: &str,
    ingredients: &[Name],
    count: usize,
) -> Outcome<Vec<String>> {
    let bottles = || {
        let inventory = &body.world().inventory;
        let is_base = |text: &str| mentions(text, base) && mentions(base, text) && !text.is_empty();
        let found = inventory
            .pockets()
            .filter(|(_, stack)| stack.name.ends_with("potion") && is_base(inventory.describe(stack)));
        found.map(|(slot, _)| slot).take(count).collect::<Vec<_>>()
    };
    if bottles().is_empty() {
        return Err(ToolError::failed(words!("no-bottles", base = base)));
    }
    for item in ingredients {
        let needed = ingredients.iter().filter(|other| *other == item).count() as u32;
        if body.count(&[item]) < needed {
            return Err(body.lacking(&[item], needed));
        }
    }
    let stand = stations::open(body, job, Station::BrewingStand).await?;
    let _turn = wait_for_turn(body, stand).await?;
    let keep_open =
        async || if body.window().is_ok() { Ok(()) } else { stations::walk_and_open(body, stand, Walk::Plain).await };
    body.note_loaded(stand, true);
    let brewing = async {
        for (pocket, slot) in bottles().into_iter().zip(BOTTLES) {
            body.load_from(pocket, slot, 1).await?;
        }
        for &item in ingredients {
            keep_open().await?;
            add(body, item).await?;
            for _ in 0..BREWING_TICKS {
                keep_open().await?;
                if body.world().inventory.window_slot(INGREDIENT).is_none() {
                    break;
                }
                body.pause(1).await?;
            }
            if body.world().inventory.window_slot(INGREDIENT).is_some() {
                return Err(will_not_brew(item));
            }
        }
        let inventory = &body.world().inventory;
        let made = BOTTLES.into_iter().filter_map(|slot| inventory.window_slot(slot));
        Ok(made.map(|stack| format!("{} ({})", stack.name, inventory.describe(&stack))).collect())
    };
    let outcome = brewing.await;
    let emptying = async {
        keep_open().await?;
        body.unload(BOTTLES.into_iter().chain([INGREDIENT])).await?;
        body.note_loaded(stand, body.window()?.slots.iter().take(4).any(Option::is_some));
        body.close_window().await
    };
    emptying.await.map_err(|error| error.and(words!("left-in-stand", at = shown(stand))))?;
    outcome
}

/// Puts in an ingredient, and fuel if there is none, and sees the brewing start.
async fn add(body: &Body, item: Name) -> Outcome {
    let gauge =
        |world: &Session, index: usize| world.inventory.window.as_ref().map_or(0, |window| window.gauges[index]);
    body.pause(2).await?;
    if gauge(&body.world(), FUEL_LEFT) == 0 && body.world().inventory.window_slot(FUEL).is_none() {
        let needed = 1 + u32::from(item == "blaze_powder");
        if body.count(&["blaze_powder"]) < needed {
            return Err(body.lacking(&["blaze_powder"], needed));
        }
        body.load(&[("blaze_powder", vec![(FUEL, 1)])]).await?;
    }
    body.load(&[(item, vec![(INGREDIENT, 1)])]).await?;
    body.progress(words!("brewing", item = item), 0, 1);
    if body.wait_for(40, |world| gauge(world, TIME_LEFT) > 0).await? { Ok(()) } else { Err(will_not_brew(item)) }
}

fn will_not_brew(item: Name) -> ToolError {
    ToolError::failed(words!("will-not-brew", item = item))
}
