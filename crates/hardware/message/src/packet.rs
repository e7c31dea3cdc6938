//! The unit that crosses a link in one cycle.

use std::fmt::Display;

use multiplus_rtl::{Probe, Wire};

/// Data bits and their odd parity.
///
/// The machine's packets have 8 data bits. Fabrics of more than 256 ports widen them to as
/// many as 15.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packet(u16);

impl Packet {
    const PARITY: u16 = 1 << 15;

    /// A packet with the right parity for the low 15 bits of `data`.
    #[inline]
    pub fn new(data: impl Into<u16>) -> Self {
        let data = data.into() & !Self::PARITY;
        Self(data | u16::from(!has_odd_ones(data)) << 15)
    }

    /// The packet whose data are bits 14:0 of `raw`, and whose parity is bit 15.
    #[inline]
    pub fn from_raw(raw: u16) -> Self {
        Self(raw)
    }

    /// Data in bits 14:0, parity in bit 15.
    #[inline]
    pub fn raw(self) -> u16 {
        self.0
    }

    /// The packet on a link of `width` data wires, with the parity wire above them.
    #[inline]
    pub fn from_wires(wires: u16, width: u32) -> Self {
        Self(wires & ((1 << width) - 1) | (wires >> width) << 15)
    }

    /// The wires of a link of `width` data bits, with parity above them.
    #[inline]
    pub fn wires(self, width: u32) -> u16 {
        self.data() | (self.0 >> 15) << width
    }

    /// The data bits.
    #[inline]
    pub fn data(self) -> u16 {
        self.0 & !Self::PARITY
    }

    /// The low 8 data bits.
    #[inline]
    pub fn byte(self) -> u8 {
        self.0 as u8
    }

    /// Whether the parity is right.
    #[inline]
    pub fn is_intact(self) -> bool {
        has_odd_ones(self.0)
    }

    /// The packet with the wires inverted that are high in `flips`.
    #[inline]
    pub fn flipped(self, flips: Packet) -> Self {
        Self(self.0 ^ flips.0)
    }
}

/// The machine's nine wires, with parity at the top.
impl Wire for Packet {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.hex(name, 9, self.wires(8));
    }
}

#[inline(always)]
fn has_odd_ones(bits: u16) -> bool {
    // Of a byte, every x86 processor has the parity in a flag.
    ((bits ^ bits >> 8) as u8).count_ones() % 2 == 1
}
