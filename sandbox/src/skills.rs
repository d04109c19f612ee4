//! The skill library: names, versions, and the record of each skill.

use std::sync::Arc;

use echo_tools::{Caller, Reach, Role, Skill, Skills, ToolError, did_you_mean};
use tokio::sync::Mutex;

use crate::report::cut;

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 500;
const MOST_PARAMETERS: usize = 32;
const EARLIER_VERSIONS: usize = 20;

#[derive(Clone)]
pub(crate) struct Library {
    store: Arc<dyn Skills>,
    /// Held from reading a skill to writing it back.
    editing: Arc<Mutex<()>>,
}

/// `buildHut`, `Build hut` and `build_hut` are one skill.
fn key(name: &str) -> String {
    name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// Every bot of a team runs the same skills, so only an owner of them all has an owner's say over one.
pub(crate) fn rank(caller: &Caller) -> Role {
    let owns_every_bot = caller.roles.values().all(|role| *role == Role::Owner);
    if owns_every_bot { caller.role } else { caller.role.min(Role::Friend) }
}

pub(crate) fn is_known_to(skill: &Skill, caller: &Caller) -> bool {
    !skill.private || caller.clone().at_most(rank(caller)).may_read_parts(Reach::Private, skill.author.as_deref(), None)
}

impl Library {
    pub(crate) fn new(store: Arc<dyn Skills>) -> Self {
        Self { store, editing: Arc::default() }
    }

    pub(crate) async fn known_to(&self, caller: &Caller) -> Result<Vec<Skill>, ToolError> {
        let mut skills = self.store.skills().await?;
        skills.retain(|skill| is_known_to(skill, caller));
        skills.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(skills)
    }

    /// Whoever may know of it.
    pub(crate) async fn find(&self, name: &str) -> Result<Option<Skill>, ToolError> {
        let wanted = key(name);
        Ok(self.store.skills().await?.into_iter().find(|skill| key(&skill.name) == wanted))
    }

    pub(crate) async fn get(&self, name: &str, caller: &Caller) -> Result<Skill, ToolError> {
        if let Some(skill) = self.find(name).await?.filter(|skill| is_known_to(skill, caller)) {
            return Ok(skill);
        }
        let hint = did_you_mean(name, self.known_to(caller).await?.iter().map(|skill| &*skill.name));
        let hint = if hint.is_empty() { " Save it first with save_skill.".into() } else { hint };
        Err(ToolError::invalid(format!("There is no skill named \"{}\".{hint}", cut(name, LONGEST_NAME))))
    }

    /// New code is a new version, whose record starts afresh. Whoever saves it vouches for it, even if it is unchanged.
    pub(crate) async fn save(&self, draft: Skill) -> Result<Skill, ToolError> {
        let _editing = self.editing.lock().await;
        let old = self.find(&draft.name).await?;
        // The earlier versions come along, so a private skill stays private.
        let draft = Skill { private: draft.private || old.as_ref().is_some_and(|old| old.private), ..draft };
        let skill = match old {
            None => Skill { version: 1, ..draft },
            Some(old) if old.code == draft.code => {
                let Skill { description, parameters, author, author_role, private, .. } = draft;
                Skill { description, parameters, author, author_role, private, ..old }
            }
            Some(Skill { name, code, version, mut earlier, .. }) => {
                earlier.push(code);
                earlier.drain(..earlier.len().saturating_sub(EARLIER_VERSIONS));
                Skill { name, version: version.saturating_add(1), earlier, ..draft }
            }
        };
        self.store.save_skill(skill.clone()).await?;
        Ok(skill)
    }

    /// Counts a run of `ran`, unless the skill has been replaced or deleted meanwhile.
    pub(crate) async fn record(&self, ran: &Skill, failure: Option<&str>) -> Result<(), ToolError> {
        let _editing = self.editing.lock().await;
        let Some(mut skill) = self.find(&ran.name).await?.filter(|skill| skill.code == ran.code) else { return Ok(()) };
        match failure {
            None => skill.successes = skill.successes.saturating_add(1),
            Some(message) => {
                skill.failures = skill.failures.saturating_add(1);
                skill.last_error = Some(cut(message.lines().next().unwrap_or_default(), 300));
            }
        }
        self.store.save_skill(skill).await
    }

    pub(crate) async fn delete(&self, name: &str) -> Result<(), ToolError> {
        let _editing = self.editing.lock().await;
        self.store.delete_skill(name).await.map(drop)
    }
}

/// A skill that is fit to save.
pub(crate) fn draft(name: &str, description: &str, code: String, parameters: Vec<String>) -> Result<Skill, ToolError> {
    let (name, description) = (name.split_whitespace().collect::<Vec<_>>().join("_"), description.trim());
    let is_name = |name: &str| {
        let allowed = name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '$'));
        allowed && !key(name).is_empty() && name.chars().count() <= LONGEST_NAME
    };
    let problem = if !is_name(&name) {
        format!("A skill's name is 1 to {LONGEST_NAME} letters, digits, _ or -, such as build_hut.")
    } else if !(1..=LONGEST_DESCRIPTION).contains(&description.chars().count()) {
        format!("Describe the skill in 1 to {LONGEST_DESCRIPTION} characters: it is found by its description.")
    } else if code.trim().is_empty() {
        "The code is empty. Give the script that the skill should run.".into()
    } else if parameters.len() > MOST_PARAMETERS || !parameters.iter().all(|parameter| is_name(parameter)) {
        format!("parameters lists up to {MOST_PARAMETERS} names that the code reads from args, such as [\"size\"].")
    } else {
        return Ok(Skill { name, description: description.into(), parameters, code, ..Skill::default() });
    };
    Err(ToolError::invalid(problem))
}

/// The skill as it was at `version`. Earlier versions keep only their code.
pub(crate) fn at_version(mut skill: Skill, version: u32) -> Result<Skill, ToolError> {
    let oldest = skill.version.saturating_sub(skill.earlier.len() as u32);
    if !(oldest..=skill.version).contains(&version) {
        return Err(ToolError::invalid(format!("{} has versions {oldest} to {}.", skill.name, skill.version)));
    }
    skill.earlier.truncate((version - oldest) as usize + 1);
    match skill.earlier.pop_if(|_| version < skill.version) {
        Some(code) => Ok(Skill { code, version, successes: 0, failures: 0, last_error: None, ..skill }),
        None => Ok(skill),
    }
}
