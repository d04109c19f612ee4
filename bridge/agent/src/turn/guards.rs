//! Notices a turn that is getting nowhere.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
};

use echo_tools::ToolError;
use serde_json::Value;

use super::ending::Limit;
use crate::Limits;

/// Each count rises at most once a step, so the model always sees a failure before it counts again.
#[derive(Default)]
pub(super) struct Guards {
    malformed: u32,
    failures: HashMap<String, Count>,
    repeats: HashMap<u64, Count>,
    hasher: RandomState,
}

#[derive(Default)]
struct Count {
    times: u32,
    last_step: u32,
}

impl Count {
    fn add(&mut self, step: u32) -> u32 {
        self.times += u32::from(std::mem::replace(&mut self.last_step, step) != step);
        self.times
    }
}

/// A call that ran.
pub(super) struct Attempt<'a> {
    pub(super) step: u32,
    pub(super) tool: &'a str,
    pub(super) arguments: &'a Value,
    pub(super) result: &'a Result<Value, ToolError>,
    /// The world's fingerprint afterwards.
    pub(super) world: &'a str,
}

impl Guards {
    pub(super) fn malformed(&mut self, limits: &Limits) -> Result<(), Limit> {
        self.malformed += 1;
        if self.malformed >= limits.malformed { Err(Limit::Malformed) } else { Ok(()) }
    }

    pub(super) fn well_formed(&mut self) {
        self.malformed = 0;
    }

    pub(super) fn record(&mut self, attempt: &Attempt, limits: &Limits) -> Result<(), Limit> {
        let Attempt { step, tool, arguments, result, world } = *attempt;
        match result {
            Err(error) => {
                let times = self.failures.entry(tool.into()).or_default().add(step);
                if times >= limits.tool_failures {
                    return Err(Limit::Failures { tool: tool.into(), times, error: error.clone() });
                }
            }
            Ok(output) => {
                self.failures.remove(tool);
                let key = self.hasher.hash_one((tool, arguments, output, world));
                if self.repeats.entry(key).or_default().add(step) >= limits.repeats {
                    return Err(Limit::Repeats(tool.into()));
                }
            }
        }
        Ok(())
    }
}
