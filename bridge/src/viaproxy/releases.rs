//! Fetches ViaProxy and its plugin from their GitHub releases into the cache. Nothing is used unless its digest matches.
//!
//! A jar is cached as `NAME-VERSION-SHA256.jar`. Both are under the GPL, so they are run and never bundled.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// About five times ViaProxy's size.
const LARGEST_JAR_BYTES: u64 = 256 << 20;
const LISTING_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Project {
    repository: &'static str,
    name: &'static str,
    /// Used when GitHub names no newer release with a digest.
    pinned_version: &'static str,
    pinned_sha256: &'static str,
}

pub(super) const VIAPROXY: Project = Project {
    repository: "ViaVersion/ViaProxy",
    name: "ViaProxy",
    pinned_version: "3.4.14",
    pinned_sha256: "2894bbfb2f4342f8fde887af6c689313efd5b0e46a8006775eea0e21e2948ab5",
};

/// With it, ViaProxy asks the bot to prove its account, and never holds the account itself.
pub(super) const AUTH_PLUGIN: Project = Project {
    repository: "ViaVersionAddons/ViaProxyOpenAuthMod",
    name: "ViaProxyOpenAuthMod",
    pinned_version: "1.0.2",
    pinned_sha256: "95085aac381ae92fc45d476732958b826254be4fbe2876f2d8b619b2373898fe",
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Release {
    version: Vec<u32>,
    sha256: String,
}

#[derive(Deserialize)]
struct Listing {
    tag_name: String,
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    name: String,
    /// `sha256:HEX`. Files from before June 2025 have none.
    digest: Option<String>,
}

impl Release {
    /// Both parts go into a path and an address, so anything but numbers is refused.
    fn new(version: &str, sha256: &str) -> Option<Self> {
        let version = version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        hex::decode(sha256)
            .is_ok_and(|digest| digest.len() == 32)
            .then(|| Self { version, sha256: sha256.to_lowercase() })
    }

    fn version(&self) -> String {
        self.version.iter().map(u32::to_string).collect::<Vec<_>>().join(".")
    }
}

impl Project {
    /// The newest jar that can be had: from the cache, or else from GitHub.
    pub(super) async fn fetch(&self, cache: &Path, may_download: bool) -> anyhow::Result<PathBuf> {
        let cached = self.newest_cached(cache).await;
        let get_it = format!(
            "download ViaProxy from https://github.com/{}/releases and pass it to --viaproxy",
            VIAPROXY.repository
        );
        if !may_download {
            let problem =
                || anyhow!("ViaProxy would translate, but viaproxy_download is off. Turn it on, or {get_it}.");
            return cached.map(|release| self.path(cache, &release)).ok_or_else(problem);
        }
        let client = reqwest::Client::builder()
            .user_agent(concat!("echo-loop/", env!("CARGO_PKG_VERSION")))
            .https_only(true)
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(60))
            .build()?;
        let pinned =
            || Release::new(self.pinned_version, self.pinned_sha256).expect("the pinned release is well formed");
        let wanted = self.newest_published(&client).await.or_else(|| cached.clone()).unwrap_or_else(pinned);
        if cached.as_ref() == Some(&wanted) {
            return Ok(self.path(cache, &wanted));
        }
        let Err(error) = self.download(&client, cache, &wanted).await else { return Ok(self.path(cache, &wanted)) };
        let problem = format!("Could not fetch {} {}: {error:#}.", self.name, wanted.version());
        let older = cached.ok_or_else(|| anyhow!("{problem} Check the network and try again, or {get_it}."))?;
        tracing::warn!("{problem} Using {} instead.", older.version());
        Ok(self.path(cache, &older))
    }

    fn path(&self, cache: &Path, release: &Release) -> PathBuf {
        cache.join(format!("{}-{}-{}.jar", self.name, release.version(), release.sha256))
    }

    /// A file that no longer matches its digest is passed over.
    async fn newest_cached(&self, cache: &Path) -> Option<Release> {
        let release_in = |name: &str| {
            let (version, sha256) =
                name.strip_prefix(self.name)?.strip_prefix('-')?.strip_suffix(".jar")?.split_once('-')?;
            Release::new(version, sha256)
        };
        let mut releases: Vec<_> =
            cache.read_dir().ok()?.flatten().filter_map(|file| release_in(file.file_name().to_str()?)).collect();
        releases.sort();
        for release in releases.into_iter().rev() {
            let bytes = tokio::fs::read(self.path(cache, &release)).await.unwrap_or_default();
            if hex::encode(Sha256::digest(bytes)) == release.sha256 {
                return Some(release);
            }
        }
        None
    }

    async fn newest_published(&self, client: &reqwest::Client) -> Option<Release> {
        let request = client.get(format!("https://api.github.com/repos/{}/releases/latest", self.repository));
        let listing: Listing = request.timeout(LISTING_WAIT).send().await.ok()?.json().await.ok()?;
        let version = listing.tag_name.strip_prefix('v')?;
        let asset = listing.assets.iter().find(|asset| asset.name == format!("{}-{version}.jar", self.name))?;
        Release::new(version, asset.digest.as_deref()?.strip_prefix("sha256:")?)
    }

    async fn download(&self, client: &reqwest::Client, cache: &Path, release: &Release) -> anyhow::Result<()> {
        let Self { repository, name, .. } = self;
        let version = release.version();
        let url = format!("https://github.com/{repository}/releases/download/v{version}/{name}-{version}.jar");
        tracing::info!(
            "The server speaks another version, so echo-loop will fetch {name} {version} from {url} and run it with \
             Java on this machine. Set viaproxy_download = false to forbid that."
        );
        let mut response = client.get(url).send().await?.error_for_status()?;
        let unwritable = || format!("could not write to {}", cache.display());
        std::fs::create_dir_all(cache).with_context(unwritable)?;
        let mut staged = tempfile::NamedTempFile::new_in(cache).with_context(unwritable)?;
        let style = ProgressStyle::with_template("Downloading {msg} {wide_bar} {bytes}/{total_bytes} {eta}")?;
        let bar = ProgressBar::new(response.content_length().unwrap_or(0)).with_style(style).with_message(*name);
        let mut digest = Sha256::new();
        while let Some(chunk) = response.chunk().await? {
            bar.inc(chunk.len() as u64);
            ensure!(bar.position() <= LARGEST_JAR_BYTES, "the file is far too large");
            digest.update(&chunk);
            staged.write_all(&chunk).with_context(unwritable)?;
        }
        bar.finish_and_clear();
        ensure!(
            hex::encode(digest.finalize()) == release.sha256,
            "what arrived does not match its published SHA-256 digest, so it was deleted and not run"
        );
        staged.persist(self.path(cache, release)).with_context(unwritable)?;
        Ok(())
    }
}
