//! Built-in orders: whole lines, in English or Chinese, that are carried out without a model.

mod arguments;
mod phrases;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use echo_tools::{Language, Words};
use regex::{Regex, RegexBuilder};
use serde_json::{Map, Value, json};

pub(crate) use self::arguments::Known;
use self::phrases::{AT, COUNT, COUNT_ZH, DESIGNS, LATER, OWN, PARTS, TOOLS, TRIGGERS};

/// "A, then B, then C" may have this many parts.
const MOST_IN_A_ROW: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Order {
    Tool(ToolOrder),
    /// Each waits for the one before. With `waits`, the first waits for the jobs in hand.
    Series {
        orders: Vec<ToolOrder>,
        waits: bool,
    },
    Stop,
    Stay,
    Help,
    Status,
    Jobs,
    Pause,
    /// These two may name a job by its number in the list.
    Resume(Option<usize>),
    Cancel(Option<usize>),
    CancelAll,
    Identify,
    Trust {
        player: String,
        trusted: bool,
    },
    /// An order that points at nothing, and what to tell the speaker.
    Unclear(Words),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToolOrder {
    pub(crate) name: &'static str,
    pub(crate) arguments: Value,
}

fn compile(pattern: &str) -> Regex {
    let count = if Language::of(pattern) == Language::Chinese { COUNT_ZH } else { COUNT };
    let pattern = pattern.replace('#', count).replace('@', AT);
    let pattern =
        pattern.replace("%that", "(?P<that>)").replace("%there", "(?P<there>)").replace("%here", "(?P<here>)");
    let pattern = [("%designs", DESIGNS), ("%parts", PARTS)].into_iter().fold(pattern, |pattern, (mark, names)| {
        let (english, chinese): (Vec<_>, Vec<_>) = names.iter().copied().unzip();
        pattern.replace(&format!("{mark}_zh"), &chinese.join("|")).replace(mark, &english.join("|"))
    });
    // ASCII classes keep the compiled patterns small.
    let pattern = pattern.replace(r"\d", "[0-9]").replace(r"\w", "0-9a-z_");
    RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the order patterns are valid")
}

static ORDERS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let whole = |pattern| compile(&format!("^(?:please |can you |could you )?(?:{pattern})(?:,? please)?$"));
    OWN.iter().chain(TOOLS).map(|(name, pattern)| (*name, whole(pattern))).collect()
});

/// Each trigger before its order, and after it.
static STANDING: LazyLock<Vec<(&str, [Regex; 2])>> = LazyLock::new(|| {
    let both = |trigger| {
        let before = format!("^(?:{trigger})(?:[,:]? |[，：]?就?)(?P<order>.+)$");
        [compile(&before), compile(&format!("^(?P<order>.+?),? (?:{trigger})$"))]
    };
    TRIGGERS.iter().map(|(when, trigger)| (*when, both(trigger))).collect()
});

/// The order that this whole line gives, if it gives one.
pub(crate) fn parse(line: &str, known: &Known) -> Option<Order> {
    let line = tidy(line);
    single(&line, known).or_else(|| series(&line, known)).or_else(|| standing(&line, known))
}

/// The rest of a line that asks to wait its turn, as "then …" does.
pub(crate) fn for_later(line: &str) -> Option<&str> {
    static BEFORE: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r"^(?:{LATER})[,，:]?\s*(?P<rest>.+)$")));
    static AFTER: LazyLock<Regex> = LazyLock::new(|| {
        compile("^(?P<rest>.+?),? (?:after that|afterwards?|(?:when|once) you(?:'re| are) (?:done|finished))[.!]*$")
    });
    let found = BEFORE.captures(line).or_else(|| AFTER.captures(line))?.name("rest")?;
    // "thence" is no such word.
    let is_mid_word = line[..found.start()].ends_with(|it: char| it.is_ascii_alphabetic());
    (!is_mid_word).then_some(found.as_str())
}

/// Whether the line may hold an order that takes a saved place.
pub(crate) fn may_name_a_place(line: &str) -> bool {
    let line = line.to_lowercase();
    ["go ", "come ", "walk ", "protect ", "去", "回", "走到", "保护"].iter().any(|verb| line.contains(verb))
}

fn tidy(line: &str) -> String {
    let line = line.replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.trim_end_matches(['.', '!', '。', '！', ' ']);
    line.strip_prefix('请').unwrap_or(line).into()
}

fn single(line: &str, known: &Known) -> Option<Order> {
    // "Can you come?" is an order, and "come?" may be anything.
    let is_polite =
        line.ends_with('吧') || ["can you ", "could you "].iter().any(|start| line.to_lowercase().starts_with(start));
    let plain = line.trim_end_matches(['?', '？', '吧']);
    ORDERS.iter().find_map(|(name, pattern)| {
        let may_ask = is_polite || ["status", "jobs", "identify", "stock"].contains(name);
        let line = if may_ask && *name != "remember" { plain } else { line };
        match arguments::read(pattern, &pattern.captures(line)?, known)? {
            Ok(arguments) => build(name, arguments, known),
            Err(problem) => Some(Order::Unclear(problem)),
        }
    })
}

fn build(name: &'static str, arguments: Map<String, Value>, known: &Known) -> Option<Order> {
    let number = arguments.get("number").and_then(Value::as_u64).map(|number| number as usize);
    Some(match name {
        "stop" => Order::Stop,
        "stay" => Order::Stay,
        "help" => Order::Help,
        "status" => Order::Status,
        "jobs" => Order::Jobs,
        "pause" => Order::Pause,
        "resume" => Order::Resume(number),
        "cancel" => Order::Cancel(number),
        "cancel_all" => Order::CancelAll,
        "identify" => Order::Identify,
        "trust" | "distrust" => {
            let typed = arguments.get("name")?.as_str()?;
            // "trust me" is conversation, and only a present player can be meant.
            let player = arguments::find(typed, known.players).or((name == "distrust").then_some(typed))?;
            Order::Trust { player: player.into(), trusted: name == "trust" }
        }
        "collect" if !arguments.contains_key("count") => return None,
        _ => Order::Tool(ToolOrder { name, arguments: arguments.into() }),
    })
}

fn tool_order(line: &str, known: &Known) -> Option<ToolOrder> {
    match single(line.trim(), known)? {
        Order::Tool(order) => Some(order),
        Order::Stay => Some(ToolOrder { name: "stay", arguments: json!({}) }),
        _ => None,
    }
}

fn series(line: &str, known: &Known) -> Option<Order> {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| compile(",? (?:and )?then |[,，]?然后"));
    let rest = for_later(line);
    let parts: Vec<_> = JOINT.split(rest.unwrap_or(line)).collect();
    if parts.len() > MOST_IN_A_ROW || (parts.len() == 1 && rest.is_none()) {
        return None;
    }
    let orders = parts.into_iter().map(|part| tool_order(part, known)).collect::<Option<_>>()?;
    Some(Order::Series { orders, waits: rest.is_some() })
}

fn standing(line: &str, known: &Known) -> Option<Order> {
    // Most lines are for the model, and should not wait for these patterns to be compiled.
    const CUES: [&str; 13] =
        ["when", "every", "at ", "if ", "after ", "morning", "天", "每", "时", "满", "死", "上线", "血"];
    let lower = line.to_lowercase();
    if !CUES.iter().any(|cue| lower.contains(cue)) {
        return None;
    }
    let mut patterns = STANDING.iter().flat_map(|(when, both)| both.iter().map(move |pattern| (*when, pattern)));
    patterns.find_map(|(when, pattern)| {
        let found = pattern.captures(line)?;
        let order = tool_order(&found["order"], known)?;
        let what = found.name("what").map_or("", |what| what.as_str());
        let is_the_speaker = when.ends_with("arrives") && ["i", "I", "我"].contains(&what);
        let when = when.replace("$what", if is_the_speaker { known.speaker } else { what });
        let arguments = json!({ "when": when, "tool": order.name, "arguments": order.arguments });
        Some(Order::Tool(ToolOrder { name: "standing_order", arguments }))
    })
}
