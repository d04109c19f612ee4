//! Working memory between turns: what was said lately, and what happened.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use echo_tools::{Audience, Caller, Eraser, Role};

use crate::text::{clip, one_line, quoted};

const LINES: usize = 64;
const LINE_BYTES: usize = 240;
const RECENT: Duration = Duration::from_secs(30 * 60);
const WARNINGS: usize = 256;

#[derive(Default)]
pub(crate) struct Talk {
    lines: VecDeque<Line>,
    last_id: u64,
    /// Who was told what, and when.
    warnings: VecDeque<(String, Instant)>,
}

struct Line {
    id: u64,
    time: Instant,
    text: String,
    audience: Audience,
    /// Whose conversation it is part of. A note has none.
    with: Option<Caller>,
}

impl Line {
    /// Whether it is one of these messages.
    fn is_of(&self, messages: &[String]) -> bool {
        messages.iter().any(|message| self.text.ends_with(&format!("): {}", quoted(&clip(message, LINE_BYTES)))))
    }

    fn is_for(&self, viewer: &Caller) -> bool {
        match &self.with {
            None => viewer.may_read(&self.audience),
            Some(with) if with == viewer => true,
            // A guest's words, and the answers that they steered, would run with the viewer's rights.
            Some(with) if with.role == Role::Guest && viewer.role > Role::Guest => false,
            Some(with) => with.channel.is_aloud() && viewer.may_read(&self.audience),
        }
    }
}

impl Talk {
    pub(crate) fn note(&mut self, text: &str, audience: Audience) {
        self.push(one_line(text, LINE_BYTES), audience, None);
    }

    pub(crate) fn heard(&mut self, speaker: &Caller, text: &str) {
        let line = format!("{} ({}): {}", speaker.name(), speaker.role, quoted(&clip(text, LINE_BYTES)));
        self.push(line, speaker.audience_of_talk(), Some(speaker));
    }

    pub(crate) fn answered(&mut self, speaker: &Caller, text: &str) {
        self.push(format!("You: {}", quoted(&clip(text, LINE_BYTES))), speaker.audience_of_talk(), Some(speaker));
    }

    /// An answer may put erased words another way, so the whole conversation that touched on them goes.
    pub(crate) fn erase(&mut self, eraser: &Eraser) {
        let reached = self.lines.iter().filter(|line| eraser.reaches(&line.audience, &line.text));
        let conversations: Vec<Caller> = reached.filter_map(|line| line.with.clone()).collect();
        self.lines.retain(|line| match &line.with {
            Some(with) => !conversations.contains(with),
            None => !eraser.reaches(&line.audience, &line.text),
        });
    }

    fn push(&mut self, text: String, audience: Audience, with: Option<&Caller>) {
        if self.lines.len() == LINES {
            // Notes go first, so that a busy server does not push out the conversation.
            let notes = self.lines.iter().filter(|line| line.with.is_none()).count();
            let oldest = self.lines.iter().position(|line| line.with.is_none()).filter(|_| notes > LINES / 4);
            self.lines.remove(oldest.unwrap_or(0));
        }
        self.last_id += 1;
        self.lines.push_back(Line { id: self.last_id, time: Instant::now(), text, audience, with: with.cloned() });
    }

    pub(crate) fn cursor(&self) -> u64 {
        self.last_id
    }

    /// What `viewer`'s turn may see in `room` bytes, oldest first. A private line shows only where
    /// it was said. The viewer's last exchanges are kept before anything else.
    pub(crate) fn recent(&self, viewer: &Caller, mut room: usize) -> Vec<String> {
        let is_visible = |line: &&Line| line.is_for(viewer);
        let newest = || self.lines.iter().rev().filter(|line| line.time.elapsed() < RECENT).filter(is_visible);
        let own = newest().filter(|line| line.with.as_ref() == Some(viewer)).take(2);
        let mut chosen: Vec<&Line> = Vec::new();
        for line in own.chain(newest()) {
            if chosen.iter().all(|other| other.id != line.id) {
                let Some(left) = room.checked_sub(cost(&line.text)) else { break };
                room = left;
                chosen.push(line);
            }
        }
        chosen.sort_by_key(|line| line.id);
        chosen.into_iter().map(|line| line.text.clone()).collect()
    }

    /// The newest few notes after the cursor, and what the viewer has said and been told in another turn. It moves the
    /// cursor on.
    pub(crate) fn notes_after(&self, viewer: &Caller, own: &[String], cursor: &mut u64) -> Vec<String> {
        let after = std::mem::replace(cursor, self.last_id);
        let is_news = |line: &&Line| {
            line.id > after
                && line.with.as_ref().is_none_or(|with| with == viewer)
                && line.is_for(viewer)
                && !line.is_of(own)
        };
        let notes: Vec<_> = self.lines.iter().filter(is_news).collect();
        notes[notes.len().saturating_sub(5)..].iter().map(|line| line.text.clone()).collect()
    }

    pub(crate) fn is_new_warning(&mut self, speaker: &Caller, text: &str) -> bool {
        let warning = format!("{}: {text}", speaker.name());
        self.warnings.retain(|(_, time)| time.elapsed() < RECENT);
        let is_new = self.warnings.iter().all(|(given, _)| *given != warning);
        if is_new {
            self.warnings.truncate(WARNINGS - 1);
            self.warnings.push_front((warning, Instant::now()));
        }
        is_new
    }

    pub(crate) fn forget_warnings(&mut self) {
        self.warnings.clear();
    }
}

/// The bytes that a line adds to a request.
pub(crate) fn cost(line: &str) -> usize {
    quoted(line).len()
}
