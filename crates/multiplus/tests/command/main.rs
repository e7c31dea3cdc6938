//! The `multiplus` command, as its users meet it.
#![cfg(target_os = "linux")]

mod bad_input;
mod companions;
mod experiments;
mod files;
mod fuzz;
mod outputs;
mod properties;
mod readback;
mod rig;
mod running;
mod signals;
mod suites;
mod sweeps;
mod views;
