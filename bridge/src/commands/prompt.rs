//! Questions on the terminal.

use std::io::{self, IsTerminal, Write};

use anyhow::ensure;

pub(super) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Anything but a yes is a no.
pub(super) fn agrees(question: &str) -> io::Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// From `variable`, or typed unseen. A new one is typed twice.
pub(super) fn passphrase(variable: &str, is_new: bool) -> anyhow::Result<String> {
    if let Some(words) = crate::paths::variable(variable) {
        return Ok(words);
    }
    ensure!(has_terminal(), "there is no terminal to ask for the backup's passphrase on. Put it in {variable}.");
    let terminal = console::Term::stderr();
    let ask = |question: &str| terminal.write_str(question).and_then(|()| terminal.read_secure_line());
    let words = ask("The backup's passphrase: ")?;
    ensure!(!is_new || ask("The same again: ")? == words, "the two passphrases differ. Nothing was written.");
    Ok(words)
}
