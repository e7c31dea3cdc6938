//! Patterns that give each source one destination of its own.

use super::random::Random;

/// The stream that shuffles a random permutation. No source has this number.
const SHUFFLING: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Permutation {
    BitReverse,
    BitComplement,
    Shuffle,
    Transpose,
    Neighbour,
    Tornado,
    Random,
}

impl Permutation {
    /// Whether it works on the bits of a label, and so needs a power of two of places.
    pub fn is_bitwise(self) -> bool {
        !matches!(self, Self::Neighbour | Self::Tornado | Self::Random)
    }

    /// The destination of each of `count` sources.
    pub fn table(self, count: usize, seed: u64) -> Vec<usize> {
        let bits = count.ilog2();
        let rotated = |source: usize, by: u32| (source << by | source >> (bits - by)) & (count - 1);
        let destination = |source: usize| match self {
            Self::BitReverse => (0..bits).fold(0, |reversed, bit| reversed << 1 | source >> bit & 1),
            Self::BitComplement => count - 1 - source,
            Self::Shuffle => rotated(source, bits.min(1)),
            Self::Transpose => rotated(source, bits / 2),
            Self::Neighbour => (source + 1) % count,
            Self::Tornado => (source + count.div_ceil(2) - 1) % count,
            Self::Random => source,
        };
        let mut table: Vec<usize> = (0..count).map(destination).collect();
        if self == Self::Random {
            let mut random = Random::new(seed, SHUFFLING);
            (1..count).rev().for_each(|last| table.swap(last, random.below(last + 1)));
        }
        table
    }
}
