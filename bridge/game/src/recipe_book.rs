//! The `recipe_book` tool: crafting recipes as they stand, where `recipe` gives a whole plan.

use std::sync::Arc;

use echo_tools::{Call, ItemStack, Spec, Surface, Tool, ToolError, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data;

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
    fn new(recipe: &data::Recipe, inventory: &[ItemStack]) -> Self {
        let carried =
            |name: &str| inventory.iter().filter(|stack| stack.name == name).map(|stack| stack.count).sum::<u32>();
        let ingredients = recipe.ingredients.iter().map(|needed| Ingredient {
            name: needed.options.iter().rev().copied().max_by_key(|name| carried(name)).unwrap_or_default(),
            count: needed.cells.len() as u32,
            have: needed.options.iter().map(|name| carried(name)).sum(),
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

pub(crate) fn tool(world: Arc<dyn World>) -> Tool {
    let description =
        "An item's crafting recipes, the nearest to craftable first, with how much of each ingredient the bot has.";
    Tool::new(Spec::reading("recipe_book", description).only(&[Surface::Script]), world, recipe_book)
}

async fn recipe_book(world: Arc<dyn World>, _: Call, input: Input) -> Result<Book, ToolError> {
    let inventory = world.snapshot()?.inventory;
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
