//! Who is an owner, a friend or a guest: the config's lists, and the rights granted in chat.

use std::{collections::HashMap, sync::Arc};

use anyhow::Context;
use echo_tools::{ChatLine, Proof, Role, State, Words, words};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Circle;

const VERSION: u32 = 2;
const CLAIM_TRIES: u32 = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Grant {
    name: String,
    /// When known, it decides: a name can pass to another player.
    uuid: Option<String>,
    role: Role,
    /// The owner who trusted this friend, as the list of owners has them. Version 1 did not record it.
    #[serde(default)]
    by: Option<String>,
}

impl Grant {
    /// `owners` are those of the circle, claimed ones included.
    fn applies_to(&self, circle: &Circle, owners: &[String]) -> bool {
        match (self.role, &self.by) {
            // A claim is for bots that have no owner in the config.
            (Role::Owner, _) => circle.owners.is_empty(),
            (_, Some(by)) => owners.iter().any(|owner| owner.trim().eq_ignore_ascii_case(by.trim())),
            (_, None) => circle.is_only_household,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    grants: Vec<Grant>,
}

/// The rights that `claim` and `trust` gave in one world. They are kept sealed.
pub(crate) struct Grants {
    state: Arc<dyn State>,
    key: String,
    grants: Mutex<Vec<Grant>>,
    claim: Mutex<Option<Claim>>,
    saving: tokio::sync::Mutex<()>,
    /// The UUIDs that owners and friends have spoken with, by name.
    uuids: Mutex<HashMap<String, String>>,
}

struct Claim {
    code: String,
    /// By sender, so that one player's guesses lock nobody else out.
    wrong_tries: HashMap<String, u32>,
}

impl Grants {
    pub(crate) async fn load(state: Arc<dyn State>, world: &str) -> anyhow::Result<Self> {
        let key = format!("grants/{world}");
        let stored = state.load(&key).await.unwrap_or_else(|error| {
            tracing::warn!("The rights that were given in chat cannot be read, so give them again. {error}");
            None
        });
        let grants = stored.map(parse).transpose()?.unwrap_or_default();
        Ok(Self {
            state,
            key,
            grants: Mutex::new(grants),
            claim: Mutex::default(),
            saving: Default::default(),
            uuids: Mutex::default(),
        })
    }

    /// The role that the sender's name or UUID has, if it is believed.
    pub(crate) fn role(&self, line: &ChatLine, circle: &Circle) -> Role {
        if line.proof == Proof::Guess {
            return Role::Guest;
        }
        let listed = |list: &[String]| list.iter().any(|entry| is_entry_for(entry, line));
        let configured =
            [(&circle.owners, Role::Owner), (&circle.friends, Role::Friend)].into_iter().find(|(list, _)| listed(list));
        let is_theirs = |grant: &&Grant| match (&grant.uuid, &line.uuid) {
            (Some(granted), Some(theirs)) => granted == theirs,
            _ => grant.name.eq_ignore_ascii_case(&line.sender),
        };
        let owners = self.owners(circle);
        let applies = |grant: &&Grant| grant.applies_to(circle, &owners);
        let granted = self.grants.lock().iter().filter(is_theirs).filter(applies).map(|grant| grant.role).max();
        let role = granted.max(configured.map(|(_, role)| role));
        if let (Some(_), Some(uuid)) = (role, &line.uuid) {
            self.uuids.lock().insert(line.sender.clone(), uuid.clone());
        }
        role.unwrap_or(Role::Guest)
    }

    /// Stands for a line from a player on the player list.
    pub(crate) fn line_from(&self, player: &str) -> ChatLine {
        let uuid = self.uuids.lock().get(player).cloned();
        ChatLine {
            sender: player.into(),
            uuid,
            proof: Proof::Format,
            text: String::new(),
            whisper: false,
            pointing: None,
        }
    }

    /// From the config, or else from a claim.
    pub(crate) fn owners(&self, circle: &Circle) -> Vec<String> {
        if circle.owners.is_empty() { self.claimed_owners() } else { circle.owners.clone() }
    }

    fn claimed_owners(&self) -> Vec<String> {
        self.grants.lock().iter().filter(|grant| grant.role == Role::Owner).map(|grant| grant.name.clone()).collect()
    }

    /// Makes the one-time code while a bot has no owner, and withdraws it after that.
    pub(crate) fn offer_claim(&self, config_lacks_an_owner: bool) -> anyhow::Result<()> {
        if config_lacks_an_owner && self.claimed_owners().is_empty() {
            let code = crate::secrets::short_code()?;
            self.claim.lock().get_or_insert(Claim { code, wrong_tries: HashMap::new() });
        } else {
            *self.claim.lock() = None;
        }
        Ok(())
    }

    pub(crate) fn claim_code(&self) -> Option<String> {
        self.claim.lock().as_ref().map(|claim| claim.code.clone())
    }

    /// Makes the sender an owner if the code is right. An error is the reply to them.
    pub(crate) async fn claim(&self, line: &ChatLine, code: &str) -> Result<(), Words> {
        if line.proof == Proof::Guess {
            return Err(words!("claim-unproved"));
        }
        {
            let mut offer = self.claim.lock();
            let Some(claim) = offer.as_mut() else {
                return Err(words!("claim-taken", player = &line.sender));
            };
            let wrong_tries = claim.wrong_tries.entry(line.sender.to_lowercase()).or_default();
            if *wrong_tries >= CLAIM_TRIES {
                return Err(words!("claim-locked"));
            }
            if !claim.code.eq_ignore_ascii_case(code) {
                *wrong_tries += 1;
                return Err(words!("claim-wrong"));
            }
            *offer = None;
        }
        self.change(|grants| {
            grants.push(Grant { name: line.sender.clone(), uuid: line.uuid.clone(), role: Role::Owner, by: None })
        })
        .await
        .map_err(|error| words!("rights-not-saved", cause = error.to_string()))
    }

    /// Trust holds for every bot that `owner` owns. Distrust ends all trust that reaches this circle's bot.
    pub(crate) async fn trust(&self, circle: &Circle, owner: &str, player: &str, trusted: bool) -> anyhow::Result<()> {
        let owners = self.owners(circle);
        let owners_line = self.line_from(owner);
        let by = owners.iter().find(|entry| is_entry_for(entry, &owners_line)).or(owners.first()).cloned();
        let is_replaced = |grant: &Grant| {
            let is_theirs = grant.role == Role::Friend && grant.name.eq_ignore_ascii_case(player);
            is_theirs && if trusted { grant.by == by } else { grant.applies_to(circle, &owners) }
        };
        self.change(|grants| {
            grants.retain(|grant| !is_replaced(grant));
            grants.extend(trusted.then(|| Grant {
                name: player.into(),
                uuid: None,
                role: Role::Friend,
                by: by.clone(),
            }));
        })
        .await
    }

    /// Every claim and every trust of this world.
    pub(crate) fn all(&self) -> Vec<Grant> {
        self.grants.lock().clone()
    }

    /// Takes back a role that was given in chat, whoever gave it.
    pub(crate) async fn revoke(&self, player: &str, role: Role) -> anyhow::Result<()> {
        self.change(|grants| grants.retain(|grant| grant.role != role || !grant.name.eq_ignore_ascii_case(player)))
            .await
    }

    async fn change(&self, change: impl FnOnce(&mut Vec<Grant>)) -> anyhow::Result<()> {
        let _in_order = self.saving.lock().await;
        change(&mut self.grants.lock());
        let stored = serde_json::to_value(Stored { version: VERSION, grants: self.grants.lock().clone() })?;
        let saved = self.state.save(&self.key, Some(stored)).await;
        saved.map_err(|error| anyhow::anyhow!("That holds until I restart, because I could not save it: {error}"))
    }
}

fn parse(value: serde_json::Value) -> anyhow::Result<Vec<Grant>> {
    crate::secrets::check_version("the list of owners and friends", &value, VERSION)?;
    Ok(serde_json::from_value::<Stored>(value).context("the stored list of owners and friends is damaged")?.grants)
}

/// An entry in the config is a name, or a UUID with or without its hyphens.
fn is_entry_for(entry: &str, line: &ChatLine) -> bool {
    let bare = |uuid: &str| uuid.replace('-', "").to_ascii_lowercase();
    entry.trim().eq_ignore_ascii_case(&line.sender)
        || line.uuid.as_deref().is_some_and(|uuid| bare(uuid) == bare(entry.trim()))
}

#[cfg(test)]
mod tests {
    use echo_tools::ToolError;
    use serde_json::{Value, json};

    use super::*;

    struct OneValue(Mutex<Option<Value>>);

    #[async_trait::async_trait]
    impl State for OneValue {
        async fn load(&self, _: &str) -> Result<Option<Value>, ToolError> {
            Ok(self.0.lock().clone())
        }

        async fn save(&self, _: &str, value: Option<Value>) -> Result<(), ToolError> {
            *self.0.lock() = value;
            Ok(())
        }
    }

    async fn grants(stored: Option<Value>) -> anyhow::Result<Grants> {
        Grants::load(Arc::new(OneValue(Mutex::new(stored))), "default").await
    }

    fn owned_by(owners: &[&str]) -> Circle {
        Circle { owners: owners.iter().map(|owner| owner.to_string()).collect(), ..Circle::default() }
    }

    fn from(sender: &str, uuid: &str, proof: Proof) -> ChatLine {
        ChatLine {
            sender: sender.into(),
            uuid: Some(uuid.into()),
            proof,
            text: String::new(),
            whisper: true,
            pointing: None,
        }
    }

    #[tokio::test]
    async fn a_guessed_sender_is_a_guest_whatever_the_name() {
        let (grants, owners) = (grants(None).await.unwrap(), owned_by(&["sam", "AB-CD"]));
        assert_eq!(grants.role(&from("Sam", "1", Proof::Format), &owners), Role::Owner);
        assert_eq!(grants.role(&from("Alex", "abc-d", Proof::Uuid), &owners), Role::Owner);
        assert_eq!(grants.role(&from("Sam", "1", Proof::Guess), &owners), Role::Guest);
    }

    #[tokio::test]
    async fn version_1_opens_and_a_claim_follows_the_uuid() {
        let sample = json!({ "version": 1, "grants": [
            { "name": "Sam", "uuid": "1", "role": "owner" }, { "name": "Alex", "uuid": null, "role": "friend" },
        ] });
        let grants = grants(Some(sample)).await.unwrap();
        let only = Circle { is_only_household: true, ..owned_by(&[]) };
        assert_eq!(grants.role(&from("Renamed", "1", Proof::Uuid), &only), Role::Owner);
        assert_eq!(grants.role(&from("Sam", "2", Proof::Uuid), &only), Role::Guest);
        assert_eq!(grants.role(&from("Alex", "3", Proof::Uuid), &only), Role::Friend);
        // Nobody knows which of several owners had trusted Alex.
        assert_eq!(grants.role(&from("Alex", "3", Proof::Uuid), &owned_by(&["Kim"])), Role::Guest);
    }

    #[tokio::test]
    async fn version_2_opens_and_trust_reaches_only_the_bots_of_the_owner_who_gave_it() {
        let sample =
            json!({ "version": 2, "grants": [{ "name": "Alex", "uuid": null, "role": "friend", "by": "Sam" }] });
        let grants = grants(Some(sample)).await.unwrap();
        let circles = [owned_by(&["sam"]), owned_by(&["Kim"]), owned_by(&["Kim", "Sam"])];
        let friend_of =
            |player| circles.each_ref().map(|circle| grants.role(&grants.line_from(player), circle) == Role::Friend);
        grants.trust(&circles[1], "Kim", "Fay", true).await.unwrap();
        grants.trust(&circles[1], "Kim", "Alex", false).await.unwrap();
        assert_eq!([friend_of("Alex"), friend_of("Fay")], [[true, false, true], [false, true, true]]);
    }

    #[tokio::test]
    async fn a_newer_version_is_refused() {
        let error = grants(Some(json!({ "version": 3 }))).await.err().unwrap();
        assert!(error.to_string().contains("Upgrade"), "{error}");
    }

    #[tokio::test]
    async fn guessing_locks_out_the_guesser_alone() {
        let (grants, sam) = (grants(None).await.unwrap(), from("Sam", "1", Proof::Uuid));
        grants.offer_claim(true).unwrap();
        let code = grants.claim_code().unwrap();
        for _ in 0..CLAIM_TRIES {
            assert!(grants.claim(&sam, "wrong").await.is_err());
        }
        assert!(grants.claim(&sam, &code).await.unwrap_err().to_string().contains("too many"));
        grants.claim(&from("Kim", "2", Proof::Uuid), &code).await.unwrap();
    }
}
