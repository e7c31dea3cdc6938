//! What dispatchers put in each other's queues.

use super::buffers::SEGMENT;
use super::mailbox::{Mailbox, Priority};
use crate::access::{decode, encode};

pub(super) const EVENT_BYTES: usize = 64;
const HEADER: usize = 16;
/// The bytes of a small message that an event has room for.
pub(super) const INLINE: u32 = (EVENT_BYTES - HEADER) as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A segment of a small message, which follows the header.
    Small = 1,
    /// A segment of a medium message has landed in a receive buffer.
    Medium,
    /// A large message waits at its sender.
    Request,
    /// Its receiver has room for it.
    Grant,
    /// It has landed there.
    Landed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Message {
    pub mailbox: Mailbox,
    /// With its sender, this tells it from every other.
    pub number: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub kind: Kind,
    pub message: Message,
    /// A segment's place in its message; for a grant, the offset of the room.
    pub at: u32,
    pub inline: [u8; INLINE as usize],
}

impl Event {
    pub fn new(kind: Kind, message: Message, at: u32) -> Self {
        Self { kind, message, at, inline: [0; INLINE as usize] }
    }

    /// The bytes of the segment that it is about.
    pub fn segment(&self) -> u32 {
        match self.kind {
            Kind::Small => (self.message.size - self.at).min(INLINE),
            Kind::Medium => (self.message.size - self.at).min(SEGMENT),
            Kind::Request | Kind::Grant | Kind::Landed => 0,
        }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let Message { mailbox, number, size } = self.message;
        let first = (self.kind as u32) << 24 | (mailbox.priority as u32) << 16 | u32::from(mailbox.number);
        let inline = if self.kind == Kind::Small { self.segment() as usize } else { 0 };
        [&encode([first, number, size, self.at]), &self.inline[..inline]].concat()
    }

    pub fn from_bytes(bytes: &[u8; EVENT_BYTES]) -> Option<Self> {
        let [first, number, size, at] = decode(bytes);
        let kinds = [Kind::Small, Kind::Medium, Kind::Request, Kind::Grant, Kind::Landed];
        let kind = kinds.into_iter().find(|&kind| kind as u8 == bytes[0])?;
        let mailbox =
            Mailbox::new(first as u16, *[Priority::Low, Priority::High].get(usize::from(bytes[1]))?);
        Some(Self { kind, message: Message { mailbox, number, size }, at, inline: *bytes.last_chunk()? })
    }
}
