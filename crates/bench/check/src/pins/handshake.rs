//! One link: its rule, and where its messages begin and end.

use std::fmt::{self, Display};

use multiplus_message::{Packet, SizeCode};

use crate::Violation;

/// Follows the rule that a sender holds `valid` and `data` until the packet is taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hold(Option<Packet>);

impl Hold {
    /// Takes one cycle's wires. Returns the packet that was withdrawn or changed, if one was.
    pub fn broken(&mut self, offered: Option<Packet>, ready: bool) -> Option<Packet> {
        std::mem::replace(&mut self.0, offered.filter(|_| !ready)).filter(|&held| offered != Some(held))
    }
}

/// Notes on a `violation` how the `link` has dropped or changed the packet that it `held`.
pub(super) fn unheld(
    violation: Box<Violation>,
    link: impl Display,
    held: u16,
    offered: Option<u16>,
) -> Box<Violation> {
    match offered {
        Some(new) => violation.on_pin(format_args!("{link}_data"), Wired(held), Wired(new)),
        None => violation.on_pin(format_args!("{link}_valid"), 1, 0),
    }
}

/// A packet's wires, as reports show them.
pub(super) struct Wired(pub u16);

impl Display for Wired {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#05x}", self.0)
    }
}

/// The place in its message of a link's next packet.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Framer {
    index: usize,
    size_copy: u8,
    /// The length that was voted, once both size packets have crossed.
    length: usize,
}

impl Framer {
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn is_last(&self) -> bool {
        self.index > 2 && self.index + 1 == self.length
    }

    /// Passes a packet that crosses.
    pub fn pass(&mut self, packet: Packet) {
        match self.index {
            1 => self.size_copy = packet.byte(),
            2 => self.length = SizeCode::vote(self.size_copy, packet.byte()).packets(),
            _ => {}
        }
        self.index = if self.is_last() { 0 } else { self.index + 1 };
    }
}
