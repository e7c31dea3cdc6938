//! Round-robin arbitration.

use multiplus_rtl::{Block, Edge, Probe, bit, latch, wires};

use crate::MODULES;

wires! {
    /// The wires into an arbiter.
    pub struct ArbiterInputs {
        /// The request line of each module id, after its synchroniser.
        pub request: u16 => mask(16),
    }
}

wires! {
    /// The wires out of an arbiter.
    pub struct ArbiterOutputs {
        /// The grant line of each module id.
        pub grant: u16 => mask(16),
    }
}

/// Grants the bus to one master at a time, for as long as that master requests it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arbiter {
    grant: u16,
    /// The module with first claim: the one after the last that was granted.
    first: u8,
}

impl Arbiter {
    /// The grant line of each module.
    #[inline]
    pub fn grant(&self) -> u16 {
        self.grant
    }

    /// The registers after a clock edge, given the synchronised request lines.
    #[inline]
    pub fn next(&self, requests: u16) -> Self {
        if requests & self.grant != 0 {
            return *self;
        }
        let skipped = requests.rotate_right(self.first.into()).trailing_zeros() as usize;
        let winner = (usize::from(self.first) + skipped) % MODULES;
        if bit(requests, winner) {
            Self { grant: 1 << winner, first: ((winner + 1) % MODULES) as u8 }
        } else {
            Self { grant: 0, ..*self }
        }
    }
}

impl Block for Arbiter {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    #[inline]
    fn outputs(&self, _: &ArbiterInputs) -> ArbiterOutputs {
        ArbiterOutputs { grant: self.grant() }
    }

    #[inline]
    fn tick(&mut self, inputs: &ArbiterInputs, _: Edge) -> bool {
        latch(self, self.next(inputs.request))
    }

    fn probe_registers(&self, probe: &mut Probe) {
        probe.count("first", 4, self.first);
    }
}
