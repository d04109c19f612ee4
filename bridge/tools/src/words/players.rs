//! Keeps from a player's chat what was written for a model: tools, arguments and JSON.

use super::Words;
use crate::{Language, Registry, Surface};

impl Registry {
    /// The words as a chat line. A sentence that is in no message file is kept only for a reader of English, and only
    /// if it is fit for a player. The result may be empty.
    pub fn for_player(&self, words: &Words, language: Language) -> String {
        let fit_sentences = |text: &str| {
            let sentences = text.split_inclusive(". ").filter(|sentence| !self.is_for_a_model(sentence));
            let sentences: String =
                sentences.flat_map(|sentence| sentence.split_inclusive(ends_word)).map(spoken).collect();
            (language == Language::English).then(|| sentences.trim().into())
        };
        words.with_plain(fit_sentences).in_language(language)
    }

    fn is_for_a_model(&self, sentence: &str) -> bool {
        let tools = self.list(Surface::Order);
        let is_tool = |word: &str| tools.iter().any(|tool| tool.spec.name == word);
        let is_argument = |word: &str| {
            tools.iter().filter_map(|tool| tool.input_schema.get("properties")).any(|fields| fields.get(word).is_some())
        };
        let words: Vec<_> = sentence.split(ends_word).filter(|word| !word.is_empty()).collect();
        // Many tools have everyday names, such as "build", which count only where a sentence says to use them.
        let says_to_use =
            words.windows(2).any(|pair| ["use", "call"].contains(&&*pair[0].to_lowercase()) && is_tool(pair[1]));
        let has_code_name = words.iter().any(|word| word.contains('_') && (is_tool(word) || is_argument(word)));
        says_to_use || has_code_name || sentence.contains(['{', '}'])
    }
}

fn ends_word(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

/// Writes `oak_log` as a player would, and leaves names such as `big_sam` alone. Only an id has a translation.
fn spoken(piece: &str) -> String {
    let word = piece.trim_end_matches(ends_word);
    let is_id = word.contains('_') && Language::Chinese.name_of(word).is_some();
    if is_id { piece.replace('_', " ") } else { piece.into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{NoInput, Spec, Tool, ToolError, words};

    #[test]
    fn a_player_hears_no_tool_no_json_and_no_other_language() {
        let registry = Registry::new();
        let tool = |name| {
            Tool::new(Spec::acting(name, ""), (), |(), _, _: NoInput| async { Err::<(), _>(ToolError::failed("")) })
        };
        registry.add(["obtain", "go_to"].map(tool));
        let words = words!("owner-said-no")
            .and("I gave Iron_Ore 5 oak_log, and big_sam none. Use obtain first. Or try go_to. It gave {\"x\": 1}. I cannot obtain it.");
        let english = "An owner said no. I gave Iron_Ore 5 oak log, and big_sam none. I cannot obtain it.";
        assert_eq!(registry.for_player(&words, Language::English), english);
        assert_eq!(registry.for_player(&words, Language::Chinese), "主人不同意。");
    }
}
