//! A control bus, on which the members of a crossbar take turns to ask its manager for paths.

use multiplus_rtl::{Block, Edge, Probe, Wire, Wires, latch, named, wires};

wires! {
    /// What a member asks for: a circuit between two nodes.
    pub(crate) struct Request {
        pub from: u16 => count(15),
        pub to: u16 => count(15),
    }
}

impl Request {
    /// Zeros stand for none.
    pub fn probe_if_any(request: Option<Self>, name: &str, probe: &mut Probe) {
        probe.bit(name, request.is_some());
        request.unwrap_or_default().probe_as(name, probe);
    }
}

named! {
    /// What a control bus carries.
    pub(crate) enum ControlState {
        Idle = "IDLE",
        Transfer = "TRANSFER",
    }
}

wires! {
    pub(crate) struct BusInputs {
        /// A line for each member.
        pub asking: u64,
        /// What the owner drives.
        pub request: Option<Request>,
    }
}

wires! {
    pub(crate) struct BusOutputs {
        /// The member that drives the bus.
        pub owner: Option<u8>,
        /// The manager takes the owner's request at the end of this cycle.
        pub strobe: bool,
    }
}

wires! {
    struct Registers {
        state: ControlState,
        owner: u8 => count(6),
        /// The member with first claim: the one after the last owner.
        first: u8 => count(6),
        /// The cycles of the transfer that follow this one.
        remaining: u8 => count(8),
    }
}

/// A round-robin arbiter, and the count of a transfer's cycles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bus {
    members: u8,
    /// How long a transfer takes.
    cycles: u8,
    registers: Registers,
}

impl Bus {
    pub fn new(members: usize, cycles: u8) -> Self {
        Self { members: members as u8, cycles, registers: Registers::default() }
    }

    #[inline]
    fn owner(&self) -> Option<u8> {
        (self.registers.state == ControlState::Transfer).then_some(self.registers.owner)
    }

    #[inline]
    fn next(&self, asking: u64) -> Registers {
        let old @ Registers { first, remaining, .. } = self.registers;
        if remaining > 0 {
            return Registers { remaining: remaining - 1, ..old };
        }
        // The owner's line is still high, for the request that has just been taken.
        let others = asking & !self.owner().map_or(0, |owner| 1 << owner);
        if others == 0 {
            return Registers { state: ControlState::Idle, ..old };
        }
        let owner = (first + others.rotate_right(first.into()).trailing_zeros() as u8) % 64;
        Registers {
            state: ControlState::Transfer,
            owner,
            first: (owner + 1) % 64,
            remaining: self.cycles - 1,
        }
    }
}

impl Block for Bus {
    type In = BusInputs;
    type Out = BusOutputs;

    #[inline]
    fn outputs(&self, _: &BusInputs) -> BusOutputs {
        BusOutputs { owner: self.owner(), strobe: self.owner().is_some() && self.registers.remaining == 0 }
    }

    #[inline]
    fn tick(&mut self, inputs: &BusInputs, _: Edge) -> bool {
        let next = self.next(inputs.asking);
        latch(&mut self.registers, next)
    }

    fn probe(&self, inputs: &BusInputs, probe: &mut Probe) {
        probe.mask("asking", self.members.into(), inputs.asking);
        Request::probe_if_any(inputs.request, "request", probe);
        self.registers.probe(probe);
        probe.bit("strobe", self.outputs(inputs).strobe);
    }
}
