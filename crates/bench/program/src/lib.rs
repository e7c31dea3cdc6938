//! Async programs for the nodes of the Multiplus model.
//!
//! A program is an `async` function that takes a [`Node`]. The simulation's clock drives it, so
//! it needs no runtime, and it runs the same way every time. The `multiplus` crate re-exports
//! this one, and `docs/programs.md` has an example. A testbench runs programs through [`driver`].

pub mod driver;
mod error;
mod node;
mod processor;
mod watch;

pub use error::{AccessError, Failure};
pub use node::Node;
pub use watch::Watch;
