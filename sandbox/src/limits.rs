//! What a script has spent, and how it is told that it has spent too much.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicUsize, Ordering},
    },
};

use echo_tools::{CpuMeter, ErrorKind, ToolError};

use crate::SandboxConfig;

/// The most JSON in one call from a script, and in all of its calls that have not ended.
pub(crate) const CALL_BYTES: usize = 1 << 20;
pub(crate) const PENDING_BYTES: usize = 4 << 20;

/// A limit that ends the script. It travels as a trap, so that no `catch` can stop it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Cpu,
    Memory,
    Time,
    Output,
    Actions,
    CallSize,
}

impl Limit {
    pub(crate) fn explain(self, config: &SandboxConfig) -> ToolError {
        let message = match self {
            Self::Cpu => format!(
                "The script used up its {} s of CPU time. Look for a loop that never ends or never awaits.",
                config.cpu_seconds
            ),
            Self::Memory => format!("The script ran out of its {} MiB of memory. Keep less data.", config.memory_mib),
            Self::Time => format!("The script ran out of its {} s in all. Split the work.", config.total_seconds),
            Self::Output => format!("The script's output passed {} KiB. Log and return less.", config.output_kib),
            Self::Actions => format!(
                "The script passed its limit of {} actions. Use larger ones, such as tools.build or tools.collect.",
                config.actions
            ),
            Self::CallSize => "The script passed too much data to its tools: 1 MiB a call, and 4 MiB at a time.".into(),
        };
        ToolError::new(if matches!(self, Self::Time) { ErrorKind::TimedOut } else { ErrorKind::Failed }, message)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "over the limit: {self:?}")
    }
}

impl std::error::Error for Limit {}

/// Shared by a script and the skills that it calls, so that calling skills buys nothing.
pub(crate) struct Budget {
    pub(crate) config: SandboxConfig,
    pub(crate) cpu: CpuMeter,
    actions: AtomicU32,
    unread_bytes: AtomicUsize,
}

impl Budget {
    pub(crate) fn new(config: SandboxConfig) -> Self {
        Self { config, cpu: CpuMeter::default(), actions: AtomicU32::new(0), unread_bytes: AtomicUsize::new(0) }
    }

    pub(crate) fn check_cpu(&self) -> Result<(), Limit> {
        if self.cpu.spent().as_secs_f64() > self.config.cpu_seconds { Err(Limit::Cpu) } else { Ok(()) }
    }

    /// Counts a call's result against the script's memory, until the script has taken it in.
    pub(crate) fn hold(self: &Arc<Self>, id: u32, json: String) -> Result<Unread, Limit> {
        let held = self.unread_bytes.fetch_add(json.len(), Ordering::Relaxed) + json.len();
        let unread = Unread { id, json, budget: self.clone() };
        if held as u64 > u64::from(self.config.memory_mib) << 20 { Err(Limit::Memory) } else { Ok(unread) }
    }

    pub(crate) fn spend_action(&self) -> Result<(), Limit> {
        if self.actions.fetch_add(1, Ordering::Relaxed) < self.config.actions { Ok(()) } else { Err(Limit::Actions) }
    }
}

/// A call's result, on its way to the script.
pub(crate) struct Unread {
    pub(crate) id: u32,
    pub(crate) json: String,
    budget: Arc<Budget>,
}

impl Drop for Unread {
    fn drop(&mut self) {
        self.budget.unread_bytes.fetch_sub(self.json.len(), Ordering::Relaxed);
    }
}
