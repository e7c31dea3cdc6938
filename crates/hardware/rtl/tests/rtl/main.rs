//! The building blocks, each alone.

mod alarm;
mod bits;
mod fifo;
mod lanes;
mod probe;
mod schedule;
mod synchroniser;
