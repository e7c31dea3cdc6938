//! A level for each synchroniser of 16 buses.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use multiplus_rtl::Lanes;

use crate::{MODULES, Masks};

macro_rules! levels {
    ($($line:ident),*) => {
        /// The control lines that reach each receiver.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) struct Levels {
            $(pub $line: Masks,)*
        }

        impl Levels {
            pub const NAMES: [&str; 7] = [$(stringify!($line)),*];

            #[inline(always)]
            const fn all(lanes: Masks) -> Self {
                Self { $($line: lanes),* }
            }

            #[inline(always)]
            fn zip(self, other: Self, combine: impl Fn(Masks, Masks) -> Masks) -> Self {
                Self { $($line: combine(self.$line, other.$line)),* }
            }

            /// The lanes in which any line is high.
            #[inline(always)]
            pub fn merged(self) -> Masks {
                Masks::LOW $(| self.$line)*
            }

            /// Those of one bus: 16 bits for each of the [`NAMES`](Self::NAMES) in turn.
            pub fn bus(&self, bus: usize) -> u128 {
                [$(&self.$line),*].iter().rev().fold(0, |bits, line| bits << MODULES | u128::from(line[bus]))
            }

            pub fn set_bus(&mut self, bus: usize, bits: u128) {
                for (place, line) in [$(&mut self.$line),*].into_iter().enumerate() {
                    line[bus] = (bits >> (MODULES * place)) as u16;
                }
            }
        }
    };
}
levels!(request, grant, ack, done, done_ack, address_strobe, data_strobe);

macro_rules! linewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Levels {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, Masks::$method)
            }
        }
    )*};
}
linewise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Levels {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::HIGH
    }
}

impl Lanes for Levels {
    const LOW: Self = Self::all(Masks::LOW);
    const HIGH: Self = Self::all(Masks::HIGH);

    fn lane(&self, lane: usize) -> bool {
        self.bus(lane / 128).lane(lane % 128)
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.merged().any()
    }
}
