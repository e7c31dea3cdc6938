//! Real dumps from three simulators, and the same traffic rewritten in every way that users write it.

mod fuzz;
mod maps;
mod names;
mod reading;
mod resets;
mod rig;
mod simulators;
mod verdicts;
mod waveform;
