//! One switch as a block: the pins that any switch has.

use multiplus_message::Packet;
use multiplus_rtl::{Bits, Block, Edge, OneLane, Probe, wires};

use crate::{Inputs, LaneSwitch, Switch};

wires! {
    /// The wires into a switch.
    pub struct SwitchInputs {
        /// The sender on each input offers a packet.
        pub in_valid: [bool; 2],
        /// That packet.
        pub in_data: [Packet; 2],
        /// The receiver on each output takes what is offered.
        pub out_ready: [bool; 2],
    }
}

wires! {
    /// The wires out of a switch.
    pub struct SwitchOutputs {
        /// Each input takes what is offered.
        pub in_ready: [bool; 2],
        /// Each output offers a packet.
        pub out_valid: [bool; 2],
        /// That packet.
        pub out_data: [Packet; 2],
    }
}

fn packet<const N: usize>(wires: &Bits<bool, N>) -> Packet {
    Packet::from_wires(wires.lane(0) as u16, N as u32 - 1)
}

fn in_one_lane<const N: usize>(inputs: &SwitchInputs) -> Inputs<bool, N> {
    let data = inputs.in_data.map(|packet| Bits::splat(packet.wires(N as u32 - 1).into()));
    Inputs { valid: inputs.in_valid, data, ready: inputs.out_ready }
}

impl<const N: usize> Block for Switch<bool, N> {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, _: &SwitchInputs) -> SwitchOutputs {
        SwitchOutputs {
            in_ready: self.ready(),
            out_valid: [0, 1].map(|output| self.valid(output)),
            out_data: [0, 1].map(|output| packet(self.data(output))),
        }
    }

    fn tick(&mut self, inputs: &SwitchInputs, _: Edge) -> bool {
        self.clock(&in_one_lane(inputs))
    }

    fn probe_registers(&self, probe: &mut Probe) {
        self.probe_lanes(&mut OneLane(0, probe));
    }
}

/// One lane of a [`LaneSwitch`] as a block, for the machine's 8-bit packets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OneSwitch<S>(pub S);

impl<S: LaneSwitch<bool, 9>> Block for OneSwitch<S> {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, _: &SwitchInputs) -> SwitchOutputs {
        let Inputs { valid, data, ready } = self.0.outputs();
        SwitchOutputs { in_ready: *ready, out_valid: *valid, out_data: data.each_ref().map(packet) }
    }

    fn tick(&mut self, inputs: &SwitchInputs, _: Edge) -> bool {
        self.0.clock(&in_one_lane(inputs))
    }

    fn probe_registers(&self, probe: &mut Probe) {
        self.0.probe_registers(&mut OneLane(0, probe));
    }
}
