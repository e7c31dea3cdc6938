//! Packing, sending, receiving and unpacking.

use multiplus_program::Failure;

use super::arrival::{Hold, Message, Received};
use super::notices::Notice;
use super::store::{DATA, read_link};
use super::{Design, Item, Task};
use crate::access::{at, copy, padded, read};

impl Task {
    /// Begins an empty message: `pvm_initsend`.
    pub async fn begin(&mut self) -> Result<(), Failure> {
        // Releases free memory, and a task that only sends would never see them.
        self.drain().await?;
        self.store.begin().await
    }

    /// Adds a fragment to the message, in this node's memory: `pvm_pk*`.
    pub async fn pack<T: Item>(&mut self, items: &[T]) -> Result<(), Failure> {
        let mut bytes = Vec::with_capacity(size_of_val(items));
        items.iter().for_each(|item| item.append_to(&mut bytes));
        self.store.pack(&bytes).await.map(drop)
    }

    /// Sends the message, which can then be sent again or added to: `pvm_send`. It does not wait for
    /// the receiver, unless that has 128 of this task's messages in a queue that it has not looked at.
    pub async fn send(&mut self, to: usize, tag: u32) -> Result<(), Failure> {
        self.multicast(&[to], tag).await
    }

    /// Sends the message to each of these tasks in turn: `pvm_mcast`.
    pub async fn multicast(&mut self, tasks: &[usize], tag: u32) -> Result<(), Failure> {
        tasks.iter().try_for_each(|&id| self.check_id(id))?;
        let draft = self.store.draft().await?;
        let size = draft.size;
        if self.design != Design::Copied {
            self.store.share(draft.block, tasks.len()).await?;
        }
        for &to in tasks {
            let notice = if self.design != Design::Copied {
                Notice::Shared { tag, size, block: draft.block }
            } else if let Some(room) = self.copies.reserve(to, size).await? {
                copy(&self.node, self.node.own(draft.block + DATA), room, padded(size)).await?;
                Notice::Copied { tag, size }
            } else {
                // Waiting for room could deadlock a sound program, so this copy stays here.
                Notice::Shared { tag, size, block: self.store.duplicate(draft).await? }
            };
            self.notify(to, notice).await?;
        }
        Ok(())
    }

    /// Waits for the oldest message from this task with this tag, where `None` is any: `pvm_recv`.
    /// It frees the one received before.
    pub async fn receive(
        &mut self,
        from: impl Into<Option<usize>>,
        tag: impl Into<Option<u32>>,
    ) -> Result<Received, Failure> {
        let (from, tag) = (from.into(), tag.into());
        from.map_or(Ok(()), |id| self.check_id(id))?;
        self.replace_received(None).await?;
        let sender = from.map_or("any task".into(), |id| format!("task {id}"));
        let label = tag.map_or("any tag".into(), |tag| format!("tag {tag}"));
        let _waiting = self.node.waiting_for(format!("a message from {sender} with {label}"));
        let message = self.wait_for(|task| task.find(from, tag)).await?;
        let received = message.description();
        self.received = Some(message);
        Ok(received)
    }

    /// Like [`receive`](Self::receive), but changes nothing if no such message has come: `pvm_nrecv`.
    pub async fn try_receive(
        &mut self,
        from: impl Into<Option<usize>>,
        tag: impl Into<Option<u32>>,
    ) -> Result<Option<Received>, Failure> {
        let from = from.into();
        from.map_or(Ok(()), |id| self.check_id(id))?;
        self.drain().await?;
        let Some(message) = self.find(from, tag.into()) else { return Ok(None) };
        let received = message.description();
        self.replace_received(Some(message)).await?;
        Ok(Some(received))
    }

    /// Reads the next `count` items of the received message, from wherever it lies: `pvm_upk*`.
    pub async fn unpack<T: Item>(&mut self, count: usize) -> Result<Vec<T>, Failure> {
        let (node, size) = (&self.node, count.saturating_mul(size_of::<T>()));
        let message = self.received.as_mut().ok_or("cannot unpack: no message has been received")?;
        if size > message.left as usize {
            return Err(format!("cannot unpack {size} bytes: the message has {} left", message.left).into());
        }
        let holder = if let Hold::Shared(_) = message.hold { message.from } else { node.rank() };
        let (mut bytes, mut done) = (vec![0; size], 0);
        while done < size {
            if message.run == 0 {
                message.offset = message.next + DATA;
                (message.next, message.run) = read_link(node, at(node, holder, message.next)).await?;
            }
            let part = message.run.min((size - done) as u32);
            read(node, at(node, holder, message.offset), &mut bytes[done..][..part as usize]).await?;
            (message.offset, message.run, done) =
                (message.offset + part, message.run - part, done + part as usize);
        }
        message.left -= size as u32;
        Ok(T::all_of(&bytes))
    }

    fn check_id(&self, id: usize) -> Result<(), Failure> {
        let nodes = self.node.team().len();
        if id < nodes { Ok(()) } else { Err(format!("there is no task {id} on {nodes} nodes").into()) }
    }

    fn find(&mut self, from: Option<usize>, tag: Option<u32>) -> Option<Message> {
        let is_it = |message: &Message| {
            from.is_none_or(|from| from == message.from) && tag.is_none_or(|tag| tag == message.tag)
        };
        self.arrived.remove(self.arrived.iter().position(is_it)?)
    }

    async fn replace_received(&mut self, message: Option<Message>) -> Result<(), Failure> {
        let Some(old) = std::mem::replace(&mut self.received, message) else { return Ok(()) };
        self.discard(old).await
    }
}
