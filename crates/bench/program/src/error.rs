//! How accesses and programs fail.

use std::fmt;

use multiplus_message::Address;

/// Why a program gives up, which fails the run. Any error converts into it, and so does text.
pub type Failure = Box<dyn std::error::Error>;

/// The hardware's error, with the address that the access or DMA was to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AccessError {
    /// Nothing answers to the address, or its owner refuses the access.
    Bus(Address),
    /// A message was damaged on its way. A write that ends so was not performed.
    Parity(Address),
    /// No reply came in time. A write may have been performed, or may be later, or never.
    Timeout(Address),
}

impl fmt::Display for AccessError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, address) = match self {
            Self::Bus(address) => ("bus error", address),
            Self::Parity(address) => ("parity error", address),
            Self::Timeout(address) => ("time-out", address),
        };
        write!(formatter, "{what} at offset {:#x} of node {}", address.offset(), address.node())
    }
}

impl std::error::Error for AccessError {}
