//! The settings of the loop.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

const MAX_PERSONA_BYTES: usize = 2000;

/// How a turn gets from a request to its acts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Acts, looks at the result, and acts again.
    #[default]
    React,
    /// Writes the steps first, and writes them again after a failure.
    Plan,
    /// Searches among plans that are tried in dry runs, and carries out only the best.
    Tree,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentConfig {
    /// The bot's character, in a few sentences.
    pub persona: Option<String>,
    /// The language of its replies. Unset, it answers in the player's.
    pub language: Option<String>,
    /// Whether it only looks and talks until an owner approves its plan.
    pub plan_mode: bool,
    pub strategy: Strategy,
}

impl AgentConfig {
    pub fn validate(&self) -> Result<(), String> {
        if self.persona.as_ref().is_some_and(|persona| persona.len() > MAX_PERSONA_BYTES) {
            return Err(format!("persona is over {MAX_PERSONA_BYTES} bytes. It goes with every request: shorten it."));
        }
        if self.language.as_ref().is_some_and(|language| language.len() > 60) {
            return Err("language must be a language's name, such as \"German\".".into());
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Model calls in one turn, with reflection, summaries and retries.
    pub steps: u32,
    /// Tokens in one turn, in and out.
    pub turn_tokens: u64,
    /// How long one turn may wait for the model in all. Time in tools does not count.
    pub turn_seconds: u64,
    /// Failures of one tool in a row.
    pub tool_failures: u32,
    /// How often one call may give the same result with nothing changed.
    pub repeats: u32,
    /// Unusable replies in a row.
    pub malformed: u32,
    /// How often one turn checks its outcome. 0 turns reflection off.
    pub reflections: u32,
    /// Messages from a guest without a pause, before the bot takes a break from them.
    /// Friends and owners get five times as many.
    pub exchanges: u32,
    /// Model calls in a UTC day, for all bots together.
    pub daily_calls: u64,
    /// Tokens in a UTC day, for all bots together.
    pub daily_tokens: u64,
    /// The part of the daily budget that guests may use.
    pub guest_percent: u8,
    /// The part of the daily budget that the bots' own goals may use.
    pub goal_percent: u8,
    /// The turns that one goal may take.
    pub goal_turns: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 25,
            turn_tokens: 250_000,
            turn_seconds: 300,
            tool_failures: 3,
            repeats: 3,
            malformed: 3,
            reflections: 2,
            exchanges: 12,
            daily_calls: 500,
            daily_tokens: 2_000_000,
            guest_percent: 30,
            goal_percent: 30,
            goal_turns: 10,
        }
    }
}

impl Limits {
    pub fn validate(&self) -> Result<(), String> {
        within("steps", self.steps, 1..=1000)?;
        within("turn_tokens", self.turn_tokens, 1..=1_000_000_000)?;
        within("turn_seconds", self.turn_seconds, 1..=86_400)?;
        within("tool_failures", self.tool_failures, 1..=1000)?;
        within("repeats", self.repeats, 2..=1000)?;
        within("malformed", self.malformed, 1..=1000)?;
        within("reflections", self.reflections, 0..=100)?;
        within("exchanges", self.exchanges, 1..=1_000_000)?;
        within("goal_turns", self.goal_turns, 1..=1000)?;
        within("goal_percent", self.goal_percent, 0..=100)?;
        within("guest_percent", self.guest_percent, 0..=100)
    }
}

pub(crate) fn within(name: &str, value: impl Into<u64>, range: RangeInclusive<u64>) -> Result<(), String> {
    let value = value.into();
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{name} is {value}, and must be from {} to {}.", range.start(), range.end()))
}
