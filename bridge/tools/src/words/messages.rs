//! One crate's message files, which are in Project Fluent's format.

use std::sync::OnceLock;

use fluent_bundle::{FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle};

use super::Words;
use crate::Language;

/// Builds a crate's `MESSAGES` from the files of these names. `root` leads from the calling file to the repository.
#[macro_export]
macro_rules! messages {
    ($root:literal: $($file:literal),+ $(,)?) => {
        $crate::Messages::new([
            &[$(include_str!(concat!($root, "/locales/en/", $file, ".ftl"))),+],
            &[$(include_str!(concat!($root, "/locales/zh/", $file, ".ftl"))),+],
        ])
    };
}

type Bundle = FluentBundle<FluentResource>;

pub struct Messages {
    /// In the order of [`Language::ALL`].
    files: [&'static [&'static str]; Language::ALL.len()],
    for_players: [OnceLock<Bundle>; Language::ALL.len()],
    for_model: OnceLock<Bundle>,
}

impl Messages {
    pub const fn new(files: [&'static [&'static str]; Language::ALL.len()]) -> Self {
        Self { files, for_players: [const { OnceLock::new() }; _], for_model: OnceLock::new() }
    }

    pub fn has(&self, id: &str) -> bool {
        self.bundle(None).has_message(id)
    }

    /// A message that a language lacks is in English.
    pub fn words(&self, id: &str, values: &[(&str, Words)]) -> Words {
        Words::for_each_reader(|reader| {
            let in_english = || self.format(Some(Language::English), id, values);
            self.format(reader, id, values).or_else(in_english).unwrap_or_else(|| id.into())
        })
    }

    /// A model reads a message's `.model` in its place, if it has one, and its `.hint` after it.
    fn format(&self, reader: Option<Language>, id: &str, values: &[(&str, Words)]) -> Option<String> {
        let bundle = self.bundle(reader);
        let message = bundle.get_message(id)?;
        let for_model = |name| Some(message.get_attribute(name).filter(|_| reader.is_none())?.value());
        let patterns = [for_model("model").or(message.value()), for_model("hint")];
        let arguments: FluentArgs = values.iter().map(|(name, value)| (*name, typed(value.text(reader)))).collect();
        let format = |pattern| bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned();
        Some(patterns.into_iter().flatten().map(format).collect::<Vec<_>>().join(" "))
    }

    fn bundle(&self, reader: Option<Language>) -> &Bundle {
        let slot = reader.map_or(&self.for_model, |language| &self.for_players[language as usize]);
        slot.get_or_init(|| {
            let language = reader.unwrap_or(Language::English);
            let mut bundle = Bundle::new_concurrent(language.code().parse().into_iter().collect());
            // The marks that isolate right-to-left text show as boxes in the game.
            bundle.set_use_isolating(false);
            let _ = bundle.add_function("NAME", move |values, _| match (values.first(), reader) {
                (Some(FluentValue::String(ids)), Some(language)) => language.names_in(ids).into(),
                (value, _) => value.cloned().unwrap_or(FluentValue::Error),
            });
            for file in self.files[language as usize] {
                // A test finds mistakes in the files. Here one costs only its own message.
                let resource = FluentResource::try_new((*file).into()).unwrap_or_else(|(rest, _)| rest);
                bundle.add_resource_overriding(resource);
            }
            bundle
        })
    }
}

/// A count can choose between plural forms. A player named 007 stays 007.
fn typed(text: String) -> FluentValue<'static> {
    match text.parse::<i32>() {
        Ok(count) if count.to_string() == text => count.into(),
        _ => text.into(),
    }
}
