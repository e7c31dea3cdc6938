//! The modules of several buses, as lanes.

use std::num::NonZero;
use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Index, IndexMut, Not};

use bytemuck::cast;
use multiplus_rtl::{Lanes, bit, ones, set_bit};
use wide::i8x16;

use crate::MODULES;

/// A lane for each of the 16 module ids of a bus: `u16` is one bus, and [`Masks`] is 16.
pub trait Modules: Lanes {
    /// High in every lane of each bus that has a high lane.
    fn anywhere(self) -> Self;

    /// Each bus's two's complement.
    fn negated(self) -> Self;

    /// The lowest high lane of each bus.
    #[inline(always)]
    fn lowest(self) -> Self {
        self & self.negated()
    }

    /// The lanes above the only high one of each bus.
    #[inline(always)]
    fn above(self) -> Self {
        self ^ self.negated()
    }
}

impl Modules for u16 {
    #[inline(always)]
    fn anywhere(self) -> Self {
        Self::splat(self != 0)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self.wrapping_neg()
    }
}

/// A mask of 16 wires on each of 16 buses.
///
/// Its operators suit a few gates. Write more for one bus, over `u16`, in a loop over the buses, which the
/// compiler turns into vector instructions. Such a loop must have no `if`, and touch nothing but masks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub struct Masks([u16; Self::BUSES]);

impl Masks {
    /// The buses.
    pub const BUSES: usize = 16;
    /// The lanes: bus by bus, and within each, module by module.
    pub const LANES: usize = Self::BUSES * MODULES;

    /// The mask that `of` gives for each bus.
    #[inline(always)]
    pub fn from_fn(mut of: impl FnMut(usize) -> u16) -> Self {
        let mut masks = Self::LOW;
        for bus in 0..Self::BUSES {
            masks.0[bus] = of(bus);
        }
        masks
    }

    /// Drives one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, high: bool) {
        set_bit(&mut self[lane / MODULES % Self::BUSES], lane % MODULES, high);
    }

    /// The high lanes.
    #[inline(always)]
    pub fn ones(mut self) -> impl Iterator<Item = usize> {
        let mut buses = self.bus_bits();
        std::iter::from_fn(
            #[inline(always)]
            move || self.take_lowest(&mut buses),
        )
    }

    /// The same, which it lowers. Which they are follows no pattern, so only their end takes a branch.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = usize> {
        let mut buses = self.bus_bits();
        std::iter::from_fn(
            #[inline(always)]
            move || self.take_lowest(&mut buses),
        )
    }

    #[inline(always)]
    fn take_lowest(&mut self, buses: &mut u16) -> Option<usize> {
        let bus = NonZero::new(*buses)?.trailing_zeros() as usize;
        let mask = self[bus];
        self[bus] = mask & mask.wrapping_sub(1);
        *buses ^= u16::from(self[bus] == 0) << bus;
        Some(bus * MODULES + mask.trailing_zeros() as usize % MODULES)
    }

    /// A bit for each bus that has a high lane.
    #[inline(always)]
    pub fn bus_bits(&self) -> u16 {
        // Narrowing with saturation keeps zero apart from all else.
        !i8x16::from_i16x16_saturate(cast(self.0)).simd_eq(i8x16::splat(0)).to_bitmask() as u16
    }

    /// Those buses.
    #[inline(always)]
    pub fn buses(&self) -> impl Iterator<Item = usize> + use<> {
        ones(self.bus_bits())
    }
}

/// The mask of one bus.
impl Index<usize> for Masks {
    type Output = u16;

    #[inline(always)]
    fn index(&self, bus: usize) -> &u16 {
        &self.0[bus]
    }
}

impl IndexMut<usize> for Masks {
    #[inline(always)]
    fn index_mut(&mut self, bus: usize) -> &mut u16 {
        &mut self.0[bus]
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Masks {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(#[inline(always)] |bus| self.0[bus].$method(other.0[bus]))
            }
        }
    )*};
}
lanewise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl BitOrAssign for Masks {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Masks {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::HIGH
    }
}

impl Lanes for Masks {
    const LOW: Self = Self([0; _]);
    const HIGH: Self = Self([u16::MAX; _]);

    #[inline(always)]
    fn lane(&self, lane: usize) -> bool {
        bit(self[lane / MODULES % Self::BUSES], lane % MODULES)
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.bus_bits() != 0
    }
}

impl Modules for Masks {
    #[inline(always)]
    fn anywhere(self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |bus| self.0[bus].anywhere(),
        )
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |bus| self.0[bus].negated(),
        )
    }
}
