//! Generated, listed and replayed traffic, for the bare fabric and for the machine.

mod accesses;
mod injection;
mod listed;
mod messages;
mod pattern;
mod permutation;
mod random;
mod replay;
mod room;
mod workload;

pub use injection::{Arrivals, Injection, Period};
pub use listed::{Cursor, Message, Messages};
pub use messages::MessageTraffic;
pub use random::{Random, fraction};
pub(crate) use room::Room;
pub use room::fitted_node;
pub use workload::{Feed, Workload};
