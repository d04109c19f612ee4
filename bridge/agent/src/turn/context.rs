//! A turn's transcript. It only grows: providers bind reasoning and caches to what came before.
//! Beside it runs a plain log, from which compaction starts a new one.

use std::sync::Arc;

use bytes::Bytes;
use echo_tools::Tool;

use crate::{
    Model,
    model::{Entry, Prompt, Reply, ToolResult, text_calls},
    text::clip,
};

pub(super) struct Context {
    system: String,
    tools: Vec<Arc<Tool>>,
    pub(super) text_mode: bool,
    entries: Vec<Entry>,
    /// The opening message with every later request. No layer of compaction touches it.
    briefing: String,
    pub(super) log: Vec<Logged>,
    /// Stands for what has left the log.
    pub(super) summary: Option<String>,
    /// The size in bytes at which to compact.
    pub(super) threshold: usize,
}

pub(super) struct Logged {
    pub(super) step: u32,
    pub(super) call: String,
    pub(super) output: String,
}

/// What a call gave, ready for the model.
pub(super) struct Observed {
    pub(super) id: Option<String>,
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) output: String,
    pub(super) is_error: bool,
}

impl Context {
    pub(super) fn new(system: String, tools: Vec<Arc<Tool>>, text_mode: bool, threshold: usize) -> Self {
        let (entries, briefing, log) = Default::default();
        Self { system, tools, text_mode, entries, briefing, log, summary: None, threshold }
    }

    pub(super) fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.spec.name == name)
    }

    pub(super) fn body(&self, model: &Model) -> Bytes {
        self.body_with(model, &self.entries)
    }

    /// The size of a request that holds only the briefing.
    pub(super) fn least_size(&self, model: &Model) -> usize {
        self.body_with(model, &[Entry::User(self.briefing.clone())]).len()
    }

    fn body_with(&self, model: &Model, entries: &[Entry]) -> Bytes {
        if !self.text_mode {
            return model.body(&Prompt { system: &self.system, tools: &self.tools, entries });
        }
        let system = [&self.system, include_str!("../prompts/text_mode.txt"), &text_calls::describe(&self.tools)];
        model.body(&Prompt { system: &system.concat(), tools: &[], entries })
    }

    pub(super) fn open(&mut self, briefing: String) {
        self.entries = vec![Entry::User(briefing.clone())];
        self.briefing = briefing;
    }

    pub(super) fn add_request(&mut self, request: String) {
        self.briefing.push_str(&format!("\nLater, {request}"));
        self.entries.push(Entry::User(request));
    }

    pub(super) fn add_prompt(&mut self, prompt: String) {
        self.entries.push(Entry::User(prompt));
    }

    /// `text` is the reply's text without its thoughts.
    pub(super) fn add_reply(&mut self, reply: Reply, text: &str) {
        let is_verbatim = !reply.calls.is_empty() || (!self.text_mode && reply.text.trim() == text);
        if is_verbatim {
            self.entries.push(Entry::Assistant(reply.raw));
        } else if !text.is_empty() {
            self.entries.push(Entry::Said(text.into()));
        }
    }

    /// An unusable reply is not replayed whole: a provider would refuse its broken calls.
    pub(super) fn add_correction(&mut self, text: &str, problem: &str) {
        if !text.is_empty() {
            self.entries.push(Entry::Said(clip(text, 400)));
        }
        self.add_prompt(problem.into());
    }

    pub(super) fn add_results(&mut self, step: u32, observed: Vec<Observed>) {
        let (mut results, mut lines) = (Vec::new(), Vec::new());
        for Observed { id, name, arguments, output, is_error } in observed {
            self.log.push(Logged { step, call: format!("{name} {arguments}"), output: output.clone() });
            match id {
                Some(id) => results.push(ToolResult { id, output, is_error }),
                None => lines.push(format!("Observation: {name} gave {output}")),
            }
        }
        self.entries.push(if lines.is_empty() { Entry::Results(results) } else { Entry::User(lines.join("\n")) });
    }

    /// Starts a new transcript from the briefing, the summary and the log. `now` describes the present.
    pub(super) fn restart(&mut self, now: &str) {
        let mut text = self.briefing.clone();
        if self.summary.is_some() || !self.log.is_empty() {
            let summary = self.summary.as_ref().map(|summary| format!("{summary}\n")).unwrap_or_default();
            text += &format!("\n\nYour steps since then:\n{summary}{}{now}\nCarry on from here.", lines(&self.log));
        }
        self.entries = vec![Entry::User(text)];
    }
}

pub(super) fn lines(log: &[Logged]) -> String {
    log.iter().map(|logged| format!("{} gave {}\n", logged.call, logged.output)).collect()
}
