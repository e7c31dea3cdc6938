//! The sources or the sinks of a fabric, in groups of 128 that vector instructions handle at once.

use multiplus_message::Packet;
use multiplus_rtl::ones;
use wide::bytemuck::cast;
use wide::u16x8;

use crate::wires::{DATA, Wires};

#[cfg(target_endian = "big")]
compile_error!("the fabric's lanes are laid out for little-endian processors");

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

    /// The lanes that are high.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut rest: u128 = cast(self.0);
        std::iter::from_fn(move || {
            let lane = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(lane)
        })
    }

    /// Each vector of a [`PortValues`] that has a high lane, with all ones in those lanes.
    #[inline(always)]
    pub fn vectors(self) -> impl Iterator<Item = (usize, u16x8)> {
        let folded = self.0[0] | self.0[1];
        let folded = folded | folded >> 32;
        let columns: u16x8 = cast(self.0);
        ones((folded | folded >> 16) as u16).map(move |vector| {
            let bit = u16x8::splat(1 << vector);
            (vector % 16, (columns & bit).simd_eq(bit))
        })
    }
}

/// Gathers the outcomes of vector comparisons into [`PortBits`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PortMatches(u16x8);

impl PortMatches {
    /// Adds the lanes of one vector in which `matches` is all ones.
    #[inline(always)]
    pub fn add(&mut self, vector: usize, matches: u16x8) {
        self.0 |= matches & u16x8::splat(1 << vector);
    }

    /// The lanes that have been added.
    #[inline(always)]
    pub fn bits(self) -> PortBits {
        PortBits(cast(self.0))
    }
}

/// 16 bits for each port of a group, as eight bit matrices of 16 by 16, side by side.
#[derive(Clone, Copy, Debug, Default)]
pub struct PortValues(pub [u16x8; 16]);

impl PortValues {
    /// The value in `lane`.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> u16 {
        self.0[lane % 16].as_array()[lane / 16 % 8]
    }

    /// The value in `lane`, as a packet.
    #[inline(always)]
    pub fn packet(&self, lane: usize) -> Packet {
        Packet::from_raw(self.get(lane))
    }

    /// Replaces the value in `lane`.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: u16) {
        self.0[lane % 16].as_mut_array()[lane / 16 % 8] = value;
    }

    /// The bit of [`Packet::raw`] that is parity, set where the rest of `raw` has even parity.
    #[inline(always)]
    pub fn parity(raw: u16x8) -> u16x8 {
        let folded = raw ^ raw << 8_u32;
        let folded = folded ^ folded << 4_u32;
        let folded = folded ^ folded << 2_u32;
        !(folded ^ folded << 1_u32) & u16x8::splat(1 << 15)
    }

    /// Drives the data and parity wires of `row` with these packets.
    #[inline(always)]
    pub(crate) fn drive(&self, wires: &mut Wires, row: usize) {
        let planes = transposed(self.0);
        for wire in 0..wires.packet_wires {
            wires.set_ports(DATA + wire, row, PortBits(cast(planes[wires.raw_bit(wire) % 16])));
        }
    }

    /// The packets on the data and parity wires of `row`.
    #[inline(always)]
    pub(crate) fn sample(wires: &Wires, row: usize) -> Self {
        let mut planes = [u16x8::default(); 16];
        for wire in 0..wires.packet_wires {
            planes[wires.raw_bit(wire) % 16] = cast(wires.ports(DATA + wire, row).0);
        }
        Self(transposed(planes))
    }
}

/// Transposes each matrix, by swapping ever smaller blocks across the diagonal.
#[inline(always)]
fn transposed(mut matrices: [u16x8; 16]) -> [u16x8; 16] {
    swap_blocks::<8>(&mut matrices);
    swap_blocks::<4>(&mut matrices);
    swap_blocks::<2>(&mut matrices);
    swap_blocks::<1>(&mut matrices);
    matrices
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(matrices: &mut [u16x8; 16]) {
    let low_halves = u16x8::splat(u16::MAX / ((1 << SIZE) + 1));
    for pair in 0..8 {
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        let moved = (matrices[upper] >> SIZE as u32 ^ matrices[upper + SIZE]) & low_halves;
        matrices[upper] ^= moved << SIZE as u32;
        matrices[upper + SIZE] ^= moved;
    }
}
