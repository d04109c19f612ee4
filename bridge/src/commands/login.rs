//! `echo-loop login`.

use anyhow::{Context, ensure};
use echo_game::{Account, Username};

use super::store;
use crate::{cli::Flags, companion::bot_namespace, config::Config, paths::Paths, resident::is_running};

pub(super) async fn login(paths: &Paths, username: Option<Username>) -> anyhow::Result<()> {
    ensure!(!is_running(paths), "the bot is running. End it with `echo-loop stop`, then log in.");
    let config = Config::load(paths, &Flags { username, ..Flags::default() })?;
    let bot = config.profiles().into_iter().next().context("the config lists no bot")?;
    let store = store::open_for_state(paths).await?;
    let prompt = |url: &str, code: &str| eprintln!("Open {url} and enter the code {code}");
    let player = echo_game::microsoft_login(&store.state(&bot_namespace(bot.username.as_str(), None)), prompt).await;
    store.close().await;
    let player = player.map_err(anyhow::Error::msg)?;
    out!("{} is signed in as {player}. The tokens are sealed in {}.", bot.username, paths.data.display())?;
    if bot.account != Account::Microsoft {
        out!("To use the account, set account = \"microsoft\" in {}.", paths.config.display())?;
    }
    Ok(())
}
