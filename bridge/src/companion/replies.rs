//! Jobs and their outcomes, in a player's words.

use echo_tools::{Activity, Caller, Job, Pointing, Sighted, ToolError, Words, words};
use serde_json::Value;

use super::steering::may_know;
use crate::MESSAGES;

const MOST_RECALLED: usize = 3;
const LONGEST_RECALLED: usize = 600;
const LONGEST_QUOTED: usize = 80;
/// The arguments that a `doing-` message may use. One that the call lacks is empty.
const SHOWN_ARGUMENTS: [&str; 12] = [
    "item",
    "block",
    "target",
    "player",
    "name",
    "goal",
    "message",
    "design",
    "schematic",
    "animal",
    "crop",
    "dimension",
];

/// What a call does, such as "collecting 5 oak log". `request` stands in where the tool alone says little.
pub(super) fn doing(tool: &str, arguments: &Value, request: Option<&str>) -> Words {
    let id = format!("doing-{}", tool.replace('_', "-"));
    if let Some(request) = request.filter(|_| tool == "run_script" || !MESSAGES.has(&id)) {
        return words!("doing-request", request = quoted(request));
    } else if !MESSAGES.has(&id) {
        return words!("doing-something");
    }
    let text = |name: &str| quoted(arguments[name].as_str().unwrap_or_default());
    let given =
        |name: &'static str| (name, Words::from(Some(text(name)).filter(|it| !it.is_empty()).unwrap_or("-".into())));
    let axes = ["x", "y", "z"].into_iter().filter_map(|axis| Some(arguments[axis].as_f64()?.floor().to_string()));
    let mut values = SHOWN_ARGUMENTS.map(given).to_vec();
    values.push(("at", format!("({})", axes.collect::<Vec<_>>().join(", ")).into()));
    values.push(("count", arguments["count"].as_u64().unwrap_or(1).into()));
    MESSAGES.words(&id, &values)
}

fn quoted(text: &str) -> String {
    shortened(text, LONGEST_QUOTED)
}

/// On one line, in at most `characters` and a mark. It ends between words, since half of a number is a wrong number.
pub(super) fn shortened(text: &str, characters: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some((end, _)) = line.char_indices().nth(characters) else { return line };
    let last_space = line[..line.ceil_char_boundary(end + 1)].rfind(' ');
    // Chinese and Japanese have few spaces.
    format!("{}…", &line[..last_space.filter(|at| *at > end / 2).unwrap_or(end)])
}

pub(super) fn doing_job(job: &Job, viewer: &Caller) -> Words {
    if may_know(viewer, job) {
        doing(job.tool(), &job.arguments(), job.call().request().and_then(|request| request.lines().next()))
    } else {
        words!("doing-something")
    }
}

/// For what has the body and is no job, such as a client's call. Its arguments are not known.
pub(super) fn doing_activity(activity: &Activity) -> Words {
    match activity.tool.as_str() {
        "follow" => words!("activity-follow"),
        "guard" => words!("activity-guard"),
        "stay" => words!("doing-stay"),
        _ => words!("doing-something"),
    }
}

/// What to say once a tool that a person chose has ended.
pub(super) fn outcome(tool: &str, result: &Result<Value, ToolError>, summary: Option<Words>) -> Words {
    let output = match result {
        Ok(output) => output,
        Err(error) => return error.words.clone(),
    };
    let listed = |key: &str| output[key].as_array().into_iter().flatten();
    match tool {
        "inventory" => {
            let amount = |stack: &Value| {
                words!("amount", count = stack["count"].to_string(), item = stack["name"].as_str().unwrap_or_default())
            };
            let amounts = Words::list(listed("items").map(amount));
            if amounts.is_empty() { words!("carrying-nothing") } else { amounts }
        }
        "remember" => words!("will-remember"),
        "recall" => {
            let found: Vec<_> = listed("memories").take(MOST_RECALLED).filter_map(|row| row["text"].as_str()).collect();
            let found = shortened(&found.join(" | "), LONGEST_RECALLED);
            if found.is_empty() { words!("recalled-nothing") } else { words!("verbatim", text = found) }
        }
        _ => summary.unwrap_or_default(),
    }
}

pub(super) fn identify(pointing: Option<&Pointing>) -> Words {
    let Some(pointing) = pointing else { return words!("cannot-see-you-point") };
    let sighted = match &pointing.looking_at {
        Some(Sighted::Block { name, at, .. }) => words!("that-is-a-block", block = name, at = *at),
        Some(Sighted::Entity(entity)) => match &entity.username {
            Some(player) => words!("that-is-a-player", player = player),
            None => words!("that-is-a-mob", mob = &entity.name),
        },
        Some(Sighted::Me) => words!("that-is-the-bot"),
        None => words!("that-is-nothing"),
    };
    sighted.and(pointing.held.as_ref().map(|item| words!("you-hold", item = item)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::shortened;

    #[test]
    fn a_long_text_is_cut_between_words_and_marked() {
        assert_eq!(shortened("The mine is at\n12 64 300", 24), "The mine is at 12 64 300");
        assert_eq!(shortened("The mine is at 12 64 300", 23), "The mine is at 12 64…");
        assert_eq!(shortened("The mine is at 12 64 300", 20), "The mine is at 12 64…");
        assert_eq!(shortened("矿 洞在河的北边", 6), "矿 洞在河的…");
    }
}
