//! What a script has spent, and how it is told that it has spent too much.

use std::{
    fmt,
    sync::atomic::{AtomicU32, AtomicU64, Ordering},
    time::Duration,
};

use echo_tools::{ErrorKind, ToolError};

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
    cpu_nanos: AtomicU64,
    actions: AtomicU32,
}

impl Budget {
    pub(crate) fn new(config: SandboxConfig) -> Self {
        Self { config, cpu_nanos: AtomicU64::new(0), actions: AtomicU32::new(0) }
    }

    pub(crate) fn spend_cpu(&self, time: Duration) -> Result<(), Limit> {
        let nanos = time.as_nanos() as u64;
        let spent = Duration::from_nanos(self.cpu_nanos.fetch_add(nanos, Ordering::Relaxed) + nanos);
        if spent.as_secs_f64() > self.config.cpu_seconds { Err(Limit::Cpu) } else { Ok(()) }
    }

    pub(crate) fn spend_action(&self) -> Result<(), Limit> {
        if self.actions.fetch_add(1, Ordering::Relaxed) < self.config.actions { Ok(()) } else { Err(Limit::Actions) }
    }
}

/// The processor time of this thread, so that a busy machine does not shorten a script's share.
#[cfg(unix)]
pub(crate) fn cpu_clock() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Stands in for processor time. It is not read across a wait.
#[cfg(not(unix))]
pub(crate) fn cpu_clock() -> Duration {
    thread_local!(static START: std::time::Instant = std::time::Instant::now());
    START.with(std::time::Instant::elapsed)
}
