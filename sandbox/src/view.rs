//! What a script may read at once, without an action: the game's state and its catalog.

use echo_tools::{BlockPos, Catalog, CatalogEntry, ToolError, World, did_you_mean};
use serde::{Deserialize, Serialize};

const FARTHEST: u32 = 128;
const MOST_BLOCKS: usize = 1 << 16;
/// No world reaches this far, and sums of such coordinates cannot overflow.
const WORLD_EDGE: u32 = 1 << 25;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Table {
    Blocks,
    Items,
    Entities,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Query {
    Snapshot(()),
    Block(BlockPos),
    States {
        centre: BlockPos,
        radius: u32,
    },
    /// Answers with x, y and z of each block in one flat list, and with its state too if asked.
    Find {
        states: Vec<u32>,
        centre: BlockPos,
        radius: u32,
        limit: usize,
        with_states: bool,
    },
    Table(Table),
    Named(Table, String),
    Numbered(Table, u32),
    Groups(()),
    Similar(Table, String),
}

/// The answer as JSON.
pub(crate) fn answer(world: &dyn World, query: Query) -> Result<String, ToolError> {
    match query {
        Query::Snapshot(()) => json(&world.snapshot()?),
        Query::Block(position) => json(&world.block_at(inside(position)?)?),
        Query::States { centre, radius } => json(&world.states_near(inside(centre)?, radius.min(FARTHEST))?),
        Query::Find { states, centre, radius, limit, with_states } => {
            let mut numbers: Vec<i64> = Vec::new();
            for at in world.find_states(&states, inside(centre)?, radius.min(FARTHEST), limit.min(MOST_BLOCKS))? {
                numbers.extend([at.x, at.y, at.z].map(i64::from));
                if with_states {
                    numbers.push(world.block_at(at)?.map_or(-1, |block| block.state_id.into()));
                }
            }
            json(&numbers)
        }
        Query::Table(table) => json(&entries(&world.catalog(), table)),
        Query::Named(table, name) => json(&entries(&world.catalog(), table).iter().find(|entry| entry.name == name)),
        Query::Numbered(table, id) => json(&entries(&world.catalog(), table).iter().find(|entry| entry.id == id)),
        Query::Groups(()) => json(&world.catalog().groups),
        Query::Similar(table, name) => {
            json(&did_you_mean(&name, entries(&world.catalog(), table).iter().map(|entry| &*entry.name)))
        }
    }
}

fn entries(catalog: &Catalog, table: Table) -> &[CatalogEntry] {
    match table {
        Table::Blocks => &catalog.blocks,
        Table::Items => &catalog.items,
        Table::Entities => &catalog.entities,
    }
}

fn inside(position: BlockPos) -> Result<BlockPos, ToolError> {
    if [position.x, position.y, position.z].iter().any(|coordinate| coordinate.unsigned_abs() > WORLD_EDGE) {
        return Err(ToolError::invalid(format!("{position} is outside the world.")));
    }
    Ok(position)
}

fn json(value: &impl Serialize) -> Result<String, ToolError> {
    serde_json::to_string(value).map_err(|error| ToolError::failed(format!("The game's answer is not JSON: {error}.")))
}
