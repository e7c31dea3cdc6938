//! The `multiplus` command, as its users meet it.
#![cfg(target_os = "linux")]

mod bad_input;
mod experiments;
mod files;
mod fuzz;
mod outputs;
mod readback;
mod rig;
mod running;
mod sweeps;
mod views;
