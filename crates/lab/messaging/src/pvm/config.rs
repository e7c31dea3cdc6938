//! The three designs, and the library's parameters.

use multiplus_rtl::Cycle;

/// How messages are kept and sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Design {
    /// PM-PVM1: a list of fragments, shared by its receivers, with a reference count.
    Fragments,
    /// PM-PVM2: one buffer that grows by multiples of 256 bytes, copied at each send.
    Copied,
    /// PM-PVM3: one such buffer, shared by its receivers, with a reference count.
    Shared,
}

impl Design {
    /// All of them, in the paper's order.
    pub fn all() -> &'static [Self] {
        &[Self::Fragments, Self::Copied, Self::Shared]
    }

    /// Its number in the paper.
    pub fn number(self) -> usize {
        self as usize + 1
    }
}

/// The library's parameters, which must be the same on every node. A [`Design`] converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// How messages are kept and sent.
    pub design: Design,
    /// What each call of the allocator costs: 50 by default.
    pub allocation_cycles: Cycle,
}

impl From<Design> for Config {
    fn from(design: Design) -> Self {
        Self { design, allocation_cycles: 50 }
    }
}
