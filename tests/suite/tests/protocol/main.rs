//! The protocol, through the library that testbench authors use.
//!
//! Tests that are `#[ignore]`d take minutes, and are part of `just soak`.

mod accounts;
mod buffer_search;
mod buffers;
mod builtins;
mod coverage;
mod crossbar;
mod equivalence;
mod flips;
mod forces;
mod litmus;
mod manual;
mod own_property;
mod properties;
mod proposals;
mod recovery;
mod support;
mod switching;
mod timeouts;
mod vectors;
