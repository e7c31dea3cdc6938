//! What a switch does to the route packet.

use multiplus_rtl::{Bits, Lanes};

/// Shifts a route packet right by one, and puts `input` in at the top of its `width` data bits.
///
/// The last of the `N` wires is parity. It is updated, never recomputed, so that an earlier
/// error stays visible.
#[inline(always)]
pub fn shift_route<L: Lanes, const N: usize>(route: &Bits<L, N>, input: L, width: usize) -> Bits<L, N> {
    Bits::from_fn(
        #[inline(always)]
        |wire| {
            if wire == N - 1 {
                route.0[wire] ^ route.0[0] ^ input
            } else if wire + 1 < width {
                route.0[wire + 1]
            } else {
                input & L::splat(wire + 1 == width)
            }
        },
    )
}
