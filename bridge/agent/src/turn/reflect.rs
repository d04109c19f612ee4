//! Before answering for a planned or troubled job, the model checks it against the world.

use std::sync::LazyLock;

use regex::Regex;

use super::{Context, Turn};
use crate::{Happening, text::one_line};

#[derive(Default)]
pub(super) struct Reflection {
    rounds: u32,
    /// Whether anything has been done since the last check.
    pub(super) has_acted: bool,
    /// The last action that went wrong.
    pub(super) failure: Option<String>,
    /// The answer being checked, and the question about it.
    pub(super) draft: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) lesson: Option<String>,
}

static LESSON: LazyLock<Regex> = LazyLock::new(|| labelled("lesson"));
static SAY: LazyLock<Regex> = LazyLock::new(|| labelled("say"));

fn labelled(label: &str) -> Regex {
    Regex::new(&format!(r"(?im)^(?:final:)?[ *]*{label}\**[:：][ *]*(.*)$")).expect("the pattern is valid")
}

impl Reflection {
    pub(super) fn note_lesson(&mut self, reply: &str) {
        self.prompt = None;
        let lesson = LESSON.captures(reply).filter(|_| self.rounds > 0).map(|found| one_line(&found[1], 300));
        let says_something = |lesson: &String| lesson.len() > 8 && !lesson.to_lowercase().starts_with("none");
        self.lesson = lesson.filter(says_something).or(self.lesson.take());
    }

    /// After a check, a model may keep to its format unasked.
    pub(super) fn without_labels(&self, answer: String) -> String {
        if self.rounds == 0 {
            return answer;
        }
        corrected(&answer).unwrap_or_else(|| LESSON.replace_all(&answer, "").trim().into())
    }
}

/// The answer that a check gives, if it keeps to the format.
pub(super) fn corrected(reply: &str) -> Option<String> {
    let answer = &reply[SAY.captures(reply)?.get(1)?.start()..];
    Some(LESSON.replace_all(answer, "").trim().to_owned()).filter(|answer| !answer.is_empty())
}

impl Turn {
    /// A plain job needs no extra call: its answer was written with the world's state in view.
    pub(super) fn should_reflect(&self) -> bool {
        let Reflection { rounds, has_acted, failure, .. } = &self.reflection;
        let is_worth_it = self.work.plan.is_some() || failure.is_some();
        *has_acted && is_worth_it && !self.is_danger && *rounds < self.settings.limits.reflections
    }

    pub(super) fn reflect(&mut self, draft: String, context: &mut Context) {
        let changes = self.changes().unwrap_or_else(|| "nothing".into());
        let mut facts = format!("{}\nChanged since the request: {changes}.", self.present());
        facts.extend(self.reflection.failure.as_ref().map(|failure| format!("\nWent wrong on the way: {failure}")));
        let prompt = include_str!("../prompts/reflect.txt").replace("{facts}", &facts);
        context.add_prompt(prompt.clone());
        self.emit(Happening::Reflecting);
        let reflection = &mut self.reflection;
        (reflection.draft, reflection.prompt, reflection.has_acted) = (Some(draft), Some(prompt), false);
        reflection.rounds += 1;
    }
}
