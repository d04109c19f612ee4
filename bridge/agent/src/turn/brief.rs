//! Writes the system prompt and a turn's opening message.

use std::time::Duration;

use chrono::Utc;
use echo_tools::{Channel, Identity, Origin, Recalled, Role};

use super::{Context, Ending, Turn, listing};
use crate::{
    Happening, Model, observe,
    talk::cost,
    text::{clip, one_line, quoted},
};

/// The room of talk and memories when a long message or persona leaves less, and their most.
const ROOM: std::ops::RangeInclusive<usize> = 400..=4000;
const HEADINGS: usize = 64;
const RECALLED: usize = 8;
/// The bytes in which the jobs in hand are told.
const JOBS_ROOM: usize = 900;
const SMALL_JOBS_ROOM: usize = 200;
/// A turn goes on without memories rather than wait longer, as for an embedding model to load.
const RECALL_PATIENCE: Duration = Duration::from_secs(5);

impl Turn {
    pub(super) async fn brief(&mut self, model: &Model, is_resumed: bool) -> Result<Context, Ending> {
        let recalled = self.unless_stopped(self.recall()).await?;
        self.unless_stopped(model.measure()).await?;
        let mut context = Context::new(self.system_prompt(model), self.core.registry.clone(), model);

        let mut essentials = vec![self.date_and_rights(), self.present()];
        if !self.is_fresh() {
            let room = if model.is_small() { SMALL_JOBS_ROOM } else { JOBS_ROOM };
            let mut jobs = self.core.registry.jobs().open();
            // Such a job only waits for a turn, most likely for this one.
            jobs.retain(|job| job.tool() != crate::tools::ASK_AGENT);
            essentials.extend(observe::describe_jobs(&jobs, &self.caller, room));
        }
        essentials.extend(self.aside.clone());
        if is_resumed {
            essentials.push("You are resuming this job after a break. Check what is done before you go on.".into());
        }
        essentials.extend(self.asked.iter().map(|text| self.attributed(text)));
        let essentials = essentials.join("\n");
        context.open(essentials.clone());
        self.list_tools(model, &mut context, &fitting(&recalled, *ROOM.end()).concat());
        let (most, _) = listing::first_request(model);
        let room = most.saturating_sub(context.least_size(model) + HEADINGS).clamp(*ROOM.start(), *ROOM.end());

        let talk = self.core.talk.lock();
        let recent = |room| if self.is_fresh() { Vec::new() } else { talk.recent(&self.caller, room) };
        let size = |lines: &[String]| lines.iter().map(|line| cost(line)).sum::<usize>();
        let memories = fitting(&recalled, room - size(&recent(room / 2)));
        let mut lines = recent(room - size(&memories));
        self.notes_cursor = talk.cursor();
        drop(talk);
        lines.retain(|line| !self.is_danger || !self.asked.contains(line));

        let briefing = [section("Memories", &memories), section("Recently", &lines), essentials].concat();
        self.emit(Happening::Observed { text: briefing.clone() });
        context.open(briefing);
        self.asked.iter().for_each(|text| self.remember_heard(text));
        Ok(context)
    }

    fn system_prompt(&self, model: &Model) -> String {
        let config = &self.settings.config;
        let language = config.language.as_ref().map_or("in the speaker's language".into(), |name| format!("in {name}"));
        let template = match model.is_small() {
            true => include_str!("../prompts/system_small.txt"),
            false => include_str!("../prompts/system.txt"),
        };
        let prompt = template
            .replace("{name}", &self.core.name)
            .replace("{language}", &language)
            .replace("{persona}", config.persona.as_deref().unwrap_or("You are warm, capable and brief.").trim());
        prompt + self.strategy_prompt() + if config.plan_mode { include_str!("../prompts/plan_mode.txt") } else { "" }
    }

    async fn recall(&self) -> Vec<Recalled> {
        let query = clip(&self.goal(), 1000);
        let mut viewer = self.caller.clone();
        // An owner may ask for other players' whispers, but none drifts into a turn unasked.
        if viewer.identity == Identity::Proved {
            viewer.identity = Identity::Unproved;
        }
        match tokio::time::timeout(RECALL_PATIENCE, self.core.memory.recall(&viewer, &query, RECALLED)).await {
            Ok(Ok(recalled)) => return recalled,
            Ok(Err(error)) => tracing::warn!(kind = ?error.kind, "Recall failed, so this turn has no memories."),
            Err(_) => tracing::warn!("Recall was slow, so this turn has no memories."),
        }
        Vec::new()
    }

    fn date_and_rights(&self) -> String {
        let name = self.caller.name();
        let rights = match self.caller.role {
            _ if self.is_danger => String::new(),
            Role::Owner => format!(" {name} may ask for anything."),
            Role::Friend => {
                format!(" {name} may give orders. What breaks or takes an owner's things needs an owner's yes.")
            }
            Role::Guest => {
                format!(" {name} may talk and ask, but give no orders until an owner says \"trust {name}\".")
            }
        };
        format!("It is {} UTC.{rights}", Utc::now().format("%a %Y-%m-%d %H:%M"))
    }

    /// A message, with who sent it and how.
    pub(super) fn attributed(&self, text: &str) -> String {
        let (name, role) = (self.caller.name(), self.caller.role);
        let how = match self.caller.origin {
            _ if self.is_danger => {
                return format!("Danger: {text} Act if your reflexes are not enough, and tell the players.");
            }
            _ if self.payer.is_for_goal => "has set you a goal",
            _ if self.is_fresh() => "asks through a teammate, who needs a short true report",
            Origin::Console | Origin::Mcp => "writes from outside the game",
            _ if self.caller.channel == Channel::Whisper => "whispers to you",
            Origin::Chat | Origin::Event => "says to you",
        };
        format!("{name} ({role}) {how}: {}", quoted(text))
    }

    /// A fresh look at the world, with the plan.
    pub(super) fn present(&self) -> String {
        let plan = self.work.plan.as_ref().map(|plan| format!("\nPlan: {}", plan.describe()));
        format!("Now: {}{}", self.observation(), plan.unwrap_or_default())
    }

    pub(super) fn observation(&self) -> String {
        observe::describe(&self.core.world.snapshot(), self.core.registry.body().job(), self.caller.name())
    }

    pub(super) fn changes(&self) -> Option<String> {
        observe::changes(self.start.as_ref()?, &self.core.world.snapshot().ok()?)
    }
}

/// The best memories that fit, as lines.
fn fitting(recalled: &[Recalled], mut room: usize) -> Vec<String> {
    let line = |row: &Recalled| {
        let time = row.time.format("%Y-%m-%d %H:%M");
        let kind = match (row.table.as_str(), &row.player) {
            ("skills", _) => "skill for run_skill".into(),
            ("places", _) => "place".into(),
            (_, Some(player)) => format!("{time}, {}", one_line(player, 32)),
            (_, None) => time.to_string(),
        };
        let question = row.answers.as_ref().map(|line| format!(", answering {}", quoted(&one_line(line, 120))));
        format!("- ({kind}{}) {}", question.unwrap_or_default(), one_line(&row.text, 300))
    };
    let fits = |line: &String| room.checked_sub(cost(line)).map(|left| room = left).is_some();
    recalled.iter().map(line).filter(fits).collect()
}

fn section(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("{heading}:\n{}\n\n", lines.join("\n")) }
}
