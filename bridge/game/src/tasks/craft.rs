//! Crafting by slot clicks.

use std::collections::BTreeMap;

use echo_tools::{ToolError, words};

use super::{
    Job,
    stations::{self, Station},
};
use crate::{
    body::{Body, Outcome},
    data::{self, Name},
    world::Session,
};

const RESULT_SLOT: u16 = 0;

pub(super) struct Recipe<'a> {
    pub(super) item: Name,
    /// In rows from the top left.
    pub(super) grid: &'a [[Option<Name>; 3]; 3],
    /// How many one filling of the grid makes.
    pub(super) makes: u32,
    pub(super) needs_table: bool,
}

impl Recipe<'_> {
    /// The window's slots for each ingredient.
    fn slots(&self) -> BTreeMap<Name, Vec<u16>> {
        let width = if self.needs_table { 3 } else { 2 };
        let mut slots = BTreeMap::<_, Vec<_>>::new();
        for (index, ingredient) in self.grid.as_flattened().iter().enumerate() {
            if let Some(ingredient) = ingredient {
                slots.entry(*ingredient).or_default().push((1 + index / 3 * width + index % 3) as u16);
            }
        }
        slots
    }
}

/// Fills the grid `times` over, and takes what that makes.
pub(super) async fn craft(body: &Body, job: &mut Job, recipe: &Recipe<'_>, times: u32) -> Outcome {
    let stack_sizes = recipe.slots().into_keys().filter_map(data::item).map(|item| item.stack_size);
    let biggest_batch = stack_sizes.min().unwrap_or(1);
    let mut left = times;
    while left > 0 {
        let batch = left.min(biggest_batch);
        let wanted = held(body, recipe.item) + recipe.makes * batch;
        body.resuming(async || {
            // A reflex may have cut in just after the last click.
            if held(body, recipe.item) >= wanted {
                return Ok(());
            }
            if recipe.needs_table {
                stations::open(body, job, Station::Table).await?;
            } else {
                // An earlier call may have left another window open, whose slots have the same numbers.
                body.close_window().await?;
            }
            let _mid_craft = body.uninterrupted();
            let outcome = craft_batch(body, recipe, batch, wanted).await;
            outcome.and(body.close_window().await)
        })
        .await?;
        left -= batch;
    }
    Ok(())
}

/// New armour may be put on at once.
fn held(body: &Body, item: Name) -> u32 {
    body.world().inventory.count_all(&[item])
}

async fn craft_batch(body: &Body, recipe: &Recipe<'_>, batch: u32, wanted: u32) -> Outcome {
    let item = recipe.item;
    let slots = recipe.slots();
    let mut loads = Vec::new();
    for (ingredient, slots) in &slots {
        let needed = batch * slots.len() as u32;
        if body.count(&[ingredient]) < needed {
            return Err(body.lacking(&[ingredient], needed));
        }
        loads.push((*ingredient, slots.iter().map(|slot| (*slot, batch)).collect()));
    }
    body.load(&loads).await?;
    let is_offered = |world: &Session| world.inventory.window_slot(RESULT_SLOT).is_some_and(|stack| stack.name == item);
    if !body.wait_for(20, is_offered).await? {
        return Err(ToolError::failed(words!("recipe-refused", item = item)));
    }
    body.unload([RESULT_SLOT]).await?;
    // What a recipe leaves behind, such as a bucket, goes back to the pockets.
    body.unload(slots.values().flatten().copied()).await?;
    if !slots.contains_key(item) && held(body, item) < wanted {
        return Err(ToolError::failed(words!("no-room-for-item", item = item)));
    }
    Ok(())
}
