//! Checks a VCD or FST dump of someone's own RTL against a block of the Multiplus model.
//!
//! The block is driven with the dump's inputs, and its outputs are compared with the dump's just
//! before each rising edge of the clock. With the key `rules`, a [`Referee`] takes the block's place, and
//! any legal design passes.
//!
//! ```text
//! dump ──▶ samples at each edge ──┬── inputs ──▶ block ──┐
//!                                 └── outputs ───────────┴─▶ report, waveform
//! ```
//!
//! ```
//! use multiplus_compare::{Comparison, Setup};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/dumps"))?;
//! let mut setup = Setup::default();
//! setup.set("block", "switch")?;
//! setup.set("scope", "tb.dut")?;
//! let dump = std::fs::File::open("icarus-switch.vcd")?;
//! let report = Comparison::new("icarus-switch.vcd", dump, &setup)?.run(None)?;
//! assert!(report.passed(), "{report}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binding;
mod blocks;
mod checker;
mod comparison;
mod dump;
mod logic;
mod pinout;
mod reading;
mod report;
mod rules;
mod ruling;
mod setup;
mod trial;
mod waveform;
mod wording;

pub use blocks::{BlockKind, Levels};
pub use comparison::Comparison;
pub use multiplus_input::Error;
pub use pinout::{Connection, ModulePort, Pinout, Run};
pub use report::Report;
pub use rules::{Referee, Shadow, Waived};
pub use setup::{MAX_MAP_BYTES, Setup};
