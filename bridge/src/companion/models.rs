//! Finds a bot's model, with the key from the environment or from the sealed store.

use echo_agent::{Model, ModelConfig};

use super::{Common, Companion};
use crate::{paths::variable, secrets::Stored};

const OWN_KEY_VARIABLE: &str = "ECHO_LOOP_API_KEY";

pub(crate) async fn find_model(config: &ModelConfig, sealed_key: Option<String>) -> Result<Option<Model>, String> {
    Model::discover(config, |name| variable(name).or_else(|| sealed_key.clone().filter(|_| name == OWN_KEY_VARIABLE)))
        .await
}

impl Stored {
    pub(crate) fn key_for(&self, model: &ModelConfig) -> Option<String> {
        self.api_key(model.url.as_deref()?)
    }
}

impl Common {
    /// A model that cannot be found is no reason to stay out of the game, so the cause is kept to be shown.
    pub(super) async fn model(&self, config: &ModelConfig) -> Option<Model> {
        let found =
            if self.config().no_llm { Ok(None) } else { find_model(config, self.secrets.get().key_for(config)).await };
        *self.model_problem.lock() = found.as_ref().err().cloned();
        found.ok().flatten()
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
