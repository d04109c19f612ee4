//! Checks a model without spending a token: is it there, and does our prompt fit its context?

use echo_tools::did_you_mean;

use super::{Api, Fault, Model};

/// The shortest first request is a quarter of this, and the reply and the results need the rest.
const LEAST_CONTEXT: u64 = 4096;

impl Model {
    /// Describes a usable model, or says what is wrong and the remedy. Later turns keep within the
    /// context size that it finds.
    pub async fn check(&self) -> Result<String, String> {
        let listed = match self.server.models().await {
            Ok(listed) => listed,
            Err(error) if error.fault == Fault::NotFound => {
                return Ok(format!(
                    "{self}: the server answers but lists no models, so the name and url are unchecked"
                ));
            }
            Err(error) => return Err(format!("{self}: {error}")),
        };
        let is_listed = listed.iter().any(|model| self.is_named(&model["id"]));
        // llama.cpp serves its one model under any name, and Anthropic lists no aliases.
        let llama = self.llama_context().await;
        if !is_listed && llama.is_none() && self.server.api != Api::Anthropic && !listed.is_empty() {
            let hint = did_you_mean(&self.name, listed.iter().filter_map(|model| model["id"].as_str()));
            return Err(format!("{self}: the server does not list that model.{hint} Set --llm-model, or install it."));
        }
        match self.find_context(llama, &listed).await {
            Some((tokens, remedy)) if tokens < LEAST_CONTEXT => Err(format!(
                "{self}: its context of {tokens} tokens is too small, as a turn needs at least {LEAST_CONTEXT}. {remedy}."
            )),
            Some((tokens, remedy)) if self.is_small() => {
                Ok(format!("{self}, with a context of {tokens} tokens, so it gets short requests. {remedy}"))
            }
            Some((tokens, _)) => Ok(format!("{self}, with a context of {tokens} tokens")),
            None => Ok(self.to_string()),
        }
    }
}
