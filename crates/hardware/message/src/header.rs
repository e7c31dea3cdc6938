//! The four packets that begin every message.

use multiplus_rtl::{named, wires};

use crate::{Packet, SizeCode};

/// Packets in a header.
pub const HEADER_PACKETS: usize = 4;
/// Packets in a transaction's preamble, which is the bus's address word.
pub const PREAMBLE_PACKETS: usize = 8;

named! {
    /// The type of a message.
    pub enum Kind {
        /// Error reply: the transaction arrived damaged.
        Damaged = "DAMAGED",
        /// A read or fetch.
        Read = "READ",
        /// A write.
        Write = "WRITE",
        /// A block of a DMA transfer.
        Dma = "DMA",
        /// Error reply: the destination's bus refused the access.
        Refused = "REFUSED",
        /// The data that were read.
        ReadReply = "READ_REPLY",
        /// A write was performed.
        WriteReply = "WRITE_REPLY",
        /// A DMA block was written.
        DmaReply = "DMA_REPLY",
    }
}

impl Kind {
    /// Whether it asks for an access, rather than answers one.
    #[inline]
    pub fn is_transaction(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Dma)
    }

    /// The reply to a transaction that succeeded.
    #[inline]
    pub fn reply(self) -> Self {
        Self::ALL[self as usize | 4]
    }

    /// The length of this kind of message, for an access of `bytes`.
    #[inline]
    pub fn packets(self, bytes: usize) -> usize {
        HEADER_PACKETS
            + match self {
                Self::Read => PREAMBLE_PACKETS,
                Self::Write | Self::Dma => PREAMBLE_PACKETS + bytes,
                Self::ReadReply => bytes,
                Self::Damaged | Self::Refused | Self::WriteReply | Self::DmaReply => 0,
            }
    }

    /// The size code of this kind of message.
    ///
    /// # Panics
    /// If it carries data, and `bytes` is not a size that the bus has.
    #[inline]
    pub fn size(self, bytes: usize) -> SizeCode {
        SizeCode::of(self.packets(bytes)).expect("every bus size has a size code")
    }
}

wires! {
    /// The last packet of a header.
    pub struct Tag {
        /// Bits 7:5.
        pub kind: Kind,
        /// Bit 4. It flips at each time-out of the module, and a reply echoes it.
        pub epoch: bool,
        /// Bits 3:0: the module that began the transaction.
        pub module: u8 => count(4),
    }
}

impl Tag {
    /// Splits a tag packet's data.
    #[inline]
    pub fn from_byte(byte: u8) -> Self {
        Self { kind: Kind::ALL[usize::from(byte >> 5)], epoch: byte & 0x10 != 0, module: byte & 0xf }
    }

    /// The data of the tag packet.
    #[inline]
    pub fn byte(self) -> u8 {
        (self.kind as u8) << 5 | u8::from(self.epoch) << 4 | self.module
    }
}

wires! {
    /// The fields of a header, as a network interface holds them in its registers.
    pub struct Header {
        /// The other end: the destination when sending, the source once received.
        pub peer: u8 => count(8),
        /// The message's length.
        pub size: SizeCode,
        /// Its type and origin.
        pub tag: Tag as "",
    }
}

impl Header {
    /// The packets that a sender puts on its link.
    #[inline]
    pub fn packets(self) -> [Packet; HEADER_PACKETS] {
        [self.peer, self.size.byte(), self.size.byte(), self.tag.byte()].map(Packet::new)
    }
}
