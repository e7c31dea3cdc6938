//! Each kind of hardware, with what drives it and what checks it.

mod carried;
mod fabric;
mod machine;
mod monitors;
mod programs;
mod rig;
mod sequencer;
mod sources;
mod supply;
mod unchecked;

pub(crate) use carried::CarriedRig;
pub(crate) use fabric::FabricRig;
pub(crate) use machine::MachineRig;
pub use monitors::Monitors;
pub(crate) use programs::Programs;
pub use programs::program_path;
pub(crate) use rig::Rig;
