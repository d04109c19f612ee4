//! The tool registry, and the small traits through which echo-loop's parts reach each other.

mod audience;
mod body;
mod call;
mod caller;
mod erasure;
mod error;
mod events;
mod halt;
mod memory;
mod output;
mod registry;
mod schema;
mod suggest;
mod tool;
mod world;

pub use audience::{Audience, Reach};
pub use body::{Body, Job};
pub use call::{Approver, Call, Progress};
pub use caller::{Caller, Channel, Identity, Origin, Role, Surface};
pub use erasure::{Eraser, Erasure, Forgetful};
pub use error::{ErrorKind, ToolError};
pub use events::{ChatLine, Event, EventLog, EventPage, LoggedEvent, Proof};
pub use halt::Halt;
pub use memory::{Episode, Memory, Place, Places, Recalled, Skill, Skills, State, Summarizer};
pub use registry::Registry;
pub use schema::{coerce, input_schema, output_schema, parse_input};
pub use suggest::{did_you_mean, suggestions};
pub use tool::{Effect, NoInput, Spec, Tool};
pub use world::{BlockInfo, BlockPos, Catalog, CatalogEntry, EntityInfo, ItemStack, Position, Snapshot, World};
