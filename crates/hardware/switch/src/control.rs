//! The state machine of one output: who owns it, and where the message ends.

use multiplus_message::{LENGTHS, vote};
use multiplus_rtl::{Bits, Format, LaneProbe, Lanes, Named, named};

named! {
    /// The packet that an output takes next.
    pub enum OutputState {
        /// None: it has no owner.
        Idle = "IDLE",
        /// The route packet.
        Route = "ROUTE",
        /// The first size packet.
        FirstSize = "SIZE_1",
        /// The second size packet.
        SecondSize = "SIZE_2",
        /// The tag, or a packet after it.
        Body = "BODY",
    }
}

/// The packets that follow the second size packet, by size code.
pub const AFTER_SIZE: [u8; 16] = {
    let mut table = LENGTHS;
    let mut code = 0;
    while code < table.len() {
        table[code] -= 3;
        code += 1;
    }
    table
};

/// The cell that gives an output to each input in turn, for a message at a time.
///
/// The state is one-hot, with all four flip-flops low in [`OutputState::Idle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Control<L> {
    route: L,
    first_size: L,
    second_size: L,
    body: L,
    owner: L,
    prefer: L,
    /// The first size packet, kept for the vote.
    size_copy: Bits<L, 8>,
    remaining: Bits<L, 8>,
}

impl<L: Lanes> Control<L> {
    /// With no owner, and a preference for input 0.
    pub const RESET: Self = Self {
        route: L::LOW,
        first_size: L::LOW,
        second_size: L::LOW,
        body: L::LOW,
        owner: L::LOW,
        prefer: L::LOW,
        size_copy: Bits::ZERO,
        remaining: Bits::ZERO,
    };

    /// Whether it has an owner.
    #[inline(always)]
    pub fn owned(&self) -> L {
        self.route | self.first_size | self.second_size | self.body
    }

    /// The input that owns the output, or last did.
    #[inline(always)]
    pub fn owner(&self) -> L {
        self.owner
    }

    /// Whether that is `input`.
    #[inline(always)]
    pub fn owned_by(&self, input: usize) -> L {
        self.owned() & (self.owner ^ L::splat(input == 0))
    }

    /// Whether the packet that it takes next begins the message.
    #[inline(always)]
    pub fn at_route(&self) -> L {
        self.route
    }

    /// Whether the packet that it takes next ends the message.
    #[inline(always)]
    pub(crate) fn at_last(&self) -> L {
        self.body & self.remaining.equals(1)
    }

    /// Whether it gets an owner at the next edge, if these inputs ask.
    #[inline(always)]
    pub fn grants(&self, asks: [L; 2]) -> L {
        !self.owned() & (asks[0] | asks[1])
    }

    /// A clock edge. `crosses` is high when the owner's `packet` passes.
    ///
    /// The registers are written in place, each after its last reader, because all their new values
    /// at once are more than a processor's registers hold.
    #[inline(always)]
    pub fn clock(&mut self, asks: [L; 2], crosses: L, packet: &Bits<L, 8>) {
        let Self { route, first_size, second_size, body, owner, prefer, .. } = *self;
        let (grant, winner) = (self.grants(asks), asks[1] & (!asks[0] | prefer));
        self.owner = grant.mux(winner, owner);
        self.prefer = grant.mux(!winner, prefer);
        self.body = crosses.mux(second_size | body & !self.at_last(), body);
        self.second_size = crosses.mux(first_size, second_size);
        self.first_size = crosses.mux(route, first_size);
        self.route = grant | route & !crosses;
        self.remaining = self.remaining.decrement(crosses & body);
        // The vote and its table are many gates, which a quiet network seldom needs.
        if (crosses & second_size).any() {
            self.remaining.load(crosses & second_size, &vote(&self.size_copy, packet).look_up(&AFTER_SIZE));
        }
        if (crosses & first_size).any() {
            self.size_copy.load(crosses & first_size, packet);
        }
    }

    /// Gives a waveform its registers.
    pub fn probe(&self, probe: &mut impl LaneProbe<L>) {
        let &Self { route, first_size, second_size, body, owner, prefer, ref size_copy, ref remaining } =
            self;
        let code = [route | second_size, first_size | second_size, body];
        probe.signal("state", 3, Format::Named(OutputState::NAMES), &code);
        probe.details(|probe| {
            probe.bit("owner", owner);
            probe.bit("prefer", prefer);
            probe.signal("size_copy", 8, Format::Hex, &size_copy.0);
            probe.signal("remaining", 8, Format::Decimal, &remaining.0);
        });
    }
}
