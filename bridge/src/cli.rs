//! The command line, as clap parses it.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::{Args, Parser, Subcommand};
use echo_game::{ServerAddress, Username};
use echo_mcp::Compat;
use echo_memory::{Embeddings, Table, transfer::parse_time};

use crate::config::Listen;

/// A Minecraft companion that follows, gathers, crafts, builds, defends and remembers.
#[derive(Debug, Parser)]
#[command(name = "echo-loop", version)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) folders: Folders,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Args)]
pub(crate) struct Folders {
    /// Where memory is kept [default: the platform's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// The settings file [default: config.toml in the data folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Keep the bot online, and serve MCP and the dashboard
    Run {
        #[command(flatten)]
        flags: Flags,
        /// Started by `echo-loop mcp`: print no secrets, and leave when idle
        #[arg(long, hide = true)]
        resident: bool,
    },
    /// Serve MCP on stdio, attaching to the running bot or starting one
    Mcp {
        #[command(flatten)]
        flags: Flags,
        /// List only these groups of tools beside the core, such as look,move [default: all]
        #[arg(long, value_name = "GROUPS")]
        groups: Option<String>,
        /// Print the settings for claude-desktop, claude-code, cursor, vscode or codex, and exit
        #[arg(long, value_name = "CLIENT")]
        print_config: Option<echo_mcp::Client>,
    },
    /// Talk to the running bot as its owner
    Chat {
        /// Say this, print the answer and exit. Without it, the chat stays open
        text: Vec<String>,
        /// Which bot to talk to [default: the first]
        #[arg(long, value_name = "NAME")]
        bot: Option<String>,
        /// The player whom "me" means [default: the first owner]
        #[arg(long = "as", value_name = "PLAYER")]
        player: Option<String>,
    },
    /// Inspect and edit memory, with the bot running or stopped
    Memory {
        #[command(subcommand)]
        command: MemoryCommand,
        /// Print JSON
        #[arg(long, global = true)]
        json: bool,
        /// english, multilingual, none or the URL of an OpenAI-compatible endpoint
        #[arg(long, global = true, value_name = "SOURCE")]
        embeddings: Option<Embeddings>,
        /// Only this world's rows, and those that every world shares
        #[arg(long, global = true, value_name = "NAME")]
        world: Option<String>,
    },
    /// List, show, edit and delete the scripts that the bot has kept
    Skills {
        #[command(subcommand)]
        command: SkillsCommand,
        /// Print JSON
        #[arg(long, global = true)]
        json: bool,
        /// Which world's skills [default: the config's]
        #[arg(long, global = true, value_name = "NAME")]
        world: Option<String>,
    },
    /// Print the tool calls, with their arguments, results and times, as JSON Lines
    Trace {
        /// Only those after the call of this number
        #[arg(long, value_name = "NUMBER", default_value_t = 0)]
        after: u64,
        /// Only this bot's
        #[arg(long, value_name = "NAME")]
        bot: Option<String>,
    },
    /// Check the config, key, server, game version and model
    Doctor {
        #[command(flatten)]
        flags: Flags,
        /// Instead, join the server, try each basic act, and print a table for a bug report
        #[arg(long)]
        play: bool,
    },
    /// Sign in to a Microsoft account, for online-mode servers
    Login {
        /// The bot that will use the account [default: the first]
        #[arg(long, value_name = "NAME")]
        username: Option<Username>,
    },
    /// Accept settings in the config file that send data away or run a program
    Confirm {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// End the running process
    Stop,
    /// Print the HTTP bearer token
    Token {
        /// Print the token that can only read
        #[arg(long)]
        read_only: bool,
        /// Print the link that signs you in to the running dashboard
        #[arg(long, conflicts_with = "read_only")]
        link: bool,
        /// Replace the tokens first, or with --read-only that one alone. The old ones stop working at once
        #[arg(long)]
        rotate: bool,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// The flags of `run`. Each one beats the config file.
#[derive(Clone, Debug, Default, Args)]
pub(crate) struct Flags {
    /// The game server [default: localhost:25565]
    #[arg(long, value_name = "HOST[:PORT]", conflicts_with = "host")]
    pub(crate) server: Option<ServerAddress>,
    /// The server's host, as another way to give --server
    #[arg(long)]
    pub(crate) host: Option<ServerAddress>,
    /// The server's port
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub(crate) port: Option<u16>,
    /// Join the world that is open to LAN, and follow it when it is opened again
    #[arg(long, conflicts_with_all = ["server", "port"])]
    pub(crate) lan: bool,
    /// The bot's name [default: Echo]
    #[arg(long, value_name = "NAME")]
    pub(crate) username: Option<Username>,
    /// A player who owns the bot. Repeat it for more. Without one, a claim code is printed
    #[arg(long, value_name = "NAME")]
    pub(crate) owner: Vec<String>,
    /// Which world's memories to use [default: one for each host]
    #[arg(long, value_name = "NAME")]
    pub(crate) world: Option<String>,
    /// Where to serve MCP and the dashboard [default: 127.0.0.1:8765]
    #[arg(long, value_name = "ADDR")]
    pub(crate) listen: Option<Listen>,
    /// The model API's address [default: found from the usual key variables, or a local Ollama]
    #[arg(long, value_name = "URL")]
    pub(crate) llm_url: Option<String>,
    /// The model's name
    #[arg(long, value_name = "NAME")]
    pub(crate) llm_model: Option<String>,
    /// chat, responses or anthropic [default: chat]
    #[arg(long, value_name = "API")]
    pub(crate) llm_api: Option<echo_agent::Api>,
    /// Use no model. Built-in orders, reflexes and MCP still work
    #[arg(long)]
    pub(crate) no_llm: bool,
    /// english, multilingual, none or the URL of an OpenAI-compatible endpoint [default: english]
    #[arg(long, value_name = "SOURCE")]
    pub(crate) embeddings: Option<Embeddings>,
    /// Reach the server through this ViaProxy [default: one is fetched for a server on another game version]
    #[arg(long, value_name = "JAR")]
    pub(crate) viaproxy: Option<PathBuf>,
    /// Also offer another MCP server's tools under their own names: yuniko
    #[arg(long, value_name = "SERVER")]
    pub(crate) compat: Option<Compat>,
}

#[derive(Debug, Subcommand)]
pub(crate) enum MemoryCommand {
    /// Show rows, newest first
    List {
        #[command(flatten)]
        rows: Rows,
        /// How many [default: 50, or all with --json]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// How many to skip
        #[arg(long, value_name = "N", default_value_t = 0)]
        offset: usize,
    },
    /// Find rows by meaning and by keyword
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        #[command(flatten)]
        rows: Rows,
        /// How many [default: 10]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Store a fact, for every world unless --world names one
    Add {
        #[arg(required = true)]
        text: Vec<String>,
        /// The player whom it is about
        #[arg(long, value_name = "NAME")]
        player: Option<String>,
    },
    /// Replace the text of a fact or an episode
    Edit {
        id: String,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Erase a row, or everything about a player, from every version and index
    Forget {
        #[arg(required_unless_present = "player")]
        id: Option<String>,
        /// Erase everything about this player, in every world
        #[arg(long, value_name = "NAME", conflicts_with = "id")]
        player: Option<String>,
        /// Do not ask before erasing a player
        #[arg(long, short)]
        yes: bool,
    },
    /// Read JSON Lines, Markdown, plain text, an export, or pages of a wiki
    Import {
        #[arg(required_unless_present = "wiki")]
        file: Option<PathBuf>,
        /// Pages of a MediaWiki to read
        #[arg(long, num_args = 1.., value_name = "PAGE", conflicts_with = "file")]
        wiki: Vec<String>,
        /// The wiki's api.php
        #[arg(long, value_name = "URL", default_value = echo_memory::transfer::DEFAULT_WIKI)]
        wiki_url: String,
    },
    /// Write rows, unsealed: JSON Lines to stdout, .jsonl, .arrow, .parquet or .csv to a file, or .lancedb to a folder
    Export {
        file: Option<PathBuf>,
        #[command(flatten)]
        rows: Rows,
    },
    /// Run a read-only SQL query over the tables episodes, facts, places and skills
    Sql {
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Write memory and the settings to one file, sealed by a passphrase (or ECHO_LOOP_BACKUP_PASSPHRASE)
    Backup { file: PathBuf },
    /// Open a backup, here or on a new machine. Memory that is there already is set aside
    Restore { file: PathBuf },
    /// Name any damage, and change nothing. Exits with 1 if there is some
    Check,
    /// Keep every row that can be read, set the rest aside, and say what was lost
    Repair,
    /// Count the rows and measure the store
    Stats,
    /// Reseal every file under a new key. Set ECHO_LOOP_NEW_PASSPHRASE to change the passphrase too
    Rekey {
        /// Stop using a passphrase, and keep the key in a key file
        #[arg(long)]
        key_file: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct Rows {
    /// episodes, facts, places or skills
    #[arg(long, value_name = "NAME")]
    pub(crate) table: Option<Table>,
    /// Only this player's rows
    #[arg(long, value_name = "NAME")]
    pub(crate) player: Option<String>,
    /// Only rows from this time on: 2026-12-31, 2026-12-31T18:00:00Z, or an age such as 2h
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub(crate) since: Option<DateTime<Utc>>,
    /// Only rows before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub(crate) until: Option<DateTime<Utc>>,
    /// Also facts that a correction has replaced
    #[arg(long)]
    pub(crate) superseded: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum SkillsCommand {
    /// Show every skill with its record
    List,
    /// Print a skill's code
    Show {
        name: String,
        /// An earlier version
        #[arg(long, value_name = "N")]
        version: Option<usize>,
    },
    /// Change a skill in $EDITOR, or from a file. The old code is kept as an earlier version
    Edit {
        name: String,
        /// Read the new code from this file
        #[arg(long, value_name = "FILE")]
        file: Option<PathBuf>,
        /// A new description. A skill that does not exist yet needs one
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Erase a skill and its earlier versions
    Delete { name: String },
}

impl Flags {
    /// The adapters are asked for by each client, so the process that they share starts without them.
    pub(crate) fn for_resident(&self) -> Vec<String> {
        // A LAN world that was joined has become `server`, which the flags that found it exclude.
        let server = self.server.clone().filter(|_| !self.lan);
        let host = self.host.clone().filter(|_| server.is_none());
        Self { compat: None, server, host, ..self.clone() }.to_arguments()
    }

    /// The same flags as text, for a process that this one starts.
    pub(crate) fn to_arguments(&self) -> Vec<String> {
        fn text(value: &Option<impl ToString>) -> Option<String> {
            value.as_ref().map(ToString::to_string)
        }
        let jar = self.viaproxy.as_ref().map(|jar| std::path::absolute(jar).unwrap_or_else(|_| jar.clone()));
        let valued = [
            ("--server", text(&self.server)),
            ("--host", text(&self.host)),
            ("--port", text(&self.port)),
            ("--username", text(&self.username)),
            ("--world", text(&self.world)),
            ("--listen", text(&self.listen)),
            ("--llm-url", text(&self.llm_url)),
            ("--llm-model", text(&self.llm_model)),
            ("--llm-api", text(&self.llm_api)),
            ("--embeddings", text(&self.embeddings)),
            ("--viaproxy", jar.map(|jar| jar.display().to_string())),
            ("--compat", text(&self.compat)),
        ];
        let owners = self.owner.iter().map(|owner| ("--owner", Some(owner.clone())));
        let pairs = valued.into_iter().chain(owners).filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        let switches = [("--no-llm", self.no_llm), ("--lan", self.lan)];
        pairs.flatten().chain(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(arguments: &[String]) -> Flags {
        let line = ["echo-loop".to_owned(), "run".to_owned()].into_iter().chain(arguments.to_vec());
        let Command::Run { flags, .. } = Cli::parse_from(line).command else { panic!("not run") };
        flags
    }

    #[test]
    fn flags_reach_a_started_process_unchanged() {
        let typed = "--server example.org:1234 --username Ada --world w --listen 127.0.0.1:9 --llm-url http://h/v1 \
                     --llm-model m --llm-api anthropic --embeddings none --compat yuniko --owner A --owner B --no-llm";
        let typed: Vec<String> = typed.split_whitespace().map(String::from).collect();
        assert_eq!(flags(&typed).to_arguments(), typed);
        assert_eq!(flags(&["--lan".into()]).to_arguments(), ["--lan"]);
    }
}
