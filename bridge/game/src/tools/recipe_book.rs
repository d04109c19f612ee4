//! The `recipe_book` tool: crafting recipes as they stand, where `recipe` gives a whole plan.

use echo_tools::{Spec, Surface, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reading;
use crate::{Bot, body::Outcome, data, world::Inventory};

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Without it, every recipe that the inventory is enough for.
    item: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Book {
    recipes: Vec<Recipe>,
}

#[derive(Serialize, JsonSchema)]
struct Recipe {
    item: &'static str,
    count: u32,
    needs_table: bool,
    ingredients: Vec<Ingredient>,
}

#[derive(Serialize, JsonSchema)]
struct Ingredient {
    /// Where several items will do, the one that the bot has most of.
    name: &'static str,
    count: u32,
    have: u32,
}

impl Recipe {
    fn new(recipe: &data::Recipe, inventory: &Inventory) -> Self {
        let ingredients = recipe.ingredients.iter().map(|needed| Ingredient {
            name: needed.options.iter().rev().copied().max_by_key(|name| inventory.count(&[name])).unwrap_or_default(),
            count: needed.cells.len() as u32,
            have: inventory.count(&needed.options),
        });
        Self {
            item: recipe.item,
            count: recipe.count,
            needs_table: recipe.needs_table(),
            ingredients: ingredients.collect(),
        }
    }

    fn shortfall(&self) -> u32 {
        self.ingredients.iter().map(|needed| needed.count.saturating_sub(needed.have)).sum()
    }
}

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let description =
        "An item's crafting recipes, the nearest to craftable first, with how much of each ingredient the bot has.";
    vec![reading(Spec::reading("recipe_book", description).only(&[Surface::Script]), bot, recipe_book)]
}

fn recipe_book(bot: &Bot, input: Input) -> Outcome<Book> {
    let inventory = bot.online()?.inventory.clone();
    let names = match &input.item {
        Some(typed) => data::resolve_item(typed)?,
        None => data::items().iter().map(|item| item.name).collect(),
    };
    let mut recipes: Vec<_> =
        names.into_iter().flat_map(data::recipes).map(|recipe| Recipe::new(recipe, &inventory)).collect();
    recipes.retain(|recipe| input.item.is_some() || recipe.shortfall() == 0);
    recipes.sort_by_key(Recipe::shortfall);
    Ok(Book { recipes })
}
