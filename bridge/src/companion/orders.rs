//! Built-in orders: whole lines, in English or Chinese, that run a tool without a model.

use std::sync::LazyLock;

use echo_tools::Language;
use regex::{Captures, Regex, RegexBuilder};
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Order {
    Tool { name: &'static str, arguments: Value },
    Stop,
    Help,
    Trust { player: String, trusted: bool },
}

/// What makes a name in an order unambiguous.
pub(crate) struct Known<'a> {
    /// Whom "me" means.
    pub(crate) speaker: &'a str,
    pub(crate) players: &'a [String],
    pub(crate) places: &'a [String],
}

const COUNT: &str =
    r"(?:(?P<count>\d{1,4}|an?|one|two|three|four|five|six|seven|eight|nine|ten|a stack of) )?(?:the |some |your )?";
const COUNT_ZH: &str = r"\s*(?:(?P<count>\d{1,4}|[一两二三四五六七八九十]|一组)\s*[个块根把张只件]?)?\s*";
const AT: &str = r"\(?(?P<x>-?\d{1,8})[ ,，]+(?P<y>-?\d{1,4})[ ,，]+(?P<z>-?\d{1,8})\)?";

/// A named group becomes the tool's argument of that name. `#` is a count, and `@` a position.
const ORDERS: &[(&str, &str)] = &[
    ("stop", "stop|halt|stop it|stop that|stop following(?: me)?|stay(?: here)?|停|停下|停止|别动|别跟着我"),
    ("help", "help|orders|帮助"),
    ("status", "status|状态"),
    ("inventory", "inventory|背包"),
    ("trust", r"(?:trust |信任\s*)(?P<name>[\w.]{1,17})"),
    ("distrust", r"(?:distrust |untrust |不再信任\s*)(?P<name>[\w.]{1,17})"),
    ("go_to", "(?:come(?: over)?(?: here| to me| back)?|过来|来|来这里|到我这里来)(?P<target>)"),
    ("move_to", r"(?:(?:go|move|walk) to |(?:去|走到)\s*)@"),
    ("go_to", r"(?:go to |go |去\s*|回\s*)(?P<target>.+)"),
    ("follow", r"(?:follow |跟着\s*|跟随\s*)(?P<player>\S+)"),
    ("follow", "(?:follow|跟我来|跟我走)(?P<player>)"),
    ("guard", r"(?:guard |protect |defend |保护\s*)(?P<player>\S+)"),
    ("remember", r"(?:remember:? (?:that )?|记住[:：，,]?\s*)(?P<text>.+)"),
    ("recall", r"(?:recall |回忆\s*)(?P<query>.+)"),
    ("save_place", r"(?:save (?:this )?place as |call this place |这里叫\s*)(?P<name>.{1,40})"),
    ("protect", r"(?:protect |保护\s*)(?P<place>.+?)\s*(?:within |半径\s*)(?P<radius>\d{1,3})(?: blocks)?"),
    ("dig_block", r"(?:dig |break |挖\s*)@"),
    ("use_block", r"(?:use |使用\s*)@"),
    ("chest", r"(?:check (?:the )?chest (?:at )?|查看箱子\s*)@"),
    ("place_block", r"place (?:an? )?(?P<block>.+?) at @"),
    ("place_block", r"在\s*@\s*放置?\s*(?P<block>.+)"),
    ("collect", "(?:collect|gather|mine|chop) #(?P<block>.+)"),
    ("collect", "(?:收集|采集|挖|砍)#(?P<block>.+)"),
    ("craft", "craft #(?P<item>.+)"),
    ("craft", "合成#(?P<item>.+)"),
    ("smelt", "(?:smelt|cook) #(?P<item>.+)"),
    ("smelt", "(?:烧炼|熔炼|烧)#(?P<item>.+)"),
    ("obtain", "(?:obtain|get|make) #(?P<item>.+)"),
    ("obtain", "(?:获取|制作|做|弄)#(?P<item>.+)"),
    ("give", r"give (?P<player>\S+) #(?P<item>.+)"),
    ("give", r"给\s*(?P<player>我|[a-z0-9_]+ )#(?P<item>.+)"),
    ("drop", "drop #(?P<item>.+)"),
    ("drop", "(?:丢掉|扔掉)#(?P<item>.+)"),
    ("equip", r"(?:(?:equip|hold|wear) (?:an? |the |your )?|(?:装备|拿着|穿上)\s*)(?P<item>.+)"),
    ("eat", "eat|eat something|吃东西|吃饭"),
    ("eat", r"(?:eat (?:an? |the |some )?|吃\s*)(?P<item>.+)"),
    ("attack", r"(?:(?:attack|kill) (?:an? |the |that )?|(?:攻击|打)\s*)(?P<mob>.+)"),
    ("farm", "farm|harvest|种地|收割"),
    ("sleep", "sleep|go to (?:bed|sleep)|睡觉|去睡觉"),
];

static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let compile = |pattern: &str| {
        let count = Language::of(pattern).pick(COUNT, COUNT_ZH);
        let whole = format!("^(?:please |请)?(?:{})(?:,? please|吧)?$", pattern.replace('#', count).replace('@', AT));
        // ASCII classes keep the compiled patterns small.
        let whole = whole.replace(r"\d", "[0-9]").replace(r"\w", "0-9a-z_");
        RegexBuilder::new(&whole).case_insensitive(true).build().expect("the order patterns are valid")
    };
    ORDERS.iter().map(|(name, pattern)| (*name, compile(pattern))).collect()
});

/// The order that this whole line gives, if it gives exactly one.
pub(crate) fn parse(line: &str, known: &Known) -> Option<Order> {
    let line = tidy(line);
    PATTERNS.iter().find_map(|(name, pattern)| build(name, pattern, &pattern.captures(&line)?, known))
}

/// Whether the line has the form of an order that takes a saved place.
pub(crate) fn may_name_a_place(line: &str) -> bool {
    let line = tidy(line);
    PATTERNS.iter().any(|(name, pattern)| matches!(*name, "go_to" | "protect") && pattern.is_match(&line))
}

fn tidy(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(['.', '!', '。', '！', ' ']).to_owned()
}

fn build(name: &'static str, pattern: &Regex, captures: &Captures, known: &Known) -> Option<Order> {
    let mut arguments = Map::new();
    for group in pattern.capture_names().flatten() {
        let Some(text) = captures.name(group).map(|found| found.as_str().trim()) else { continue };
        let (key, value) = match group {
            "x" | "y" | "z" | "radius" => (group, json!(text.parse::<i32>().ok()?)),
            "count" => (group, json!(count(text)?)),
            "item" | "block" => (group, json!(item(text)?)),
            "mob" => ("target", json!(echo_game::names_mob(text).then_some(text)?)),
            "player" => (group, json!(player(text, known)?)),
            "place" => (group, json!(find(text, known.places)?)),
            "target" => (group, json!(player(text, known).or_else(|| find(text, known.places))?)),
            "text" => (group, json!(is_statement(text).then_some(text)?)),
            _ => (group, json!(text)),
        };
        arguments.insert(key.into(), value);
    }
    Some(match name {
        "stop" => Order::Stop,
        "help" => Order::Help,
        "trust" | "distrust" => {
            let typed = arguments.get("name")?.as_str()?;
            // "trust me" is conversation, and only a present player can be meant.
            let player = find(typed, known.players).or((name == "distrust").then_some(typed))?;
            Order::Trust { player: player.into(), trusted: name == "trust" }
        }
        "collect" if !arguments.contains_key("count") => return None,
        _ => Order::Tool { name, arguments: arguments.into() },
    })
}

fn item(text: &str) -> Option<&str> {
    let text = text.strip_suffix(" please").or_else(|| text.strip_suffix('吧')).unwrap_or(text).trim_end_matches(',');
    echo_game::names_item(text).then_some(text)
}

fn player<'a>(text: &str, known: &Known<'a>) -> Option<&'a str> {
    if matches!(text.to_lowercase().as_str(), "" | "me" | "我") {
        Some(known.speaker)
    } else {
        find(text, known.players)
    }
}

fn find<'a>(text: &str, names: &'a [String]) -> Option<&'a str> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn order(line: &str) -> Option<Order> {
        parse(line, &Known { speaker: "Sam", players: &["Sam".into(), "Alex".into()], places: &["Home".into()] })
    }

    #[test]
    fn whole_lines_become_tool_calls() {
        for (line, name, arguments) in [
            ("come", "go_to", json!({ "target": "Sam" })),
            ("Come  here, please!", "go_to", json!({ "target": "Sam" })),
            ("过来", "go_to", json!({ "target": "Sam" })),
            ("go home", "go_to", json!({ "target": "Home" })),
            ("go to -3, 64, 12", "move_to", json!({ "x": -3, "y": 64, "z": 12 })),
            ("go to bed", "sleep", json!({})),
            ("follow me", "follow", json!({ "player": "Sam" })),
            ("跟着我", "follow", json!({ "player": "Sam" })),
            ("guard alex", "guard", json!({ "player": "Alex" })),
            ("protect home within 12", "protect", json!({ "place": "Home", "radius": 12 })),
            ("remember that Alex likes Cake", "remember", json!({ "text": "Alex likes Cake" })),
            ("记住：基地在河边", "remember", json!({ "text": "基地在河边" })),
            ("collect 5 oak logs", "collect", json!({ "count": 5, "block": "oak logs" })),
            ("收集五个圆石", "collect", json!({ "count": 5, "block": "圆石" })),
            ("get an iron pickaxe please", "obtain", json!({ "count": 1, "item": "iron pickaxe" })),
            ("give me two bread", "give", json!({ "player": "Sam", "count": 2, "item": "bread" })),
            ("给我 3 个圆石", "give", json!({ "player": "Sam", "count": 3, "item": "圆石" })),
            ("place a torch at 1 64 2", "place_block", json!({ "block": "torch", "x": 1, "y": 64, "z": 2 })),
            ("kill the zombie", "attack", json!({ "target": "zombie" })),
        ] {
            assert_eq!(order(line), Some(Order::Tool { name, arguments }), "{line}");
        }
        assert_eq!(order("STOP!"), Some(Order::Stop));
        assert_eq!(order("停下"), Some(Order::Stop));
        assert_eq!(order("trust alex"), Some(Order::Trust { player: "Alex".into(), trusted: true }));
    }

    #[test]
    fn anything_ambiguous_is_left_to_the_model() {
        for line in [
            "come here and remember that this is our base",
            "don't stop",
            "stop digging and build a wall",
            "remember when we met?",
            "remember to feed the cows",
            "get lost",
            "make yourself useful",
            "collect 5 oak logs and 3 stone",
            "collect 0 dirt",
            "go away",
            "follow the river",
            "kill Alex",
            "trust me",
            "",
        ] {
            assert_eq!(order(line), None, "{line}");
        }
    }
}
