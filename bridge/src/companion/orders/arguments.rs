//! Makes a tool's arguments from the words that a phrase has caught.

use echo_tools::{BlockPos, Pointing, Sighted, Words, words};
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use super::phrases::{DESIGNS, PARTS};

/// What makes the words of an order unambiguous.
#[derive(Clone, Copy, Default)]
pub(crate) struct Known<'a> {
    /// Whom "me" means.
    pub(crate) speaker: &'a str,
    pub(crate) players: &'a [String],
    pub(crate) places: &'a [String],
    /// Whether the saved places have been ruled out, so that a name may be that of a mob or a block.
    pub(crate) is_no_place: bool,
    /// `None` for a speaker who is out of sight.
    pub(crate) pointing: Option<&'a Pointing>,
    /// The block that "it" means.
    pub(crate) block_at_hand: Option<&'a str>,
}

/// `None` if the words are not what the phrase needs. An error is for a phrase that fits, but points at nothing.
pub(super) fn read(pattern: &Regex, captures: &Captures, known: &Known) -> Option<Result<Map<String, Value>, Words>> {
    let mut arguments = Map::new();
    let mut problem = None;
    for group in pattern.capture_names().flatten() {
        let Some(text) = captures.name(group).map(|found| found.as_str().trim()) else { continue };
        let (key, value) = match group {
            "that" | "there" | "here" => {
                match pointed_at(group, known) {
                    Ok(BlockPos { x, y, z }) => {
                        arguments.extend([("x", x), ("y", y), ("z", z)].map(|(axis, at)| (axis.into(), at.into())));
                    }
                    Err(why) => problem = problem.or(Some(why)),
                }
                continue;
            }
            "at_hand" => {
                problem = known.block_at_hand.is_none().then(|| words!("nothing-to-place"));
                ("block", json!(known.block_at_hand))
            }
            "x" | "y" | "z" | "radius" | "number" | "width" | "height" | "length" => {
                (group, json!(text.parse::<i32>().ok()?))
            }
            "count" => (group, json!(count(text)?)),
            "item" | "block" | "crop" => (group, json!(item(text)?)),
            "animal" => (group, json!(echo_game::names_mob(text).then_some(text)?)),
            "design" => (group, json!(in_english(text))),
            "structure" => ("name", json!(in_english(text))),
            "material" => (group, json!(material(text)?)),
            "action" => (group, json!(care(text))),
            "mob" => ("target", json!(echo_game::names_mob(text).then_some(text)?)),
            "thing" => ("target", json!((known.is_no_place && is_mob_or_block(text)).then_some(text)?)),
            "player" => (group, json!(player(text, known)?)),
            "place" => (group, json!(find(text, known.places)?)),
            "target" => (group, json!(player(text, known).or_else(|| find(text, known.places))?)),
            "reflex" => (group, json!(reflex(text)?)),
            "text" => (group, json!(is_statement(text).then_some(text)?)),
            _ if let Some(switch) = group.strip_prefix("yes_") => (switch, json!(true)),
            _ if let Some(switch) = group.strip_prefix("no_") => (switch, json!(false)),
            _ => (group, json!(text)),
        };
        arguments.insert(key.into(), value);
    }
    Some(problem.map_or(Ok(arguments), Err))
}

/// The bot never guesses: the wrong block may be a window.
fn pointed_at(word: &str, known: &Known) -> Result<BlockPos, Words> {
    let pointing = known.pointing.ok_or_else(|| words!("cannot-see-you-point"))?;
    match (word, &pointing.looking_at) {
        ("here", _) => Ok(pointing.feet),
        ("that", Some(Sighted::Block { at, .. })) => Ok(*at),
        (_, Some(Sighted::Block { in_front, .. })) => Ok(*in_front),
        _ => Err(words!("not-looking-at-a-block")),
    }
}

fn is_mob_or_block(text: &str) -> bool {
    echo_game::names_mob(text) || echo_game::names_block(text)
}

fn item(text: &str) -> Option<&str> {
    let text = text.strip_suffix(" please").or_else(|| text.strip_suffix('吧')).unwrap_or(text).trim_end_matches(',');
    echo_game::names_item(text).then_some(text)
}

/// The name of a design or a part.
fn in_english(text: &str) -> &str {
    let is_it = |(_, chinese): &&(&str, &str)| chinese.split('|').any(|name| name == text);
    DESIGNS.iter().chain(PARTS).find(is_it).map_or(text, |(english, _)| english)
}

/// A block or a wood. Any other word, as in "a cosy house", is for the model.
fn material(text: &str) -> Option<&str> {
    match text.to_lowercase().as_str() {
        "wood" | "wooden" | "木头" => Some("wood"),
        // No design can be built of what falls.
        name if ["sand", "gravel", "powder"].iter().any(|loose| name.ends_with(loose)) => None,
        _ => (echo_game::names_block(text) || echo_game::names_block(&format!("{text} planks"))).then_some(text),
    }
}

/// The tool's word for what is to be done with an animal.
fn care(verb: &str) -> String {
    let translated = [("繁殖", "breed"), ("剪毛", "shear"), ("挤奶", "milk"), ("驯服", "tame")];
    translated.iter().find(|(chinese, _)| *chinese == verb).map_or(verb, |(_, english)| english).to_lowercase()
}

fn reflex(text: &str) -> Option<&'static str> {
    const OTHER_NAMES: &[(&str, &[&str])] = &[
        ("eat", &["eating", "吃东西"]),
        ("defend", &["defending", "defence", "defense", "fighting", "fighting back", "还击"]),
        ("flee", &["fleeing", "running away", "逃跑"]),
        ("escape", &["escaping", "脱离熔岩和水"]),
        ("armour", &["armor", "穿盔甲"]),
        ("pick_up", &["pick up", "pickup", "picking up", "picking things up", "捡东西"]),
        ("look", &["looking", "看向说话的人"]),
    ];
    let text = text.to_lowercase();
    let other = OTHER_NAMES.iter().find(|(_, names)| names.contains(&&*text)).map(|(name, _)| *name);
    other.or(echo_game::ReflexConfig::NAMES.into_iter().find(|name| *name == text))
}

pub(super) fn player<'a>(text: &str, known: &Known<'a>) -> Option<&'a str> {
    if matches!(text.to_lowercase().as_str(), "" | "me" | "我") {
        Some(known.speaker)
    } else {
        find(text, known.players)
    }
}

pub(super) fn find<'a>(text: &str, names: &'a [String]) -> Option<&'a str> {
    names.iter().map(String::as_str).find(|name| name.to_lowercase() == text.to_lowercase())
}

fn count(text: &str) -> Option<usize> {
    const WORDS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    match text.to_lowercase().as_str() {
        "a" | "an" => Some(1),
        "两" => Some(2),
        "a stack of" | "一组" => Some(64),
        word => WORDS
            .iter()
            .position(|known| *known == word)
            .or_else(|| "一二三四五六七八九十".chars().position(|numeral| word.starts_with(numeral)))
            .map(|index| index + 1)
            .or_else(|| word.parse().ok().filter(|count| *count > 0)),
    }
}

/// "Remember when…?" asks, "remember to…" and "…and then…" give a task, and "remember this" points.
fn is_statement(text: &str) -> bool {
    let lower = text.to_lowercase();
    let first = lower.split(' ').next().unwrap_or_default();
    !lower.ends_with(['?', '？', '吗'])
        && !["when", "what", "where", "who", "how", "why", "to", "me"].contains(&first)
        && !["this", "that", "it", "this place", "了", "这里"].contains(&lower.as_str())
        && ![" and then ", ", then ", "然后"].iter().any(|joint| lower.contains(joint))
}
