//! `echo-loop memory`.

use std::path::Path;

use anyhow::{Context, ensure};
use chrono::Local;
use echo_memory::{
    Embeddings, ExportPage, Filter, Forgotten, Imported, KeySource, Page, Ranking, Record, Rekeyed, Request, Stats,
    transfer,
};
use serde::Serialize;
use serde_json::json;

use super::{store::Access, table::table};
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
    let config = Config::load(paths, &Flags { embeddings, ..Flags::default() })?;
    let memory = Memory { access: Access::new(paths, &config.memory).await?, json, world };
    let outcome = memory.carry_out(paths, command).await;
    memory.access.close().await;
    outcome
}

struct Memory {
    access: Access,
    json: bool,
    world: Option<String>,
}

impl Memory {
    async fn carry_out(&self, paths: &Paths, command: MemoryCommand) -> anyhow::Result<()> {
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
            MemoryCommand::Forget { id, player } => {
                let request = match player {
                    Some(player) => Request::ForgetPlayer { player },
                    None => Request::Forget { id: id.unwrap_or_default() },
                };
                let erased: Forgotten = self.access.ask(request).await?;
                self.show(&erased, || format!("Erased {}.", counted(erased.forgotten)))
            }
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
        let unknown =
            |file: &Path| format!("{} does not end in .jsonl, .arrow, .parquet or .csv. Rename it.", file.display());
        let format = file.map(|file| transfer::Format::of_path(file).with_context(|| unknown(file))).transpose()?;
        let (mut records, mut cursor) = (Vec::new(), None);
        loop {
            let page: ExportPage = self.access.ask(Request::Export { filter: filter.clone(), cursor }).await?;
            records.extend(page.records);
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
        let Some((file, format)) = file.zip(format) else {
            for record in &records {
                out!("{}", serde_json::to_string(record)?)?;
            }
            return Ok(());
        };
        transfer::write_file(&records, format, file)?;
        let note = || format!("Wrote {} to {}. That file is not sealed.", counted(records.len()), file.display());
        self.show(&json!({ "exported": records.len() }), note)
    }

    fn filter(&self, rows: Rows) -> Filter {
        let Rows { table, player, since, until, superseded } = rows;
        Filter { table, player, since, until, superseded, world: self.world.clone() }
    }

    fn show(&self, value: &impl Serialize, readable: impl FnOnce() -> String) -> anyhow::Result<()> {
        let text =
            if self.json { serde_json::to_string_pretty(value).context("the result is not JSON")? } else { readable() };
        Ok(out!("{text}")?)
    }
}

fn counted(rows: usize) -> String {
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
