//! Rules that hold around every call of a registry, whichever tool it is for.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use serde_json::Value;

use crate::{Call, Registry, Spec, Tool, ToolError};

/// Runs once the caller is authorised, and before the arguments are parsed or the body is taken.
#[async_trait]
pub trait Layer: Send + Sync {
    /// May refuse the call, change its arguments or hold something for as long as it runs.
    async fn around(&self, arguments: Value, call: Call, next: Next<'_>) -> Result<Value, ToolError>;
}

/// The remaining layers, and then the tool.
pub struct Next<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) tool: &'a Tool,
    pub(crate) layers: &'a [Arc<dyn Layer>],
}

impl<'a> Next<'a> {
    pub fn spec(&self) -> &Spec {
        &self.tool.spec
    }

    pub fn run(self, arguments: Value, call: Call) -> BoxFuture<'a, Result<Value, ToolError>> {
        match self.layers.split_first() {
            Some((layer, layers)) => layer.around(arguments, call, Self { layers, ..self }),
            None => Box::pin(self.registry.run(self.tool, arguments, call)),
        }
    }
}
