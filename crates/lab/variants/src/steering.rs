//! Which output the packets on an input's link are for.

use multiplus_message::vote;
use multiplus_rtl::{Bits, Format, LaneProbe, Lanes};
use multiplus_switch::AFTER_SIZE;

/// Keeps the route bit from a message's first offer to its last packet. Unlike an output's control, it takes no
/// cycle between two messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Steering<L> {
    pub is_routed: L,
    /// Low unless it is routed.
    pub target: L,
    /// The packet that comes next, one-hot. All are low before a route packet.
    first_size: L,
    second_size: L,
    body: L,
    size_copy: Bits<L, 8>,
    remaining: Bits<L, 8>,
}

impl<L: Lanes> Steering<L> {
    pub const RESET: Self = Self {
        is_routed: L::LOW,
        target: L::LOW,
        first_size: L::LOW,
        second_size: L::LOW,
        body: L::LOW,
        size_copy: Bits::ZERO,
        remaining: Bits::ZERO,
    };

    /// A clock edge. Returns the output of the `packet`, where that is `valid`.
    #[inline(always)]
    pub fn clock(&mut self, valid: L, crosses: L, packet: &Bits<L, 8>) -> L {
        let Self { is_routed, first_size, second_size, body, .. } = *self;
        let target = self.target | valid & !is_routed & packet.0[0];
        let ends = crosses & body & self.remaining.equals(1);
        (self.is_routed, self.target) = ((is_routed | valid) & !ends, target & !ends);
        self.body = (body | crosses & second_size) & !ends;
        self.second_size = crosses.mux(first_size, second_size);
        self.first_size = crosses.mux(!(first_size | second_size | body), first_size);
        self.remaining = self.remaining.decrement(crosses & body);
        if (crosses & second_size).any() {
            self.remaining.load(crosses & second_size, &vote(&self.size_copy, packet).look_up(&AFTER_SIZE));
        }
        if (crosses & first_size).any() {
            self.size_copy.load(crosses & first_size, packet);
        }
        target
    }

    pub fn probe(&self, probe: &mut impl LaneProbe<L>) {
        probe.bit("routed", self.is_routed);
        probe.bit("target", self.target);
        probe.signal("phase", 3, Format::Binary, &[self.first_size, self.second_size, self.body]);
        probe.signal("size_copy", 8, Format::Hex, &self.size_copy.0);
        probe.signal("remaining", 8, Format::Decimal, &self.remaining.0);
    }
}
