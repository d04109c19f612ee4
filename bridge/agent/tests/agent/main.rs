//! The loop, through its public interface, a real registry and a model server over HTTP.

mod apis;
mod context;
mod discovery;
mod gates;
mod jobs;
mod limits;
mod llama;
mod on_demand;
mod providers;
mod rig;
mod steering;
mod strategies;
