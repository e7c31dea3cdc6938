//! Round-robin arbitration.

use multiplus_rtl::{Block, Edge, Probe, latch, wires};

use crate::{MODULES, Modules};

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
pub type Arbiter = Arbiters<u16>;

/// The [`Arbiter`] of each bus of `M`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arbiters<M> {
    pub(crate) grant: M,
    /// The modules with first claim: those above the last that was granted.
    pub(crate) ahead: M,
}

impl<M: Modules> Arbiters<M> {
    /// The grant line of each module.
    #[inline(always)]
    pub fn grant(&self) -> M {
        self.grant
    }

    /// The registers after a clock edge, given the synchronised request lines.
    #[inline(always)]
    pub fn next(&self, requests: M) -> Self {
        let (holding, ahead) = (requests & self.grant, requests & self.ahead);
        let winner = ahead.anywhere().mux(ahead, requests).lowest();
        let grant = holding.anywhere().mux(holding, winner);
        Self { grant, ahead: grant.anywhere().mux(grant.above(), self.ahead) }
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
        probe.count("first", 4, self.ahead.trailing_zeros() % MODULES as u32);
    }
}
