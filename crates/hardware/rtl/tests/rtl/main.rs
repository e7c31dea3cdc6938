//! The building blocks, each alone.

mod alarm;
mod bank;
mod bits;
mod fifo;
mod lanes;
mod probe;
mod schedule;
mod socket;
mod synchroniser;
mod wires;
