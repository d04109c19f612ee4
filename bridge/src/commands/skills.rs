//! `echo-loop skills`.

use std::path::Path;

use anyhow::{Context, ensure};
use echo_sandbox::Sandbox;
use echo_tools::Skill;
use serde_json::{Value, json};

use super::{
    store::Access,
    table::{printable, table},
};
use crate::{
    cli::{Flags, SkillsCommand},
    config::Config,
    library::SkillRequest,
    paths::{Paths, read_text, variable},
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
            let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            let row = |skill: &Value| {
                ["name", "version", "successes", "failures", "description"].map(|key| cell(&skill[key]))
            };
            let readable = table(
                ["Name", "Version", "Successes", "Failures", "Description"],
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
                request.run(store, &sandbox, &self.config.world).await.map_err(Into::into)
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
        let draft = tempfile::Builder::new().suffix(".js").tempfile()?.into_temp_path();
        std::fs::write(&draft, old.code)?;
        open_editor(&draft)?;
        match save(read_text(&draft)?).await {
            Ok(saved) => Ok(saved),
            Err(error) => Err(error.context(format!("your edit is kept in {}", draft.keep()?.display()))),
        }
    }
}

fn code_of(skill: &Skill, version: Option<usize>) -> anyhow::Result<&str> {
    let newest = skill.version as usize;
    let age = version.map_or(Some(0), |version| newest.checked_sub(version));
    let code = age.and_then(|age| [&skill.code].into_iter().chain(skill.earlier.iter().rev()).nth(age));
    let oldest = newest.saturating_sub(skill.earlier.len());
    code.map(String::as_str).with_context(|| format!("{} has versions {oldest} to {newest}.", skill.name))
}

fn open_editor(file: &Path) -> anyhow::Result<()> {
    let usual = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = variable("VISUAL").or_else(|| variable("EDITOR")).unwrap_or_else(|| usual.into());
    let mut words = editor.split_whitespace();
    let ended = std::process::Command::new(words.next().unwrap_or(usual)).args(words).arg(file).status();
    let ended = ended.with_context(|| format!("could not start {editor}. Set EDITOR, or use --file"))?;
    ensure!(ended.success(), "{editor} failed, so nothing was changed.");
    Ok(())
}
