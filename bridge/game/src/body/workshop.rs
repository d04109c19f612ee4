//! What a team's builders share: the user's folders, the records of structures, and who is at work where.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, Weak},
};

use azalea::BlockPos;
use echo_tools::{State, ToolError, words};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Avatar, Outcome};
use crate::rules::{
    blueprint::folder::Folder,
    property::Sanctuary,
    structure::{History, Structure, VERSION},
};

const INDEX: &str = "structures";
/// Past this, the oldest record is forgotten. The structure itself stays.
const MOST_STRUCTURES: usize = 500;

#[derive(Default)]
pub(crate) struct Workshop {
    pub(crate) data_folder: OnceLock<PathBuf>,
    state: OnceLock<Arc<dyn State>>,
    team: OnceLock<Vec<Weak<Avatar>>>,
    /// Held while the index is changed.
    indexing: tokio::sync::Mutex<()>,
    /// By the bot's name.
    pub(crate) builders: Mutex<FxHashMap<String, Shift>>,
    /// For each bot that is in a teammate's way, the corners of the site that it should leave.
    pub(crate) asked_to_move: Mutex<FxHashMap<String, (BlockPos, BlockPos)>>,
    /// Scaffolding that an idle bot has failed to take down, and so leaves until the next build.
    pub(crate) out_of_reach: Mutex<FxHashSet<BlockPos>>,
}

/// What one bot that is building lets the others know.
#[derive(Default)]
pub(crate) struct Shift {
    /// The cell that it is working on, or going to.
    pub(crate) claim: Option<BlockPos>,
    pub(crate) scaffolding: FxHashSet<BlockPos>,
    /// While it fetches materials, the site, from which it takes none.
    pub(crate) spared_site: Option<Sanctuary>,
}

/// The structures, oldest first. It holds nobody's words, so it outlives an erasure.
#[derive(Default, Serialize, Deserialize)]
struct Index {
    version: u32,
    last_id: u64,
    ids: Vec<u64>,
}

fn head_key(id: u64) -> String {
    format!("structure-{id}")
}

fn blocks_key(id: u64) -> String {
    format!("structure-{id}-blocks")
}

fn unreadable(cause: impl ToString) -> ToolError {
    ToolError::failed(words!("structures-unreadable", cause = cause.to_string()))
}

impl Workshop {
    pub(crate) fn open(&self, state: Arc<dyn State>, team: Vec<Weak<Avatar>>) {
        let _ = self.state.set(state);
        let _ = self.team.set(team);
    }

    pub(crate) fn team(&self) -> Vec<Arc<Avatar>> {
        self.team.get().into_iter().flatten().filter_map(Weak::upgrade).collect()
    }

    pub(crate) fn schematics(&self) -> Outcome<Folder> {
        let folder = self.data_folder.get().map(|data| Folder::schematics(data));
        folder.ok_or_else(|| ToolError::failed("This bot has no data folder, so it has no schematics."))
    }

    pub(crate) fn designs(&self) -> Option<Folder> {
        self.data_folder.get().map(|data| Folder::designs(data))
    }

    pub(crate) fn site_spared_by(&self, bot: &str) -> Option<Sanctuary> {
        self.builders.lock().get(bot)?.spared_site
    }

    fn state(&self) -> Outcome<&dyn State> {
        self.state.get().map(|state| &**state).ok_or_else(|| ToolError::offline("The bot is still starting."))
    }

    async fn load<T: DeserializeOwned>(&self, key: &str) -> Outcome<Option<T>> {
        let Some(value) = self.state()?.load(key).await? else { return Ok(None) };
        if value["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(unreadable("it was written by a newer echo-loop"));
        }
        serde_json::from_value(value).map_err(unreadable)
    }

    async fn store(&self, key: &str, value: &impl Serialize) -> Outcome {
        self.state()?.save(key, Some(serde_json::to_value(value).map_err(unreadable)?)).await
    }

    async fn index(&self) -> Outcome<Index> {
        Ok(Index { version: VERSION, ..self.load(INDEX).await?.unwrap_or_default() })
    }

    /// The latest to be changed comes first. They are read afresh each time, so that what was erased stays so.
    pub(crate) async fn structures(&self) -> Outcome<Vec<Structure>> {
        let ids = self.index().await?.ids;
        let heads = ids.iter().rev().map(async |id| self.load(&head_key(*id)).await);
        let heads: Vec<Option<Structure>> = futures::future::try_join_all(heads).await?;
        for (id, _) in ids.iter().rev().zip(&heads).filter(|(_, head)| head.is_none()) {
            self.forget(*id).await?;
        }
        Ok(heads.into_iter().flatten().collect())
    }

    pub(crate) async fn history(&self, id: u64) -> Outcome<History> {
        let stored = self.load(&blocks_key(id)).await?.ok_or_else(|| unreadable("its blocks are missing"))?;
        let reading = tokio::task::spawn_blocking(move || History::from_stored(stored));
        reading.await.map_err(unreadable)?.map_err(unreadable)
    }

    /// Makes it the latest. A structure whose id is 0 is new, and is given one.
    pub(crate) async fn save(&self, structure: &mut Structure, history: &Arc<History>) -> Outcome {
        let mut measured = structure.clone();
        let history = history.clone();
        let writing = tokio::task::spawn_blocking(move || {
            measured.measure(&history);
            (measured, history.to_stored())
        });
        let stored;
        (*structure, stored) = writing.await.map_err(unreadable)?;
        let indexing = self.indexing.lock().await;
        let mut index = self.index().await?;
        if structure.id == 0 {
            index.last_id += 1;
            structure.id = index.last_id;
        }
        self.store(&blocks_key(structure.id), &stored).await?;
        self.note(structure).await?;
        index.ids.retain(|id| *id != structure.id);
        index.ids.push(structure.id);
        self.store(INDEX, &index).await?;
        drop(indexing);
        if index.ids.len() > MOST_STRUCTURES { self.forget(index.ids[0]).await } else { Ok(()) }
    }

    /// Notes whether the work on a structure is seen through, unless its record has been erased meanwhile.
    pub(crate) async fn mark(&self, id: u64, finished: bool) -> Outcome {
        match self.load(&head_key(id)).await? {
            Some(structure) => self.note(&Structure { finished, ..structure }).await,
            None => Ok(()),
        }
    }

    async fn note(&self, structure: &Structure) -> Outcome {
        self.store(&head_key(structure.id), structure).await
    }

    pub(crate) async fn forget(&self, id: u64) -> Outcome {
        let _indexing = self.indexing.lock().await;
        self.state()?.save(&head_key(id), None).await?;
        self.state()?.save(&blocks_key(id), None).await?;
        let mut index = self.index().await?;
        index.ids.retain(|other| *other != id);
        self.store(INDEX, &index).await
    }
}
