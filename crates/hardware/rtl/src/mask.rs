//! Groups of like wires, kept as the bits of an integer.

/// Whether wire `index` of a group is high.
#[inline]
pub fn bit(mask: u16, index: usize) -> bool {
    mask >> index & 1 == 1
}

/// Drives wire `index` of a group.
#[inline]
pub fn set_bit(mask: &mut u16, index: usize, high: bool) {
    *mask = *mask & !(1 << index) | u16::from(high) << index;
}

/// The positions of the high wires, lowest first.
#[inline]
pub fn ones(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut rest: u64 = mask.into();
    std::iter::from_fn(move || {
        (rest != 0).then(|| {
            let index = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            index
        })
    })
}
