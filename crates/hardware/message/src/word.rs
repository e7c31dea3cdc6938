//! The 64-bit word of a bus's address phase, which is also a transaction's preamble.

use std::fmt::Display;
use std::ops::Range;

use multiplus_rtl::{Probe, Wire};

use crate::Address;

/// The longest access, in bytes.
pub const MAX_BURST: usize = 128;

/// RAM for the data of one access, in address order from index 0.
pub type Burst = [u8; MAX_BURST];

/// Address 35:0, type 39:36, log2 of the size 42:40, control space 58, module 63:60.
///
/// Other bits are carried untouched. Bit 36 alone tells a read from a write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(pub u64);

impl Word {
    const READ: u64 = 1 << 36;
    const CONTROL: u64 = 1 << 58;

    /// A write of `bytes` by module 0.
    ///
    /// # Panics
    /// Unless `bytes` is a power of two up to 128.
    #[inline]
    pub fn write(address: Address, bytes: usize) -> Self {
        assert!(bytes.is_power_of_two() && bytes <= MAX_BURST, "no access has {bytes} bytes");
        Self(address.bits() | u64::from(bytes.ilog2()) << 40)
    }

    /// A read of `bytes` by module 0. It panics as [`Word::write`] does.
    #[inline]
    pub fn read(address: Address, bytes: usize) -> Self {
        Self(Self::write(address, bytes).0 | Self::READ)
    }

    /// The same access, to control space.
    #[inline]
    pub fn in_control_space(self) -> Self {
        Self(self.0 | Self::CONTROL)
    }

    /// The same access, made by `module`.
    #[inline]
    pub fn by(self, module: usize) -> Self {
        Self(self.0 & (u64::MAX >> 4) | (module as u64) << 60)
    }

    /// The first byte. Address bits below the size are ignored, as accesses are aligned.
    #[inline]
    pub fn address(self) -> Address {
        Address::from_bits(self.0).aligned(self.bytes())
    }

    /// Whether data go to the master.
    #[inline]
    pub fn is_read(self) -> bool {
        self.0 & Self::READ != 0
    }

    /// Whether it addresses control space rather than memory.
    #[inline]
    pub fn is_control(self) -> bool {
        self.0 & Self::CONTROL != 0
    }

    /// The master's module id.
    #[inline]
    pub fn module(self) -> usize {
        (self.0 >> 60) as usize
    }

    /// The size of the access.
    #[inline]
    pub fn bytes(self) -> usize {
        1 << (self.0 >> 40 & 7)
    }

    /// How many transfers, or *beats*, its data phase has.
    #[inline]
    pub fn beats(self) -> u8 {
        self.bytes().div_ceil(8) as u8
    }

    /// Whether `beat` ends the data phase.
    #[inline]
    pub fn is_last(self, beat: u8) -> bool {
        beat + 1 == self.beats()
    }

    /// The bytes of the access that `beat` carries.
    #[inline]
    pub fn span(self, beat: u8) -> Range<usize> {
        let first = 8 * usize::from(beat);
        first..first + self.bytes().min(8)
    }

    /// The data lines that the access uses. The bus is big-endian: a byte whose address is a
    /// multiple of 8 travels on lines 63:56.
    #[inline]
    pub fn lanes(self) -> u64 {
        u64::MAX << (64 - 8 * self.bytes().min(8)) >> self.lane_shift()
    }

    /// The data lines during `beat`, for an access whose bytes are `burst`.
    #[inline]
    pub fn load(self, burst: &[u8], beat: u8) -> u64 {
        let bytes = &burst[self.span(beat)];
        match bytes.try_into() {
            Ok(whole) => u64::from_be_bytes(whole),
            Err(_) => {
                bytes.iter().fold(0, |lines, &byte| lines << 8 | u64::from(byte))
                    << self.lanes().trailing_zeros()
            }
        }
    }

    /// Stores the data `lines` of `beat` among the access's bytes.
    #[inline]
    pub fn store(self, burst: &mut [u8], beat: u8, lines: u64) {
        let (stored, bytes) = (&mut burst[self.span(beat)], (lines << self.lane_shift()).to_be_bytes());
        match <&mut [u8; 8]>::try_from(&mut *stored) {
            Ok(whole) => *whole = bytes,
            Err(_) => stored.copy_from_slice(&bytes[..stored.len()]),
        }
    }

    #[inline]
    fn lane_shift(self) -> u32 {
        8 * (self.address().offset() % 8)
    }
}

impl Wire for Word {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.hex(name, 64, self.0);
    }
}
