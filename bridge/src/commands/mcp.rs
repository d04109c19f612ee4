//! `echo-loop mcp`. Stdout belongs to the protocol.

use echo_mcp::{Client, Launch};

use crate::{
    cli::Flags,
    config::Config,
    paths::{KEY_FOLDER_VARIABLE, PASSPHRASE_VARIABLE, Paths, variable},
    resident::Resident,
};

pub(super) async fn serve(paths: Paths, flags: Flags) -> anyhow::Result<()> {
    let compat = Config::load(&paths, &flags)?.mcp.compat;
    let connect = move || {
        let (paths, flags) = (paths.clone(), flags.clone());
        async move {
            let found = Resident::find_or_start(&paths, &flags).await.map_err(|error| format!("{error:#}"))?;
            Ok(echo_mcp::Resident { url: found.url, token: found.token })
        }
    };
    Ok(echo_mcp::serve_stdio(connect, compat).await?)
}

pub(super) fn print_config(paths: &Paths, flags: &Flags, client: Client) -> anyhow::Result<()> {
    Config::load(paths, flags)?;
    let key = if variable(PASSPHRASE_VARIABLE).is_some() {
        eprintln!("Put your passphrase in place of YOUR_PASSPHRASE. The client keeps it in plain text.");
        (PASSPHRASE_VARIABLE.into(), "YOUR_PASSPHRASE".into())
    } else {
        (KEY_FOLDER_VARIABLE.into(), paths.keys.display().to_string())
    };
    let args = [vec!["mcp".into()], paths.to_arguments(), flags.to_arguments()].concat();
    let launch = Launch { command: std::env::current_exe()?.display().to_string(), args, env: vec![key] };
    eprintln!("{}", client.advice());
    if variable(PASSPHRASE_VARIABLE).is_none() {
        eprintln!(
            "Memory is encrypted with a key file in {}. `echo-loop memory backup FILE` makes a copy that needs no key file.",
            paths.keys.display()
        );
    }
    Ok(out!("{}", echo_mcp::client_config(client, &launch))?)
}
