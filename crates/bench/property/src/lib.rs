//! Assertions and covers over the signals of any [`Design`](multiplus_rtl::Design), in a subset of
//! SystemVerilog's concurrent assertions. `docs/properties.md` has the language.
//!
//! ```text
//! text ──▶ Statement ──┬─ conditions ──▶ logic, for each instance ──▶ a letter in each cycle
//!                      └─ goal ────────▶ a timed automaton, which each open attempt runs on those
//! ```
//!
//! ```
//! use multiplus_property::{Checker, Kind, Statement};
//! use multiplus_rtl::{Design, Probe};
//!
//! struct Counter(u64);
//! impl Design for Counter {
//!     fn blocks(&self) -> usize { 1 }
//!     fn path(&self, _: usize) -> String { "counter".into() }
//!     fn probe(&self, _: usize, probe: &mut Probe) { probe.count("value", 3, self.0 % 8) }
//!     fn visit_active(&self, visit: &mut dyn FnMut(usize)) { visit(0) }
//! }
//!
//! let wraps = Statement::of(Kind::Assert, "wraps", Some("counter"), "value == 2 |-> ##[1:5] value == 0")?;
//! let mut checker = Checker::new(&[wraps], &Counter(0), None)?;
//! let failure = (0..20).find_map(|cycle| Some((cycle, checker.sample(&Counter(cycle), None, cycle)?.since)));
//! assert_eq!(failure, Some((7, Some(2))));
//! # Ok::<(), multiplus_input::Error>(())
//! ```

mod automaton;
mod binding;
mod checker;
mod language;
mod signals;
mod statement;
mod watch;

pub use checker::{Breach, Checker, PropertyTally};
pub use statement::{Kind, Locate, Statement, Wording};
