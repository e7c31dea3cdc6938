//! Regressions: many scenarios under many seeds, with one verdict.
//!
//! `multiplus test` is a thin layer over this crate.
//!
//! ```
//! use multiplus_regress::Suite;
//! use multiplus_sweep::{Lab, Shard, Workers};
//!
//! let suite = Suite::open(&["remote-read".into(), "dma".into()], &[], &Default::default(), &[], 2)?;
//! let ledger = suite.run(&Lab::new(Workers::default(), false), Shard::default(), false)?;
//! assert_eq!(ledger.score(), (4, 0));
//! # Ok::<(), multiplus_sweep::Stop>(())
//! ```

mod coverage;
mod exclusions;
mod junit;
mod ledger;
mod shards;
mod suite;

pub use coverage::add_covers;
pub use exclusions::Exclusions;
pub use junit::junit;
pub use ledger::{Case, Ledger, Trouble};
pub use shards::{has_shards, join_shards, shard_file};
pub use suite::Suite;
