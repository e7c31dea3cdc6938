//! The one thread of a node that sends, and that takes events.
//!
//! It never waits for another node, so whoever waits for it is served. A buffer is announced only
//! after a DMA to it has been confirmed, which shows that no block of a failed attempt is still on its
//! way. Only then can the receiver read it and give it back.

use std::cell::RefCell;

use futures_lite::future::or;
use multiplus_program::{Failure, Node};

use super::buffers::{POOLS, Pool, RECEIVE_TOKENS, SEGMENT};
use super::event::{EVENT_BYTES, Event, Kind, Message};
use super::layout::{BELL, EVENTS, NEWS, TOKENS};
use super::mailbox::Priority;
use super::state::{Arrival, Job, State, Work};
use crate::access::{at, copy, dma, padded, read_array, write};
use crate::sync::Queue;

const EVENT_SLOTS: usize = 16;
const DAMAGED: &str = "the mailboxes' memory has been written over";

pub(super) struct Dispatcher<'a> {
    node: &'a Node,
    state: &'a RefCell<State>,
    events: Queue,
    /// By sender and pool: how many buffers it has posted again, modulo 256.
    reposted: Vec<[u8; POOLS]>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(node: &'a Node, state: &'a RefCell<State>) -> Self {
        let events = Queue::within_library(node, EVENTS, EVENT_BYTES, EVENT_SLOTS);
        Self { node, state, events, reposted: vec![[0; POOLS]; node.team().len()] }
    }

    pub async fn run(mut self) -> Result<(), Failure> {
        let mut bell_and_tokens = self.node.watch(BELL..TOKENS.end);
        loop {
            // Once the port is closed no event is on its way, so a look that begins then is the last.
            let is_closed = self.with(|state| state.is_closed);
            let (has_sent, has_taken) = (self.send().await?, self.take_event().await?);
            match (has_sent || has_taken, is_closed) {
                (true, _) => {}
                (false, true) => return Ok(()),
                (false, false) => or(bell_and_tokens.changed(), self.events.changed()).await,
            }
        }
    }

    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        work(&mut self.state.borrow_mut())
    }

    async fn tell_program(&self) -> Result<(), Failure> {
        Ok(self.node.write(self.node.own(NEWS), &[1]).await?)
    }

    /// Does one step of the first job that can go on. Those of one priority and receiver keep their order.
    async fn send(&mut self) -> Result<bool, Failure> {
        for priority in [Priority::High, Priority::Low].map(|priority| priority as usize) {
            let (mut index, mut blocked) = (0, Vec::new());
            while let Some(job) = self.with(|state| state.jobs[priority].get(index).copied()) {
                if !blocked.contains(&job.to) && self.can_do(job).await? {
                    let rest = self.step(job).await?;
                    self.with(|state| match rest {
                        Some(work) => state.jobs[priority][index].work = work,
                        None => drop(state.jobs[priority].remove(index)),
                    });
                    return Ok(true);
                }
                blocked.push(job.to);
                index += 1;
            }
        }
        Ok(false)
    }

    async fn can_do(&mut self, Job { to, work }: Job) -> Result<bool, Failure> {
        let may_use_dma = self.with(|state| state.copying == 0);
        let Work::Event(event, _) = work else { return Ok(may_use_dma) };
        if event.kind == Kind::Medium {
            if !may_use_dma {
                return Ok(false);
            }
            let Pool(pool) = pool_of(&event);
            let [returned] = read_array(self.node, self.node.own(token_count(to, pool))).await?;
            if self.with(|state| state.spent[to][pool]).wrapping_sub(returned) == RECEIVE_TOKENS {
                return Ok(false);
            }
        }
        Ok(self.events.has_room(to).await?)
    }

    /// Returns what is left of the job.
    async fn step(&mut self, Job { to: peer, work }: Job) -> Result<Option<Work>, Failure> {
        match work {
            Work::Event(event, token) => self.send_event(peer, event, token).await.map(|()| None),
            Work::Stream { message, left: 0, .. } => {
                Ok(Some(Work::Event(Event::new(Kind::Landed, message, 0), None)))
            }
            Work::Stream { message, from, to, left } => {
                // Later segments begin at a multiple of 128, and so are whole blocks.
                let size = left.min(SEGMENT - to % 128);
                self.transfer(from, peer, to, size).await?;
                Ok(Some(Work::Stream { message, from: from + size, to: to + size, left: left - size }))
            }
        }
    }

    async fn send_event(&mut self, to: usize, event: Event, mut token: Option<u32>) -> Result<(), Failure> {
        if let (Kind::Medium, Some(source)) = (event.kind, token) {
            let pool = pool_of(&event);
            let spent = self.with(|state| count(&mut state.spent[to][pool.0]));
            self.transfer(source, to, pool.buffer(self.node.rank(), spent), padded(event.segment())).await?;
        }
        self.events.push(to, &event.to_bytes()).await?;
        let Message { mailbox, number, .. } = event.message;
        if event.kind == Kind::Landed {
            token = self.with(|state| {
                let index = state.offers.iter().position(|offer| offer.number == number)?;
                Some(state.offers.remove(index).token)
            });
        }
        let Some(token) = token else { return Ok(()) };
        self.with(|state| state.send_tokens[mailbox.priority as usize].push(token));
        self.tell_program().await
    }

    async fn transfer(&self, from: u32, peer: usize, to: u32, size: u32) -> Result<(), Failure> {
        let repeats = dma(self.node, self.node.own(from), at(self.node, peer, to), size).await?;
        self.with(|state| state.retransmissions += repeats);
        Ok(())
    }

    async fn take_event(&mut self) -> Result<bool, Failure> {
        let mut bytes = [0; EVENT_BYTES];
        let Some(from) = self.events.try_pop(&mut bytes).await? else { return Ok(false) };
        let event @ Event { message, .. } = Event::from_bytes(&bytes).ok_or(DAMAGED)?;
        match event.kind {
            Kind::Small | Kind::Medium => self.store_segment(from, event).await?,
            Kind::Request => {
                self.arrive(from, message, None);
                self.tell_program().await?;
            }
            Kind::Grant => self.with(|state| {
                let offer =
                    state.offers.iter().find(|offer| offer.number == message.number).ok_or(DAMAGED)?;
                let work = Work::Stream { message, from: offer.offset, to: event.at, left: message.size };
                state.jobs[message.mailbox.priority as usize].push_back(Job { to: from, work });
                Ok::<_, &str>(())
            })?,
            Kind::Landed => self.complete(from, message).await?,
        }
        Ok(true)
    }

    /// Copies a segment to the store, so that its buffer is free whenever the program retrieves.
    async fn store_segment(&mut self, from: usize, event: Event) -> Result<(), Failure> {
        let (node, message, size) = (self.node, event.message, event.segment());
        if event.at == 0 {
            let stored = self.with(|state| state.store.allocate(message.size));
            let stored = stored.ok_or("the messages that this node has not retrieved exceed 25 MiB")?;
            self.arrive(from, message, Some(stored));
        }
        let stored = self.with(|state| state.arrivals[state.arrival(from, message.number)?].stored);
        let place = node.own(stored.ok_or(DAMAGED)? + event.at);
        let pool = (event.kind == Kind::Medium).then(|| pool_of(&event));
        match pool {
            Some(pool) => {
                let buffer = pool.buffer(from, count(&mut self.reposted[from][pool.0]));
                copy(node, node.own(buffer), place, padded(size)).await?;
            }
            None => write(node, place, &event.inline[..size as usize]).await?,
        }
        if event.at + size == message.size {
            self.complete(from, message).await?;
        }
        if let Some(Pool(pool)) = pool {
            write(node, at(node, from, token_count(node.rank(), pool)), &[self.reposted[from][pool]]).await?;
        }
        Ok(())
    }

    fn arrive(&self, from: usize, message: Message, stored: Option<u32>) {
        let arrival = Arrival { from, message, stored, is_whole: false, is_claimed: false };
        self.with(|state| state.arrivals.push_back(arrival));
    }

    async fn complete(&self, from: usize, message: Message) -> Result<(), Failure> {
        let index = self.with(|state| state.arrival(from, message.number)).ok_or(DAMAGED)?;
        self.with(|state| state.arrivals[index].is_whole = true);
        self.tell_program().await
    }
}

fn pool_of(event: &Event) -> Pool {
    Pool::of(event.message.mailbox.priority, event.segment())
}

/// The offset, at a sender, of the count of tokens that a receiver has returned to it.
fn token_count(receiver: usize, pool: usize) -> u32 {
    TOKENS.start + (receiver * POOLS + pool) as u32
}

/// Adds one, and gives the count before that.
fn count(counter: &mut u8) -> u8 {
    std::mem::replace(counter, counter.wrapping_add(1))
}
