//! Fetches a model from Hugging Face, or from the mirror in `HF_ENDPOINT`.

use std::{io::Write, path::Path, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

use crate::{Error, Result, error::with_causes};

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
const MAX_BYTES: u64 = 1 << 30;

pub(super) struct Published {
    pub(super) name: &'static str,
    /// Stored vectors are comparable only while the weights stay the same.
    weights_sha256: &'static str,
}

pub(super) const ENGLISH: Published = Published {
    name: "all-MiniLM-L6-v2",
    weights_sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};

pub(super) const MULTILINGUAL: Published = Published {
    name: "paraphrase-multilingual-MiniLM-L12-v2",
    weights_sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
};

impl Published {
    pub(super) async fn download_missing(&self, folder: &Path) -> Result<()> {
        let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.trim().is_empty());
        self.download_from(hub.as_deref().unwrap_or("https://huggingface.co"), folder).await
    }

    async fn download_from(&self, hub: &str, folder: &Path) -> Result<()> {
        for file in [CONFIG, TOKENIZER, WEIGHTS].into_iter().filter(|file| !folder.join(file).exists()) {
            let url = format!("{}/sentence-transformers/{}/resolve/main/{file}", hub.trim_end_matches('/'), self.name);
            self.download(&url, folder, file).await.map_err(|error| {
                Error::Failed(format!(
                    "Could not download the embedding model {}: {}. Check the network, or put its {file} in {}.",
                    self.name,
                    with_causes(&*error),
                    folder.display()
                ))
            })?;
        }
        Ok(())
    }

    async fn download(
        &self,
        url: &str,
        folder: &Path,
        file: &str,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        std::fs::create_dir_all(folder)?;
        let client =
            reqwest::Client::builder().connect_timeout(Duration::from_secs(10)).read_timeout(Duration::from_secs(120));
        let mut response = client.build()?.get(url).send().await?.error_for_status()?;
        let mut bar = ProgressBar::hidden();
        if file == WEIGHTS {
            tracing::info!(model = self.name, "downloading the embedding model");
            let style = ProgressStyle::with_template("Downloading {msg} {wide_bar} {bytes}/{total_bytes} {eta}")?;
            bar = ProgressBar::new(response.content_length().unwrap_or(0)).with_style(style).with_message(self.name);
        }
        let (mut staged, mut hash) = (tempfile::NamedTempFile::new_in(folder)?, Sha256::new());
        while let Some(chunk) = response.chunk().await? {
            bar.inc(chunk.len() as u64);
            if bar.position() > MAX_BYTES {
                return Err("the file is far too large".into());
            }
            hash.update(&chunk);
            staged.write_all(&chunk)?;
        }
        bar.finish_and_clear();
        let is_right = match file {
            WEIGHTS => hex::encode(hash.finalize()) == self.weights_sha256,
            _ => serde_json::from_slice::<serde::de::IgnoredAny>(&std::fs::read(staged.path())?).is_ok(),
        };
        if !is_right {
            return Err("what arrived is not the published file".into());
        }
        staged.as_file().sync_all()?;
        staged.persist(folder.join(file))?;
        Ok(())
    }
}

#[cfg(test)]
#[tokio::test]
async fn a_download_that_is_not_the_published_file_is_not_kept() {
    let hub = crate::tests::serve(axum::Router::new().fallback(async || "{}")).await;
    let folder = tempfile::tempdir().unwrap();
    let error = ENGLISH.download_from(&hub, folder.path()).await.unwrap_err().to_string();
    assert!(error.contains("not the published file") && error.contains(WEIGHTS), "{error}");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2, "only the two JSON files");
}
