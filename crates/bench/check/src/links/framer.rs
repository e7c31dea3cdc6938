//! Where the messages on a link begin and end, and what becomes of a route packet.

use multiplus_message::LENGTHS;
use multiplus_rtl::{Bits, Lanes};

/// The lanes in which two vectors differ.
#[inline(always)]
pub(super) fn differs<L: Lanes, const N: usize>(one: &Bits<L, N>, other: &Bits<L, N>) -> L {
    let mut differs = L::LOW;
    for wire in 0..N {
        differs = differs | one.0[wire] ^ other.0[wire];
    }
    differs
}

/// A route packet of `width` bits as it must leave the switch that it enters by `input`.
#[inline(always)]
pub(super) fn routed<L: Lanes, const N: usize>(route: &Bits<L, N>, input: usize, width: usize) -> Bits<L, N> {
    let (mut routed, input, top) = (Bits::ZERO, L::splat(input == 1), width.clamp(8, N - 1) - 1);
    for wire in 0..N - 1 {
        routed.0[wire] = if wire < top { route.0[wire + 1] } else { input & L::splat(wire == top) };
    }
    routed.0[N - 1] = route.0[N - 1] ^ route.0[0] ^ input;
    routed
}

/// Counts a message's packets up, where the switch counts them down.
#[derive(Debug)]
pub(super) struct Framer<L> {
    /// The place in its message of the next packet, and that of the last.
    index: Bits<L, 8>,
    last: Bits<L, 8>,
    pub first_size: Bits<L, 8>,
}

impl<L: Lanes> Framer<L> {
    pub fn new() -> Self {
        Self { index: Bits::ZERO, last: Bits::splat(u64::from(LENGTHS[0] - 1)), first_size: Bits::ZERO }
    }

    #[inline(always)]
    pub fn at_route(&self) -> L {
        self.index.equals(0)
    }

    #[inline(always)]
    pub fn at_last(&self) -> L {
        !differs(&self.index, &self.last)
    }

    /// A clock edge. Returns the lanes in which the second size packet overturns what the first said.
    #[inline(always)]
    pub fn clock(&mut self, crosses: L, packet: &Bits<L, 8>) -> L {
        let (ends, votes, mut overturns) = (crosses & self.at_last(), crosses & self.index.equals(2), L::LOW);
        self.first_size.load(crosses & self.index.equals(1), packet);
        if votes.any() {
            let mut code = Bits::<L, 4>::ZERO;
            for bit in 0..4 {
                let (a, b, c, d) =
                    (self.first_size.0[bit], self.first_size.0[bit + 4], packet.0[bit], packet.0[bit + 4]);
                code.0[bit] = a & b & c | a & b & d | a & c & d | b & c & d;
                overturns = overturns | votes & (code.0[bit] ^ a & b);
            }
            self.last.load(votes, &last_places(&code));
        }
        let mut carry = crosses;
        for wire in &mut self.index.0 {
            (*wire, carry) = ((*wire ^ carry) & !ends, *wire & carry);
        }
        overturns
    }
}

/// The place of a message's last packet, by a tree of choices over its size code.
#[inline(always)]
#[allow(clippy::erasing_op, clippy::identity_op)]
fn last_places<L: Lanes>(&Bits([a, b, c, d]): &Bits<L, 4>) -> Bits<L, 8> {
    // Written out, so that the constants fold into a few gates.
    macro_rules! tree {
        ($wire:literal, $code:expr,) => { L::splat((LENGTHS[$code] - 1) >> $wire & 1 == 1) };
        ($wire:literal, $code:expr, $select:ident $($rest:ident)*) => {
            $select.mux(tree!($wire, 2 * $code + 1, $($rest)*), tree!($wire, 2 * $code, $($rest)*))
        };
        ($($wire:literal)+) => { Bits([$(tree!($wire, 0, d c b a)),+]) };
    }
    tree!(0 1 2 3 4 5 6 7)
}
