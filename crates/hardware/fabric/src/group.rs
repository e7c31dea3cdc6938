//! The sources or the sinks of a fabric, in groups of 128 that vector instructions handle at once.

use std::num::NonZero;

use bytemuck::{cast, cast_ref};
use multiplus_message::Packet;
use wide::u64x2;

#[cfg(target_endian = "big")]
compile_error!("the fabric's lanes are laid out for little-endian processors");

/// Ports in a group.
pub const GROUP: usize = 128;

/// One wire of each port of a group. The ports' order is the fabric's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PortBits(pub(crate) [u64; 2]);

impl PortBits {
    /// Whether any is high.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0[0] | self.0[1] != 0
    }

    /// Whether the wire of the port in `lane` is high.
    #[inline(always)]
    pub fn get(self, lane: usize) -> bool {
        self.0[lane / 64 % 2] >> (lane % 64) & 1 == 1
    }

    /// Drives the wire of the port in `lane`.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, high: bool) {
        let row = &mut self.0[lane / 64 % 2];
        *row = *row & !(1 << (lane % 64)) | u64::from(high) << (lane % 64);
    }

    /// These, but low where `others` are high.
    #[inline(always)]
    pub fn without(self, others: Self) -> Self {
        Self([self.0[0] & !others.0[0], self.0[1] & !others.0[1]])
    }

    /// The lanes that are high.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut rest: u128 = cast(self.0);
        std::iter::from_fn(move || {
            let lane = NonZero::new(rest)?.trailing_zeros();
            rest &= rest - 1;
            Some(lane as usize % GROUP)
        })
    }

    /// Each port's wire, as a value that is zero where it is low.
    #[inline(always)]
    pub fn spread(self) -> PortValues {
        let mut values = PortValues(cast([self.0; 16]));
        values.0.iter_mut().zip(OWN_BITS).for_each(|(value, own)| *value &= own);
        values
    }
}

impl std::ops::BitOr for PortBits {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

/// The bit of its quarter of a [`PortBits`] that belongs to each place of a [`PortValues`].
const OWN_BITS: [u16; GROUP] = {
    let mut bits = [0; GROUP];
    let mut place = 0;
    while place < GROUP {
        bits[place] = 1 << (place / 8);
        place += 1;
    }
    bits
};

/// 16 bits for each port of a group, as eight bit matrices of 16 by 16, side by side. A loop over
/// its places becomes vector instructions.
///
/// In such a loop, choose with masks of all ones, never with `if`: only AVX-512 can store 16 bits
/// conditionally. And a value that is replaced must feed nothing but its replacement, because for
/// AVX-512 Rust 1.95 may read the old value after the masked store.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct PortValues(pub [u16; GROUP]);

impl Default for PortValues {
    #[inline(always)]
    fn default() -> Self {
        Self([0; GROUP])
    }
}

impl PortValues {
    /// The value in `lane`.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> u16 {
        self.0[lane % 16 * 8 + lane / 16 % 8]
    }

    /// The value in `lane`, as a packet.
    #[inline(always)]
    pub fn packet(&self, lane: usize) -> Packet {
        Packet::from_raw(self.get(lane))
    }

    /// Replaces the value in `lane`.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: u16) {
        self.0[lane % 16 * 8 + lane / 16 % 8] = value;
    }

    /// The wires back from [`PortBits::spread`], once some of its values have been made zero.
    #[inline(always)]
    pub fn gather(&self) -> PortBits {
        let rows: &[[u64; 2]; 16] = cast_ref(&self.0);
        PortBits(rows.iter().fold(u64x2::default(), |bits, &row| bits | u64x2::from_array(row)).to_array())
    }
}

/// The sources beside one row of the first stage, and the sinks beside one of the last.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub offered: PortValues,
    pub arriving: PortValues,
    pub valid: PortBits,
    pub refusing: PortBits,
    /// Whether those have changes that are not yet on the wires.
    pub is_unsettled: bool,
    /// The sources' `ready` and the sinks' `valid` before the last edge.
    pub before: (PortBits, PortBits),
}

impl Group {
    /// With no source valid and every sink ready, none of which is on the wires yet.
    pub fn at_reset() -> Self {
        Self { is_unsettled: true, ..Self::default() }
    }
}
