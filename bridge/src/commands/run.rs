//! `echo-loop run`: the process that owns the data folder.

use std::{convert::Infallible, io::ErrorKind, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use axum::serve::ListenerExt;
use echo_game::ServerAddress;
use echo_mcp::Guard;
use echo_memory::Store;
use tokio::{net::TcpListener, sync::watch};
use tokio_util::sync::CancellationToken;

use super::store;
use crate::{
    cli::Flags,
    companion::{Companion, Team},
    config::{Config, Listen, write_default_if_missing},
    lan::Lan,
    paths::{Paths, variable},
    resident::Ownership,
    viaproxy::ViaProxy,
    web::{self, Ending, Site},
};

/// How long open requests have to finish.
const GRACE: Duration = Duration::from_millis(500);
/// Set where the output is kept as a log.
const HIDE_LINK_VARIABLE: &str = "ECHO_LOOP_HIDE_LINK";

pub(super) async fn run(paths: Paths, flags: Flags, resident: bool) -> anyhow::Result<()> {
    super::confirm::ask_if_needed(&paths, &flags).await?;
    let signalled = on_signal()?;
    let config = Config::load_confirmed(&paths, &flags).await?;
    paths.create_data_folder()?;
    let ownership = Ownership::take(&paths).await?;
    let mut process = Process { paths, flags, resident, ownership, signalled, bound: None, lan: None, in_use: None };
    let mut ended = process.serve(config, None).await;
    while ended? == Ending::Restart {
        ended = process.restart().await;
    }
    Ok(())
}

struct Process {
    paths: Paths,
    flags: Flags,
    /// Whether `echo-loop mcp` started it.
    resident: bool,
    ownership: Ownership,
    signalled: CancellationToken,
    /// The address asked for and the one given, so that a restart keeps its port.
    bound: Option<(Listen, SocketAddr)>,
    /// The LAN world that was chosen, so that a restart does not ask again.
    lan: Option<Lan>,
    /// The settings that the bots last played with.
    in_use: Option<Config>,
}

impl Process {
    /// Settings that the bots cannot start with must not end them, so they go on with those that they had.
    async fn restart(&mut self) -> anyhow::Result<Ending> {
        let ended = async { self.serve(Config::load_confirmed(&self.paths, &self.flags).await?, None).await }.await;
        match (ended, self.in_use.clone()) {
            (Err(error), Some(config)) => {
                let problem = format!("The restart failed, so the earlier settings are in use: {error:#}");
                tracing::warn!("{problem}");
                self.serve(config, Some(problem)).await
            }
            (ended, _) => ended,
        }
    }

    async fn serve(&mut self, mut config: Config, restart_problem: Option<String>) -> anyhow::Result<Ending> {
        let proxy = ViaProxy::new(&self.paths, &config)?;
        let listener = self.bind(config.listen).await?;
        let address = listener.local_addr()?;
        let store = store::open(&self.paths, &config.memory).await?;
        write_default_if_missing(&self.paths)?;
        let searched = self.signalled.clone().run_until_cancelled_owned(self.find_lan_world(&mut config, &store)).await;
        if !matches!(searched, Some(Ok(()))) {
            store.close().await;
            return searched.transpose().map(|_| Ending::Exit);
        }
        let team = Team::start(&self.paths, config.clone(), store.clone(), Arc::new(proxy.clone())).await?;
        let closing = CancellationToken::new();

        let (ending, mut ended) = watch::channel(None);
        let (paths, flags) = (self.paths.clone(), self.flags.clone());
        let site = Arc::new(Site::new(team.clone(), paths, flags, ending, restart_problem));
        let guard = Guard::new(team.common.secrets.tokens(), &config.mcp, address);
        let served = |bot: &Arc<Companion>| {
            (bot.name().to_owned(), bot.registry.clone(), Arc::new(bot.presence.bot.clone()) as _)
        };
        let bots = team.companions.iter().map(served).collect();
        let reminding = site.clone();
        let mcp = echo_mcp::router(bots, &config.mcp, Box::new(move || reminding.notices()), closing.clone());
        let routes = guard
            .protect(mcp)
            .merge(guard.protect_for_owner(web::api(site.clone())))
            .merge(guard.check_site(web::pages()));
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let mut server = tokio::spawn(
            axum::serve(listener, routes).with_graceful_shutdown(closing.clone().cancelled_owned()).into_future(),
        );

        let url = self.ownership.announce(address, self.resident)?;
        if let Some(warning) = guard.warning() {
            tracing::warn!("{warning}");
        }
        if !self.resident {
            // Nobody may be reading, and that is no reason to leave the game.
            let _ = greet(&team, &url);
        }
        let ending = tokio::select! {
            asked = ended.wait_for(Option::is_some) => asked.ok().and_then(|asked| *asked).unwrap_or(Ending::Exit),
            () = self.signalled.cancelled() => Ending::Exit,
            never = follow_lan_world(self.lan.as_mut(), &team) => match never {},
            () = idle(&team, &guard), if self.resident => Ending::Exit,
            never = print_name_codes(&team), if !self.resident => match never {},
        };

        self.in_use = Some(Config::clone(&team.common.config()));
        self.lan = site.picked_lan.lock().take().or(self.lan.take());
        self.ownership.withdraw();
        site.ending.send_replace(Some(ending));
        closing.cancel();
        let (_, ()) = tokio::join!(tokio::time::timeout(GRACE, &mut server), team.shutdown());
        server.abort();
        store.close().await;
        proxy.stop().await;
        Ok(ending)
    }

    /// Makes a LAN world the server: with `--lan`, or on offer when no server is set and none is there.
    async fn find_lan_world(&mut self, config: &mut Config, store: &Store) -> anyhow::Result<()> {
        let state = store.state(crate::secrets::NAMESPACE);
        let Flags { server, host, port, lan, .. } = &self.flags;
        let is_set = server.is_some() || host.is_some() || port.is_some() || config.server != ServerAddress::default();
        if *lan && self.lan.is_none() {
            // An MCP client is waiting for a resident, so that one gives up.
            self.lan = Some(Lan::choose(&state, host.as_ref().map(ServerAddress::host), !self.resident).await?);
        } else if self.lan.is_none() && !is_set && !self.resident {
            self.lan = Lan::offer(&state, &config.server).await?;
        }
        if let Some(lan) = &self.lan {
            config.server = lan.world.address.clone();
            // As a flag, it also beats the file when the dashboard reads that again.
            self.flags.server = Some(config.server.clone());
        }
        Ok(())
    }

    async fn bind(&mut self, listen: Listen) -> anyhow::Result<TcpListener> {
        let address = self.bound.filter(|(asked, _)| *asked == listen).map_or(listen.0, |(_, given)| given);
        let listener = match TcpListener::bind(address).await {
            // Stdio clients find the port by themselves, so any will do.
            Err(error) if error.kind() == ErrorKind::AddrInUse && self.resident && listen == Listen::default() => {
                TcpListener::bind((address.ip(), 0)).await
            }
            bound => bound,
        };
        let listener =
            listener.with_context(|| format!("could not listen on {address}. Choose another address with --listen"))?;
        self.bound = Some((listen, listener.local_addr()?));
        Ok(listener)
    }
}

async fn follow_lan_world(lan: Option<&mut Lan>, team: &Team) -> std::convert::Infallible {
    match lan {
        Some(lan) => lan.follow(|address| team.game.set_address(address)).await,
        None => std::future::pending().await,
    }
}

fn greet(team: &Team, url: &str) -> std::io::Result<()> {
    let (common, config) = (&team.common, team.common.config());
    out!("Bot:       {} on {}, world \"{}\"", team.names().join(", "), config.server, config.world)?;
    let mut models: Vec<_> = team.companions.iter().filter_map(|bot| bot.agent.state().model).collect();
    models.dedup();
    if models.is_empty() {
        let none_found = "To use one, set OPENAI_API_KEY or ANTHROPIC_API_KEY, start Ollama, or open the dashboard.";
        let why = common.model_problem.lock().clone().or((!config.no_llm).then(|| none_found.into()));
        out!("Model:     none, so the bot takes built-in orders only. {}", why.unwrap_or_default())?;
    } else {
        out!("Model:     {}", models.join("; "))?;
    }
    out!("Budget:    {}", common.budget)?;
    if let Some(code) = common.grants.claim_code() {
        out!("Owner:     none yet. In the game, type: /msg {} claim {code}", team.companions[0].name())?;
    }
    out!("MCP:       {url}/mcp (`echo-loop token` prints its bearer token)")?;
    if variable(HIDE_LINK_VARIABLE).is_some() {
        out!("Dashboard: {url} (`echo-loop token --link` prints the link that signs you in)")?;
    } else {
        out!("Dashboard: {}", web::sign_in_link(url, common.secrets.get().token_in_use()))?;
    }
    out!("Ready. Ctrl-C ends it.")
}

/// Prints each code that an owner or a friend must whisper, as it is made.
async fn print_name_codes(team: &Team) -> Infallible {
    let (mut codes, mut later) = team.common.names.watch();
    loop {
        for code in codes.drain(..) {
            let _ = out!("Code:      {}", super::table::printable(&code.instruction()));
        }
        codes.extend(later.recv().await);
    }
}

/// Returns once no client has been connected, and no bot has had work, for the configured time.
async fn idle(team: &Team, guard: &Guard) {
    let mut quiet_seconds = 0;
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        quiet_seconds = if team.companions.iter().any(|bot| bot.is_working()) { 0 } else { quiet_seconds + 1 };
        let allowed = u64::from(team.common.config().idle_exit_seconds);
        if allowed > 0 && guard.idle_for().as_secs().min(quiet_seconds) >= allowed {
            return tracing::info!("No client for {allowed} s, so the bot leaves.");
        }
    }
}

/// Listens from now on, so that a signal during start-up still ends the process cleanly. A second one ends it at once.
fn on_signal() -> std::io::Result<CancellationToken> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    let signalled = CancellationToken::new();
    let token = signalled.clone();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        token.cancel();
        interrupt.recv().await;
        std::process::exit(1);
    });
    Ok(signalled)
}
