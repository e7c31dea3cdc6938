//! What a block of your own is written with. [`Replace`] puts it in a machine, and
//! [`Alone`] drives it by itself.
//!
//! | Block | Its wires | The paper's |
//! |---|---|---|
//! | switch | [`SwitchInputs`], [`SwitchOutputs`] | [`Switch`]`<bool, 9>` |
//! | arbiter | [`ArbiterInputs`], [`ArbiterOutputs`] | [`Arbiter`] |
//! | memory | [`MemoryInputs`], [`MemoryOutputs`] | [`Memory`], around any [`Store`] |
//! | interface | [`InterfaceInputs`], [`InterfaceOutputs`] | [`Interface`] |

pub use multiplus_bus::{
    Answer, Arbiter, ArbiterInputs, ArbiterOutputs, Completions, Master, MasterInputs, MasterOutputs,
    Response, Slave, SlaveInputs, SlaveOutputs, Status, Timing, Transfer, WaitStates,
};
pub use multiplus_interface::{
    Config as InterfaceConfig, Inputs as InterfaceInputs, Interface, Outputs as InterfaceOutputs,
};
pub use multiplus_machine::{Config as MachineConfig, Memory, MemoryInputs, MemoryOutputs, Storage, Store};
pub use multiplus_message::{Burst, Header, Kind, Packet, SizeCode, Tag, Word};
pub use multiplus_rtl::{Block, Edge, NEVER, Named, Probe, Wire, Wires, latch, named, wires};
pub use multiplus_switch::{Switch, SwitchInputs, SwitchOutputs};
pub use multiplus_testbench::{Alone, Replace, Site, Terms, Voice};
