//! The ways in which a message can cross a network.

use std::fmt;

/// When a switch takes a message, and when it passes it on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Switching {
    /// Packets move on as soon as they can, and a blocked message holds the links that it lies on.
    #[default]
    Wormhole,
    /// A message leaves a switch only when all of it is there.
    StoreAndForward,
    /// A message leaves at once if the way is free. If not, it is stored whole.
    CutThrough,
    /// A request reserves the path and is acknowledged; the message is then stored and forwarded.
    Rendezvous,
    /// The path is reserved in the same way; the message then streams from end to end.
    Circuit,
}

impl Switching {
    /// Every strategy.
    pub fn all() -> &'static [Self] {
        &[Self::Wormhole, Self::StoreAndForward, Self::CutThrough, Self::Rendezvous, Self::Circuit]
    }

    /// Its name in scenarios and reports.
    pub fn name(self) -> &'static str {
        ["wormhole", "store-and-forward", "cut-through", "rendezvous", "circuit"][self as usize]
    }

    /// Whether a switch offers a message only when all of it is there.
    #[inline]
    pub fn stores(self) -> bool {
        matches!(self, Self::StoreAndForward | Self::Rendezvous)
    }

    /// Whether a FIFO takes a message only when it has room for the longest.
    #[inline]
    pub fn waits_for_room(self) -> bool {
        matches!(self, Self::StoreAndForward | Self::CutThrough)
    }

    /// Whether a message's whole path is reserved before its first packet moves.
    #[inline]
    pub fn reserves(self) -> bool {
        matches!(self, Self::Rendezvous | Self::Circuit)
    }

    /// The shallowest FIFO that serves messages of up to `longest` packets.
    pub fn depth_needed(self, longest: usize) -> usize {
        if self.stores() || self.waits_for_room() { longest.max(1) } else { 1 }
    }
}

impl fmt::Display for Switching {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
