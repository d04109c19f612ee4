//! Replaces a running process of an older version, once it has nothing to do.

use std::{cmp::Ordering, time::Duration};

use serde_json::json;

use crate::{
    paths::Paths,
    resident::{Resident, this_version},
    web::Retirement,
};

const PAUSE: Duration = Duration::from_secs(2);

/// Ends when the process is this version's or a newer one's, or is not ours to replace.
pub(super) async fn replace_if_older(paths: Paths) {
    if let Err(error) = replace(&paths).await {
        tracing::warn!("An older echo-loop could not be replaced: {error:#}");
    }
}

async fn replace(paths: &Paths) -> anyhow::Result<()> {
    while let Some(running) = Resident::find(paths).await? {
        let order = running.version.as_ref().map_or(Ordering::Less, |version| version.cmp_precedence(&this_version()));
        if order != Ordering::Less {
            break;
        }
        // One from a terminal or a service has an environment that a successor would lack.
        if !running.is_detached {
            tracing::warn!("An older echo-loop runs on {}. Restart it to use this one.", paths.data.display());
            break;
        }
        match running.post::<Retirement>("retire", &json!({})).await?.arguments {
            Some(arguments) => {
                running.wait_for_end(paths).await;
                Resident::find_or_start(paths, arguments).await?;
            }
            None => tokio::time::sleep(PAUSE).await,
        }
    }
    Ok(())
}
