//! The limits of a script.

use serde::{Deserialize, Serialize};

pub(crate) const LONGEST_SECONDS: u32 = 24 * 60 * 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    /// Processor time of a script and the skills that it calls. Waiting for the game does not count.
    pub cpu_seconds: f64,
    /// Memory of one script.
    pub memory_mib: u32,
    /// Time from a script's start to its end.
    pub total_seconds: u32,
    /// Size of the code.
    pub source_kib: u32,
    /// Size of the logs and the returned value together.
    pub output_kib: u32,
    /// Tool calls of a script and the skills that it calls.
    pub actions: u32,
    /// How deep skills may call skills.
    pub skill_depth: u32,
}

impl Default for SandboxConfig {
    fn default() -> Self {
        Self {
            cpu_seconds: 5.0,
            memory_mib: 64,
            total_seconds: 600,
            source_kib: 64,
            output_kib: 64,
            actions: 1000,
            skill_depth: 4,
        }
    }
}

impl SandboxConfig {
    pub fn validate(&self) -> Result<(), String> {
        let ranges = [
            ("cpu_seconds", self.cpu_seconds, 0.05, 3600.0),
            ("memory_mib", self.memory_mib.into(), 8.0, 2048.0),
            ("total_seconds", self.total_seconds.into(), 1.0, LONGEST_SECONDS.into()),
            ("source_kib", self.source_kib.into(), 1.0, 512.0),
            ("output_kib", self.output_kib.into(), 1.0, 512.0),
            ("actions", self.actions.into(), 1.0, 100_000.0),
            ("skill_depth", self.skill_depth.into(), 1.0, 16.0),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => Err(format!("scripts.{name} is {value}. Choose {least} to {most}.")),
            None => Ok(()),
        }
    }
}
