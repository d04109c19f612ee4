//! Finds a model, and its key, from the config and the environment.

use std::{sync::Arc, time::Duration};

use super::{Api, Model, ModelConfig, Server, config::Address};

/// Short, because the start waits for it.
const OLLAMA_PATIENCE: Duration = Duration::from_secs(2);
const OLLAMA_PORT: u16 = 11434;

struct Provider {
    name: &'static str,
    url: &'static str,
    api: Api,
    /// Its default model, and how its models' names start.
    model: Option<&'static str>,
    family: &'static str,
}

const PROVIDERS: [Provider; 5] = [
    Provider {
        name: "ANTHROPIC",
        url: "https://api.anthropic.com/v1",
        api: Api::Anthropic,
        model: Some("claude-haiku-5-5"),
        family: "claude",
    },
    Provider {
        name: "OPENAI",
        url: "https://api.openai.com/v1",
        api: Api::Responses,
        model: Some("gpt-5.4-mini"),
        family: "gpt",
    },
    Provider { name: "DEEPSEEK", url: "https://api.deepseek.com/v1", api: Api::Chat, model: None, family: "deepseek" },
    Provider {
        name: "GEMINI",
        url: "https://generativelanguage.googleapis.com/v1beta/openai",
        api: Api::Chat,
        model: Some("gemini-flash-latest"),
        family: "gemini",
    },
    Provider {
        name: "OPENROUTER",
        url: "https://openrouter.ai/api/v1",
        api: Api::Chat,
        model: Some("openrouter/auto"),
        family: "openrouter",
    },
];

/// The start of each provider's variables, which are `NAME_API_KEY` and `NAME_BASE_URL`.
pub fn provider_names() -> impl Iterator<Item = &'static str> {
    PROVIDERS.iter().map(|provider| provider.name)
}

type Env<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

impl Provider {
    fn key(&self, env: Env) -> Option<String> {
        env(&format!("{}_API_KEY", self.name))
    }

    /// Where this user's key belongs.
    fn base_url(&self, env: Env) -> String {
        env(&format!("{}_BASE_URL", self.name)).unwrap_or_else(|| self.url.into())
    }
}

impl Model {
    /// Fills in what `config` leaves out. `env` reads an environment variable. Without a url it
    /// takes a running Ollama that lists the model, then the first provider whose key is set, then any running
    /// Ollama, and else gives `None`.
    pub async fn discover(
        config: &ModelConfig,
        env: impl Fn(&str) -> Option<String> + Sync,
    ) -> Result<Option<Self>, String> {
        config.validate()?;
        let env: Env = &|name| env(name).filter(|value| !value.trim().is_empty());
        if let (None, Some(name)) = (&config.url, &config.model)
            && let Some((server, listed)) = running_ollama(config, env).await
        {
            let model = Self::on(server, name);
            if listed.iter().any(|entry| model.is_named(&entry["id"])) {
                return Ok(Some(model));
            }
        }
        let Some((config, key)) = choose(config, env)? else { return ollama(config, env).await };
        let server = Arc::new(Server::new(config, key)?);
        let name = match &server.config.model {
            Some(name) => name.clone(),
            None => first_listed(&server).await?,
        };
        Ok(Some(Self::on(server, &name)))
    }
}

/// The config with its url, its API and any default model filled in, and the key. Makes no request.
fn choose(config: &ModelConfig, env: Env) -> Result<Option<(ModelConfig, Option<String>)>, String> {
    let own_key = own_key(config, env)?;
    let Some(url) = config.url.clone().or_else(|| Some(keyed_provider(config, env)?.base_url(env))) else {
        let homeless = "A model key is set, but no server. Set --llm-url to the key's provider.";
        return if own_key.is_some() { Err(homeless.into()) } else { Ok(None) };
    };
    let address = Address::parse(&url)?;
    let is_at = |url: &str| Address::parse(url).is_ok_and(|other| other.origin() == address.origin());
    let official = PROVIDERS.iter().find(|provider| is_at(provider.url));
    let named = PROVIDERS.iter().find(|provider| is_at(&provider.base_url(env)));
    let usual_api = official.or(named.filter(|named| named.api == Api::Anthropic)).map(|provider| provider.api);
    let api = config.api.or(address.api).or(usual_api).unwrap_or_default();

    // A provider's key goes only to that provider. A server that was found by its key needs no other.
    let is_meant = config.url.is_some() || config.api_key_env.is_some();
    let key = own_key.filter(|_| is_meant).or_else(|| named.or(official)?.key(env));
    if let Some(provider) = official.filter(|_| key.is_none()) {
        return Err(format!("{} needs a key. Set {}_API_KEY or ECHO_LOOP_API_KEY.", address.host(), provider.name));
    }
    let model = config.model.clone().or_else(|| Some(official?.model?.into()));
    Ok(Some((ModelConfig { url: Some(url), api: Some(api), model, ..config.clone() }, key)))
}

fn own_key(config: &ModelConfig, env: Env) -> Result<Option<String>, String> {
    match &config.api_key_env {
        Some(name) => env(name).map(Some).ok_or_else(|| "The variable that api_key_env names is not set.".into()),
        None => Ok(env("ECHO_LOOP_API_KEY")),
    }
}

/// Among the providers whose key is set, the one that best fits the model and API asked for.
fn keyed_provider(config: &ModelConfig, env: Env) -> Option<&'static Provider> {
    let model = config.model.as_deref().unwrap_or_default();
    let speaks =
        |provider: &&Provider| config.api.is_none_or(|api| (api == Api::Anthropic) == (provider.api == Api::Anthropic));
    let misfit = |provider: &&Provider| {
        if model.contains('/') { provider.name != "OPENROUTER" } else { !model.starts_with(provider.family) }
    };
    // A name with a tag, such as `qwen3:8b`, is Ollama's.
    let is_local = model.contains(':') && !model.contains('/') && !model.starts_with("ft:");
    PROVIDERS.iter().filter(|provider| !is_local && provider.key(env).is_some()).filter(speaks).min_by_key(misfit)
}

async fn first_listed(server: &Server) -> Result<String, String> {
    let problem =
        |why: String| format!("No model is named, and {} gave none. {why} Set --llm-model.", server.address.origin());
    let listed = server.models().await.map_err(|error| problem(error.to_string()))?;
    let mut names = listed.iter().filter_map(|model| model["id"].as_str());
    names.find(|name| !name.contains("embed")).map(Into::into).ok_or_else(|| problem("Its list is empty.".into()))
}

/// The server, which gets no key, and its models.
async fn running_ollama(config: &ModelConfig, env: Env<'_>) -> Option<(Arc<Server>, Vec<serde_json::Value>)> {
    let host = env("OLLAMA_HOST").unwrap_or_else(|| "127.0.0.1".into());
    let url = if host.contains(':') { host } else { format!("{host}:{OLLAMA_PORT}") };
    let server = Arc::new(Server::new(ModelConfig { url: Some(url), ..config.clone() }, None).ok()?);
    let listed = tokio::time::timeout(OLLAMA_PATIENCE, server.models()).await.ok()?.ok()?;
    Some((server, listed))
}

/// The newest installed model that can call tools, or else the newest that can chat.
async fn ollama(config: &ModelConfig, env: Env<'_>) -> Result<Option<Model>, String> {
    let Some((server, listed)) = running_ollama(config, env).await else { return Ok(None) };
    if let Some(name) = &config.model {
        return Ok(Some(Model::on(server, name)));
    }
    let mut chatty = None;
    for name in listed.iter().filter_map(|model| model["id"].as_str()).take(16) {
        let model = Model::on(server.clone(), name);
        let shown = model.ollama_details().await.unwrap_or_default();
        let can = |skill: &str| shown["capabilities"].as_array().map(|all| all.contains(&skill.into()));
        if can("tools") == Some(true) {
            return Ok(Some(model));
        } else if can("completion").unwrap_or(!name.contains("embed")) {
            chatty.get_or_insert(model);
        }
    }
    Ok(chatty)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: Option<&str>, model: Option<&str>, variables: &[(&str, &str)]) -> (ModelConfig, Option<String>) {
        let config = ModelConfig { url: url.map(Into::into), model: model.map(Into::into), ..ModelConfig::default() };
        let env = |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string());
        choose(&config, &env).unwrap().unwrap()
    }

    #[test]
    fn a_key_variable_picks_its_provider() {
        let summary = |(config, key): (ModelConfig, Option<String>)| (config.api.unwrap(), key.unwrap());
        let both = [("OPENAI_API_KEY", "o"), ("ANTHROPIC_API_KEY", "a")];
        assert_eq!(summary(chosen(None, None, &both)), (Api::Anthropic, "a".into()));
        assert!(chosen(None, None, &both).0.model.unwrap().starts_with("claude"));
        assert_eq!(summary(chosen(None, Some("gpt-5.4"), &both)), (Api::Responses, "o".into()));
        let moved = [("OPENAI_API_KEY", "o"), ("OPENAI_BASE_URL", "https://proxy.invalid/v1")];
        assert_eq!(summary(chosen(None, None, &moved)), (Api::Chat, "o".into()));
        assert_eq!(chosen(None, None, &moved).0.url.unwrap(), "https://proxy.invalid/v1");
    }

    #[test]
    fn a_providers_key_never_goes_to_another_host() {
        let keys = [("OPENAI_API_KEY", "o"), ("DEEPSEEK_API_KEY", "d"), ("DEEPSEEK_BASE_URL", "https://d.invalid")];
        assert_eq!(chosen(Some("https://other.invalid"), None, &keys).1, None);
        assert_eq!(chosen(Some("http://d.invalid"), None, &keys).1, None);
        assert_eq!(chosen(Some("d.invalid"), None, &keys).1.unwrap(), "d");
        assert_eq!(chosen(Some("localhost:1"), None, &keys).1, None);
        assert_eq!(chosen(None, None, &[("ECHO_LOOP_API_KEY", "e"), ("OPENAI_API_KEY", "o")]).1.unwrap(), "o");
        assert_eq!(chosen(Some("https://other.invalid"), None, &[("ECHO_LOOP_API_KEY", "e")]).1.unwrap(), "e");
    }

    #[test]
    fn no_key_goes_to_a_public_host_in_the_clear() {
        let model = |url: &str, key: Option<&str>| {
            let config = ModelConfig { url: Some(url.into()), model: Some("m".into()), ..ModelConfig::default() };
            Model::new(config, key.map(Into::into))
        };
        for url in ["http://models.example/v1", "models.example:8080", "192.0.2.1:8080"] {
            assert!(model(url, Some("k")).unwrap_err().contains("unencrypted"), "{url}");
            assert!(model(url, None).is_ok());
        }
        assert!(["models.example", "192.168.1.5:8080", "box:8080"].iter().all(|url| model(url, Some("k")).is_ok()));
    }
}
