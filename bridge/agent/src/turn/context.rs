//! A turn's transcript. It only grows: providers bind reasoning and caches to what came before.
//! Beside it runs a plain log, from which compaction starts a new one.

use bytes::Bytes;
use echo_tools::{Registry, Surface};

use crate::{
    Model,
    model::{ANSWER, Entry, Listing, Prompt, Reply, ToolResult, text_calls},
    offer::USE_TOOL,
    text::clip,
};

/// A picture costs about as many tokens as this much text, whatever the size of its file.
const IMAGE_BYTES: usize = 4000;

pub(super) struct Context {
    system: String,
    /// Those that the requests list. They are chosen once, before the first.
    pub(super) tools: Vec<Listing>,
    registry: Registry,
    pub(super) text_mode: bool,
    entries: Vec<Entry>,
    /// The opening message with every later request. No layer of compaction touches it.
    briefing: String,
    /// What the model has been told was wrong with its replies.
    pub(super) corrections: Vec<String>,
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
    pub(super) is_error: bool,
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
    pub(super) fn new(system: String, registry: Registry, model: &Model) -> Self {
        let (tools, entries, briefing, corrections, log) = Default::default();
        let (text_mode, threshold) = (model.uses_text_calls(), model.fullest_request());
        Self { system, tools, registry, text_mode, entries, briefing, corrections, log, summary: None, threshold }
    }

    /// Whether the model may mean a tool by this name. One that is not listed runs too.
    pub(super) fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name) || self.registry.get(name, Surface::Model).is_some()
    }

    pub(super) fn opening(&self) -> String {
        format!("{} {}", self.system, self.briefing)
    }

    /// What a request weighs against the threshold.
    pub(super) fn weight(&self, model: &Model, body: &Bytes) -> usize {
        let images = self.entries.iter().filter_map(|entry| match entry {
            Entry::Image(png) if model.takes_images() => Some(png.len()),
            _ => None,
        });
        images.fold(body.len(), |bytes, png| (bytes + IMAGE_BYTES).saturating_sub(png))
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
        // Text can name any tool, and has its own way to answer.
        let tools = self.tools.iter().filter(|tool| ![ANSWER, USE_TOOL].contains(&&*tool.name));
        let manuals: String = tools.map(|tool| text_calls::describe(tool) + "\n").collect();
        let system = [&self.system, include_str!("../prompts/text_mode.txt"), &manuals];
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
        self.corrections.push(problem.into());
        self.add_prompt(problem.into());
    }

    pub(super) fn add_results(&mut self, step: u32, observed: Vec<Observed>) {
        let (mut results, mut lines) = (Vec::new(), Vec::new());
        for Observed { id, name, arguments, output, is_error } in observed {
            self.log.push(Logged { step, call: format!("{name} {arguments}"), output: output.clone(), is_error });
            match id {
                Some(id) => results.push(ToolResult { id, output, is_error }),
                None => lines.push(format!("Observation: {name} gave {output}")),
            }
        }
        self.entries.push(if lines.is_empty() { Entry::Results(results) } else { Entry::User(lines.join("\n")) });
    }

    pub(super) fn add_images(&mut self, images: Vec<String>) {
        self.entries.extend(images.into_iter().map(Entry::Image));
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
