//! The real parts that the end-to-end tests and benchmarks drive.

pub mod app;
pub mod human;
pub mod model;
pub mod soak;
pub mod world;
