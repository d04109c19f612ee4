//! The `[memory]` settings.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryConfig {
    /// `english`, `multilingual`, `none`, or the URL of an OpenAI-compatible API.
    pub embeddings: Embeddings,
    /// The model to ask for when `embeddings` is a URL.
    pub embedding_model: String,
    /// Whether the bot's older turns and jobs get summaries, which costs model calls.
    pub condense: bool,
    /// Whether overheard chat and whispers get them too, and so are sent to the model.
    pub condense_chat: bool,
    /// How many of a world's newest episodes are never condensed.
    pub keep_episodes: usize,
}

impl Default for MemoryConfig {
    fn default() -> Self {
        Self {
            embeddings: Embeddings::English,
            embedding_model: "text-embedding-3-small".into(),
            condense: true,
            condense_chat: false,
            keep_episodes: 5000,
        }
    }
}

impl MemoryConfig {
    pub fn validate(&self) -> Result<(), String> {
        if matches!(self.embeddings, Embeddings::Url(_)) && self.embedding_model.trim().is_empty() {
            return Err("`embedding_model` is empty. Name the model that the `embeddings` URL serves.".into());
        }
        Ok(())
    }
}

/// Where vectors come from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Embeddings {
    #[default]
    English,
    Multilingual,
    /// Recall is by keyword alone.
    None,
    /// An OpenAI-compatible endpoint.
    Url(Url),
}

impl FromStr for Embeddings {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        match text.to_lowercase().as_str() {
            "english" => Ok(Self::English),
            "multilingual" => Ok(Self::Multilingual),
            "none" => Ok(Self::None),
            _ => match Url::parse(text) {
                Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self::Url(url)),
                _ => Err(format!(
                    "{} is not english, multilingual, none or a URL such as http://localhost:11434/v1.{}",
                    crate::changes::quoted(text),
                    echo_tools::did_you_mean(text, ["english", "multilingual", "none"])
                )),
            },
        }
    }
}

impl fmt::Display for Embeddings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::English => "english",
            Self::Multilingual => "multilingual",
            Self::None => "none",
            Self::Url(url) => url.as_str(),
        })
    }
}

impl TryFrom<String> for Embeddings {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Embeddings> for String {
    fn from(embeddings: Embeddings) -> Self {
        embeddings.to_string()
    }
}
