//! The tool registry, and the small traits through which echo-loop's parts reach each other.

mod audience;
mod body;
mod call;
mod caller;
mod cause;
mod claim;
mod cpu;
mod erasure;
mod error;
mod events;
mod group;
mod halt;
mod host;
mod jobs;
mod language;
mod layer;
mod memory;
mod output;
mod registry;
mod schema;
mod suggest;
mod tool;
mod trace;
mod words;
mod world;

pub use audience::{Audience, Reach};
pub use body::{Activity, Body};
pub use call::{Approver, Call, KeptCall, Progress};
pub use caller::{Caller, Channel, Identity, Origin, Role, Surface};
pub use cause::{Cause, Refusal, StopReason};
pub use cpu::{CpuMeter, cpu_clock, steady_clock};
pub use erasure::{Eraser, Erasure, Forgetful};
pub use error::{ErrorKind, ToolError};
pub use events::{ChatLine, Event, EventLog, EventPage, LoggedEvent, Proof};
pub use group::Group;
pub use halt::Halt;
pub use host::{is_public_address, is_public_host};
pub use jobs::{Hold, Job, JobOrder, JobReport, JobState, JobStatus, Jobs, Rights, Timing, job_tools};
pub use language::Language;
pub use layer::{Layer, Next};
pub use memory::{Episode, Memory, Place, Places, Recalled, Skill, Skills, State, Summarizer};
pub use output::{IMAGE_FIELD, cap_output, take_image};
pub use registry::Registry;
pub use schema::{coerce, input_schema, output_schema, parse_input};
pub use suggest::{did_you_mean, suggestions};
pub use tool::{Effect, NoInput, Spec, Tool};
pub use trace::{TracedCall, Tracer};
pub use words::{Messages, Summary, Words};
pub use world::{
    BlockInfo, BlockPos, Catalog, CatalogEntry, EntityInfo, ItemStack, Pointing, Position, Sighted, Snapshot, World,
};

static MESSAGES: Messages = messages!("../../..": "calls");
