//! Finds a bot's model, with the key from the environment or from the sealed store.

use echo_agent::{Model, ModelConfig};

use super::{Common, Companion};
use crate::{config::Config, paths::variable, secrets::Stored};

const OWN_KEY_VARIABLE: &str = "ECHO_LOOP_API_KEY";

/// `sealed_key` is the one that was stored for this model's server. `at_start` is the config that the process's
/// environment was meant for.
pub(crate) async fn find_model(
    model: &ModelConfig,
    sealed_key: Option<String>,
    at_start: &Config,
) -> Result<Option<Model>, String> {
    let is_meant = model.api_key_env.is_some() || own_keys_server(at_start).is_none_or(|it| Some(it) == model.origin());
    let lookup = |name: &str| match name {
        OWN_KEY_VARIABLE => variable(name).filter(|_| is_meant).or_else(|| sealed_key.clone()),
        _ => variable(name),
    };
    Model::discover(model, lookup).await
}

/// The one server that `ECHO_LOOP_API_KEY` is for: that of `[model]`, or else the first hosted one, or else the first.
fn own_keys_server(config: &Config) -> Option<String> {
    let models = config.profiles().into_iter().map(|profile| profile.model).chain(config.delegate_model.clone());
    let others = models.filter(|model| model.api_key_env.is_none()).filter_map(|model| model.origin());
    config.model.origin().or_else(|| others.min_by_key(|origin| !origin.starts_with("https:")))
}

impl Stored {
    pub(crate) fn key_for(&self, model: &ModelConfig) -> Option<String> {
        self.api_key(model.url.as_deref()?)
    }
}

impl Common {
    /// A model that cannot be found is no reason to stay out of the game, so the cause is kept to be shown.
    pub(super) async fn model(&self, config: &ModelConfig) -> Option<Model> {
        let found = if self.config().no_llm {
            Ok(None)
        } else {
            find_model(config, self.secrets.get().key_for(config), &self.config_at_start).await
        };
        *self.model_problem.lock() = found.as_ref().err().cloned();
        let model = found.ok().flatten()?;
        // The start does not wait, since Ollama loads the model to answer. The first turn does.
        let measured = model.clone();
        tokio::spawn(async move { measured.measure().await });
        Some(model)
    }
}

impl Companion {
    /// Gives the loop the settings now in force.
    pub(super) async fn reconfigure(&self) {
        let profile = self.presence.profile();
        let model = self.common().model(&profile.model).await;
        self.agent.reconfigure(profile.agent, self.common().config().limits.clone(), model);
    }

    pub(super) fn has_model(&self) -> bool {
        self.agent.state().model.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_variable_is_for_one_server() {
        let server = |toml: &str| own_keys_server(&toml_edit::de::from_str(toml).unwrap());
        let bots =
            "[[bots]]\nusername = 'Ada'\nmodel.url = 'box:1'\n[[bots]]\nusername = 'Bea'\nmodel.url = 'b.example'";
        assert_eq!(server(&format!("model.url = 'a.example/v1'\n{bots}")).unwrap(), "https://a.example");
        assert_eq!(server(bots).unwrap(), "https://b.example");
    }
}
