//! The [`Waveform`] of a run, with [`Rows`] that say what its links and buses are doing, and the [`Trigger`] that
//! finds the cycles worth tracing.

mod annotated;
mod links;
mod rows;
mod trigger;
mod waveform;

pub use rows::{Rows, bus_pins, bus_row};
pub use trigger::Trigger;
pub use waveform::Waveform;
