//! Waveforms of any [`Design`](multiplus_rtl::Design): choosing signals, writing VCD and FST, and
//! setting up GTKWave and Surfer.
//!
//! ```
//! use multiplus_rtl::{Design, Probe};
//! use multiplus_wave::{Output, Recorder, Selection};
//!
//! struct Counter(u8);
//! impl Design for Counter {
//!     fn blocks(&self) -> usize { 1 }
//!     fn path(&self, _: usize) -> String { "counter".into() }
//!     fn probe(&self, _: usize, probe: &mut Probe) { probe.count("value", 8, self.0) }
//!     fn visit_active(&self, visit: &mut dyn FnMut(usize)) { visit(0) }
//! }
//!
//! let selection = Selection::matching(&Counter(0), &["*.value".into()])?;
//! let mut recorder = Recorder::start(selection, vec![Output::Vcd(Box::new(std::io::sink()))]);
//! for cycle in 0..4 {
//!     recorder.sample(&Counter(cycle), cycle.into());
//! }
//! recorder.finish(3).map_err(|failure| failure.error)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fst;
mod names;
mod near;
mod recorder;
pub mod rows;
mod selection;
mod sink;
mod taps;
mod vcd;
mod view;

pub use names::{TOP, visit_signals};
pub use recorder::{Output, Recorder, WriteFailure};
pub use selection::{MAX_SIGNALS, Selection, SelectionError, find_signal};
pub use view::{Group, View};
