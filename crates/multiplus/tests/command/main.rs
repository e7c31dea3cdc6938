//! The `multiplus` command, as its users meet it.
#![cfg(target_os = "linux")]

mod bad_input;
mod companions;
mod control;
mod diagnoses;
mod experiments;
mod files;
mod fuzz;
mod import;
mod outputs;
mod properties;
mod readback;
mod rig;
mod rows;
mod running;
mod signals;
mod suites;
mod sweeps;
mod triggers;
mod views;
mod waves;
