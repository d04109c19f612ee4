//! The forms that a server can show, and the answer to one that only asks for a password.

use std::io::Cursor;

use azalea::{FormattedText, buf::AzBuf};
use simdnbt::owned::{NbtCompound, NbtTag};

use crate::world::plain;

/// A field whose key or label has one of these takes the password.
const PASSWORD_WORDS: [&str; 6] = ["pass", "pwd", "confirm", "repeat", "密码", "пароль"];
/// A button whose label or action has one of these does not send the form.
const OTHER_BUTTON_WORDS: [&str; 7] = ["cancel", "exit", "quit", "leave", "disconnect", "forgot", "recover"];
const LONGEST_TITLE: usize = 120;

/// What a press of the form's button sends.
#[derive(Debug, PartialEq)]
pub(super) enum Submission {
    Click { id: String, payload: NbtCompound },
    Command(String),
}

pub(super) struct Dialog<'a>(pub(super) &'a NbtCompound);

impl Dialog<'_> {
    pub(super) fn title(&self) -> String {
        text(self.0, "title").chars().filter(|c| !c.is_control()).take(LONGEST_TITLE).collect()
    }

    /// Whether it has fields, and each of them takes a password.
    pub(super) fn asks_only_for_a_password(&self) -> bool {
        let takes_password = |field: &NbtCompound| {
            let words = format!("{} {}", string(field, "key"), text(field, "label")).to_lowercase();
            plain(&string(field, "type")) == "text" && PASSWORD_WORDS.iter().any(|word| words.contains(word))
        };
        let fields = self.fields();
        !fields.is_empty() && fields.iter().all(takes_password)
    }

    /// The form with the password in every field. `None` if no button sends it.
    pub(super) fn filled_with(&self, password: &str) -> Option<Submission> {
        let keys: Vec<_> = self.fields().iter().map(|field| string(field, "key")).collect();
        let single = ["action", "yes"].into_iter().filter_map(|name| self.0.compound(name));
        single.chain(compounds(self.0, "actions")).find_map(|button| {
            let action = button.compound("action")?;
            let words = format!("{} {}", text(button, "label"), string(action, "id")).to_lowercase();
            if OTHER_BUTTON_WORDS.iter().any(|word| words.contains(word)) {
                return None;
            }
            submission(action, &keys, password)
        })
    }

    fn fields(&self) -> &[NbtCompound] {
        compounds(self.0, "inputs")
    }
}

fn submission(action: &NbtCompound, keys: &[String], password: &str) -> Option<Submission> {
    match plain(&string(action, "type")) {
        "dynamic/custom" => {
            let mut payload = action.compound("additions").cloned().unwrap_or_default();
            for key in keys {
                payload.remove(key);
                payload.insert(key.as_str(), password);
            }
            Some(Submission::Click { id: string(action, "id"), payload })
        }
        "dynamic/run_command" => {
            let template = string(action, "template");
            let template = template.trim_start_matches('/');
            // The server chooses the command, and the password must not go into one that others read.
            let is_login = matches!(template.split(' ').next(), Some("login" | "l" | "register" | "reg"));
            let fill = |command: String, key| command.replace(&format!("$({key})"), password);
            is_login.then(|| Submission::Command(keys.iter().fold(template.to_owned(), fill)))
        }
        _ => None,
    }
}

fn compounds<'a>(parent: &'a NbtCompound, name: &str) -> &'a [NbtCompound] {
    parent.list(name).and_then(|list| list.compounds()).unwrap_or_default()
}

fn string(parent: &NbtCompound, name: &str) -> String {
    parent.string(name).map(|text| text.to_str().into_owned()).unwrap_or_default()
}

/// A text component, as a player would read it.
fn text(parent: &NbtCompound, name: &str) -> String {
    let read = |tag: &NbtTag| {
        let mut bytes = Vec::new();
        tag.write(&mut bytes);
        FormattedText::azalea_read(&mut Cursor::new(&bytes[..])).ok()
    };
    parent.get(name).and_then(read).map(|text| text.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use simdnbt::owned::NbtList;

    use super::*;

    fn form(keys: &[&str], template: &str) -> NbtCompound {
        let fields = keys.iter().map(|key| NbtCompound::from([("type", "text".into()), ("key", (*key).into())]));
        let action = NbtCompound::from([("type", "dynamic/run_command".into()), ("template", template.into())]);
        let button = NbtCompound::from([("action", action.into())]);
        NbtCompound::from([("inputs", NbtList::Compound(fields.collect()).into()), ("yes", button.into())])
    }

    #[test]
    fn the_password_goes_only_into_a_login_command() {
        let register = form(&["password", "confirm"], "/register $(password) $(confirm)");
        assert!(Dialog(&register).asks_only_for_a_password());
        assert_eq!(Dialog(&register).filled_with("x"), Some(Submission::Command("register x x".into())));
        assert_eq!(Dialog(&form(&["password"], "say $(password)")).filled_with("x"), None);
    }

    #[test]
    fn a_form_that_asks_for_anything_else_is_left_to_a_person() {
        assert!(!Dialog(&form(&["password", "email"], "register")).asks_only_for_a_password());
        assert!(!Dialog(&form(&[], "login")).asks_only_for_a_password());
    }
}
