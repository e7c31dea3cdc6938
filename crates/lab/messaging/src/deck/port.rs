//! The program's side: posting and retrieving.

use std::cell::RefCell;
use std::ops::Range;

use multiplus_program::{Failure, Node};

use super::buffers::{POOLS, SEND_TOKENS};
use super::event::{Event, Kind, Message};
use super::layout::{BARRIER, BELL, NEWS, TOKENS};
use super::mailbox::{Mailbox, Priority, Thresholds};
use super::state::{Arrival, Job, Offer, State, Work};
use crate::LIBRARY;
use crate::access::{copy, read};
use crate::sync::Barrier;

/// A message that has been retrieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retrieved {
    /// Its sender's rank.
    pub from: usize,
    /// Its size in bytes.
    pub size: u32,
}

/// A node's access to mailboxes. Futures that are awaited together may share it, but each `post` and
/// `retrieve` must be awaited to its end.
#[derive(Debug)]
pub struct Port {
    node: Node,
    thresholds: Thresholds,
    pub(super) state: RefCell<State>,
}

fn size_of_buffer(offsets: &Range<u32>) -> Result<u32, Failure> {
    let size = offsets.end.checked_sub(offsets.start).filter(|_| offsets.end <= LIBRARY.start);
    Ok(size.ok_or_else(|| format!("{offsets:#x?} is not a range of the first 16 MiB of a node's memory"))?)
}

impl Port {
    pub(super) fn new(node: &Node, thresholds: Thresholds) -> Self {
        Self { node: node.clone(), thresholds, state: RefCell::new(State::new(node.team().len())) }
    }

    /// Sends these bytes of the node's own memory to a mailbox of rank `to`. They may be written over
    /// once it returns. For a small or medium message that is when they have been copied, and for a
    /// large one when they have landed in a [`retrieve`](Self::retrieve).
    pub async fn post(&self, to: usize, mailbox: Mailbox, offsets: Range<u32>) -> Result<(), Failure> {
        let (size, members) = (size_of_buffer(&offsets)?, self.node.team().len());
        if to >= members {
            return Err(format!("a team of {members} has no rank {to}").into());
        }
        let _waiting = self.node.waiting_for(format!("rank {to} to take {size} bytes in {mailbox}"));
        let number = self.with(|state| {
            state.posted = state.posted.wrapping_add(1);
            state.posted
        });
        let message = Message { mailbox, number, size };
        if size >= self.thresholds.large {
            return self.post_large(to, message, offsets.start).await;
        }
        let kind = if size >= self.thresholds.medium { Kind::Medium } else { Kind::Small };
        let mut at = 0;
        loop {
            let (mut event, token) = (Event::new(kind, message, at), self.send_token(mailbox.priority).await);
            let (source, segment) = (self.node.own(offsets.start + at), event.segment());
            match kind {
                Kind::Small => read(&self.node, source, &mut event.inline[..segment as usize]).await?,
                _ => self.copy(source.offset(), token, segment).await?,
            }
            self.submit(to, event, Some(token)).await?;
            at += segment;
            if at == size {
                return Ok(());
            }
        }
    }

    async fn post_large(&self, to: usize, message: Message, offset: u32) -> Result<(), Failure> {
        let (number, token) = (message.number, self.send_token(message.mailbox.priority).await);
        self.with(|state| state.offers.push(Offer { number, offset, token }));
        self.submit(to, Event::new(Kind::Request, message, 0), None).await?;
        self.wait_for(|state| state.offers.iter().all(|offer| offer.number != number).then_some(())).await;
        Ok(())
    }

    /// Waits for the oldest message in one of this node's mailboxes, and puts it at the start of these
    /// bytes of its memory. One that is too long for them is an error, and stays in the mailbox.
    pub async fn retrieve(&self, mailbox: Mailbox, offsets: Range<u32>) -> Result<Retrieved, Failure> {
        let room = size_of_buffer(&offsets)?;
        let _waiting = self.node.waiting_for(format!("a message in {mailbox}"));
        let claim = |state: &mut State| {
            let is_next = |arrival: &&mut Arrival| arrival.message.mailbox == mailbox && !arrival.is_claimed;
            let arrival = state.arrivals.iter_mut().find(is_next)?;
            arrival.is_claimed = arrival.message.size <= room;
            Some(*arrival)
        };
        let Arrival { from, message, stored, is_claimed, .. } = self.wait_for(claim).await;
        if !is_claimed {
            return Err(format!("a message of {} bytes does not fit in {room}", message.size).into());
        }
        if stored.is_none() {
            self.submit(from, Event::new(Kind::Grant, message, offsets.start), None).await?;
        }
        self.wait_for(|state| {
            let index =
                state.arrival(from, message.number).filter(|&index| state.arrivals[index].is_whole)?;
            state.arrivals.remove(index)
        })
        .await;
        if let Some(stored) = stored {
            self.copy(stored, offsets.start, message.size).await?;
            self.with(|state| state.store.free(stored));
            if self.with(|state| state.jobs.iter().any(|jobs| !jobs.is_empty())) {
                self.ring().await?;
            }
        }
        Ok(Retrieved { from, size: message.size })
    }

    /// Waits until all that has been posted has reached its receiver's node.
    pub async fn flush(&self) {
        self.wait_for(|state| state.send_tokens.iter().all(|free| free.len() == SEND_TOKENS).then_some(()))
            .await;
    }

    /// How many of this node's DMAs have failed, and have been made again.
    pub fn retransmissions(&self) -> u64 {
        self.state.borrow().retransmissions
    }

    /// Waits for every token, and then for the other members, which the dispatcher still serves. A
    /// token that had leaked would hold it here.
    pub(super) async fn close(&self) -> Result<(), Failure> {
        let _waiting = self.node.waiting_for("the other members to end their `deck::run`".into());
        self.flush().await;
        let (mut watch, mut returned) = (self.node.watch(TOKENS), vec![0; POOLS * self.node.team().len()]);
        loop {
            read(&self.node, self.node.own(TOKENS.start), &mut returned).await?;
            if self.with(|state| state.spent.as_flattened() == returned) {
                break;
            }
            watch.changed().await;
        }
        Barrier::within_library(&self.node, BARRIER).wait().await?;
        self.with(|state| state.is_closed = true);
        self.ring().await
    }

    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        work(&mut self.state.borrow_mut())
    }

    async fn wait_for<T>(&self, mut find: impl FnMut(&mut State) -> Option<T>) -> T {
        let mut news = self.node.watch(NEWS..NEWS + 1);
        loop {
            if let Some(found) = self.with(&mut find) {
                return found;
            }
            news.changed().await;
        }
    }

    /// The dispatcher starts no DMA meanwhile, for each would take the processor for a whole segment
    /// between two bursts of the copy. It must be rung afterwards.
    async fn copy(&self, from: u32, to: u32, size: u32) -> Result<(), Failure> {
        self.with(|state| state.copying += 1);
        let copied = copy(&self.node, self.node.own(from), self.node.own(to), size).await;
        self.with(|state| state.copying -= 1);
        Ok(copied?)
    }

    async fn send_token(&self, priority: Priority) -> u32 {
        self.wait_for(|state| state.send_tokens[priority as usize].pop()).await
    }

    async fn submit(&self, to: usize, event: Event, token: Option<u32>) -> Result<(), Failure> {
        let job = Job { to, work: Work::Event(event, token) };
        self.with(|state| state.jobs[event.message.mailbox.priority as usize].push_back(job));
        self.ring().await
    }

    async fn ring(&self) -> Result<(), Failure> {
        Ok(self.node.write(self.node.own(BELL), &[1]).await?)
    }
}
