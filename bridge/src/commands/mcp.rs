//! `echo-loop mcp`. Stdout belongs to the protocol.

use echo_game::ServerAddress;
use echo_mcp::Wishes;
use serde::Deserialize;

use super::{client_config::refuse_placeholders, upgrade::replace_if_older};
use crate::{cli::Flags, config::Config, paths::Paths, resident::Resident};

/// What the running process plays, as `/api/state` gives it.
#[derive(Deserialize)]
struct Playing {
    server: ServerAddress,
    world: String,
    bots: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

pub(super) async fn serve(paths: Paths, flags: Flags, groups: Option<String>) -> anyhow::Result<()> {
    let config = Config::load(&paths, &flags)?;
    let wishes = Wishes { compat: config.mcp.compat, groups, bot: flags.username.as_ref().map(ToString::to_string) };
    let connect = async || {
        refuse_placeholders(&config)?;
        let found = Resident::find_or_start(&paths, flags.for_resident()).await?;
        let playing: Playing = found.post("state", &serde_json::json!({})).await?;
        check_is_meant(&playing, &flags, &config, &paths)?;
        tokio::spawn(replace_if_older(paths.clone()));
        anyhow::Ok(echo_mcp::Resident { url: found.url, token: found.token })
    };
    Ok(echo_mcp::serve_stdio(|| async { connect().await.map_err(|error| format!("{error:#}")) }, wishes).await?)
}

/// A client that names one server, bot or world must never drive another.
fn check_is_meant(playing: &Playing, flags: &Flags, asked: &Config, paths: &Paths) -> anyhow::Result<()> {
    let names_a_server = !flags.lan && (flags.server.is_some() || flags.host.is_some() || flags.port.is_some());
    let bots: Vec<_> = playing.bots.iter().map(|bot| bot.name.as_str()).collect();
    let place = |server: &ServerAddress| (crate::host::name_of(server), server.port());
    let other = if names_a_server && place(&asked.server) != place(&playing.server) {
        format!("the server {}", asked.server)
    } else if flags.username.is_some() && !bots.iter().any(|bot| bot.eq_ignore_ascii_case(asked.username.as_str())) {
        format!("the bot {}", asked.username)
    } else if flags.world.is_some() && asked.world != playing.world {
        format!("the world \"{}\"", asked.world)
    } else {
        return Ok(());
    };
    anyhow::bail!(
        "This client asks for {other}, but echo-loop on {} is already playing {} on {}, in the world \"{}\". End \
         that with `echo-loop stop`, or give this client a --data-dir of its own.",
        paths.data.display(),
        bots.join(", "),
        playing.server,
        playing.world
    )
}
