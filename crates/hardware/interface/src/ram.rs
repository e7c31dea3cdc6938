//! What the state machines of an interface share.
//!
//! Each location has one writer, and registers keep its reader away until the cycle after the
//! write. So the order in which the state machines are evaluated cannot matter.

use std::collections::VecDeque;

use multiplus_message::{Burst, Header, MAX_BURST, PREAMBLE_PACKETS, Word};

use crate::{Config, SLOTS, Slot};

/// What follows a transaction's header: the address word, and any data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body(pub [u8; PREAMBLE_PACKETS + MAX_BURST]);

impl Default for Body {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Body {
    pub fn word(&self) -> Word {
        Word(u64::from_be_bytes(std::array::from_fn(|index| self.0[index])))
    }

    pub fn set_word(&mut self, word: Word) {
        self.0[..PREAMBLE_PACKETS].copy_from_slice(&word.0.to_be_bytes());
    }

    pub fn data_mut(&mut self) -> &mut [u8] {
        &mut self.0[PREAMBLE_PACKETS..]
    }
}

/// A slot of the receive memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Received {
    pub header: Header,
    pub damaged: bool,
    pub body: Body,
}

/// A reply that the server has made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reply {
    pub header: Header,
    pub data: Burst,
}

#[derive(Clone, Debug)]
pub(crate) struct Ram {
    pub config: Config,
    /// The slots' registers as last published, which the other state machines read by module id.
    pub slots: Box<[Slot; SLOTS]>,
    /// Each module's transaction, from the acceptor to the serialiser.
    pub transmit: Box<[Body; SLOTS]>,
    /// The data that each module has read, from the deserialiser to the acceptor.
    pub replies: Box<[Burst; SLOTS]>,
    /// From the deserialiser, at the back, to the server. It has room for one cluster's
    /// transactions, and grows as more slots are first used.
    pub receive: VecDeque<Received>,
    pub outgoing: ReplyBuffers,
}

/// From the server to the serialiser: a ring whose length is a power of two, as the counts wrap.
#[derive(Clone, Debug)]
pub(crate) struct ReplyBuffers(Box<[Reply]>);

impl ReplyBuffers {
    /// The reply that `count` others came before.
    #[inline(always)]
    pub fn get(&self, count: u16) -> &Reply {
        &self.0[usize::from(count) & (self.0.len() - 1)]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, count: u16) -> &mut Reply {
        &mut self.0[usize::from(count) & (self.0.len() - 1)]
    }
}

impl Ram {
    pub fn new(config: &Config) -> Self {
        let reply = Reply { header: Header::default(), data: [0; MAX_BURST] };
        Self {
            config: *config,
            slots: Box::default(),
            transmit: Box::new([Body::default(); SLOTS]),
            replies: Box::new([[0; MAX_BURST]; SLOTS]),
            receive: VecDeque::with_capacity(config.slots()),
            outgoing: ReplyBuffers(vec![reply; config.reply_buffers.next_power_of_two().into()].into()),
        }
    }

    /// Whether the slot that a reply names is waiting for it.
    #[inline]
    pub fn awaits(&self, reply: Header) -> bool {
        self.slots.get(usize::from(reply.tag.module)).is_some_and(|slot| slot.awaits(reply))
    }
}
