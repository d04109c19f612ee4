//! A tool: written once with a typed input and output, and erased here.

use std::{borrow::Cow, future::Future, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Call, Group, Role, Surface, ToolError, schema};

/// What a tool touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes nothing, and runs beside anything.
    Read,
    /// Changes something, but does not need the body.
    Write,
    /// Holds the body's lease.
    Body,
}

/// The input of a tool that takes no arguments.
#[derive(Deserialize, JsonSchema)]
pub struct NoInput {}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spec {
    pub name: Cow<'static, str>,
    /// The model's manual: when to use it, what comes back, what to do on failure.
    pub description: Cow<'static, str>,
    /// More of the manual, for the bot's own model alone.
    pub model_note: Option<String>,
    pub group: Group,
    pub effect: Effect,
    /// The least role that may call it.
    pub role: Role,
    pub destructive: bool,
    pub deadline: Duration,
    /// It changes nothing in the world, so it needs no approved plan.
    pub harmless: bool,
    /// It says `message` in chat, to the player `to` or aloud.
    pub speaks: bool,
    /// It occupies another bot's body, so it runs beside this bot's own actions.
    pub uses_teammate: bool,
    /// It ends work or only asks about it, so no limit on running calls holds it back.
    pub always_admitted: bool,
    /// It does the same whichever bot is asked.
    pub team_wide: bool,
    /// Its result is the one sentence in `text`.
    pub answers_in_text: bool,
    /// It belongs to another MCP server.
    pub is_foreign: bool,
    /// It takes the body only when it first calls a tool that needs it.
    pub takes_body_late: bool,
    /// It matters only at the moment that it is asked for, so it is not kept when another order or a lost connection ends it.
    pub is_errand: bool,
    surfaces: &'static [Surface],
}

impl Spec {
    /// A tool that guests may call, with 30 seconds to answer.
    pub fn reading(name: impl Into<Cow<'static, str>>, description: impl Into<Cow<'static, str>>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            model_note: None,
            group: Group::OTHER,
            effect: Effect::Read,
            role: Role::Guest,
            destructive: false,
            deadline: Duration::from_secs(30),
            harmless: false,
            speaks: false,
            uses_teammate: false,
            always_admitted: false,
            team_wide: false,
            answers_in_text: false,
            takes_body_late: false,
            is_errand: false,
            is_foreign: false,
            surfaces: &[Surface::Model, Surface::Mcp, Surface::Script],
        }
    }

    /// A tool for friends that does not need the body.
    pub fn writing(name: impl Into<Cow<'static, str>>, description: impl Into<Cow<'static, str>>) -> Self {
        Self { effect: Effect::Write, role: Role::Friend, ..Self::reading(name, description) }
    }

    /// A tool for friends that holds the body, for two minutes at most.
    pub fn acting(name: impl Into<Cow<'static, str>>, description: impl Into<Cow<'static, str>>) -> Self {
        Self { effect: Effect::Body, deadline: Duration::from_secs(120), ..Self::writing(name, description) }
    }

    #[must_use]
    pub fn group(self, group: Group) -> Self {
        Self { group, ..self }
    }

    #[must_use]
    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    #[must_use]
    pub fn destructive(self) -> Self {
        Self { destructive: true, ..self }
    }

    #[must_use]
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    #[must_use]
    pub fn harmless(self) -> Self {
        Self { harmless: true, ..self }
    }

    #[must_use]
    pub fn speaks(self) -> Self {
        Self { speaks: true, harmless: true, ..self }
    }

    #[must_use]
    pub fn uses_teammate(self) -> Self {
        Self { uses_teammate: true, ..self }
    }

    #[must_use]
    pub fn always_admitted(self) -> Self {
        Self { always_admitted: true, ..self }
    }

    #[must_use]
    pub fn team_wide(self) -> Self {
        Self { team_wide: true, ..self }
    }

    #[must_use]
    pub fn answers_in_text(self) -> Self {
        Self { answers_in_text: true, ..self }
    }

    #[must_use]
    pub fn takes_body_late(self) -> Self {
        Self { takes_body_late: true, ..self }
    }

    #[must_use]
    pub fn errand(self) -> Self {
        Self { is_errand: true, ..self }
    }

    /// Hides the tool from the other surfaces. Orders see every tool.
    #[must_use]
    pub fn only(self, surfaces: &'static [Surface]) -> Self {
        Self { surfaces, ..self }
    }

    pub fn is_seen_by(&self, surface: Surface) -> bool {
        surface == Surface::Order || self.surfaces.contains(&surface)
    }
}

pub(crate) type Run = Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Value, ToolError>> + Send>;

pub struct Tool {
    pub spec: Spec,
    pub input_schema: Map<String, Value>,
    pub output_schema: Map<String, Value>,
    /// Parsing is apart from running, so that bad arguments never interrupt the body.
    prepare: Box<dyn Fn(Value) -> Result<Run, ToolError> + Send + Sync>,
}

impl Tool {
    /// `handler` is an `async fn(state, call, input)`. Its output must serialise to a JSON object.
    pub fn new<S, I, O, F>(spec: Spec, state: S, handler: impl Fn(S, Call, I) -> F + Send + Sync + 'static) -> Self
    where
        S: Clone + Send + Sync + 'static,
        I: DeserializeOwned + JsonSchema + Send + 'static,
        O: Serialize + JsonSchema,
        F: Future<Output = Result<O, ToolError>> + Send + 'static,
    {
        let input_schema = schema::input_schema::<I>();
        let (name, schema, handler) = (spec.name.clone(), input_schema.clone(), Arc::new(handler));
        let prepare = move |arguments| -> Result<Run, ToolError> {
            let input: I = schema::parse_input(&name, &schema, arguments)?;
            let (state, handler) = (state.clone(), handler.clone());
            Ok(Box::new(move |call| handler(state, call, input).map(|output| to_json(output?)).boxed()))
        };
        Self { spec, input_schema, output_schema: schema::output_schema::<O>(), prepare: Box::new(prepare) }
    }

    /// A tool whose schema is known only at run time, such as another server's. That server checks the arguments.
    pub fn untyped<F>(
        spec: Spec,
        input_schema: Map<String, Value>,
        handler: impl Fn(Call, Map<String, Value>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, ToolError>> + Send + 'static,
    {
        let handler = Arc::new(handler);
        let prepare = move |arguments: Value| -> Result<Run, ToolError> {
            let input: Option<Map<String, Value>> = serde_json::from_value(arguments)
                .map_err(|_| ToolError::invalid("The arguments must be a JSON object."))?;
            let handler = handler.clone();
            Ok(Box::new(move |call| handler(call, input.unwrap_or_default()).boxed()))
        };
        Self {
            spec,
            input_schema: schema::tidy(input_schema.into(), false),
            output_schema: schema::output_schema::<Map<String, Value>>(),
            prepare: Box::new(prepare),
        }
    }

    /// A preview only looks, so it leaves the body to the job that has it.
    pub fn needs_body_for(&self, arguments: &Value) -> bool {
        let has_preview = self.input_schema.get("properties").is_some_and(|fields| fields.get("preview").is_some());
        self.spec.effect == Effect::Body && !(has_preview && arguments["preview"] == true)
    }

    /// Whether the tool would take these arguments. Nothing runs.
    pub fn check(&self, arguments: Value) -> Result<(), ToolError> {
        self.prepare(arguments).map(drop)
    }

    pub(crate) fn prepare(&self, arguments: Value) -> Result<Run, ToolError> {
        (self.prepare)(arguments)
    }
}

fn to_json(output: impl Serialize) -> Result<Value, ToolError> {
    serde_json::to_value(output).map_err(|error| ToolError::failed(format!("The result is not valid JSON: {error}.")))
}
