//! Fetches a model from Hugging Face, or from the mirror in `HF_ENDPOINT`.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::Path,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{StatusCode, header::RANGE};
use sha2::{Digest, Sha256};

use crate::{Error, Result, error::with_causes, http::Failure};

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
const MAX_BYTES: u64 = 1 << 30;
const LOCK_POLL: Duration = Duration::from_millis(200);

pub(super) struct Published {
    pub(super) name: &'static str,
    /// The commit of its repository.
    revision: &'static str,
    /// Stored vectors are comparable only while the weights stay the same.
    weights_sha256: &'static str,
}

pub(super) const ENGLISH: Published = Published {
    name: "all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    weights_sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};

pub(super) const MULTILINGUAL: Published = Published {
    name: "paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    weights_sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
};

impl Published {
    pub(super) async fn download_missing(&self, folder: &Path) -> Result<()> {
        let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.trim().is_empty());
        self.download_from(hub.as_deref().unwrap_or("https://huggingface.co"), folder).await
    }

    async fn download_from(&self, hub: &str, folder: &Path) -> Result<()> {
        for file in [CONFIG, TOKENIZER, WEIGHTS].into_iter().filter(|file| !folder.join(file).exists()) {
            let Self { name, revision, .. } = self;
            let url = format!("{}/sentence-transformers/{name}/resolve/{revision}/{file}", hub.trim_end_matches('/'));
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

    /// What has arrived stays in `FILE.part`, and the next try asks only for the rest.
    async fn download(&self, url: &str, folder: &Path, file: &str) -> Result<(), Failure> {
        fs::create_dir_all(folder)?;
        // Another process may be fetching the same model.
        let lock = File::create(folder.join("download.lock"))?;
        while matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            tokio::time::sleep(LOCK_POLL).await;
        }
        if folder.join(file).exists() {
            return Ok(());
        }
        let path = folder.join(format!("{file}.part"));
        let mut part = File::options().append(true).create(true).open(&path)?;
        let client =
            reqwest::Client::builder().connect_timeout(Duration::from_secs(10)).read_timeout(Duration::from_secs(120));
        let mut request = client.build()?.get(url);
        if let have @ 1.. = part.metadata()?.len() {
            request = request.header(RANGE, format!("bytes={have}-"));
        }
        let response = request.send().await?;
        // That status says that nothing is left to send.
        if response.status() != StatusCode::RANGE_NOT_SATISFIABLE {
            self.append(response.error_for_status()?, &mut part, file).await?;
        }
        part.sync_all()?;
        drop(part);
        let checked = path.clone();
        let is_right = match file {
            WEIGHTS => tokio::task::spawn_blocking(move || sha256(&checked)).await?? == self.weights_sha256,
            _ => serde_json::from_slice::<serde::de::IgnoredAny>(&fs::read(checked)?).is_ok(),
        };
        if !is_right {
            fs::remove_file(path)?;
            return Err("what arrived is not the published file".into());
        }
        Ok(fs::rename(path, folder.join(file))?)
    }

    async fn append(&self, mut response: reqwest::Response, part: &mut File, file: &str) -> Result<(), Failure> {
        if response.status() != StatusCode::PARTIAL_CONTENT {
            part.set_len(0)?;
        }
        let have = part.metadata()?.len();
        let mut bar = ProgressBar::hidden();
        if file == WEIGHTS {
            tracing::info!(model = self.name, "downloading the embedding model");
            let style = ProgressStyle::with_template("Downloading {msg} {wide_bar} {bytes}/{total_bytes} {eta}")?;
            let total = have.saturating_add(response.content_length().unwrap_or(0));
            bar = ProgressBar::new(total).with_style(style).with_message(self.name);
        }
        bar.set_position(have);
        while let Some(chunk) = response.chunk().await? {
            bar.inc(chunk.len() as u64);
            if bar.position() > MAX_BYTES {
                part.set_len(0)?;
                return Err("the file is far too large".into());
            }
            part.write_all(&chunk)?;
        }
        bar.finish_and_clear();
        Ok(())
    }
}

fn sha256(path: &Path) -> std::io::Result<String> {
    let mut file = File::open(path)?;
    let mut hash = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    while let read @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..read]);
    }
    Ok(hex::encode(hash.finalize()))
}

#[cfg(test)]
mod tests {
    use axum::{Router, body::Body, http::HeaderMap, response::IntoResponse, routing::get};
    use futures::StreamExt;

    use super::*;
    use crate::tests::serve;

    #[tokio::test]
    async fn a_download_that_is_not_the_published_file_is_not_kept() {
        let hub = serve(Router::new().fallback(async || "{}")).await;
        let folder = tempfile::tempdir().unwrap();
        let error = ENGLISH.download_from(&hub, folder.path()).await.unwrap_err().to_string();
        assert!(error.contains("not the published file") && error.contains(WEIGHTS), "{error}");
        assert!(!folder.path().join(WEIGHTS).exists() && !folder.path().join("model.safetensors.part").exists());
    }

    #[tokio::test]
    async fn a_broken_download_of_the_pinned_revision_goes_on_where_it_stopped() {
        let weights = async |headers: HeaderMap| match headers.get(RANGE) {
            Some(range) if range == "bytes=2-" => (StatusCode::PARTIAL_CONTENT, "c").into_response(),
            _ => {
                let parts = futures::stream::iter([Ok("ab"), Err("the line drops")]);
                let slowly = parts.then(async |part| (tokio::time::sleep(Duration::from_millis(300)).await, part).1);
                Body::from_stream(slowly).into_response()
            }
        };
        let route = "/sentence-transformers/tiny/resolve/0123/model.safetensors";
        let hub = serve(Router::new().route(route, get(weights)).fallback(async || "{}")).await;
        let weights_sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let model = Published { name: "tiny", revision: "0123", weights_sha256 };
        let folder = tempfile::tempdir().unwrap();
        assert!(model.download_from(&hub, folder.path()).await.is_err());
        model.download_from(&hub, folder.path()).await.unwrap();
        assert_eq!(fs::read(folder.path().join(WEIGHTS)).unwrap(), b"abc");
    }
}
