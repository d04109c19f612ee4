//! Processor time, counted against whoever asked for the work.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use crate::ToolError;

/// The processor time of one script, with that of the searches that its calls start. Clones share the count.
#[derive(Clone, Default)]
pub struct CpuMeter {
    nanos: Arc<AtomicU64>,
    /// Searches take turns, so that many at once take no more memory or cores than one.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl CpuMeter {
    pub fn add(&self, time: Duration) {
        self.nanos.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    pub fn spent(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Ordering::Relaxed))
    }

    pub(crate) async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        let turn = self.turn.clone().lock_owned().await;
        let timed = move || {
            let started = cpu_clock();
            let result = work();
            self.add(cpu_clock().saturating_sub(started));
            drop(turn);
            result
        };
        let fault = |_| ToolError::failed("A search hit a fault in echo-loop. Please report it.");
        tokio::task::spawn_blocking(timed).await.map_err(fault)
    }
}

/// The processor time of this thread, so that a busy machine does not shorten anyone's share.
#[cfg(unix)]
pub fn cpu_clock() -> Duration {
    read_clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// Stands in for processor time. It must not be read across a wait.
#[cfg(not(unix))]
pub fn cpu_clock() -> Duration {
    steady_clock()
}

/// Time that nobody can set. Unlike `Instant`, it runs on while the machine sleeps.
#[cfg(unix)]
pub fn steady_clock() -> Duration {
    #[cfg(target_os = "linux")]
    return read_clock(libc::CLOCK_BOOTTIME);
    #[cfg(not(target_os = "linux"))]
    return read_clock(libc::CLOCK_MONOTONIC);
}

#[cfg(not(unix))]
pub fn steady_clock() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

#[cfg(unix)]
fn read_clock(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
