//! One wire of many identical circuits.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use wide::bytemuck::cast;
use wide::u64x2;

/// The same wire in several copies of a circuit, one copy to a lane.
///
/// Logic written over `Lanes` is one circuit with `bool`, and 512 at once with [`Wide`].
pub trait Lanes:
    Copy + Debug + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Low in every lane.
    const LOW: Self;
    /// High in every lane.
    const HIGH: Self;

    /// The level in one lane.
    fn lane(&self, lane: usize) -> bool;

    /// Whether any lane is high.
    fn any(self) -> bool;

    /// The same level in every lane.
    #[inline(always)]
    fn splat(high: bool) -> Self {
        if high { Self::HIGH } else { Self::LOW }
    }

    /// `when_high` in the lanes where `self` is high, `when_low` in the others.
    #[inline(always)]
    fn mux(self, when_high: Self, when_low: Self) -> Self {
        self & when_high | !self & when_low
    }
}

impl Lanes for bool {
    const LOW: Self = false;
    const HIGH: Self = true;

    #[inline(always)]
    fn lane(&self, _lane: usize) -> bool {
        *self
    }

    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

macro_rules! integer_lanes {
    ($($integer:ty),*) => {$(
        impl Lanes for $integer {
            const LOW: Self = 0;
            const HIGH: Self = Self::MAX;

            #[inline(always)]
            fn lane(&self, lane: usize) -> bool {
                self >> lane & 1 == 1
            }

            #[inline(always)]
            fn any(self) -> bool {
                self != 0
            }

            /// An `if` could become a conditional store, which keeps a loop from being vectorised.
            #[inline(always)]
            fn splat(high: bool) -> Self {
                Self::from(high).wrapping_neg()
            }
        }
    )*};
}
integer_lanes!(u16, u128);

/// 512 lanes, as eight rows of 64. Its operators use the vectors that every processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Wide(pub [u64; Wide::ROWS]);

impl Wide {
    /// Rows in a word.
    pub const ROWS: usize = 8;
    /// Lanes in a word.
    pub const LANES: usize = 64 * Self::ROWS;

    /// Combines two words row by row.
    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for row in 0..Self::ROWS {
            self.0[row] = combine(self.0[row], other.0[row]);
        }
        self
    }
}

macro_rules! rowwise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (a, b): ([u64x2; 4], [u64x2; 4]) = (cast(self.0), cast(other.0));
                Self(cast([a[0].$method(b[0]), a[1].$method(b[1]), a[2].$method(b[2]), a[3].$method(b[3])]))
            }
        }
    )*};
}
rowwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Wide {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::HIGH
    }
}

impl Lanes for Wide {
    const LOW: Self = Self([0; Self::ROWS]);
    const HIGH: Self = Self([u64::MAX; Self::ROWS]);

    #[inline(always)]
    fn lane(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0.iter().fold(0, |any, row| any | row) != 0
    }
}
