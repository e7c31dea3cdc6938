//! Where a run's load goes: the [`Usage`] of its links, buses and queues, and its latency [split](LatencySplit) by groups.

mod bottleneck;
mod buses;
mod figures;
mod level;
mod links;
mod split;
mod text;
mod watch;

pub use bottleneck::Bottleneck;
pub use figures::{BusUsage, InterfaceUsage, LinkUsage, NetworkUsage, Usage};
pub use split::{Group, LatencySplit, SplitBy, SplitWatch};
pub use watch::UsageWatch;
