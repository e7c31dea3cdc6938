//! What a program does to its memory, and what the bus does for it.

use multiplus_message::MAX_BURST;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Fetch,
    Load,
    Store,
    /// A load and then a store.
    Modify,
    /// Dirty lines go back to memory, and stay.
    CopyBack,
    /// Lines are forgotten, even if they are dirty.
    Invalidate,
    /// Both of those.
    Flush,
}

/// A line of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub kind: Use,
    pub first: u64,
    /// Its last byte, so that the end of the address space can be named.
    pub last: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BusOp {
    Fetch,
    Read,
    Write,
}

impl BusOp {
    pub const ALL: [Self; 3] = [Self::Fetch, Self::Read, Self::Write];

    pub fn name(self) -> &'static str {
        ["fetch", "read", "write"][self as usize]
    }
}

/// An access that the bus has: a power of two of bytes, at a multiple of that. Its address is the program's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BusAccess {
    pub op: BusOp,
    pub address: u64,
    pub size: u8,
}

impl BusAccess {
    /// The fewest that cover just the bytes from `first` to `last`.
    pub fn covering(op: BusOp, first: u64, last: u64) -> impl Iterator<Item = Self> {
        let at = move |address: u64| {
            let fits = (last - address).saturating_add(1).min(MAX_BURST as u64).ilog2();
            Self { op, address, size: 1 << address.trailing_zeros().min(fits) }
        };
        std::iter::successors(Some(at(first)), move |before| {
            before.address.checked_add(before.size.into()).filter(|&next| next <= last).map(at)
        })
    }
}
