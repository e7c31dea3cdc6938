//! Moving packets into and out of lanes, 128 ports at a time.

use multiplus_message::Packet;

use crate::wires::{DATA, Wires};

/// The packets on both ports of one row: eight bit matrices of 16 by 16, side by side.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packets([[u16; 8]; 16]);

impl Packets {
    #[inline(always)]
    pub fn get(&self, port: usize, lane: usize) -> Packet {
        Packet::from_raw(self.0[lane % 16][(port * 4 + lane / 16) % 8])
    }

    #[inline(always)]
    pub fn set(&mut self, port: usize, lane: usize, packet: Packet) {
        self.0[lane % 16][(port * 4 + lane / 16) % 8] = packet.raw();
    }

    /// Drives the data and parity wires of `row`.
    #[inline(always)]
    pub fn drive(&self, wires: &mut Wires, row: usize) {
        let planes = transposed(self.0);
        for wire in 0..wires.packet_wires {
            for (port, quarters) in planes[wires.raw_bit(wire)].as_chunks::<4>().0.iter().enumerate() {
                let lanes = quarters.iter().rev().fold(0, |lanes, &quarter| lanes << 16 | u64::from(quarter));
                wires.set_row(DATA + wire, port, row, lanes);
            }
        }
    }

    /// The packets on the data and parity wires of `row`.
    #[inline(always)]
    pub fn sample(wires: &Wires, row: usize) -> Self {
        let mut planes = [[0; 8]; 16];
        for wire in 0..wires.packet_wires {
            let lanes = [wires.row(DATA + wire, 0, row), wires.row(DATA + wire, 1, row)];
            for (column, quarter) in planes[wires.raw_bit(wire)].iter_mut().enumerate() {
                *quarter = (lanes[column / 4] >> (column % 4 * 16)) as u16;
            }
        }
        Self(transposed(planes))
    }
}

/// Transposes each matrix, by swapping ever smaller blocks across the diagonal.
#[inline(always)]
fn transposed(mut matrices: [[u16; 8]; 16]) -> [[u16; 8]; 16] {
    swap_blocks::<8>(&mut matrices);
    swap_blocks::<4>(&mut matrices);
    swap_blocks::<2>(&mut matrices);
    swap_blocks::<1>(&mut matrices);
    matrices
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(matrices: &mut [[u16; 8]; 16]) {
    let low_halves = u16::MAX / ((1 << SIZE) + 1);
    for rows in matrices.chunks_exact_mut(2 * SIZE) {
        let (upper, lower) = rows.split_at_mut(SIZE);
        for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
            let moved = (*upper >> SIZE ^ *lower) & low_halves;
            *upper ^= moved << SIZE;
            *lower ^= moved;
        }
    }
}
