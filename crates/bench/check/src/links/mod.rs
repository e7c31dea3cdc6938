//! The rules of every link, as Boolean equations over the same words as the switches.
//!
//! They see only links, and share no logic with the switch: their queue, counter, vote and shift are
//! built another way. A single link is looked at only to report it.

mod breaches;
mod framer;
mod queue;
mod requests;
mod switches;
mod tracker;
mod watch;

pub use breaches::Breaches;
pub use switches::{Shape, SwitchRules};
pub use tracker::Tracker;
pub use watch::LinkWatch;
