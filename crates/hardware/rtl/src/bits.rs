//! A vector of wires over lanes.

use crate::Lanes;

/// `N` wires, least significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits<L, const N: usize>(pub [L; N]);

impl<L: Lanes, const N: usize> Bits<L, N> {
    /// Zero in every lane.
    pub const ZERO: Self = Self([L::LOW; N]);

    /// The vector whose wire `i` is `wire(i)`.
    ///
    /// Mark `wire` `#[inline(always)]`: a closure that is left out of line loses its caller's
    /// instruction set, and is then many times slower.
    #[inline(always)]
    pub fn from_fn(mut wire: impl FnMut(usize) -> L) -> Self {
        let mut bits = Self::ZERO;
        for index in 0..N {
            bits.0[index] = wire(index);
        }
        bits
    }

    /// The same number in every lane.
    #[inline(always)]
    pub fn splat(value: u64) -> Self {
        Self::from_fn(
            #[inline(always)]
            |index| L::splat(value >> index & 1 == 1),
        )
    }

    /// The number in one lane.
    #[inline]
    pub fn lane(&self, lane: usize) -> u64 {
        let wires = self.0.iter().rev();
        wires.fold(0, |value, wire| value << 1 | u64::from(wire.lane(lane)))
    }

    /// `M` wires, from wire `first` upwards.
    #[inline(always)]
    pub fn slice<const M: usize>(&self, first: usize) -> Bits<L, M> {
        Bits::from_fn(
            #[inline(always)]
            |index| self.0[first + index],
        )
    }

    /// `when_high` in the lanes where `select` is high, `when_low` in the others.
    #[inline(always)]
    pub fn mux(select: L, when_high: &Self, when_low: &Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |index| select.mux(when_high.0[index], when_low.0[index]),
        )
    }

    /// Takes `value` in the lanes where `enable` is high.
    #[inline(always)]
    pub fn load(&mut self, enable: L, value: &Self) {
        for index in 0..N {
            self.0[index] = enable.mux(value.0[index], self.0[index]);
        }
    }

    /// High in the lanes that hold `value`.
    #[inline(always)]
    pub fn equals(&self, value: u64) -> L {
        let mut equal = L::HIGH;
        for index in 0..N {
            equal = equal & (self.0[index] ^ L::splat(value >> index & 1 == 0));
        }
        equal
    }

    /// High in the lanes that hold more than `value`.
    #[inline(always)]
    pub fn exceeds(&self, value: u64) -> L {
        let mut more = L::LOW;
        for index in 0..N {
            more = if value >> index & 1 == 1 { more & self.0[index] } else { more | self.0[index] };
        }
        more
    }

    /// The sum in each lane. It wraps round.
    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        let mut carry = L::LOW;
        Self::from_fn(
            #[inline(always)]
            |index| {
                let differs = self.0[index] ^ other.0[index];
                let sum = differs ^ carry;
                carry = differs.mux(carry, self.0[index]);
                sum
            },
        )
    }

    /// One less in the lanes where `enable` is high. Zero wraps round.
    #[inline(always)]
    pub fn decrement(&self, enable: L) -> Self {
        let mut borrow = enable;
        Self::from_fn(
            #[inline(always)]
            |index| {
                let difference = self.0[index] ^ borrow;
                borrow = borrow & !self.0[index];
                difference
            },
        )
    }
}

impl<L: Lanes> Bits<L, 4> {
    /// A ROM of sixteen bytes, addressed by `self`.
    #[inline(always)]
    pub fn look_up(&self, table: &[u8; 16]) -> Bits<L, 8> {
        let mut byte = Bits::<L, 8>::ZERO;
        // Written out so that a constant table folds into a few gates.
        macro_rules! entries {
            ($($address:literal)*) => {$(
                byte = Bits::from_fn(#[inline(always)] |index| {
                    let stored = L::splat(table[$address] >> index & 1 == 1);
                    byte.0[index] | stored & self.equals($address)
                });
            )*};
        }
        entries!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        byte
    }
}
