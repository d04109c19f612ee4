//! Decides which bot, if any, a public chat line is for. One instance serves the whole team.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use echo_tools::ChatLine;
use parking_lot::Mutex;

const CONVERSATION: Duration = Duration::from_secs(60);
/// How far apart two bots may hear one line.
const LAG: Duration = Duration::from_secs(10);
const MOST_UNHEARD: usize = 256;

#[derive(Default)]
pub(crate) struct Attention {
    /// The bot that each player last spoke with, and when.
    conversations: Mutex<HashMap<String, (String, Instant)>>,
    decisions: Mutex<VecDeque<Decision>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Route {
    To(Vec<String>),
    /// A yes or no that could answer several bots. This one asks which.
    Unclear(String),
}

/// Where a line went, kept for the bots that have yet to hear it.
struct Decision {
    sender: String,
    text: String,
    time: Instant,
    route: Route,
    unheard_by: Vec<String>,
}

/// Who is around when a line is heard.
pub(crate) struct Room<'a> {
    pub(crate) sender: &'a str,
    /// Everyone on the player list.
    pub(crate) players: &'a [String],
    /// Every bot of this process.
    pub(crate) bots: &'a [String],
    /// The online bots that the sender owns, in the config's order.
    pub(crate) owned: &'a [String],
}

impl Attention {
    pub(crate) fn spoke_with(&self, player: &str, bot: &str) {
        let mut conversations = self.conversations.lock();
        conversations.retain(|_, (_, time)| time.elapsed() < CONVERSATION);
        conversations.insert(player.to_owned(), (bot.to_owned(), Instant::now()));
    }

    /// Each bot hears a line at a moment of its own, and a conversation can move on in between. So the first to hear
    /// it decides for all: `decide` gives the bots in earshot and the route. Also returns whether `bot` was the first.
    pub(crate) fn route_once(
        &self,
        bot: &str,
        line: &ChatLine,
        decide: impl FnOnce() -> (Vec<String>, Route),
    ) -> (Route, bool) {
        let mut decisions = self.decisions.lock();
        decisions.retain(|decision| decision.time.elapsed() < LAG && !decision.unheard_by.is_empty());
        let is_this_line = |it: &&mut Decision| {
            it.sender == line.sender && it.text == line.text && it.unheard_by.iter().any(|other| other == bot)
        };
        if let Some(decision) = decisions.iter_mut().find(is_this_line) {
            decision.unheard_by.retain(|other| other != bot);
            return (decision.route.clone(), false);
        }
        let (mut unheard_by, route) = decide();
        unheard_by.retain(|other| other != bot);
        if decisions.len() == MOST_UNHEARD {
            decisions.pop_front();
        }
        let (sender, text) = (line.sender.clone(), line.text.clone());
        decisions.push_back(Decision { sender, text, time: Instant::now(), route: route.clone(), unheard_by });
        (route, true)
    }

    /// The bots that a line is for. A line that names one of the sender's own opens a conversation with it.
    pub(crate) fn addressees(&self, line: &str, room: &Room) -> Vec<String> {
        let addressees: Vec<_> = room.bots.iter().filter(|bot| self.is_for(bot, line, room)).cloned().collect();
        if let [only] = addressees.as_slice()
            && room.owned.contains(only)
            && find_name(line, only).is_some()
        {
            self.spoke_with(room.sender, only);
        }
        addressees
    }

    fn is_for(&self, bot: &str, line: &str, room: &Room) -> bool {
        let opening = opening_names(line, room.players);
        if !opening.is_empty() {
            // In "Echo, give Ada a torch" and "Alex, look at Echo", the second name is only mentioned.
            return opening.iter().any(|name| name.eq_ignore_ascii_case(bot));
        }
        let first_named = room.bots.iter().filter_map(|name| Some((find_name(line, name)?, name))).min();
        if let Some((_, named)) = first_named {
            return named == bot;
        }
        let conversations = self.conversations.lock();
        let partner = conversations.get(room.sender).filter(|(_, time)| time.elapsed() < CONVERSATION);
        let alone = room.players.iter().all(|player| player == room.sender || room.bots.contains(player));
        let chosen = partner.map(|(partner, _)| partner).filter(|partner| room.owned.contains(partner));
        chosen.or(room.owned.first().filter(|_| alone)).is_some_and(|chosen| chosen == bot)
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",:;@!，：、！".contains(c)
}

/// Where `name` stands in the line as a whole word.
fn find_name(line: &str, name: &str) -> Option<usize> {
    let lower = line.to_ascii_lowercase();
    let stands_alone = |start: &usize| {
        !lower[..*start].ends_with(is_name_char) && !lower[start + name.len()..].starts_with(is_name_char)
    };
    lower.match_indices(&name.to_ascii_lowercase()).map(|(start, _)| start).find(stands_alone)
}

/// The line after a leading greeting and a list of names such as "Hey Echo and Ada,".
fn split_opening<'a, 'b>(line: &'a str, names: &'b [String]) -> (Vec<&'b String>, &'a str) {
    let skip = |rest: &'a str, words: &[&str]| {
        let rest = rest.trim_start_matches(is_separator);
        let word =
            words.iter().find(|word| rest.starts_with(**word) && !word.is_ascii() || find_name(rest, word) == Some(0));
        word.map_or(rest, |word| rest[word.len()..].trim_start_matches(is_separator))
    };
    let (mut found, mut rest, mut next) = (Vec::new(), line, skip(line, &["hey", "ok", "okay"]));
    while let Some(name) = names.iter().find(|name| !name.is_empty() && find_name(next, name) == Some(0)) {
        found.push(name);
        rest = next[name.len()..].trim_start_matches(is_separator);
        next = skip(rest, &["and", "和"]);
    }
    (found, rest)
}

fn opening_names<'a>(line: &str, names: &'a [String]) -> Vec<&'a String> {
    split_opening(line, names).0
}

/// The line without the bots' names before or after it, so that it can match an order.
pub(crate) fn without_address<'a>(line: &'a str, bots: &[String]) -> &'a str {
    let (opening, rest) = split_opening(line, bots);
    if !opening.is_empty() {
        return rest;
    }
    let trimmed = line.trim_end_matches(['.', '!', '。', '！', ' ']);
    let before_name = |name: &String| {
        let before = trimmed.get(..find_name(trimmed, name).filter(|start| start + name.len() == trimmed.len())?)?;
        Some(before.trim_end_matches(is_separator))
    };
    bots.iter().find_map(before_name).unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(list: &[&str]) -> Vec<String> {
        list.iter().map(|name| name.to_string()).collect()
    }

    fn answering(attention: &Attention, line: &str, others: &[&str], owned: &[&str]) -> Vec<String> {
        let (bots, players) = (names(&["Echo", "Ada"]), names(&[&["Echo", "Ada", "Sam"], others].concat()));
        let room = Room { sender: "Sam", players: &players, bots: &bots, owned: &names(owned) };
        attention.addressees(line, &room)
    }

    #[test]
    fn a_bot_answers_to_its_own_name() {
        let attention = Attention::default();
        for (line, expected) in [
            ("Echo, come", &["Echo"][..]),
            ("where are you, ada?", &["Ada"]),
            ("Echo过来", &["Echo"]),
            ("Echo, give Ada a torch", &["Echo"]),
            ("hey Echo and Ada: follow me", &["Echo", "Ada"]),
            ("Alex, look at Echo", &[]),
            ("the cave echoes", &[]),
        ] {
            assert_eq!(answering(&attention, line, &["Alex"], &[]), expected, "{line}");
        }
    }

    #[test]
    fn exactly_one_bot_answers_an_unaddressed_owner() {
        let (attention, both) = (Attention::default(), ["Echo", "Ada"]);
        assert_eq!(answering(&attention, "hello", &[], &both), ["Echo"]);
        assert!(answering(&attention, "hello", &["Alex"], &both).is_empty());
        assert!(answering(&attention, "hello", &[], &[]).is_empty());
        attention.spoke_with("Sam", "Ada");
        assert_eq!(answering(&attention, "hello", &["Alex"], &both), ["Ada"]);
        assert!(answering(&attention, "Alex, hello", &["Alex"], &both).is_empty());
    }

    #[test]
    fn bots_that_hear_a_line_at_different_moments_agree_on_whom_it_is_for() {
        let attention = Attention::default();
        let line = ChatLine {
            sender: "Sam".into(),
            uuid: None,
            proof: echo_tools::Proof::Uuid,
            text: "hi".into(),
            whisper: false,
            pointing: None,
        };
        let hear = |bot: &str| attention.route_once(bot, &line, || (names(&["Echo", "Ada"]), Route::To(names(&[bot]))));
        let to = |bot| Route::To(names(&[bot]));
        assert_eq!([hear("Echo"), hear("Ada")], [(to("Echo"), true), (to("Echo"), false)]);
        assert_eq!([hear("Ada"), hear("Echo")], [(to("Ada"), true), (to("Ada"), false)]);
    }

    #[test]
    fn the_address_is_removed_before_orders_are_matched() {
        let bots = names(&["Echo"]);
        for line in ["Echo, come here", "hey echo come here", "@Echo: come here", "come here, Echo!", "come here"] {
            assert_eq!(without_address(line, &bots), "come here", "{line}");
        }
        assert_eq!(without_address("Echo，过来", &bots), "过来");
    }
}
