//! Where the packets of a group of ports meet the fabric's planes of lanes.

use bytemuck::cast;

use crate::wires::{Wires, raw_bit};
use crate::{GROUP, PortValues};

/// Drives the data and parity wires of `row` with `packets`.
#[inline(always)]
pub(crate) fn drive<const N: usize>(packets: &PortValues, wires: &mut Wires, row: usize) {
    let planes: [[u64; 2]; 16] = cast(transposed(packets.0));
    for port in [0, 1] {
        wires.set_packet_rows::<N>(port, row, |wire| planes[raw_bit(wire, N)][port]);
    }
}

/// Reads the packets on the data and parity wires of `row`.
#[inline(always)]
pub(crate) fn sample<const N: usize>(packets: &mut PortValues, wires: &Wires, row: usize) {
    let mut planes = [[0; 2]; 16];
    let [low, high] = [wires.packet_rows::<N>(0, row), wires.packet_rows::<N>(1, row)];
    for wire in 0..N {
        planes[raw_bit(wire, N)] = [low[wire], high[wire]];
    }
    packets.0 = transposed(cast(planes));
}

/// Transposes each matrix, by swapping ever smaller blocks across the diagonal.
#[inline(always)]
fn transposed(mut matrices: [u16; GROUP]) -> [u16; GROUP] {
    swap_blocks::<8>(&mut matrices);
    swap_blocks::<4>(&mut matrices);
    swap_blocks::<2>(&mut matrices);
    swap_blocks::<1>(&mut matrices);
    matrices
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(matrices: &mut [u16; GROUP]) {
    let low_halves = u16::MAX / ((1 << SIZE) + 1);
    for rows in matrices.chunks_exact_mut(16 * SIZE) {
        let (upper, lower) = rows.split_at_mut(8 * SIZE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let moved = (*upper >> SIZE ^ *lower) & low_halves;
            *upper ^= moved << SIZE;
            *lower ^= moved;
        }
    }
}
