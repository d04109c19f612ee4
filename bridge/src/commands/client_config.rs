//! `echo-loop mcp --print-config`: how a client with no shell starts this program.

use std::path::{Path, PathBuf};

use anyhow::Context;
use echo_mcp::{Client, Launch};

use crate::{
    cli::Flags,
    config::Config,
    paths::{KEY_FOLDER_VARIABLE, PASSPHRASE_VARIABLE, Paths, variable},
};

const OWN_PREFIX: &str = "ECHO_LOOP_";
const PLACEHOLDER_PREFIX: &str = "YOUR_";
const OWN_SECRETS: [&str; 3] = [PASSPHRASE_VARIABLE, "ECHO_LOOP_SERVER_PASSWORD", "ECHO_LOOP_EMBEDDINGS_KEY"];
/// Without these, a secret would go to another host than it does from this shell.
const DESTINATIONS: [&str; 2] = ["ECHO_LOOP_SERVER_PASSWORD_HOST", "HF_ENDPOINT"];
/// The folder in which npx keeps packages, until npm's cache is cleaned.
const NPX_CACHE: &str = "_npx";

pub(super) fn print(paths: &Paths, flags: &Flags, groups: Option<String>, client: Client) -> anyhow::Result<()> {
    let config = Config::load(paths, flags)?;
    let mut words = lasting_command(paths)?;
    words.push("mcp".into());
    words.extend(paths.to_arguments());
    words.extend(flags.to_arguments());
    words.extend(groups.into_iter().flat_map(|groups| ["--groups".into(), groups]));

    let secrets: Vec<_> = secret_variables(&config).into_iter().filter(|name| variable(name).is_some()).collect();
    let mut env: Vec<_> = secrets.iter().map(|name| (name.clone(), placeholder(name))).collect();
    env.extend(destinations(&config).into_iter().filter_map(|name| Some((name.clone(), variable(&name)?))));
    eprintln!("{}", client.advice());
    if !secrets.is_empty() {
        let placeholders: Vec<_> = secrets.iter().map(|name| placeholder(name)).collect();
        eprintln!("Fill in {}. The client keeps what you enter in plain text.", placeholders.join(", "));
    }
    if variable(PASSPHRASE_VARIABLE).is_none() {
        let folder = paths.keys.display().to_string();
        eprintln!(
            "Memory is encrypted with a key file in {folder}. `echo-loop memory backup FILE` makes a copy that needs no key file."
        );
        env.push((KEY_FOLDER_VARIABLE.into(), folder));
    }
    let launch = Launch { command: words.remove(0), args: words, env };
    Ok(out!("{}", echo_mcp::client_config(client, &launch))?)
}

/// A placeholder that was left in would lock a new memory, or an account on a server, with a word that anyone knows.
pub(super) fn refuse_placeholders(config: &Config) -> anyhow::Result<()> {
    match secret_variables(config).into_iter().find(|name| variable(name) == Some(placeholder(name))) {
        Some(name) => anyhow::bail!(
            "{name} is still {}. Put the real value into this client's settings, or remove that line.",
            placeholder(&name)
        ),
        None => Ok(()),
    }
}

fn placeholder(name: &str) -> String {
    format!("{PLACEHOLDER_PREFIX}{}", name.strip_prefix(OWN_PREFIX).unwrap_or(name))
}

/// Every variable that a process with these settings may read a secret from.
fn secret_variables(config: &Config) -> Vec<String> {
    let mut names: Vec<_> = OWN_SECRETS.map(String::from).into();
    if !config.no_llm {
        names.push(format!("{OWN_PREFIX}API_KEY"));
        names.extend(echo_agent::provider_names().map(|provider| format!("{provider}_API_KEY")));
        let models = config.profiles().into_iter().map(|profile| profile.model).chain(config.delegate_model.clone());
        names.extend(models.filter_map(|model| model.api_key_env));
    }
    for server in &config.mcp_servers {
        names.extend(server.pass_env.iter().chain(&server.api_key_env).cloned());
    }
    names.sort();
    names.dedup();
    names
}

fn destinations(config: &Config) -> Vec<String> {
    let providers = echo_agent::provider_names().filter(|_| !config.no_llm);
    providers.map(|provider| format!("{provider}_BASE_URL")).chain(DESTINATIONS.map(String::from)).collect()
}

/// A command that still runs this program after a cache has been emptied.
fn lasting_command(paths: &Paths) -> anyhow::Result<Vec<String>> {
    let program = std::env::current_exe()?;
    if program.iter().any(|folder| folder == NPX_CACHE) {
        // On Windows npx is a batch file, which only the shell can start.
        let shell = if cfg!(windows) { ["cmd", "/c"].as_slice() } else { &[] };
        return Ok(shell.iter().chain(&["npx", "-y", "echo-loop"]).map(|word| word.to_string()).collect());
    }
    let is_cached = paths.cache.canonicalize().is_ok_and(|cache| program.starts_with(cache));
    let program = if is_cached { keep_copy(&program, &paths.programs)? } else { program };
    Ok(vec![program.display().to_string()])
}

fn keep_copy(program: &Path, folder: &Path) -> anyhow::Result<PathBuf> {
    let kept = folder.join(program.file_name().unwrap_or_default());
    let copy = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        // By a rename, since an earlier copy may be running.
        let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        std::fs::copy(program, &staged)?;
        Ok(staged.persist(&kept)?)
    };
    copy().with_context(|| format!("could not copy the program to {}. Check the free space", kept.display()))?;
    eprintln!("The program is in a cache, so it was copied to {}. Run this again after an upgrade.", kept.display());
    Ok(kept)
}
