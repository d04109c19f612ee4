//! Prompts for common jobs, and completion of their arguments.

use echo_tools::World;
use rmcp::{
    ErrorData,
    model::{CompletionInfo, GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role},
};
use serde_json::Value;

struct Template {
    name: &'static str,
    description: &'static str,
    /// Each one's name, description, and the default that makes it optional.
    arguments: &'static [(&'static str, &'static str, Option<&'static str>)],
    text: &'static str,
}

const TEMPLATES: [Template; 5] = [
    Template {
        name: "gather",
        description: "Get an item from nothing, and say what happened",
        arguments: &[("item", "Such as iron_pickaxe", None), ("count", "How many", Some("1"))],
        text: include_str!("texts/gather.txt"),
    },
    Template {
        name: "build",
        description: "Design a structure, fetch its materials and build it",
        arguments: &[("structure", "Such as a 5 by 5 hut with a door", None), ("place", "Where", Some("near the bot"))],
        text: include_str!("texts/build.txt"),
    },
    Template {
        name: "companion",
        description: "Be the bot's mind: listen to a player's chat and help them",
        arguments: &[("player", "Whom to help", None)],
        text: include_str!("texts/companion.txt"),
    },
    Template {
        name: "survive_the_night",
        description: "Find food and shelter, and wait for morning",
        arguments: &[],
        text: include_str!("texts/survive_the_night.txt"),
    },
    Template {
        name: "write_skill",
        description: "Write a script for a task, try it and save it",
        arguments: &[("task", "What the skill should do", None)],
        text: include_str!("texts/write_skill.txt"),
    },
];

pub(crate) fn list() -> Vec<Prompt> {
    let describe = |template: &Template| {
        let arguments = template.arguments.iter().map(|(name, description, default)| {
            PromptArgument::new(*name).with_description(*description).with_required(default.is_none())
        });
        Prompt::new(template.name, Some(template.description), Some(arguments.collect()))
    };
    TEMPLATES.iter().map(describe).collect()
}

pub(crate) fn get(name: &str, given: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let template = TEMPLATES.iter().find(|template| template.name == name).ok_or_else(|| {
        let names = TEMPLATES.map(|template| template.name).join(", ");
        ErrorData::invalid_params(format!("There is no such prompt. The prompts are: {names}."), None)
    })?;
    let mut text = template.text.trim_end().to_owned();
    for (argument, description, default) in template.arguments {
        let value = match given.get(*argument) {
            Some(Value::String(value)) if !value.trim().is_empty() => value.trim().to_owned(),
            Some(Value::Number(value)) => value.to_string(),
            _ => default.map(str::to_owned).ok_or_else(|| {
                ErrorData::invalid_params(format!("{name} needs the argument \"{argument}\". {description}."), None)
            })?,
        };
        text = text.replace(&format!("{{{argument}}}"), &value);
    }
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]))
}

/// The items or players whose names start with what was typed.
pub(crate) fn complete(world: &dyn World, argument: &str, typed: &str) -> Vec<String> {
    let mut names = match argument {
        "item" => world.catalog().items.iter().map(|item| item.name.clone()).collect(),
        "player" => world.snapshot().map(|snapshot| snapshot.players).unwrap_or_default(),
        _ => Vec::new(),
    };
    let typed = typed.trim().to_lowercase().replace(' ', "_");
    names.retain(|name| name.to_lowercase().starts_with(&typed));
    names.sort();
    names.truncate(CompletionInfo::MAX_VALUES);
    names
}
