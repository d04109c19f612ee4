//! Listing designs and schematics, and saving a schematic.

use azalea::{BlockPos, registry::builtin::BlockKind};
use echo_tools::{Call, NoInput, Role, ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::records;
use crate::{
    Bot,
    body::{Outcome, unloaded},
    rules::blueprint::{
        cells_between, check_volume, corners,
        designs::{self, Design},
        schematic::sponge,
        volume,
    },
    tools::{At, Done, done},
    world::Grid,
};

#[derive(Serialize, JsonSchema)]
pub(super) struct Library {
    /// Where schematics go. Only an owner is told, and never aloud.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    schematics: Vec<Schematic>,
    designs: Vec<Described>,
}

#[derive(Serialize, JsonSchema)]
struct Schematic {
    name: String,
    bytes: u64,
}

#[derive(Serialize, JsonSchema)]
struct Described {
    name: String,
    /// Or what is wrong with its file.
    description: String,
    /// Width, height and length.
    size: Option<[i32; 3]>,
}

pub(super) async fn list(bot: Bot, call: Call, _: NoInput) -> Outcome<Library> {
    let may_know_paths =
        call.caller().role == Role::Owner && !call.caller().channel.is_aloud() && !call.caller().read_only;
    call.compute(move || {
        let workshop = &bot.0.avatar.commons.workshop;
        let designs = workshop.designs();
        let describe = |name: String| match Design::load(&name, designs.as_ref()) {
            Ok(design) => Described { name, description: design.description, size: Some(design.size) },
            Err(error) => Described { name, description: error.message, size: None },
        };
        let folder = workshop.schematics().ok();
        let files = folder.as_ref().map(|folder| folder.files()).transpose()?.unwrap_or_default();
        Ok(Library {
            folder: folder.filter(|_| may_know_paths).map(|folder| folder.path.display().to_string()),
            schematics: files.into_iter().map(|file| Schematic { name: file.name, bytes: file.bytes }).collect(),
            designs: designs::names(designs.as_ref())?.into_iter().map(describe).collect(),
        })
    })
    .await?
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Region {
    name: String,
    structure: Option<String>,
    from: Option<At>,
    to: Option<At>,
    replace: Option<bool>,
}

pub(super) async fn save(bot: Bot, call: Call, region: Region) -> Outcome<Done> {
    let avatar = bot.0.avatar.clone();
    let (low, high) = match (&region.structure, &region.from, &region.to) {
        (Some(name), None, None) => records::named(&records::known_to(&avatar, &call).await?, name)?.bounds(),
        (None, Some(from), Some(to)) => corners(from.cell()?, to.cell()?),
        _ => return Err(ToolError::invalid("Give a structure, or both from and to.")),
    };
    let cells = volume(low, high);
    check_volume(cells)?;
    let terrain = bot.online()?.terrain.clone();
    let is_visible = bot.visibility(&terrain);
    let saving = move || {
        let mut grid = Grid::new(terrain);
        if let Some(cell) = cells_between(low, high).find(|cell| grid.is(*cell, crate::world::Traits::UNKNOWN)) {
            return Err(unloaded(cell));
        }
        // Playing fair, a file gives away no ore that lies hidden in the rock.
        let states = cells_between(low, high)
            .map(|cell| if is_visible(cell) { grid.at(cell).state } else { BlockKind::Stone.into() });
        let file = sponge::write(high - low + BlockPos::new(1, 1, 1), states)
            .map_err(|error| ToolError::failed(error.to_string()))?;
        avatar.commons.workshop.schematics()?.write(&region.name, &file, region.replace == Some(true))
    };
    let name = call.compute(saving).await??;
    done(words!("schematic-saved", count = cells, name = name))
}
