//! What the owner can ask of the store. All of it travels as JSON.

use std::path::PathBuf;

use chrono::{DateTime, NaiveDate, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{KeySource, Passphrase, Record, StoredVector, Table, record::same_name};

/// Each variant names the type that [`Store::handle`](crate::Store::handle) answers with.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    /// Stores a fact, for every world when `world` is absent. Answers with the [`Record`].
    Add { text: String, world: Option<String>, player: Option<String> },
    /// Answers with a `Vec<Record>`, best first. `limit` is 10 when absent, and 1,000 at most.
    Search {
        query: String,
        #[serde(default)]
        filter: Filter,
        limit: Option<usize>,
        #[serde(default)]
        ranking: Ranking,
    },
    /// Answers with a [`Page`], newest first. Without `limit` it holds every match.
    List {
        #[serde(default)]
        filter: Filter,
        #[serde(default)]
        offset: usize,
        limit: Option<usize>,
    },
    /// Replaces the text of a fact or an episode, and erases the old text. Answers with the [`Record`].
    Edit { id: String, text: String },
    /// Answers with [`Forgotten`].
    Forget { id: String },
    /// Erases everything about a player, in every world. Answers with [`Forgotten`].
    ForgetPlayer { player: String },
    /// Erases nothing. Answers with the [`Preview`] of a `ForgetPlayer`.
    PreviewForgetPlayer { player: String },
    /// Stores every record or none, then embeds them. Answers with [`Imported`].
    Import { records: Vec<Record> },
    /// Answers with an [`ExportPage`], superseded rows included. Pass its `next` as `cursor` until there is none.
    Export {
        #[serde(default)]
        filter: Filter,
        cursor: Option<usize>,
        /// Whether to compute any vectors that are missing, and send them all.
        #[serde(default)]
        vectors: bool,
    },
    /// Answers with [`Stats`].
    Stats {
        #[serde(default)]
        filter: Filter,
    },
    /// Reseals every file under a new data key, and locks that with `to`. Without `to`, a passphrase stays and a key
    /// file is replaced. Works while bots are playing. Answers with [`Rekeyed`].
    Rekey { to: Option<KeySource> },
    /// Writes the whole store, and the text of `config`, to one sealed file. Answers with [`BackedUp`].
    Backup { file: PathBuf, passphrase: Passphrase, config: Option<String> },
    /// Answers with [`Checked`](crate::Checked).
    Check,
    /// Answers with [`Repaired`](crate::Repaired).
    Repair,
    /// Answers with what a reader of the rows should know, such as that some may be missing, or with null.
    Warning,
}

impl Request {
    /// Reads an import straight into its records. As a tagged enum it would be copied whole first.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Import {
            op: String,
            records: Vec<Record>,
        }
        match serde_json::from_slice(json) {
            Ok(Import { op, records }) if op == "import" => Ok(Self::Import { records }),
            _ => serde_json::from_slice(json),
        }
    }
}

/// Which rows to consider. The default is every current row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    pub table: Option<Table>,
    pub player: Option<String>,
    /// Rows that belong to no world always match.
    pub world: Option<String>,
    pub since: Option<DateTime<Utc>>,
    /// Exclusive.
    pub until: Option<DateTime<Utc>>,
    /// Also matches facts that a correction has replaced.
    pub superseded: bool,
}

impl Filter {
    pub(crate) fn matches(&self, record: &Record) -> bool {
        self.table.is_none_or(|table| table == record.table)
            && self.since.is_none_or(|since| record.time >= since)
            && self.until.is_none_or(|until| record.time < until)
            && (self.superseded || record.superseded_by.is_none())
            && self.world.as_ref().is_none_or(|world| record.is_in(world))
            && self
                .player
                .as_ref()
                .is_none_or(|player| record.player.as_ref().is_some_and(|own| same_name(own, player)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ranking {
    /// What the bot uses: both scores, neighbouring turns, age, importance and variety.
    #[default]
    Hybrid,
    /// BM25 alone.
    Keyword,
    /// Cosine similarity alone.
    Vector,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    pub records: Vec<Record>,
    /// How many rows match, on all pages.
    pub total: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportPage {
    pub records: Vec<Record>,
    pub next: Option<usize>,
    /// One for each record, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vectors: Vec<Option<StoredVector>>,
    /// The model that made them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

impl ExportPage {
    /// Every page of an export as one.
    pub async fn gather<E, Asked: Future<Output = Result<Self, E>>>(
        filter: Filter,
        vectors: bool,
        ask: impl Fn(Request) -> Asked,
    ) -> Result<Self, E> {
        let mut whole = ask(Request::Export { filter: filter.clone(), cursor: None, vectors }).await?;
        while whole.next.is_some() {
            let page = ask(Request::Export { filter: filter.clone(), cursor: whole.next, vectors }).await?;
            whole.records.extend(page.records);
            whole.vectors.extend(page.vectors);
            whole.next = page.next;
        }
        Ok(whole)
    }
}

/// What forgetting a player would do. Each list holds only some of its rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    pub total_erased: usize,
    pub erased: Vec<Record>,
    pub total_kept: usize,
    /// Protections, and rows in which the name may be an ordinary word.
    pub kept: Vec<Record>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackedUp {
    pub rows: usize,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Forgotten {
    /// How many rows were erased.
    pub forgotten: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    pub imported: usize,
    /// Rows that were there already.
    pub skipped: usize,
    /// Why some rows have no vector yet. They are stored, and found by keyword.
    pub warning: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rekeyed {
    pub files: usize,
    /// What to back up now.
    pub advice: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub episodes: usize,
    pub facts: usize,
    pub places: usize,
    pub skills: usize,
}

impl Counts {
    pub(crate) fn of(self, table: Table) -> usize {
        [self.episodes, self.facts, self.places, self.skills][table as usize]
    }

    pub(crate) fn total(self) -> usize {
        Table::ALL.into_iter().map(|table| self.of(table)).sum()
    }

    pub(crate) fn add(&mut self, table: Table) {
        *match table {
            Table::Episodes => &mut self.episodes,
            Table::Facts => &mut self.facts,
            Table::Places => &mut self.places,
            Table::Skills => &mut self.skills,
        } += 1;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Day {
    /// In UTC.
    pub day: NaiveDate,
    #[serde(flatten)]
    pub rows: Counts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Stats {
    pub total: usize,
    pub tables: Counts,
    /// The days that have rows, oldest first.
    pub days: Vec<Day>,
    pub worlds: Vec<String>,
    pub players: Vec<String>,
    /// The embedding model, or `none`.
    pub embeddings: String,
    /// Rows that still wait for a vector.
    pub without_vector: usize,
    /// The whole store on disk, whatever the filter.
    pub files: usize,
    pub bytes: u64,
}
