//! Text as search terms.

use rust_stemmers::{Algorithm, Stemmer};

use crate::record::same_name;

const MAX_WORD_BYTES: usize = 64;

/// Scripts that put no spaces between words: Thai to Khmer, kana, Han and Hangul.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Calls `each` with every word in lower case. An unspaced script gives each character and each pair.
pub(crate) fn for_each_word(text: &str, mut each: impl FnMut(&str)) {
    let (mut word, mut previous) = (String::new(), None);
    for c in text.chars().chain([' ']) {
        let c = from_full_width(c);
        let is_alone = !c.is_ascii() && is_unspaced(c);
        if c.is_alphanumeric() && !is_alone {
            match c {
                _ if word.len() >= MAX_WORD_BYTES => {}
                c if c.is_ascii() => word.push(c.to_ascii_lowercase()),
                c => word.extend(c.to_lowercase()),
            }
        } else if !word.is_empty() {
            each(&word);
            word.clear();
        }
        if is_alone {
            each(c.encode_utf8(&mut [0; 4]));
            if let Some(previous) = previous {
                each(&String::from_iter([previous, c]));
            }
        }
        previous = is_alone.then_some(c);
    }
}

/// Chinese keyboards type Latin letters and digits in their wide forms.
pub(crate) fn from_full_width(c: char) -> char {
    if matches!(c, '\u{ff01}'..='\u{ff5e}') { char::from((c as u32 - 0xfee0) as u8) } else { c }
}

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The distinct stems that a query asks for. Common words count only when it has no others.
pub(crate) fn query_terms(query: &str) -> Vec<String> {
    const COMMON: &str = "a about again an and any are as at be been by can could d did do does for from had has have \
        he her him his how i if in is it its ll m me my of on or our re s she should so t that the their them there \
        they this to us ve was we were what when where which who why will with would you your \
        的 了 吗 呢 吧 啊 是 在 我 你 们 什 么 什么 哪 里 哪里 我们 在哪";
    let (mut telling, mut common) = (Vec::new(), Vec::new());
    for_each_word(query, |word| {
        if COMMON.split(' ').any(|known| known == word) { &mut common } else { &mut telling }.push(stem(word));
    });
    let mut terms = if telling.is_empty() { common } else { telling };
    terms.sort();
    terms.dedup();
    terms
}

pub(crate) fn count_words(text: &str) -> usize {
    let mut count = 0;
    for_each_word(text, |_| count += 1);
    count
}

/// Whether `name` stands in `text` as a whole name, in any letter case.
pub(crate) fn mentions(text: &str, name: &str) -> bool {
    places_of(text, name).next().is_some()
}

/// Each place where `name` stands whole, in any letter case: what comes before, the name as written, and what follows.
pub(crate) fn places_of<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
    let continues = |c: char| c == '_' || (c.is_alphanumeric() && !is_unspaced(c));
    text.char_indices().filter_map(move |(at, _)| {
        let (before, rest) = text.split_at(at);
        let (found, after) = rest.split_at_checked(name.len()).filter(|(found, _)| same_name(found, name))?;
        let is_whole = !name.is_empty() && !before.ends_with(continues) && !after.starts_with(continues);
        is_whole.then_some((before, found, after))
    })
}

/// Whether a chat line ends in a question.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Asking {
    #[default]
    No,
    AfterTelling,
    Only,
}

/// Players often leave the question mark out, and start with a name.
pub(crate) fn asking(line: &str) -> Asking {
    const ANYWHERE_EARLY: [&str; 7] = ["what", "where", "who", "why", "how", "when", "which"];
    const FIRST: [&str; 5] = ["does", "did", "can", "is", "do"];
    let said = line.split_once(": ").map_or(line, |(_, said)| said);
    let opens_question = |(at, word): (usize, &str)| {
        let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
        is_among(&ANYWHERE_EARLY) || (at == 0 && is_among(&FIRST))
    };
    let words = said.split([' ', ',', '\'']).filter(|word| !word.is_empty());
    let asks = said.ends_with(['?', '？', '吗', '呢'])
        || (!said.ends_with(['.', '!', '"']) && words.take(2).enumerate().any(opens_question))
        || (!said.is_ascii() && ["在哪", "什么"].iter().any(|word| said.contains(word)));
    match asks {
        false => Asking::No,
        true if [". ", "! ", "。"].iter().any(|stop| said.contains(stop)) => Asking::AfterTelling,
        true => Asking::Only,
    }
}
