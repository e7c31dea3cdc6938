//! Real dumps from three simulators, and the same traffic rewritten in every way that users write it.

mod blame;
mod formats;
mod fuzz;
mod maps;
mod names;
mod reading;
mod resets;
mod rig;
mod rules;
mod shapes;
mod simulators;
mod verdicts;
mod waveform;
