//! Patterns that give each source one destination of its own.

use super::random::Random;
use crate::description::PatternName as Name;

/// The stream that shuffles a random permutation. No source has this number.
const SHUFFLING: usize = usize::MAX;

/// Whether a pattern works on the bits of a label, and so needs a power of two of places.
pub(super) fn is_bitwise(name: Name) -> bool {
    matches!(name, Name::BitReverse | Name::BitComplement | Name::Shuffle | Name::Transpose)
}

/// The destination of each of `count` sources.
pub(super) fn table(name: Name, count: usize, seed: u64) -> Vec<usize> {
    let bits = count.ilog2();
    let rotated = |source: usize, by: u32| (source << by | source >> (bits - by)) & (count - 1);
    let destination = |source: usize| match name {
        Name::BitReverse => (0..bits).fold(0, |reversed, bit| reversed << 1 | source >> bit & 1),
        Name::BitComplement => count - 1 - source,
        Name::Shuffle => rotated(source, bits.min(1)),
        Name::Transpose => rotated(source, bits / 2),
        Name::Neighbour | Name::Neighbor => (source + 1) % count,
        Name::Tornado => (source + count.div_ceil(2) - 1) % count,
        _ => source,
    };
    let mut table: Vec<usize> = (0..count).map(destination).collect();
    if name == Name::Permutation {
        let mut random = Random::new(seed, SHUFFLING);
        (1..count).rev().for_each(|last| table.swap(last, random.below(last + 1)));
    }
    table
}
