//! The state machine that reserves one output, and its link, for one message.

use multiplus_rtl::{Bits, Format, LaneProbe, Lanes, Named, named};

named! {
    /// How far the reservation of an output has come.
    pub enum ReservationState {
        /// It has none.
        Free = "FREE",
        /// It passes the request on, and waits for the acknowledgement.
        Request = "REQUEST",
        /// It passes the acknowledgement back.
        Ack = "ACK",
        /// The path beyond it is reserved, until the message's last packet has left.
        Held = "HELD",
    }
}

/// The state is one-hot, with all three flip-flops low in [`ReservationState::Free`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reservation<L, const N: usize> {
    pub request: L,
    pub ack: L,
    pub held: L,
    /// The shifted route packet while `request` is high, and otherwise zero.
    pub route: Bits<L, N>,
}

impl<L: Lanes, const N: usize> Reservation<L, N> {
    pub const RESET: Self = Self { request: L::LOW, ack: L::LOW, held: L::LOW, route: Bits::ZERO };

    #[inline(always)]
    pub fn is_free(&self) -> L {
        !(self.request | self.ack | self.held)
    }

    /// `ack` comes from the next stage, and `release` is high as the last packet leaves.
    #[inline(always)]
    pub fn next(&self, grant: L, route: &Bits<L, N>, ack: L, release: L) -> Self {
        Self {
            request: grant | self.request & !ack,
            ack: self.request & ack,
            held: self.ack | self.held & !release,
            route: Bits::mux(grant, route, &Bits::mux(ack, &Bits::ZERO, &self.route)),
        }
    }

    pub fn probe(&self, probe: &mut impl LaneProbe<L>) {
        // `route` is the switch's `out_N_route`.
        let &Self { request, ack, held, route: _ } = self;
        let code = [request | held, ack | held];
        probe.signal("reservation_state", 2, Format::Named(ReservationState::NAMES), &code);
    }
}
