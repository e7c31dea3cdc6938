//! Whole machines, with no testbench.

mod accesses;
mod faults;
mod memory;
mod names;
mod proposals;
mod rig;
#[path = "../../../rtl/tests/rigs/mod.rs"]
mod rigs;
mod sleeping;
mod sweep;
