//! What a node's program and its dispatcher share. No other node sees it.

use std::collections::VecDeque;

use super::buffers::{POOLS, send_buffers};
use super::event::{Event, Message};
use super::layout::STORE;
use super::mailbox::Priority;
use crate::heap::Heap;

/// Something for the dispatcher to send.
#[derive(Clone, Copy, Debug)]
pub(super) struct Job {
    pub to: usize,
    pub work: Work,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    /// An event, with the send buffer whose token it holds, if any.
    Event(Event, Option<u32>),
    /// The rest of a large message that has been granted.
    Stream { message: Message, from: u32, to: u32, left: u32 },
}

/// A large message that has been posted and has not landed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub number: u32,
    pub offset: u32,
    pub token: u32,
}

/// A message that has begun to arrive, and has not been retrieved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub from: usize,
    pub message: Message,
    /// Its place in the store. A large one has none.
    pub stored: Option<u32>,
    pub is_whole: bool,
    /// A `retrieve` waits for the rest of it.
    pub is_claimed: bool,
}

#[derive(Debug)]
pub(super) struct State {
    /// By priority, oldest first.
    pub jobs: [VecDeque<Job>; 2],
    /// By priority: the free send buffers.
    pub send_tokens: [Vec<u32>; 2],
    /// By receiver and pool: how many receive tokens this node has spent, modulo 256.
    pub spent: Vec<[u8; POOLS]>,
    pub offers: Vec<Offer>,
    pub arrivals: VecDeque<Arrival>,
    pub store: Heap,
    /// How many copies the program is making.
    pub copying: usize,
    pub posted: u32,
    pub retransmissions: u64,
    pub is_closed: bool,
}

impl State {
    pub fn new(members: usize) -> Self {
        Self {
            jobs: Default::default(),
            send_tokens: [Priority::Low, Priority::High].map(send_buffers),
            spent: vec![[0; POOLS]; members],
            offers: Vec::new(),
            arrivals: VecDeque::new(),
            store: Heap::new(STORE),
            copying: 0,
            posted: 0,
            retransmissions: 0,
            is_closed: false,
        }
    }

    /// The place of a sender's message among the arrivals.
    pub fn arrival(&self, from: usize, number: u32) -> Option<usize> {
        self.arrivals.iter().rposition(|arrival| (arrival.from, arrival.message.number) == (from, number))
    }
}
