//! What the bot says after a built-in order.

use echo_tools::Language;
use serde_json::Value;

const MOST_RECALLED: usize = 3;

pub(super) fn help(language: Language) -> &'static str {
    language.pick(
        "Orders: come, follow me, guard me, stop, status, inventory, collect 5 oak logs, get an iron pickaxe, craft 4 \
         torches, give me 2 bread, kill the zombie, farm, sleep, remember ..., recall ..., call this place home, go home, \
         protect home within 16, trust NAME.",
        "指令：过来、跟着我、保护我、停、状态、背包、收集5个橡木原木、获取铁镐、合成4个火把、给我2个面包、攻击僵尸、种地、睡觉、\
         记住……、回忆……、这里叫家、回家、信任 名字。",
    )
}

pub(super) fn no_model(language: Language) -> &'static str {
    language.pick(
        "I have no model, so I only take built-in orders. Say \"help\" to hear them.",
        "我没有模型，只能执行内置指令。说“帮助”查看。",
    )
}

pub(super) fn done(tool: &str, output: &Value, language: Language) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let listed = |key: &str| output[key].as_array().cloned().unwrap_or_default();
    let or_nothing = |joined: String, english: &str, chinese: &str| {
        if joined.is_empty() { language.pick(english, chinese).into() } else { joined }
    };
    match tool {
        "status" => status(output, language),
        "inventory" => {
            let stacks: Vec<_> =
                listed("items").iter().map(|item| format!("{} {}", item["count"], text(&item["name"]))).collect();
            or_nothing(stacks.join(", ").replace('_', " "), "I carry nothing.", "背包是空的。")
        }
        "remember" => language.pick("I will remember that.", "记住了。").into(),
        "recall" => {
            let found: Vec<_> =
                listed("memories").iter().take(MOST_RECALLED).map(|memory| text(&memory["text"])).collect();
            or_nothing(
                found.join(" | ").chars().take(600).collect(),
                "I remember nothing about that.",
                "我不记得这件事。",
            )
        }
        _ => match (language, spoken(&text(&output["summary"]))) {
            (Language::Chinese, summary) => format!("好了。{summary}"),
            (Language::English, summary) => or_nothing(summary, "Done.", ""),
        },
    }
}

/// Writes `oak_log` as a player would, and leaves names such as `Sam_1` alone.
pub(super) fn spoken(text: &str) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let speak = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let is_item = word.contains('_') && word == word.to_lowercase() && echo_game::names_item(word);
        if is_item { piece.replace('_', " ") } else { piece.to_owned() }
    };
    text.split_inclusive(|c| !is_in_word(c)).map(speak).collect()
}

fn status(status: &Value, language: Language) -> String {
    if status["online"] != true {
        return format!(
            "{} {}",
            language.pick("I am offline.", "我不在线。"),
            status["reason"].as_str().unwrap_or_default()
        );
    }
    let whole = |value: &Value| value.as_f64().unwrap_or_default().floor();
    let [x, y, z] = ["x", "y", "z"].map(|axis| whole(&status["position"][axis]));
    let (health, food) = (status["health"].as_f64().unwrap_or_default().ceil(), whole(&status["food"]));
    let job = status["job"].as_str().or(status["job"]["tool"].as_str());
    match language {
        Language::English => {
            format!("At {x}, {y}, {z}. Health {health}/20, food {food}/20. Job: {}.", job.unwrap_or("none"))
        }
        Language::Chinese => {
            format!("位置 {x}, {y}, {z}。生命 {health}/20，饱食度 {food}/20。任务：{}。", job.unwrap_or("无"))
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn items_lose_their_underscores_and_players_and_tools_keep_theirs() {
        let said = super::spoken("I gave Iron_Ore 5 oak_log, and big_sam 1 iron_ore. Try go_to.");
        assert_eq!(said, "I gave Iron_Ore 5 oak log, and big_sam 1 iron ore. Try go_to.");
    }
}
