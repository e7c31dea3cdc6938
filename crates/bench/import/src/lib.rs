//! Real programs' memory traces, turned into a scenario and the accesses that it replays.
//!
//! ```text
//! file ─▶ lines ─▶ references ─▶ caches ─▶ bus accesses ─▶ spool ─▶ pages ─▶ rows
//! ```
//!
//! A page's home is known only when every trace has been read, so accesses wait in a spool, which is a file.

mod cache;
mod format;
mod import;
mod lines;
mod pages;
mod processor;
mod reference;
mod settings;
mod spool;
mod summary;

pub use format::TraceFormat;
pub use import::{Import, Interrupted, REPLAY_HEADER};
pub use pages::MapRule;
pub use settings::{Bytes, CacheShape, Settings, WritePolicy};
pub use summary::{Counts, Summary};
