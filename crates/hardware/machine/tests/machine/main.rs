//! Whole machines, with no testbench.

mod accesses;
mod faults;
mod memory;
mod names;
mod proposals;
mod rig;
mod sleeping;
mod sockets;
mod sweep;
