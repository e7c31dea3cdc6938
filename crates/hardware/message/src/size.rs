//! The 4-bit size of a message, and the vote on its four copies.

use std::fmt::Display;
use std::ops::{BitAnd, BitOr};

use multiplus_rtl::{Bits, Lanes, Probe, Wire};

/// The length in packets of each size code.
pub const LENGTHS: [u8; 16] = [4, 5, 6, 8, 12, 13, 14, 16, 20, 28, 36, 44, 68, 76, 132, 140];
/// The packets of the longest message that there is.
pub const LONGEST_MESSAGE: usize = LENGTHS[LENGTHS.len() - 1] as usize;

/// Votes on the two size packets. A bit is 1 where at least three of its four copies are.
#[inline(always)]
pub fn vote<L: Lanes>(first: &Bits<L, 8>, second: &Bits<L, 8>) -> Bits<L, 4> {
    Bits::from_fn(
        #[inline(always)]
        |bit| three_of_four([first.0[bit], first.0[bit + 4], second.0[bit], second.0[bit + 4]]),
    )
}

#[inline(always)]
fn three_of_four<T: Copy + BitAnd<Output = T> + BitOr<Output = T>>([a, b, c, d]: [T; 4]) -> T {
    a & b & (c | d) | c & d & (a | b)
}

/// An index into [`LENGTHS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SizeCode(u8);

impl SizeCode {
    /// The code of a message of `packets`, if one can be that long.
    #[inline]
    pub fn of(packets: usize) -> Option<Self> {
        const CODES: [Option<SizeCode>; 256] = {
            let (mut codes, mut code) = ([None; 256], 0);
            while code < LENGTHS.len() {
                codes[LENGTHS[code] as usize] = Some(SizeCode(code as u8));
                code += 1;
            }
            codes
        };
        *CODES.get(packets)?
    }

    /// The outcome of [`vote`] on the data of two size packets.
    #[inline]
    pub fn vote(first: u8, second: u8) -> Self {
        Self(three_of_four([first, first >> 4, second, second >> 4]) & 0xf)
    }

    /// The 4-bit code.
    #[inline]
    pub fn code(self) -> u8 {
        self.0
    }

    /// The message's length, header included.
    #[inline]
    pub fn packets(self) -> usize {
        LENGTHS[usize::from(self.0 & 0xf)].into()
    }

    /// The data of a size packet: the code, twice.
    #[inline]
    pub fn byte(self) -> u8 {
        self.0 * 0x11
    }
}

impl Wire for SizeCode {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.count(name, 4, self.0);
    }
}
