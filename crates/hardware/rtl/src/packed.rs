//! Between lanes of wires, and a number for each lane.

use crate::{Lanes, Wide};

/// Lanes that can be read and written 128 at a time.
pub trait Packed: Lanes {
    /// How many such chunks it has.
    const CHUNKS: usize;

    /// One of them, with its first lane lowest.
    fn chunk(&self, chunk: usize) -> u128;

    /// Replaces one.
    fn set_chunk(&mut self, chunk: usize, lanes: u128);
}

impl Packed for bool {
    const CHUNKS: usize = 1;

    fn chunk(&self, _: usize) -> u128 {
        (*self).into()
    }

    fn set_chunk(&mut self, _: usize, lanes: u128) {
        *self = lanes & 1 == 1;
    }
}

impl Packed for Wide {
    const CHUNKS: usize = Self::LANES / 128;

    #[inline(always)]
    fn chunk(&self, chunk: usize) -> u128 {
        wide::bytemuck::cast(self.0.as_chunks::<2>().0[chunk])
    }

    #[inline(always)]
    fn set_chunk(&mut self, chunk: usize, lanes: u128) {
        self.0.as_chunks_mut::<2>().0[chunk] = wide::bytemuck::cast(lanes);
    }
}

/// Transposes eight bit matrices of 16 by 16 that lie side by side, by swapping ever smaller blocks across the
/// diagonal. That turns 16 wires of 128 lanes into 128 numbers, and back.
#[inline(always)]
pub fn transposed(mut matrices: [u16; 128]) -> [u16; 128] {
    swap_blocks::<8>(&mut matrices);
    swap_blocks::<4>(&mut matrices);
    swap_blocks::<2>(&mut matrices);
    swap_blocks::<1>(&mut matrices);
    matrices
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(matrices: &mut [u16; 128]) {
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
