//! Buildings that need no model: shapes in a TOML file, with a size and a wood that are filled in later.

use std::sync::LazyLock;

use azalea::BlockPos;
use echo_tools::{ToolError, Words, did_you_mean, words};
use regex::Regex;
use serde::Deserialize;

use super::{
    Blueprint,
    folder::{Folder, is_same_name},
    materials,
    shapes::{self, Opening, Shape},
};
use crate::{data::Name, rules::placement::Piece, world::Inventory};

const SHIPPED: [(&str, &str); 8] = [
    ("hut", include_str!("designs/hut.toml")),
    ("house", include_str!("designs/house.toml")),
    ("tower", include_str!("designs/tower.toml")),
    ("wall", include_str!("designs/wall.toml")),
    ("bridge", include_str!("designs/bridge.toml")),
    ("pen", include_str!("designs/pen.toml")),
    ("field", include_str!("designs/field.toml")),
    ("shelter", include_str!("designs/shelter.toml")),
];
const MOST_BYTES: u64 = 1 << 20;
pub(crate) const LARGEST_SIDE: i32 = 96;
/// A choice of blocks is made in favour of one of which so many are carried.
const ENOUGH_TO_CHOOSE: u32 = 6;

/// Its front is the side at z = 0, which faces north, and y = 0 is the first level above the ground.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Design {
    #[serde(skip)]
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) description: String,
    /// Width, height and length.
    pub(crate) size: [i32; 3],
    smallest: Option<[i32; 3]>,
    #[serde(default)]
    pub(crate) ground: Footing,
    shapes: Vec<Shape<Sum>>,
}

/// How a design meets uneven ground.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Footing {
    /// It is level, and the gap beneath is filled with its own material.
    #[default]
    Foundation,
    /// Each column stands on the ground that is there.
    Follow,
    /// It is level, and reaches from a bank to the one opposite.
    Span,
}

/// A coordinate: a number, or a sum such as `w-1` or `l/2+1`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a whole number, or a sum such as \"w-1\"")]
enum Sum {
    Number(i32),
    Text(String),
}

impl Sum {
    fn value(&self, [width, height, length]: [i32; 3]) -> Result<i32, ToolError> {
        static FORM: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^([whl])(?:/([1-9]))?([+-][0-9]{1,4})?$").expect("the pattern is valid"));
        let text = match self {
            Self::Number(number) => return Ok(*number),
            Self::Text(text) => text.to_lowercase().replace(' ', ""),
        };
        let unreadable =
            || ToolError::invalid(format!("\"{text:.20}\" is no coordinate. Write 3, \"w-1\", \"h\" or \"l/2+1\"."));
        let parts = FORM.captures(&text).ok_or_else(unreadable)?;
        let number = |index, usual| parts.get(index).and_then(|part| part.as_str().parse().ok()).unwrap_or(usual);
        let side = match &parts[1] {
            "w" => width,
            "h" => height,
            _ => length,
        };
        Ok(side / number(2, 1) + number(3, 0))
    }
}

/// What a design is built from.
pub(crate) struct Palette<'a> {
    pub(crate) wood: Name,
    /// It takes the place of the wood wherever it has the form.
    pub(crate) material: Option<Piece>,
    pub(crate) inventory: &'a Inventory,
    pub(crate) is_creative: bool,
}

impl Palette<'_> {
    /// Of `glass_pane|{wood}_fence`, the first that is carried, or else the last.
    pub(crate) fn block(&self, written: &str) -> Result<String, ToolError> {
        let mut chosen = String::new();
        for choice in written.split('|') {
            let mut piece = Piece::parse(BlockPos::default(), &choice.replace("{wood}", self.wood), self.inventory)?;
            if let Some(material) = self.material.as_ref().filter(|_| choice.contains("{wood}")) {
                piece = materials::restyle(&piece, material);
            }
            chosen = piece.text();
            if self.is_creative || self.inventory.count(&[piece.item]) >= ENOUGH_TO_CHOOSE {
                break;
            }
        }
        Ok(chosen)
    }
}

/// The shipped designs, and then the user's.
pub(crate) fn names(folder: Option<&Folder>) -> Result<Vec<String>, ToolError> {
    let mut names: Vec<String> = SHIPPED.iter().map(|(name, _)| name.to_string()).collect();
    for file in folder.map(Folder::files).transpose()?.unwrap_or_default() {
        if !names.iter().any(|name| is_same_name(name, file.stem())) {
            names.push(file.stem().into());
        }
    }
    Ok(names)
}

impl Design {
    /// A user's file takes the place of a shipped design of the same name.
    pub(crate) fn load(typed: &str, folder: Option<&Folder>) -> Result<Self, ToolError> {
        let wanted = if is_same_name(typed, "night shelter") { "shelter" } else { typed };
        if let Some(folder) = folder
            && let Some(file) = folder.files()?.iter().find(|file| is_same_name(file.stem(), wanted))
        {
            let text = String::from_utf8(folder.read(file, MOST_BYTES)?).map_err(|_| {
                ToolError::invalid(format!("designs/{} is not UTF-8 text. Save it as UTF-8.", file.name))
            })?;
            return Self::parse(file.stem(), &text);
        }
        if let Some((name, text)) = SHIPPED.iter().find(|(name, _)| is_same_name(name, wanted)) {
            return Self::parse(name, text);
        }
        let names = names(folder)?;
        let hint = did_you_mean(typed, names.iter().map(String::as_str));
        let missing = words!("no-such-design", name = format!("{typed:.40}"), names = Words::list(&names));
        Err(ToolError::invalid(missing).and(hint))
    }

    fn parse(name: &str, text: &str) -> Result<Self, ToolError> {
        let design: Self = toml_edit::de::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            ToolError::invalid(words!("design-mistake", name = name, line = line, mistake = error.message()))
        })?;
        Ok(Self { name: name.into(), ..design })
    }

    /// A side that is not given keeps its usual length.
    pub(crate) fn sized(&self, asked: [Option<i32>; 3]) -> Result<[i32; 3], ToolError> {
        let size = [0, 1, 2].map(|axis| asked[axis].unwrap_or(self.size[axis]));
        for (axis, side) in [words!("side-width"), words!("side-height"), words!("side-length")].into_iter().enumerate()
        {
            let least = self.smallest.map_or(1, |smallest| smallest[axis].max(1));
            if !(least..=LARGEST_SIDE).contains(&size[axis]) {
                return Err(ToolError::invalid(words!(
                    "size-out-of-range",
                    side = side,
                    name = &self.name,
                    least = least,
                    most = LARGEST_SIDE,
                    asked = size[axis]
                )));
            }
        }
        Ok(size)
    }

    pub(crate) fn draw(&self, size: [i32; 3], palette: &Palette) -> Result<Blueprint, ToolError> {
        let point = |[x, y, z]: &[Sum; 3]| Ok::<_, ToolError>([x.value(size)?, y.value(size)?, z.value(size)?]);
        let block = |written: &Option<String>| written.as_deref().map(|written| palette.block(written)).transpose();
        let opening = |opening: &Opening<Sum>| {
            let to = opening.to.as_ref().map(point).transpose()?;
            Ok::<_, ToolError>(Opening { from: point(&opening.from)?, to, block: block(&opening.block)? })
        };
        let shape = |shape: &Shape<Sum>| {
            Ok::<_, ToolError>(Shape {
                shape: shape.shape,
                from: point(&shape.from)?,
                to: shape.to.as_ref().map(point).transpose()?,
                block: palette.block(&shape.block)?,
                hollow: shape.hollow,
                fill: block(&shape.fill)?,
                ridge: shape.ridge,
                part: shape.part.clone(),
                openings: Some(shape.openings.iter().flatten().map(opening).collect::<Result<_, _>>()?),
            })
        };
        let shapes: Result<Vec<_>, _> = self.shapes.iter().map(shape).collect();
        shapes
            .and_then(|shapes| shapes::draw(&shapes, palette.inventory))
            .map_err(|error| ToolError::invalid(words!("in-the-design", name = &self.name, problem = error.words)))
    }
}
