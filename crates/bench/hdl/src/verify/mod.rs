//! Verifying one block alone: plans make stimuli, drivers play them on its pins, and a failure is shrunk.

mod bench;
mod drivers;
mod plans;
mod properties;
mod report;
mod shrink;
mod snapshot;
mod step;
mod stimulus;
#[cfg(test)]
mod tests;
mod verification;
mod waveform;

pub use stimulus::Stimulus;
pub use verification::Verification;
