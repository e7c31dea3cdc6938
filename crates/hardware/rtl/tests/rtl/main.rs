//! The building blocks, each alone.

mod alarm;
mod bits;
mod fifo;
mod lanes;
mod probe;
#[path = "../rigs/mod.rs"]
mod rigs;
mod schedule;
mod synchroniser;
