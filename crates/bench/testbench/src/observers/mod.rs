//! The one way to watch a run, and those who do.

mod log;
mod observer;
mod usage;

pub use log::Log;
pub use observer::{Next, Observer, Until};
pub use usage::UsageWatch;
