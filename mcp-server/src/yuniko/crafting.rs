//! The adapters for recipes and furnaces.

use echo_tools::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Adapter, Answer, At, acting, not_carried, plain_name, text};

pub(super) fn tools(bot: &Adapter) -> Vec<Tool> {
    let smelt = "Smelt items at a furnace, and wait for them. The bot chooses the fuel from what it carries.";
    vec![
        Tool::new(Spec::reading("list-recipes", "What the inventory is enough to craft."), bot.clone(), list_recipes),
        Tool::new(Spec::reading("get-recipe", "An item's recipes."), bot.clone(), get_recipe),
        Tool::new(
            Spec::reading("can-craft", "Whether the inventory is enough to craft an item."),
            bot.clone(),
            can_craft,
        ),
        Tool::new(acting("craft-item", "Craft an item from what the bot carries."), bot.clone(), craft_item),
        Tool::new(acting("smelt-item", smelt), bot.clone(), smelt_item),
    ]
}

#[derive(Deserialize)]
struct Recipe {
    item: String,
    count: u32,
    ingredients: Vec<Ingredient>,
}

#[derive(Deserialize)]
struct Ingredient {
    name: String,
    count: u32,
    have: u32,
}

impl Recipe {
    fn missing(&self) -> Vec<String> {
        let short = self.ingredients.iter().filter(|needed| needed.have < needed.count);
        short.map(|needed| format!("{} x{}", needed.name, needed.count - needed.have)).collect()
    }

    fn needed(&self) -> Vec<String> {
        self.ingredients.iter().map(|needed| format!("{} x{}", needed.name, needed.count)).collect()
    }

    fn in_brief(&self) -> String {
        format!("{} (x{})\n   Ingredients: {}", self.item, self.count, self.needed().join(", "))
    }

    fn in_full(&self) -> String {
        let short: u32 = self.ingredients.iter().map(|needed| needed.count.saturating_sub(needed.have)).sum();
        let state = if short == 0 { "craftable".to_owned() } else { format!("missing: {short}") };
        format!(
            "Output: {} (x{}) [{state}]\n   Ingredients:\n   - {}",
            self.item,
            self.count,
            self.needed().join("\n   - ")
        )
    }
}

/// An item's recipes, the nearest to craftable first; or with no item, all that are craftable.
async fn recipes(bot: &Adapter, call: &Call, item: Option<&str>) -> Result<Vec<Recipe>, ToolError> {
    let book = bot.run(call, "recipe_book", json!({ "item": item })).await?;
    Vec::deserialize(&book["recipes"])
        .map_err(|error| ToolError::failed(format!("Could not read the recipes: {error}.")))
}

fn numbered(recipes: &[Recipe], describe: fn(&Recipe) -> String) -> String {
    recipes.iter().enumerate().map(|(i, recipe)| format!("{}. {}\n\n", i + 1, describe(recipe))).collect()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Filter {
    /// Lists only items whose name contains this.
    output_item: Option<String>,
}

async fn list_recipes(bot: Adapter, call: Call, input: Filter) -> Answer {
    let (mut found, part) = (recipes(&bot, &call, None).await?, plain_name(&input.output_item.unwrap_or_default()));
    found.retain(|recipe| recipe.item.contains(&part));
    if found.is_empty() {
        return text("No craftable recipes found with current inventory");
    }
    text(format!("Found {} craftable recipe(s):\n\n{}", found.len(), numbered(&found, Recipe::in_brief)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Named {
    item_name: String,
}

async fn get_recipe(bot: Adapter, call: Call, Named { item_name }: Named) -> Answer {
    text(match recipes(&bot, &call, Some(&item_name)).await?.as_slice() {
        [] => format!("No recipes found for {item_name}"),
        found => format!("Recipe(s) for {item_name}:\n\n{}", numbered(found, Recipe::in_full)),
    })
}

async fn can_craft(bot: Adapter, call: Call, Named { item_name }: Named) -> Answer {
    text(match recipes(&bot, &call, Some(&item_name)).await?.first().map(|recipe| (&recipe.item, recipe.missing())) {
        None => format!("No recipe found for {item_name}"),
        Some((item, missing)) if missing.is_empty() => format!("Yes, can craft {item}. Have all required ingredients."),
        Some((item, missing)) => format!("Cannot craft {item}. Missing:\n- {}", missing.join("\n- ")),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Craft {
    output_item: String,
    /// How many times to craft the recipe: 1 by default.
    amount: Option<u32>,
}

async fn craft_item(bot: Adapter, call: Call, input: Craft) -> Answer {
    let (found, times) = (recipes(&bot, &call, Some(&input.output_item)).await?, input.amount.unwrap_or(1));
    let recipe =
        found.first().ok_or_else(|| ToolError::failed(format!("No recipe found for {}", input.output_item)))?;
    bot.run(&call, "craft", json!({ "item": recipe.item, "count": recipe.count.saturating_mul(times) })).await?;
    text(format!("Successfully crafted {} {times} time(s)", recipe.item))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Smelt {
    #[serde(flatten)]
    at: At,
    input_item: String,
    /// 1 by default.
    input_count: Option<u32>,
    /// Must be in the inventory.
    fuel_item: String,
    /// Ignored: the bot burns as much as it needs.
    #[serde(rename = "fuelCount")]
    _fuel_count: Option<u32>,
    /// Ignored: the bot always takes the output.
    #[serde(rename = "takeOutput")]
    _take_output: Option<bool>,
    /// Gives up after this many milliseconds.
    timeout_ms: Option<u64>,
}

async fn smelt_item(bot: Adapter, call: Call, input: Smelt) -> Answer {
    let cell = input.at.cell();
    if bot.world.block_at(cell)?.is_none_or(|block| block.name != "furnace") {
        return Err(ToolError::failed(format!("No furnace block found at {cell}")));
    }
    let carried = |typed: &str| bot.carried(typed)?.ok_or_else(|| ToolError::failed(not_carried(typed)));
    let (raw, _fuel) = (carried(&input.input_item)?, carried(&input.fuel_item)?);
    bot.walk_up_to(&call, cell).await?;
    let order = json!({ "item": raw.name, "count": input.input_count.unwrap_or(1).min(raw.count) });
    text(bot.run_within(&call, input.timeout_ms, "smelt", order).await?["summary"].as_str().unwrap_or_default())
}
