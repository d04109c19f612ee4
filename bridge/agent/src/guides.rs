//! Guides: skills written in Markdown, as `SKILL.md` files. The model sees their names, and reads one on demand.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use echo_tools::{Call, Group, Role, Spec, Tool, ToolError, did_you_mean};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_line;

pub(crate) const GROUP: &str = "guides";
const FILE_NAME: &str = "SKILL.md";
const MOST_GUIDES: usize = 500;
const LARGEST_FILE: u64 = 256 * 1024;
/// A page fits in what a model gets from one call.
const PAGE_BYTES: usize = 9000;
/// How much of the tool's description the list of guides may fill.
const LISTED_BYTES: usize = 600;

const SHIPPED: [&str; 3] = [
    include_str!("../guides/first-day/SKILL.md"),
    include_str!("../guides/farm/SKILL.md"),
    include_str!("../guides/nether/SKILL.md"),
];

#[derive(Default, Deserialize)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Guide {
    name: String,
    description: String,
    #[serde(skip)]
    text: String,
}

impl Guide {
    /// A guide with no name takes its folder's, and one with no description takes its first line.
    fn parse(file: &str, folder: &str) -> Result<Self, String> {
        let file = file.trim_start_matches('\u{feff}').trim_start().replace("\r\n", "\n");
        let (front, text) = match file.strip_prefix("---") {
            Some(rest) => rest.split_once("\n---").ok_or("its front matter has no closing ---")?,
            None => ("", file.as_str()),
        };
        let front = serde_yaml_ng::from_str::<Option<FrontMatter>>(front)
            .map_err(|error| format!("its front matter is not YAML ({error}). Put a value with a colon in quotes"))?
            .unwrap_or_default();
        let text = text.trim();
        let first_line = text.lines().next().unwrap_or_default().trim_start_matches('#');
        Ok(Self {
            name: one_line(front.name.as_deref().unwrap_or(folder), 64),
            description: one_line(front.description.as_deref().unwrap_or(first_line), 300),
            text: text.into(),
        })
    }

    fn read(path: &Path, folder: &str) -> Result<Self, String> {
        let mut text = String::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_string(&mut text));
        match read {
            Ok(bytes) if bytes as u64 > LARGEST_FILE => Err("it is over 256 KiB. Split it into several guides".into()),
            Ok(_) => Self::parse(&text, folder),
            Err(error) => Err(format!("it cannot be read as UTF-8 text ({error})")),
        }
    }

    fn is_named(&self, name: &str) -> bool {
        let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
        plain(&self.name) == plain(name)
    }
}

#[derive(Default)]
struct Shelf {
    guides: Vec<Guide>,
    problems: Vec<String>,
}

impl Shelf {
    /// The user's guides, and then the shipped ones that none of them replaces.
    fn load(folder: &Path) -> Self {
        let mut shelf = Self::default();
        let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries(folder).take(MOST_GUIDES + 1).collect();
        if folders.len() > MOST_GUIDES {
            shelf.problems.push(format!("Only {MOST_GUIDES} guides are read. Remove some from {}.", folder.display()));
        }
        folders.sort_by_key(std::fs::DirEntry::file_name);
        for own in folders.iter().take(MOST_GUIDES) {
            let Some(file) = entries(&own.path()).find(|file| file.file_name().eq_ignore_ascii_case(FILE_NAME)) else {
                continue;
            };
            let name = own.file_name().to_string_lossy().into_owned();
            match Guide::read(&file.path(), &name) {
                Ok(guide) => shelf.add(guide),
                Err(problem) => shelf.problems.push(format!("{name}/{FILE_NAME} is left out, because {problem}.")),
            }
        }
        SHIPPED.iter().flat_map(|file| Guide::parse(file, "")).for_each(|guide| shelf.add(guide));
        shelf
    }

    fn add(&mut self, guide: Guide) {
        if !self.guides.iter().any(|known| known.is_named(&guide.name)) {
            self.guides.push(guide);
        }
    }
}

/// `read_guide` for as many bots as there are, with the shipped guides and those in `folder`. Each call reads the
/// folder afresh.
pub fn guides_tools(folder: PathBuf) -> impl Iterator<Item = Tool> {
    let shelf = Shelf::load(&folder);
    shelf.problems.iter().for_each(|problem| tracing::warn!("{problem}"));
    let mut description = String::from("Reads a guide before such a job. With no name, lists them all.");
    for guide in &shelf.guides {
        let line = format!(" {}: {}", guide.name, one_line(&guide.description, 120));
        if description.len() + line.len() <= LISTED_BYTES {
            description.push_str(&line);
        }
    }
    let names: Vec<_> = shelf.guides.iter().map(|guide| guide.name.as_str()).collect();
    let group = Group::new(GROUP, format!("guide survive 指南 生存 下界 {}", names.join(" ")));
    let spec = Spec::reading("read_guide", description).role(Role::Friend).group(group);
    std::iter::repeat_with(move || Tool::new(spec.clone(), folder.clone(), read_guide))
}

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    name: Option<String>,
    page: Option<usize>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Reading {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// For a guide that goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    guides: Vec<Guide>,
    /// Files that could not be used, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
}

async fn read_guide(folder: PathBuf, call: Call, wanted: Wanted) -> Result<Reading, ToolError> {
    let Shelf { guides, problems } = call.compute(move || Shelf::load(&folder)).await?;
    let Some(name) = wanted.name.filter(|name| !name.trim().is_empty()) else {
        return Ok(Reading { guides, problems, ..Reading::default() });
    };
    let Some(Guide { text, .. }) = guides.iter().find(|guide| guide.is_named(&name)) else {
        let hint = did_you_mean(&name, guides.iter().map(|guide| guide.name.as_str()));
        let missing = ToolError::invalid(format!("There is no guide of that name.{hint} Leave it out to list them."));
        return Err(problems.iter().fold(missing, ToolError::and));
    };
    let pages = text.len().div_ceil(PAGE_BYTES).max(1);
    let page = wanted.page.unwrap_or(1);
    if !(1..=pages).contains(&page) {
        return Err(ToolError::invalid(format!("page must be from 1 to {pages}.")));
    }
    let edge = |page: usize| text.floor_char_boundary(page * PAGE_BYTES);
    let text = Some(text[edge(page - 1)..edge(page)].to_owned());
    Ok(Reading { text, next_page: (page < pages).then_some(page + 1), ..Reading::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guide_is_read_as_people_save_it() {
        for file in [
            "---\nname: bees\ndescription: Keep bees.\n---\nUse smoke.",
            "\u{feff}\r\n---\r\nname: \"bees\"\r\ndescription: >\r\n  Keep\r\n  bees.\r\nlicense: MIT\r\n---\r\n\r\nUse smoke.\r\n",
            "---\ndescription: 'Keep bees.'\n---\nUse smoke.",
        ] {
            let guide = Guide::parse(file, "bees").unwrap();
            assert_eq!([guide.name, guide.description, guide.text], ["bees", "Keep bees.", "Use smoke."], "{file}");
        }
        assert_eq!(Guide::parse("# Keep bees\nUse smoke.", "bees").unwrap().description, "Keep bees");
        assert!(Guide::parse("---\ndescription: Use when: bees\n---\n", "bees").unwrap_err().contains("in quotes"));
    }

    #[test]
    fn a_users_guide_replaces_a_shipped_one_and_a_broken_one_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for (name, file, text) in [("Farm", "skill.md", "My farm."), ("odd", FILE_NAME, "---\nname: odd")] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
            std::fs::write(folder.path().join(name).join(file), text).unwrap();
        }
        let shelf = Shelf::load(folder.path());
        assert_eq!(shelf.guides.iter().map(|guide| &*guide.name).collect::<Vec<_>>(), ["Farm", "first-day", "nether"]);
        assert_eq!(shelf.problems, ["odd/SKILL.md is left out, because its front matter has no closing ---."]);
    }
}
