//! Catches a reply that only repeats the request or a correction, as small models' replies often do.

use echo_tools::Surface;

use super::{Context, Turn};
use crate::model::{
    Reply,
    text_calls::{self, Written},
};

pub(super) const PARROTED: &str = "That only repeats the request. Call the tool that does it, or answer it.";

/// An answer of fewer words may begin as a correction does by chance.
const SHORTEST_REPEAT: usize = 3;

/// These are rightly answered in kind.
const GREETINGS: &str = "hi hello hey yo good morning evening night afternoon bye goodbye see later thanks thank ok \
                         okay yes cheers gg lol 你 好 早 上 晚 安 再 见 谢 嗨";

impl Turn {
    /// Whether the reply's answer only repeats. A call that would say the same is marked as unusable.
    pub(super) fn catch_parroting(&self, reply: &mut Reply, context: &Context) -> bool {
        let only_repeats = |answer: &str| self.repeats_request(answer) || repeats_correction(answer, context);
        for call in &mut reply.calls {
            let speaks = self.core.registry.get(&call.name, Surface::Model).is_some_and(|tool| tool.spec.speaks);
            let message = call.arguments.as_ref().ok().and_then(|arguments| arguments["message"].as_str());
            if speaks && message.is_some_and(only_repeats) {
                call.arguments = Err(PARROTED.into());
            }
        }
        let text = text_calls::without_thoughts(&reply.text);
        let written = text_calls::read(&text, &|name| context.offers(name), context.text_mode);
        let Written::Answer(answer) = written else { return false };
        reply.calls.is_empty() && only_repeats(&self.reflection.without_labels(answer))
    }

    fn repeats_request(&self, answer: &str) -> bool {
        let framing = words(&format!("{} {}", self.core.name, self.attributed("")));
        let bare = |text: &str| words(text).into_iter().filter(|word| !framing.contains(word)).collect::<Vec<_>>();
        let answer = bare(answer);
        let is_greeting = answer.iter().all(|word| GREETINGS.split(' ').any(|greeting| greeting == word));
        !self.is_danger && !is_greeting && self.asked.iter().any(|request| bare(request) == answer)
    }
}

/// Whether it is the start of what the loop told the model, which is no line for a player.
fn repeats_correction(answer: &str, context: &Context) -> bool {
    let answer = words(answer);
    let mut corrections = context.corrections.iter().map(String::as_str).chain([PARROTED]);
    answer.len() >= SHORTEST_REPEAT && corrections.any(|correction| words(correction).starts_with(&answer))
}

/// In lower case. Beyond ASCII each letter is a word, as in Chinese.
fn words(text: &str) -> Vec<String> {
    let spaced = |letter: char| if letter.is_ascii() { letter.to_string() } else { format!(" {letter} ") };
    let text: String = text.to_lowercase().chars().map(spaced).collect();
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}
