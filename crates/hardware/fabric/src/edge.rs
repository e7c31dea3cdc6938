//! Where the packets of a group of ports meet the fabric's planes of lanes.

use bytemuck::cast;
use multiplus_rtl::transposed;

use crate::PortValues;
use crate::wires::{Wires, raw_bit};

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
