//! Catches a reply that only repeats the request, as small models' replies often do.

use echo_tools::Surface;

use super::{Context, Turn};
use crate::model::{
    Reply,
    text_calls::{self, Written},
};

pub(super) const PARROTED: &str = "That only repeats the request. Call the tool that does it, or answer it.";

/// These are rightly answered in kind.
const GREETINGS: &str = "hi hello hey yo good morning evening night afternoon bye goodbye see later thanks thank ok \
                         okay yes cheers gg lol 你 好 早 上 晚 安 再 见 谢 嗨";

impl Turn {
    /// Whether the reply's answer only repeats the request. A call that would say the same is marked as unusable.
    pub(super) fn catch_parroting(&self, reply: &mut Reply, context: &Context) -> bool {
        for call in &mut reply.calls {
            let speaks = self.core.registry.get(&call.name, Surface::Model).is_some_and(|tool| tool.spec.speaks);
            let message = call.arguments.as_ref().ok().and_then(|arguments| arguments["message"].as_str());
            if speaks && message.is_some_and(|message| self.only_repeats(message)) {
                call.arguments = Err(PARROTED.into());
            }
        }
        let text = text_calls::without_thoughts(&reply.text);
        let written = text_calls::read(&text, &|name| context.offers(name), context.text_mode);
        let Written::Answer(answer) = written else { return false };
        reply.calls.is_empty() && self.only_repeats(&self.reflection.without_labels(answer))
    }

    fn only_repeats(&self, answer: &str) -> bool {
        let framing = words(&format!("{} {}", self.core.name, self.attributed("")));
        let bare = |text: &str| words(text).into_iter().filter(|word| !framing.contains(word)).collect::<Vec<_>>();
        let answer = bare(answer);
        let is_greeting = answer.iter().all(|word| GREETINGS.split(' ').any(|greeting| greeting == word));
        !self.is_danger && !is_greeting && self.asked.iter().any(|request| bare(request) == answer)
    }
}

/// In lower case. Beyond ASCII each letter is a word, as in Chinese.
fn words(text: &str) -> Vec<String> {
    let spaced = |letter: char| if letter.is_ascii() { letter.to_string() } else { format!(" {letter} ") };
    let text: String = text.to_lowercase().chars().map(spaced).collect();
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}
