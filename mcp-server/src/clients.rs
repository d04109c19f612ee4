//! The set-up text for each MCP client.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value, json};

const SERVER_NAME: &str = "echo-loop";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    VsCode,
    Codex,
}

impl Client {
    const ALL: [Self; 5] = [Self::ClaudeDesktop, Self::ClaudeCode, Self::Cursor, Self::VsCode, Self::Codex];

    fn name(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "claude-desktop",
            Self::ClaudeCode => "claude-code",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Codex => "codex",
        }
    }

    /// Where the text of [`client_config`] goes.
    pub fn advice(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), then restart Claude."
            }
            Self::ClaudeCode => "Run this command. It adds the server for all of your projects.",
            Self::Cursor => "Merge this into ~/.cursor/mcp.json, or into a project's .cursor/mcp.json.",
            Self::VsCode => {
                "Merge this into .vscode/mcp.json, or into the file that \"MCP: Open User Configuration\" opens."
            }
            Self::Codex => "Add this to ~/.codex/config.toml.",
        }
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Client {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let letters = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
        let known = Self::ALL.into_iter().find(|client| letters(client.name()) == letters(text));
        known.ok_or_else(|| format!("choose one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// How a client starts `echo-loop mcp`. Desktop clients have no shell, so every path should be absolute.
#[derive(Clone, Debug)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

/// The text to paste, and nothing else.
pub fn client_config(client: Client, launch: &Launch) -> String {
    let env: Map<_, _> = launch.env.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let plain = json!({ "command": launch.command, "args": launch.args, "env": env });
    let typed = json!({ "type": "stdio", "command": launch.command, "args": launch.args, "env": env });
    match client {
        Client::ClaudeDesktop => format!("{:#}", json!({ "mcpServers": { SERVER_NAME: plain } })),
        Client::Cursor => format!("{:#}", json!({ "mcpServers": { SERVER_NAME: typed } })),
        Client::VsCode => format!("{:#}", json!({ "servers": { SERVER_NAME: typed } })),
        Client::ClaudeCode => claude_code_command(launch),
        Client::Codex => codex_table(launch, &env),
    }
}

fn claude_code_command(launch: &Launch) -> String {
    // `--env` takes any number of values, so the name must come before it.
    let env: String =
        launch.env.iter().map(|(name, value)| format!(" --env {}", quoted(&format!("{name}={value}")))).collect();
    let command: Vec<_> = [&launch.command].into_iter().chain(&launch.args).map(|word| quoted(word)).collect();
    format!("claude mcp add --transport stdio --scope user {SERVER_NAME}{env} -- {}", command.join(" "))
}

/// A word as this platform's shell wants it.
fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./:=".contains(letter)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', "\"\""))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// JSON's strings and lists of strings are also TOML's.
fn codex_table(launch: &Launch, env: &Map<String, Value>) -> String {
    let (command, args) = (json!(launch.command), json!(launch.args));
    let mut table = format!(
        "[mcp_servers.{SERVER_NAME}]\ncommand = {command}\nargs = {args}\nstartup_timeout_sec = 60\ntool_timeout_sec = 600"
    );
    if !env.is_empty() {
        table += &format!("\n\n[mcp_servers.{SERVER_NAME}.env]");
        table.extend(env.iter().map(|(name, value)| format!("\n{name} = {value}")));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: &str = r#"C:\Sam's "bots"\数据 $HOME"#;

    fn config(client: &str) -> String {
        let args = vec!["mcp".into(), "--data-dir".into(), AWKWARD.into()];
        client_config(
            client.parse().unwrap(),
            &Launch { command: "/opt/echo-loop".into(), args, env: vec![("KEY".into(), "a b".into())] },
        )
    }

    #[test]
    fn json_clients_get_their_own_top_level_key() {
        for (client, key) in [("Claude Desktop", "mcpServers"), ("cursor", "mcpServers"), ("vs-code", "servers")] {
            let server = &serde_json::from_str::<Value>(&config(client)).unwrap()[key]["echo-loop"];
            assert_eq!(
                [&server["command"], &server["args"][2], &server["env"]["KEY"]],
                ["/opt/echo-loop", AWKWARD, "a b"]
            );
        }
    }

    #[test]
    fn codex_gets_valid_toml() {
        let document: toml_edit::DocumentMut = config("codex").parse().unwrap();
        let server = &document["mcp_servers"]["echo-loop"];
        assert_eq!([server["args"][2].as_str(), server["env"]["KEY"].as_str()], [Some(AWKWARD), Some("a b")]);
    }

    #[cfg(unix)]
    #[test]
    fn claude_codes_command_survives_a_shell() {
        let script = config("claude-code").replacen("claude", r"printf '%s\n'", 1);
        let printed = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
        let tail = format!("echo-loop\n--env\nKEY=a b\n--\n/opt/echo-loop\nmcp\n--data-dir\n{AWKWARD}\n");
        assert!(String::from_utf8(printed).unwrap().ends_with(&tail));
    }
}
