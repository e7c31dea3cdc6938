//! The one way to watch a run, and those who do.

mod log;
mod observer;

pub use log::Log;
pub use observer::{Next, Observer, Until};
