//! The signals that tell a scenario's story, top to bottom.
//!
//! The story follows a few accesses or messages along their paths, and shows each fault's link.

mod fabric;
mod machine;
mod programs;
mod sheet;
mod telling;
mod violation;

pub use sheet::Story;
