//! `echo-loop memory`.

use std::path::Path;

use anyhow::{Context, ensure};
use chrono::Local;
use echo_memory::{
    Embeddings, ExportPage, Filter, Forgotten, Imported, KeySource, Page, Preview, Ranking, Record, Rekeyed, Request,
    Stats, transfer,
};
use serde::Serialize;
use serde_json::json;

use super::{prompt, store::Access, table::table, upkeep};
use crate::{
    cli::{Flags, MemoryCommand, Rows},
    config::Config,
    paths::{Paths, variable},
};

const NEW_PASSPHRASE_VARIABLE: &str = "ECHO_LOOP_NEW_PASSPHRASE";
const SCREENFUL: usize = 50;

pub(super) async fn run(
    paths: &Paths,
    command: MemoryCommand,
    json: bool,
    embeddings: Option<Embeddings>,
    world: Option<String>,
) -> anyhow::Result<()> {
    if let MemoryCommand::Restore { file } = &command {
        return upkeep::restore(paths, file, json).await;
    }
    let config = Config::load_confirmed(paths, &Flags { embeddings, ..Flags::default() }).await?;
    let memory = Memory { access: Access::new(paths, &config.memory).await?, json, world };
    let outcome = memory.carry_out(paths, command).await;
    memory.access.close().await;
    outcome
}

pub(super) struct Memory {
    pub(super) access: Access,
    json: bool,
    world: Option<String>,
}

impl Memory {
    async fn carry_out(&self, paths: &Paths, command: MemoryCommand) -> anyhow::Result<()> {
        use MemoryCommand::{Export, List, Search, Sql, Stats as Count};
        if matches!(command, List { .. } | Search { .. } | Export { .. } | Sql { .. } | Count)
            && let Some(warning) = self.access.ask::<Option<String>>(Request::Warning).await?
        {
            eprintln!("{warning}");
        }
        match command {
            MemoryCommand::List { rows, limit, offset } => {
                let limit = limit.or((!self.json).then_some(SCREENFUL));
                let page: Page = self.access.ask(Request::List { filter: self.filter(rows), offset, limit }).await?;
                self.show(&page.records, || records(&page.records))?;
                let shown = offset.saturating_add(page.records.len());
                if shown < page.total && !self.json {
                    out!("{} more. See them with --offset {shown}, or a higher --limit.", page.total - shown)?;
                }
                Ok(())
            }
            MemoryCommand::Search { query, rows, limit } => {
                let (query, filter) = (query.join(" "), self.filter(rows));
                let found: Vec<Record> =
                    self.access.ask(Request::Search { query, filter, limit, ranking: Ranking::Hybrid }).await?;
                self.show(&found, || records(&found))
            }
            MemoryCommand::Add { text, player } => {
                let request = Request::Add { text: text.join(" "), world: self.world.clone(), player };
                let record: Record = self.access.ask(request).await?;
                self.show(&record, || format!("Stored as {}.", record.id))
            }
            MemoryCommand::Edit { id, text } => {
                let record: Record = self.access.ask(Request::Edit { id, text: text.join(" ") }).await?;
                self.show(&record, || format!("Changed {}.", record.id))
            }
            MemoryCommand::Forget { player: Some(player), yes, .. } => self.forget_player(player, yes).await,
            MemoryCommand::Forget { id, .. } => self.forget(Request::Forget { id: id.unwrap_or_default() }).await,
            MemoryCommand::Sql { query } => self.sql(&query.join(" ")).await,
            MemoryCommand::Backup { file } => self.back_up(paths, &file).await,
            MemoryCommand::Restore { .. } => unreachable!("a restore opens no store"),
            MemoryCommand::Check => self.check().await,
            MemoryCommand::Repair => self.repair().await,
            MemoryCommand::Import { file, wiki, wiki_url } => self.import(file.as_deref(), &wiki, &wiki_url).await,
            MemoryCommand::Export { file, rows } => self.export(file.as_deref(), self.filter(rows)).await,
            MemoryCommand::Stats => {
                let filter = Filter { world: self.world.clone(), ..Filter::default() };
                let stats: Stats = self.access.ask(Request::Stats { filter }).await?;
                self.show(&stats, || statistics(&stats))
            }
            MemoryCommand::Rekey { key_file } => {
                let passphrase = variable(NEW_PASSPHRASE_VARIABLE).map(KeySource::passphrase);
                ensure!(!key_file || passphrase.is_none(), "give --key-file or {NEW_PASSPHRASE_VARIABLE}, not both.");
                let to = passphrase.or(key_file.then(|| KeySource::KeyFolder(paths.keys.clone())));
                let done: Rekeyed = self.access.ask(Request::Rekey { to }).await?;
                self.show(&done, || format!("Resealed {} files. {}", done.files, done.advice))
            }
        }
    }

    async fn forget(&self, request: Request) -> anyhow::Result<()> {
        let erased: Forgotten = self.access.ask(request).await?;
        self.show(&erased, || format!("Erased {}.", counted(erased.forgotten)))
    }

    async fn forget_player(&self, player: String, yes: bool) -> anyhow::Result<()> {
        let preview: Preview = self.access.ask(Request::PreviewForgetPlayer { player: player.clone() }).await?;
        let asks = !yes && prompt::has_terminal() && preview.total_erased > 0;
        // With no terminal this would land in a log, which is no place for what is being erased.
        if asks {
            eprintln!("This erases {}, among them:\n{}", counted(preview.total_erased), records(&preview.erased));
        }
        if preview.total_kept > 0 {
            let ids: Vec<_> = preview.kept.iter().map(|record| record.id.as_str()).collect();
            let shown = if prompt::has_terminal() { records(&preview.kept) } else { ids.join(" ") };
            eprintln!(
                "It keeps {}: protections, and rows in which the name may be an ordinary word. \
                 `echo-loop memory forget ID` erases one.\n{shown}",
                counted(preview.total_kept)
            );
        }
        ensure!(!asks || prompt::agrees("Erase them for good?")?, "nothing was erased.");
        self.forget(Request::ForgetPlayer { player }).await
    }

    /// Runs in this process, so that no query can slow or end a running bot.
    async fn sql(&self, query: &str) -> anyhow::Result<()> {
        // Vectors would drown the answer to `SELECT *`.
        let wants_vectors = ["vector", "embedding_model"].iter().any(|column| query.to_lowercase().contains(column));
        let filter = Filter { world: self.world.clone(), ..Filter::default() };
        let answer = transfer::query(self.gather(filter, wants_vectors).await?, query).await?;
        let text =
            if self.json { format!("{:#}", answer.to_json()?) } else { table(&answer.columns, answer.to_text_rows()?) };
        Ok(out!("{text}")?)
    }

    async fn gather(&self, filter: Filter, vectors: bool) -> anyhow::Result<ExportPage> {
        ExportPage::gather(filter, vectors, |request| self.access.ask(request)).await
    }

    async fn import(&self, file: Option<&Path>, pages: &[String], wiki_url: &str) -> anyhow::Result<()> {
        let mut records = match file {
            Some(file) => transfer::read_file(file)?,
            None => transfer::fetch_wiki(wiki_url, pages).await?,
        };
        for record in records.iter_mut().filter(|record| record.world.is_none()) {
            record.world.clone_from(&self.world);
        }
        let done: Imported = self.access.ask(Request::Import { records }).await?;
        if let Some(warning) = &done.warning {
            eprintln!("{warning}");
        }
        let skipped = if done.skipped > 0 {
            format!(" Skipped {} that memory had already.", counted(done.skipped))
        } else {
            String::new()
        };
        self.show(&done, || format!("Imported {}.{skipped}", counted(done.imported)))
    }

    async fn export(&self, file: Option<&Path>, filter: Filter) -> anyhow::Result<()> {
        let Some(file) = file else {
            let records = self.gather(filter, false).await?.records;
            return Ok(transfer::write(&records, transfer::Format::Jsonl, std::io::stdout())?);
        };
        let is_database = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("lancedb"));
        let format = transfer::Format::of_path(file);
        ensure!(
            is_database || format.is_some(),
            "{} does not end in .jsonl, .arrow, .parquet, .csv or .lancedb. Rename it.",
            file.display()
        );
        let export = self.gather(filter, is_database).await?;
        match format {
            Some(format) => transfer::write_file(&export.records, format, file)?,
            None => transfer::write_lancedb(&export, file).await?,
        }
        let rows = export.records.len();
        let without_vector = export.vectors.iter().filter(|vector| vector.is_none()).count();
        if without_vector > 0 {
            eprintln!("The vector is null in {}, for want of an embedding model.", counted(without_vector));
        }
        let note = || format!("Wrote {} to {}. That is not sealed.", counted(rows), file.display());
        self.show(&json!({ "exported": rows }), note)
    }

    fn filter(&self, rows: Rows) -> Filter {
        let Rows { table, player, since, until, superseded } = rows;
        Filter { table, player, since, until, superseded, world: self.world.clone() }
    }

    pub(super) fn show(&self, value: &impl Serialize, readable: impl FnOnce() -> String) -> anyhow::Result<()> {
        let text =
            if self.json { serde_json::to_string_pretty(value).context("the result is not JSON")? } else { readable() };
        Ok(out!("{text}")?)
    }
}

pub(super) fn counted(rows: usize) -> String {
    format!("{rows} {}", if rows == 1 { "row" } else { "rows" })
}

fn records(records: &[Record]) -> String {
    if records.is_empty() {
        return "Nothing matches.".into();
    }
    let row = |record: &Record| {
        let time = record.time.with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string();
        [
            record.id.clone(),
            record.table.to_string(),
            time,
            record.player.clone().unwrap_or_default(),
            record.text.clone(),
        ]
    };
    table(["ID", "Table", "Time", "Player", "Text"], records.iter().map(row))
}

fn statistics(stats: &Stats) -> String {
    let rows = [
        ("episodes", stats.tables.episodes.to_string()),
        ("facts", stats.tables.facts.to_string()),
        ("places", stats.tables.places.to_string()),
        ("skills", stats.tables.skills.to_string()),
        ("worlds", stats.worlds.join(", ")),
        ("players", stats.players.join(", ")),
        ("embeddings", stats.embeddings.clone()),
        ("without a vector", stats.without_vector.to_string()),
        ("on disk", format!("{} kB in {} files", stats.bytes.div_ceil(1000), stats.files)),
    ];
    table(["rows", &stats.total.to_string()], rows.map(|(name, value)| [name.to_owned(), value]))
}
