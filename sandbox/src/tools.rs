//! The tools that run scripts and keep skills.

use std::time::Duration;

use echo_tools::{Call, Channel, ErrorKind, NoInput, Role, Skill, Spec, Surface, Tool, ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    api,
    config::LONGEST_SECONDS,
    report::Outcome,
    run::{Runner, Task},
    skills::{self, Library},
    source,
};

type Parts = (Runner, Library);

pub(crate) fn all(runner: Runner, library: Library) -> Vec<Tool> {
    // The configured limit ends a script first, with a better message.
    let deadline = Duration::from_secs(u64::from(LONGEST_SECONDS) + 600);
    // Long enough to compile the engine on a slow machine.
    let compiling = Duration::from_secs(300);
    let not_scripts = &[Surface::Model, Surface::Mcp];
    let parts = || (runner.clone(), library.clone());
    vec![
        Tool::new(
            Spec::acting(
                "run_script",
                "Run JavaScript (an async function's body) to do many steps in one call. It has `await tools.NAME({...})`, \
                 console.log, and mineflayer's bot, mcData, Vec3 and goals. Returns {value, logs}; an error gives \
                 the line and what was done.",
            )
            .takes_body_late()
            .deadline(deadline)
            .only(not_scripts),
            parts(),
            run_script,
        ),
        Tool::new(
            Spec::writing("save_skill", "Keep a script that worked. It reads its parameters from `args`.")
                .deadline(compiling)
                .only(not_scripts),
            parts(),
            save_skill,
        ),
        Tool::new(Spec::acting("run_skill", "Run a saved skill.").takes_body_late().deadline(deadline), parts(), run_skill),
        Tool::new(
            Spec::reading("script_api", "The script API's types. topic: tools, skills, or a skill's name for its code.")
                .role(Role::Friend)
                .only(not_scripts),
            parts(),
            script_api,
        ),
        Tool::new(
            Spec::reading("list_skills", "List the saved skills, with their parameters and how often they worked.")
                .role(Role::Friend)
                .only(&[Surface::Mcp, Surface::Script]),
            parts(),
            list_skills,
        ),
        Tool::new(
            Spec::reading("show_skill", "A skill's code, earlier versions and record. Edit it with save_skill.")
                .role(Role::Friend)
                .only(&[Surface::Mcp]),
            parts(),
            show_skill,
        ),
        Tool::new(
            Spec::writing("delete_skill", "Delete a skill with all of its versions. This cannot be undone.")
                .role(Role::Owner)
                .destructive()
                .only(&[Surface::Mcp]),
            parts(),
            delete_skill,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct RunScript {
    code: String,
}

async fn run_script((runner, _): Parts, call: Call, input: RunScript) -> Result<Outcome, ToolError> {
    runner.run(&call, &input.code, Task::Script).await
}

#[derive(Deserialize, JsonSchema)]
struct SaveSkill {
    name: String,
    description: String,
    code: String,
    parameters: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    name: String,
    version: u32,
    parameters: Vec<String>,
    summary: String,
}

async fn save_skill((runner, library): Parts, call: Call, input: SaveSkill) -> Result<Saved, ToolError> {
    let SaveSkill { name, description, code, parameters } = input;
    runner
        .run(&call, &code, Task::Check)
        .await
        .map_err(|error| ToolError::new(error.kind, format!("Not saved. {error}")))?;
    let parameters = parameters.unwrap_or_else(|| source::parameters(&code));
    let caller = call.caller();
    let draft = Skill {
        author: caller.player.clone(),
        author_role: Some(skills::rank(caller)),
        private: caller.channel == Channel::Whisper,
        ..skills::draft(&name, &description, code, parameters)?
    };
    if let Some(old) = library.find(&draft.name).await? {
        check_may_replace(&call, &old).await?;
    }
    let Skill { name, version, parameters, .. } = library.save(draft).await?;
    Ok(Saved { summary: format!("Saved {name}, version {version}."), name, version, parameters })
}

/// Others rely on what a skill does, and its earlier versions go with it.
async fn check_may_replace(call: &Call, old: &Skill) -> Result<(), ToolError> {
    let caller = call.caller();
    let is_another_owners =
        caller.role == Role::Owner && skills::rank(caller) < Role::Owner && !caller.is(old.author.as_deref());
    if is_another_owners || !skills::is_known_to(old, &caller.clone().on(Channel::Whisper)) {
        return Err(ToolError::denied(format!("Someone else has a skill named {}. Choose another name.", old.name)));
    }
    if caller.role < Role::Owner {
        call.confirm(words!("act-replace-skill", name = &old.name)).await?;
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
struct RunSkill {
    name: String,
    args: Option<Map<String, Value>>,
}

async fn run_skill((runner, library): Parts, call: Call, input: RunSkill) -> Result<Outcome, ToolError> {
    // Naming a skill aloud tells nobody what is in it.
    let skill = library.get(&input.name, &call.caller().clone().on(Channel::Whisper)).await?;
    let as_author = call.at_most(skill.author_role.unwrap_or(Role::Friend));
    let result = runner.run(&as_author, &skill.code, Task::Skill(input.args.unwrap_or_default().into())).await;
    let failure = result.as_ref().err();
    // Being stopped, refused or offline says nothing about the skill.
    let is_its_own =
        |error: &ToolError| matches!(error.kind, ErrorKind::Invalid | ErrorKind::Failed | ErrorKind::TimedOut);
    // An error can quote the arguments, and others read the record.
    let is_private = call.caller().channel == Channel::Whisper;
    let message = failure.map(|error| if is_private { "It failed in a private run." } else { &error.message });
    if failure.is_none_or(is_its_own)
        && let Err(error) = library.record(&skill, message).await
    {
        tracing::warn!(kind = ?error.kind, "A skill's record could not be saved.");
    }
    result.map_err(|error| ToolError { message: format!("{}: {error}", signature(&skill)), ..error })
}

fn signature(skill: &Skill) -> String {
    format!("{}({})", skill.name, skill.parameters.join(", "))
}

#[derive(Deserialize, JsonSchema)]
struct ScriptApi {
    topic: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Text {
    text: String,
}

async fn script_api((runner, library): Parts, call: Call, input: ScriptApi) -> Result<Text, ToolError> {
    let heading = |skill: &Skill| {
        let Skill { description, successes, failures, .. } = skill;
        format!("// {}: {description} (worked {successes}, failed {failures})\n", signature(skill))
    };
    let text = match input.topic.as_deref().map_or("", str::trim) {
        "tools" => api::tool_declarations(&runner.registry),
        "skills" => match &library.known_to(call.caller()).await?[..] {
            [] => "No skills are saved yet.".into(),
            skills => skills.iter().map(heading).collect(),
        },
        // Any other topic, such as `bot` or `pathfinder`, is in the declarations.
        topic => match library.find(topic).await?.filter(|skill| skills::is_known_to(skill, call.caller())) {
            Some(skill) => heading(&skill) + &skill.code,
            None => api::DECLARATIONS.into(),
        },
    };
    Ok(Text { text })
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    name: String,
    description: String,
    parameters: Vec<String>,
    version: u32,
    successes: u32,
    failures: u32,
    /// The player who wrote it, if one did.
    author: Option<String>,
    /// It runs with no more rights than these.
    author_role: Role,
}

#[derive(Serialize, JsonSchema)]
struct SkillList {
    skills: Vec<Listed>,
}

async fn list_skills((_, library): Parts, call: Call, _: NoInput) -> Result<SkillList, ToolError> {
    let listed =
        |Skill { name, description, parameters, version, successes, failures, author, author_role, .. }| Listed {
            name,
            description,
            parameters,
            version,
            successes,
            failures,
            author,
            author_role: author_role.unwrap_or(Role::Friend),
        };
    Ok(SkillList { skills: library.known_to(call.caller()).await?.into_iter().map(listed).collect() })
}

#[derive(Deserialize, JsonSchema)]
struct ShowSkill {
    name: String,
    /// An earlier version to show.
    version: Option<u32>,
}

async fn show_skill((_, library): Parts, call: Call, input: ShowSkill) -> Result<Skill, ToolError> {
    let skill = library.get(&input.name, call.caller()).await?;
    match input.version {
        Some(version) => skills::at_version(skill, version),
        None => Ok(skill),
    }
}

#[derive(Deserialize, JsonSchema)]
struct DeleteSkill {
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    summary: String,
}

async fn delete_skill((_, library): Parts, call: Call, input: DeleteSkill) -> Result<Deleted, ToolError> {
    let name = library.get(&input.name, call.caller()).await?.name;
    library.delete(&name).await?;
    Ok(Deleted { summary: format!("Deleted {name}.") })
}
