//! A processor's port on one bus: a bus master that makes the accesses which it is given.

use multiplus_bus::{Master, MasterInputs, MasterOutputs, Response, Timing};
use multiplus_message::{Burst, Word};
use multiplus_rtl::{Block, Cycle, Edge, Probe, latch, wires};

wires! {
    pub(crate) struct PortInputs {
        /// The processor holds it until it sees `done`.
        pub access: Option<Word>,
        pub bus: MasterInputs,
    }
}

wires! {
    pub(crate) struct PortOutputs {
        pub response: Response,
        pub bus: MasterOutputs,
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    master: Master,
    timing: Timing,
}

impl Port {
    pub fn new(timing: Timing) -> Self {
        Self { master: Master::default(), timing }
    }
}

/// It is lent the processor's RAM for the bytes of the access.
impl Block<Burst> for Port {
    type In = PortInputs;
    type Out = PortOutputs;

    #[inline(always)]
    fn outputs(&self, _: &PortInputs) -> PortOutputs {
        PortOutputs { response: self.master.response(), bus: self.master.outputs() }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &PortInputs, edge: Edge<Burst>) -> bool {
        let next = self.master.next(edge.now, inputs.access, &inputs.bus, edge.ram, &self.timing);
        latch(&mut self.master, next)
    }

    #[inline(always)]
    fn alarm(&self) -> Cycle {
        self.master.alarm()
    }

    fn probe(&self, inputs: &PortInputs, probe: &mut Probe) {
        probe.bit("access", inputs.access.is_some());
        self.master.probe(&inputs.bus, probe);
    }
}
