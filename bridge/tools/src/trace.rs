//! How a registry tells a record keeper of each call, even one that is refused.

use serde_json::Value;

use crate::{Call, ToolError};

pub trait Tracer: Send + Sync {
    /// `None` for a call that is not worth a record.
    fn begin(&self, tool: &str, arguments: &Value, call: &Call) -> Option<Box<dyn TracedCall>>;
}

/// A call that is running. One that is dropped before its end was abandoned by its caller.
pub trait TracedCall: Send {
    /// The calls that it makes, as a script does, name it by this number.
    fn number(&self) -> u64;

    fn end(&mut self, result: &Result<Value, ToolError>);
}
