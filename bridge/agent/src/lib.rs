//! The agent loop, its limits and context, and the model APIs.
//!
//! An [`Agent`] turns messages and danger into turns. A turn asks a [`Model`], runs the tools that
//! it calls through the registry, and ends with an answer or at one of the [`Limits`].

mod agent;
mod budget;
mod checkpoint;
mod config;
mod goal;
mod guides;
mod inbox;
mod model;
mod observe;
mod offer;
mod orders;
mod report;
mod search;
mod shortcuts;
mod summarizer;
mod talk;
mod text;
mod tools;
mod turn;

pub use agent::{Agent, Answer, Message, Setup, Speech};
pub use budget::{Budget, Usage};
pub use checkpoint::Plan;
pub use config::{AgentConfig, Limits, Strategy};
pub use goal::PURSUE_GOAL;
pub use guides::guides_tools;
pub use model::{Api, Model, ModelConfig, ToolCalls, provider_names};
pub use observe::describe_pointing;
pub use orders::BuiltInOrders;
pub use report::{AgentState, Happening, Outcome, Report, TurnEvent, TurnState};
pub use shortcuts::Shortcut;

static MESSAGES: echo_tools::Messages = echo_tools::messages!("../../..": "turns", "models");
