//! A control bus, on which the members of a crossbar take turns to ask its manager for paths.

use multiplus_rtl::{Probe, named};

/// What a member asks for: a circuit between two nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Request {
    pub from: u16,
    pub to: u16,
}

impl Request {
    /// Zeros stand for none.
    pub fn probe(request: Option<Self>, name: &str, probe: &mut Probe) {
        let Self { from, to } = request.unwrap_or_default();
        probe.bit(name, request.is_some());
        probe.count(format_args!("{name}_from"), 15, from);
        probe.count(format_args!("{name}_to"), 15, to);
    }
}

named! {
    /// What a control bus carries.
    pub(crate) enum ControlState {
        Idle = "IDLE",
        Transfer = "TRANSFER",
    }
}

/// A round-robin arbiter, and the count of a transfer's cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bus {
    state: ControlState,
    owner: u8,
    /// The member with first claim: the one after the last owner.
    first: u8,
    /// The cycles of the transfer that follow this one.
    remaining: u8,
}

impl Bus {
    /// The member that drives the bus.
    #[inline]
    pub fn owner(&self) -> Option<usize> {
        (self.state == ControlState::Transfer).then_some(self.owner.into())
    }

    /// The member whose request the manager takes at the end of this cycle.
    #[inline]
    pub fn strobe(&self) -> Option<usize> {
        self.owner().filter(|_| self.remaining == 0)
    }

    /// `asking` has a line for each member.
    #[inline]
    pub fn next(&self, asking: u64, cycles: u8) -> Self {
        if self.remaining > 0 {
            return Self { remaining: self.remaining - 1, ..*self };
        }
        // The owner's line is still high, for the request that has just been taken.
        let others = asking & !self.owner().map_or(0, |owner| 1 << owner);
        if others == 0 {
            return Self { state: ControlState::Idle, ..*self };
        }
        let owner = (self.first + others.rotate_right(self.first.into()).trailing_zeros() as u8) % 64;
        Self { state: ControlState::Transfer, owner, first: (owner + 1) % 64, remaining: cycles - 1 }
    }

    pub fn probe(&self, probe: &mut Probe) {
        let Self { state, owner, first, remaining } = *self;
        probe.named("state", state);
        probe.count("owner", 6, owner);
        probe.count("first", 6, first);
        probe.count("remaining", 8, remaining);
        probe.bit("strobe", self.strobe().is_some());
    }
}
