//! Lists of players, as people type them.

const SEPARATORS: [char; 12] = [',', ';', '，', '；', '、', '&', '/', '|', '+', '\n', '和', '与'];
/// A name has 16 characters at most, after the mark that Floodgate puts before a Bedrock player's.
const LONGEST_NAME: usize = 16;

/// Whether an entry of the file can be one player. Servers that check no accounts allow names in any script.
pub(super) fn is_one(entry: &str) -> bool {
    let is_a_list =
        entry.contains([',', ';', '，', '；', '、', '\n']) || [" and ", " & "].iter().any(|it| entry.contains(it));
    !entry.trim().is_empty() && !is_a_list
}

/// Reads "Sam, Alex and Kim". An entry that is `listed` already stays as it is, however unusual.
pub(crate) fn read_players(typed: &str, listed: &[String]) -> Result<Vec<String>, String> {
    let mut players: Vec<String> = Vec::new();
    for part in typed.split(',').map(str::trim) {
        let names = if listed.iter().any(|entry| entry == part) { vec![part] } else { names_in(part)? };
        for name in names {
            if !players.iter().any(|player| player.eq_ignore_ascii_case(name)) {
                players.push(name.into());
            }
        }
    }
    Ok(players)
}

fn names_in(text: &str) -> Result<Vec<&str>, String> {
    let words = text.split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    let bare = words.map(|word| word.trim_matches(['"', '\'', '“', '”', '[', ']', '@', '。']).trim_end_matches('.'));
    let names: Vec<_> = bare.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("and")).collect();
    match names.iter().find(|name| !is_name(name) && !is_uuid(name)) {
        Some(wrong) => Err(format!(
            "\"{}\" is not a Minecraft name, which has up to {LONGEST_NAME} letters, digits and underscores. Correct \
             it, or give the player's UUID.",
            wrong.chars().take(60).collect::<String>()
        )),
        None => Ok(names),
    }
}

fn is_name(word: &str) -> bool {
    let name = word.strip_prefix(['.', '*']).unwrap_or(word);
    (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_uuid(word: &str) -> bool {
    let digits = word.replace('-', "");
    digits.len() == 32 && digits.chars().all(|c| c.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_everyday_way_to_list_two_players_gives_those_two() {
        for typed in [
            "Sam, Alex",
            "Sam; Alex",
            "Sam and Alex",
            "Sam，Alex",
            "Sam、Alex。",
            "Sam和Alex",
            " Sam  Alex, sam,",
            "Sam, and Alex.",
            "Sam & Alex",
            "[\"Sam\", \"Alex\"]",
        ] {
            assert_eq!(read_players(typed, &[]).unwrap(), ["Sam", "Alex"], "{typed}");
        }
    }

    #[test]
    fn what_is_no_name_is_refused_unless_it_was_listed_before() {
        assert!(read_players("Sam, Alex!", &[]).unwrap_err().starts_with("\"Alex!\" is not"));
        assert!(read_players(".Bedrock_Sam 069a79f4-44e9-4726-a5be-fca90e38aaf5", &[]).is_ok());
        assert_eq!(read_players("小明 Two, Sam", &["小明 Two".into()]).unwrap(), ["小明 Two", "Sam"]);
    }
}
