//! Ranks tools by the words of a request, with no model.

use std::{collections::HashSet, sync::Arc};

use echo_tools::{Effect, Group, Tool};
use rust_stemmers::{Algorithm, Stemmer};

/// A tool whose whole name is in the request outranks the core, which outranks the rest of that tool's group.
const CORE: u32 = 70;
const NAME: u32 = 40;
const GROUP: u32 = 40;
/// For the tools of a group whose descriptions have the very cue that called for it, as `build` has "hut".
const DESCRIBED_CUE: u32 = 30;
const DESCRIPTION_WORD: u32 = 5;
const MOST_DESCRIPTION_WORDS: usize = 3;
/// For a tool that the prompt tells the model to call.
const MENTIONED: u32 = 65;

/// Too common to call for any tool.
const PLAIN_WORDS: &str = "a about all an and any are at be by can could do for from get give go have how i if in is it \
                           me my no not of on one or please some that the then there this to up use what with you your";

/// What a turn seems to need.
pub(crate) struct Wants {
    request: Text,
    /// The last lines of talk, to which "do it again" may refer.
    earlier: Text,
    /// The rest of the prompt, which names some tools.
    prompt: String,
}

struct Text {
    lower_case: String,
    stems: HashSet<String>,
}

impl Text {
    fn new(text: &str) -> Self {
        let mut stems: HashSet<_> = stems(text).collect();
        let numbers = text.split(|letter: char| !letter.is_ascii_digit()).filter(|number| !number.is_empty());
        if numbers.count() >= 2 {
            stems.extend(self::stems("coordinates"));
        }
        Self { lower_case: text.to_lowercase(), stems }
    }

    /// Chinese has no spaces between its words.
    fn has_cue_of(&self, group: &Group) -> bool {
        let unspaced = group.cues.split(' ').any(|cue| !cue.is_ascii() && self.lower_case.contains(cue));
        unspaced || self.count_of(&group.cues) > 0
    }

    fn has_cue_in_description(&self, tool: &Tool) -> bool {
        let cues: Vec<_> = stems(&tool.spec.group.cues).filter(|cue| self.stems.contains(cue)).collect();
        stems(&tool.spec.description).any(|word| cues.contains(&word))
    }

    fn count_of(&self, words: &str) -> usize {
        stems(words).collect::<HashSet<_>>().intersection(&self.stems).count()
    }

    fn rank(&self, tools: &[Arc<Tool>]) -> Vec<u32> {
        let name_ranks: Vec<_> = tools.iter().map(|tool| self.rank_name(&tool.spec.name)).collect();
        let named = tools.iter().zip(&name_ranks).filter(|(_, rank)| **rank == NAME);
        let mut called: HashSet<_> = named.map(|(tool, _)| &tool.spec.group.name).collect();
        let mut seen = HashSet::new();
        let groups = tools.iter().map(|tool| &tool.spec.group).filter(|group| seen.insert(&group.name));
        called.extend(groups.filter(|group| self.has_cue_of(group)).map(|group| &group.name));

        let rank = |(tool, name_rank): (&Arc<Tool>, u32)| {
            let group = &tool.spec.group;
            let group_rank = match *group != Group::OTHER && called.contains(&group.name) {
                true if self.has_cue_in_description(tool) => GROUP + DESCRIBED_CUE,
                true => GROUP,
                false => 0,
            };
            let shared = self.count_of(&tool.spec.description).min(MOST_DESCRIPTION_WORDS) as u32;
            // One word of a description is too little to list a tool for.
            if name_rank + group_rank == 0 && shared < 2 {
                0
            } else {
                name_rank + group_rank + shared * DESCRIPTION_WORD
            }
        };
        tools.iter().zip(name_ranks).map(rank).collect()
    }

    fn rank_name(&self, name: &str) -> u32 {
        (NAME as usize * self.count_of(name) / stems(name).count().max(1)) as u32
    }
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    let telling = words.map(str::to_lowercase).filter(|word| !PLAIN_WORDS.split(' ').any(|plain| plain == word));
    telling.map(move |word| stemmer.stem(&word).into_owned())
}

impl Wants {
    pub(crate) fn new(request: &str, earlier: &str, prompt: String) -> Self {
        Self { request: Text::new(request), earlier: Text::new(earlier), prompt }
    }

    /// How much each tool is wanted. One of rank 0 is not listed.
    pub(super) fn rank(&self, tools: &[Arc<Tool>], is_small: bool) -> Vec<u32> {
        let ranks = self.request.rank(tools).into_iter().zip(self.earlier.rank(tools));
        let rank = |(tool, (now, earlier)): (&Arc<Tool>, (u32, u32))| {
            let name = &*tool.spec.name;
            // The opening message tells what is around. Given a tool that only looks, a small model calls nothing else.
            let is_distraction = is_small && tool.spec.effect == Effect::Read;
            let core = if tool.spec.group == Group::CORE && !is_distraction { CORE } else { 0 };
            // A name of one word, such as `build`, is in a prompt by chance.
            let mentioned = if name.contains('_') && self.prompt.contains(name) { MENTIONED } else { 0 };
            // A guide must be heard of before it can be asked for.
            let standing = u32::from(!is_small && tool.spec.group.name == crate::guides::GROUP);
            now.max(core).max(mentioned).max(earlier / 4).max(standing)
        };
        tools.iter().zip(ranks).map(rank).collect()
    }
}

/// How well each tool fits a few words.
pub(super) fn search(words: &str, tools: &[Arc<Tool>]) -> Vec<u32> {
    Text::new(words).rank(tools)
}
