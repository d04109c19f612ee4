//! One module for each command that takes more than a few lines.

/// Like `println!`, but a closed pipe is an error and not a panic.
macro_rules! out {
    ($($argument:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($argument)*)
    }};
}

mod chat;
mod client_config;
mod confirm;
mod doctor;
mod login;
mod mcp;
mod memory;
mod play;
mod prompt;
mod run;
mod skills;
mod store;
mod table;
mod token;
mod trace;
mod upgrade;
mod upkeep;

use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::CommandFactory;
use serde_json::{Value, json};

use crate::{
    cli::{Cli, Command},
    paths::Paths,
    resident::{Resident, is_running},
};

pub(crate) async fn dispatch(cli: Cli) -> anyhow::Result<()> {
    let paths = || Paths::new(&cli.folders);
    match cli.command {
        Command::Run { flags, resident } => run::run(paths()?, flags, resident).await,
        Command::Mcp { flags, groups, print_config: Some(client) } => {
            client_config::print(&paths()?, &flags, groups, client)
        }
        Command::Mcp { flags, groups, print_config: None } => mcp::serve(paths()?, flags, groups).await,
        Command::Trace { after, bot } => trace::run(&paths()?, after, bot).await,
        Command::Chat { text, bot, player } => chat::chat(&paths()?, text.join(" "), bot, player).await,
        Command::Memory { command, json, embeddings, world } => {
            memory::run(&paths()?, command, json, embeddings, world).await
        }
        Command::Skills { command, json, world } => skills::run(&paths()?, command, json, world).await,
        Command::Doctor { flags, play: false } => doctor::doctor(&paths()?, &flags).await,
        Command::Doctor { flags, play: true } => play::play(&paths()?, &flags).await,
        Command::Login { username } => login::login(&paths()?, username).await,
        Command::Confirm { yes } => confirm::run(&paths()?, yes).await,
        Command::Stop => stop(&paths()?).await,
        Command::Token { read_only, link, rotate } => token::token(&paths()?, read_only, link, rotate).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "echo-loop", &mut script);
            Ok(out!("{}", String::from_utf8_lossy(&script))?)
        }
    }
}

async fn stop(paths: &Paths) -> anyhow::Result<()> {
    let Some(resident) = Resident::find(paths).await? else {
        return Ok(out!("Nothing is running on {}.", paths.data.display())?);
    };
    resident.post::<Value>("shutdown", &json!({})).await?;
    let asked = Instant::now();
    while is_running(paths) {
        ensure!(
            asked.elapsed() < Duration::from_secs(60),
            "the process has not ended after a minute. End it yourself."
        );
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    Ok(out!("Stopped.")?)
}
