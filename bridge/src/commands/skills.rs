//! `echo-loop skills`.

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
use echo_sandbox::Sandbox;
use echo_tools::Skill;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{
    store::Access,
    table::{printable, table},
};
use crate::{
    cli::{Flags, SkillsCommand},
    config::Config,
    host::Host,
    library::SkillRequest,
    paths::{Paths, read_text, variable},
    secrets,
};

pub(super) async fn run(
    paths: &Paths,
    command: SkillsCommand,
    json: bool,
    world: Option<String>,
) -> anyhow::Result<()> {
    let library = Library { paths, config: Config::load(paths, &Flags::default())?, world };
    let (value, readable) = match command {
        SkillsCommand::List => {
            let skills = library.call("list_skills", json!({})).await?["skills"].take();
            let cell = |value: &Value| match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            let row = |skill: &Value| {
                ["name", "version", "author", "author_role", "successes", "failures", "description"]
                    .map(|key| cell(&skill[key]))
            };
            let readable = table(
                ["Name", "Version", "Author", "Runs as", "Successes", "Failures", "Description"],
                skills.as_array().into_iter().flatten().map(row),
            );
            (skills, readable)
        }
        SkillsCommand::Show { name, version } => {
            let skill = library.skill(&name).await?;
            let code = code_of(&skill, version)?.to_owned();
            (json!(Skill { code: code.clone(), ..skill }), code)
        }
        SkillsCommand::Edit { name, file, description } => {
            let saved = library.edit(&name, file.as_deref(), description).await?;
            let readable = format!("Saved {name} as version {}.", saved["version"]);
            (saved, readable)
        }
        SkillsCommand::Delete { name } => {
            (library.call("delete_skill", json!({ "name": name })).await?, format!("Erased {name}."))
        }
    };
    Ok(out!("{}", if json { serde_json::to_string_pretty(&value)? } else { printable(&readable) })?)
}

struct Library<'a> {
    paths: &'a Paths,
    config: Config,
    world: Option<String>,
}

impl Library<'_> {
    /// Opens the store for this one call, so that it is free while an editor is open.
    async fn call(&self, tool: &str, arguments: Value) -> anyhow::Result<Value> {
        let request = SkillRequest { world: self.world.clone(), tool: tool.into(), arguments };
        let access = Access::new(self.paths, &self.config.memory).await?;
        let result = match &access {
            Access::Running(resident) => resident.post("skills", &request).await,
            Access::Opened(store) => {
                let sandbox = Sandbox::new(self.config.scripts.clone(), &self.paths.cache);
                match Host::open(Arc::new(store.state(secrets::NAMESPACE)), &self.config).await {
                    Ok(host) => request.run(store, &sandbox, &host.world).await.map_err(Into::into),
                    Err(error) => Err(error),
                }
            }
        };
        access.close().await;
        result
    }

    async fn skill(&self, name: &str) -> anyhow::Result<Skill> {
        Ok(serde_json::from_value(self.call("show_skill", json!({ "name": name })).await?)?)
    }

    async fn edit(&self, name: &str, file: Option<&Path>, description: Option<String>) -> anyhow::Result<Value> {
        let old = match self.skill(name).await {
            Ok(skill) => skill,
            Err(_) if description.is_some() => Skill::default(),
            Err(error) => return Err(error.context("a new skill needs --description")),
        };
        let description = description.unwrap_or(old.description);
        let save = async |code| {
            self.call("save_skill", json!({ "name": name, "description": description, "code": code })).await
        };
        if let Some(file) = file {
            return save(read_text(file)?).await;
        }
        // A folder of its own, so that the editor's swap and backup files go with it.
        let folder = draft_folder().context("could not make a folder for the draft. Use --file")?;
        let draft = folder.path().join("skill.js");
        // Listening from now on, so that no signal ends the process while the folder exists.
        let interrupted = interruption()?;
        std::fs::write(&draft, old.code)?;
        let edit = async {
            loop {
                open_editor(&draft).await?;
                let code = read_text(&draft)?;
                match save(code.clone()).await {
                    Ok(saved) => return Ok(saved),
                    Err(error) if wants_to_edit_again(&error).await => {}
                    Err(error) => {
                        out!("{}", printable(&code))?;
                        return Err(error.context("your edit is printed above, and kept nowhere else"));
                    }
                }
            }
        };
        tokio::select! {
            outcome = edit => outcome,
            () = interrupted => bail!("interrupted, so nothing was changed."),
        }
    }
}

/// In RAM where the system has such a folder.
fn draft_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let in_ram = variable("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|folder| folder.is_dir());
    builder.prefix("echo-loop-").tempdir_in(in_ram.unwrap_or_else(std::env::temp_dir))
}

/// Ends on Ctrl-C, on a request to end, or when the terminal is closed.
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?)
    };
    #[cfg(windows)]
    let mut signals = {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        (ctrl_c()?, ctrl_break()?, ctrl_close()?)
    };
    Ok(async move {
        tokio::select! { _ = signals.0.recv() => {}, _ = signals.1.recv() => {}, _ = signals.2.recv() => {} }
    })
}

async fn wants_to_edit_again(error: &anyhow::Error) -> bool {
    if !std::io::stdin().is_terminal() {
        return false;
    }
    eprint!("{}\nEdit it again? [Y/n] ", printable(&format!("{error:#}")));
    let answer = BufReader::new(tokio::io::stdin()).lines().next_line().await;
    answer.ok().flatten().is_some_and(|answer| !answer.trim().to_lowercase().starts_with('n'))
}

fn code_of(skill: &Skill, version: Option<usize>) -> anyhow::Result<&str> {
    let newest = skill.version as usize;
    let age = version.map_or(Some(0), |version| newest.checked_sub(version));
    let code = age.and_then(|age| [&skill.code].into_iter().chain(skill.earlier.iter().rev()).nth(age));
    let oldest = newest.saturating_sub(skill.earlier.len());
    code.map(String::as_str).with_context(|| format!("{} has versions {oldest} to {newest}.", skill.name))
}

async fn open_editor(file: &Path) -> anyhow::Result<()> {
    let usual = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = variable("VISUAL").or_else(|| variable("EDITOR")).unwrap_or_else(|| usual.into());
    let mut words = editor.split_whitespace();
    let mut command = tokio::process::Command::new(words.next().unwrap_or(usual));
    let ended = command.args(words).arg(file).kill_on_drop(true).status().await;
    let ended = ended.with_context(|| format!("could not start {editor}. Set EDITOR, or use --file"))?;
    ensure!(ended.success(), "{editor} failed, so nothing was changed.");
    Ok(())
}
