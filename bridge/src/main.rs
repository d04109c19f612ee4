//! The `echo-loop` binary: config, commands, the dashboard, and the wiring between the parts.

#![recursion_limit = "256"]

mod cli;
mod commands;
mod companion;
mod config;
mod host;
mod lan;
mod library;
mod paths;
mod resident;
mod secrets;
mod trace;
mod viaproxy;
mod web;

use std::{io::IsTerminal, process::ExitCode, time::Duration};

use clap::Parser;
use tracing_subscriber::EnvFilter;

static MESSAGES: echo_tools::Messages = echo_tools::messages!("../..": "chat");

/// Other crates are silent by default, because their messages can quote players.
const DEFAULT_LOG: &str = "off,echo_loop=info,echo_agent=info,echo_game=info,echo_mcp=info,echo_memory=info,\
                           echo_sandbox=info,echo_tools=info";
/// azalea logs Microsoft tokens, and whole packets with the server password, at its finest levels.
const SECRET_FREE_LOG: [&str; 2] = ["azalea_auth=warn", "azalea_protocol=info"];

fn main() -> ExitCode {
    forbid_core_dumps();
    let cli = cli::Cli::parse();
    start_logging();
    let outcome = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(commands::dispatch(cli));
        // A read of stdin cannot be cancelled, so it is not waited for.
        runtime.shutdown_timeout(Duration::from_millis(200));
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A dump would hold the keys and every row, unsealed.
fn forbid_core_dumps() {
    // Linux ignores a limit of 0 where dumps are piped to a collector. A limit of 1 stops both kinds.
    #[cfg(unix)]
    for bytes in [cfg!(target_os = "linux").into(), 0] {
        // SAFETY: the pointer is to a whole `rlimit`. The call fails where the limit is 0 already.
        if unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }) } == 0 {
            break;
        }
    }
}

fn start_logging() {
    let asked = EnvFilter::new(paths::variable("RUST_LOG").as_deref().unwrap_or(DEFAULT_LOG));
    let filter = SECRET_FREE_LOG.iter().filter_map(|limit| limit.parse().ok()).fold(asked, EnvFilter::add_directive);
    let stderr = std::io::stderr;
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    log.with_ansi(stderr().is_terminal()).with_writer(stderr).init();
}

/// `echo-loop memory list | head` has not failed.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}
