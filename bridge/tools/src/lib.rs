//! The tool registry, and the small traits through which echo-loop's parts reach each other.

mod audience;
mod body;
mod call;
mod caller;
mod cause;
mod cpu;
mod erasure;
mod error;
mod events;
mod halt;
mod host;
mod language;
mod layer;
mod memory;
mod output;
mod registry;
mod schema;
mod suggest;
mod tool;
mod words;
mod world;

pub use audience::{Audience, Reach};
pub use body::{Body, Job};
pub use call::{Approver, Call, Progress};
pub use caller::{Caller, Channel, Identity, Origin, Role, Surface};
pub use cause::{Cause, Refusal, StopReason};
pub use cpu::{CpuMeter, cpu_clock, steady_clock};
pub use erasure::{Eraser, Erasure, Forgetful};
pub use error::{ErrorKind, ToolError};
pub use events::{ChatLine, Event, EventLog, EventPage, LoggedEvent, Proof};
pub use halt::Halt;
pub use host::{is_public_address, is_public_host};
pub use language::Language;
pub use layer::{Layer, Next};
pub use memory::{Episode, Memory, Place, Places, Recalled, Skill, Skills, State, Summarizer};
pub use output::{IMAGE_FIELD, cap_output, take_image};
pub use registry::Registry;
pub use schema::{coerce, input_schema, output_schema, parse_input};
pub use suggest::{did_you_mean, suggestions};
pub use tool::{Effect, NoInput, Spec, Tool};
pub use words::{Messages, Summary, Words};
pub use world::{BlockInfo, BlockPos, Catalog, CatalogEntry, EntityInfo, ItemStack, Position, Snapshot, World};

static MESSAGES: Messages = messages!("../../..": "calls");
