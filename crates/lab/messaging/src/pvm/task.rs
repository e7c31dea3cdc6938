//! A task's life: its start, its queue, and its end.

use std::collections::VecDeque;
use std::ops::Range;

use multiplus_program::{Failure, Node};

use super::arrival::{Hold, Message};
use super::copies::Copies;
use super::layout::{LOCK, NOTICES, SPAWNED};
use super::notices::{NOTICE_BYTES, Notice};
use super::store::Store;
use super::{Config, Design};
use crate::access::{at, read_array, write};
use crate::sync::{Lock, Queue};

const NOTICE_SLOTS: usize = 128;

/// A PM-PVM task. There is one on a node, and its id is that node's rank.
#[derive(Debug)]
pub struct Task {
    pub(super) node: Node,
    pub(super) design: Design,
    pub(super) lock: Lock,
    pub(super) store: Store,
    pub(super) copies: Copies,
    pub(super) queue: Queue,
    /// Messages that have arrived and have not been received, oldest first.
    pub(super) arrived: VecDeque<Message>,
    /// The one that is being unpacked.
    pub(super) received: Option<Message>,
    /// The other notices that nobody has taken, with their senders.
    notices: Vec<(usize, Notice)>,
    parent: Option<usize>,
    /// The task that passed its start on to it, and how many it has passed theirs on to.
    starter: Option<usize>,
    started: usize,
}

impl Task {
    pub(super) fn new(node: &Node, config: Config) -> Self {
        Self {
            node: node.clone(),
            design: config.design,
            lock: Lock::within_library(node, LOCK),
            store: Store::new(node, config),
            copies: Copies::new(node),
            queue: Queue::within_library(node, NOTICES, NOTICE_BYTES, NOTICE_SLOTS),
            arrived: VecDeque::new(),
            received: None,
            notices: Vec::new(),
            parent: None,
            starter: None,
            started: 0,
        }
    }

    /// Its id: `pvm_mytid`.
    pub fn id(&self) -> usize {
        self.node.rank()
    }

    /// The task that spawned it, unless it is the first: `pvm_parent`.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// Starts tasks on the next `count` nodes that have had none, and gives their ids: `pvm_spawn`.
    /// They run the same body as this one.
    pub async fn spawn(&mut self, count: usize) -> Result<Range<usize>, Failure> {
        let (spawned, nodes) = (at(&self.node, 0, SPAWNED), self.node.team().len());
        self.lock.acquire().await?;
        let first = 1 + u64::from_be_bytes(read_array(&self.node, spawned).await?) as usize;
        let fits = count <= nodes - first;
        if fits {
            write(&self.node, spawned, &((first + count - 1) as u64).to_be_bytes()).await?;
        }
        self.lock.release().await?;
        if !fits {
            return Err(format!("cannot spawn {count} tasks: {} nodes have none", nodes - first).into());
        }
        self.start(first..first + count, self.id()).await?;
        Ok(first..first + count)
    }

    /// Hands out half of what is left at a time, so that starting takes logarithmic time.
    async fn start(&mut self, mut ids: Range<usize>, parent: usize) -> Result<(), Failure> {
        while !ids.is_empty() {
            let middle = ids.start.midpoint(ids.end);
            self.notify(middle, Notice::Start { parent: parent as u32, end: ids.end as u32 }).await?;
            self.started += 1;
            ids.end = middle;
        }
        Ok(())
    }

    /// Returns whether this node is to run a task.
    pub(super) async fn await_start(&mut self) -> Result<bool, Failure> {
        if self.id() == 0 {
            return Ok(true);
        }
        let _waiting = self.node.waiting_for("a task to be spawned on it".into());
        let first = self.take(|notice| matches!(notice, Notice::Start { .. } | Notice::ShutDown)).await?;
        let (starter, Notice::Start { parent, end }) = first else { return Ok(false) };
        (self.starter, self.parent) = (Some(starter), Some(parent as usize));
        self.start(self.id() + 1..end as usize, parent as usize).await?;
        Ok(true)
    }

    /// Waits until every task has ended.
    pub(super) async fn end(&mut self) -> Result<(), Failure> {
        let _waiting = self.node.waiting_for("the other tasks to end".into());
        for _ in 0..self.started {
            self.take(|notice| notice == Notice::Ended).await?;
        }
        if let Some(starter) = self.starter {
            self.notify(starter, Notice::Ended).await?;
            self.take(|notice| notice == Notice::ShutDown).await?;
        }
        Ok(())
    }

    /// Passes the end on, and frees every message. A reference that had leaked would hold it here.
    pub(super) async fn shut_down(&mut self, is_started: bool) -> Result<(), Failure> {
        let (id, nodes) = (self.id(), self.node.team().len());
        for child in (2 * id + 1..nodes).take(2) {
            self.notify(child, Notice::ShutDown).await?;
        }
        self.drain().await?;
        if let Some(message) = self.arrived.front().filter(|_| !is_started) {
            return Err(
                format!("task {} has sent to task {id}, which was never spawned", message.from).into()
            );
        }
        while let Some(message) = self.received.take().or_else(|| self.arrived.pop_front()) {
            self.discard(message).await?;
        }
        self.store.drop_draft().await?;
        let _waiting = self.node.waiting_for("other tasks to free its messages".into());
        self.wait_for(|task| task.store.is_empty().then_some(())).await
    }

    /// Frees a message that has arrived.
    pub(super) async fn discard(&mut self, message: Message) -> Result<(), Failure> {
        match message.hold {
            Hold::Shared(block) => self.notify(message.from, Notice::Release { block }).await,
            Hold::Copied(end) => Ok(self.copies.free(message.from, end).await?),
        }
    }

    /// It drains its own queue while another's is full, or two tasks could wait for each other.
    pub(super) async fn notify(&mut self, to: usize, notice: Notice) -> Result<(), Failure> {
        while !self.queue.has_room(to).await? {
            let _waiting = self.node.waiting_for(format!("room in the queue of task {to}"));
            self.drain().await?;
            self.queue.changed().await;
        }
        Ok(self.queue.push(to, &notice.to_bytes()).await?)
    }

    /// Empties its queue.
    pub(super) async fn drain(&mut self) -> Result<(), Failure> {
        let mut entry = [0; NOTICE_BYTES];
        while let Some(from) = self.queue.try_pop(&mut entry).await? {
            match Notice::from_bytes(&entry).ok_or("PM-PVM's memory has been written over")? {
                Notice::Shared { tag, size, block } => {
                    self.arrived.push_back(Message::shared(self.design, from, tag, size, block))
                }
                Notice::Copied { tag, size } => {
                    self.arrived.push_back(Message::copied(from, tag, size, self.copies.accept(from, size)))
                }
                Notice::Release { block } => self.store.release(block).await?,
                other => self.notices.push((from, other)),
            }
        }
        Ok(())
    }

    /// Drains its queue until `find` finds what it looks for.
    pub(super) async fn wait_for<T>(
        &mut self,
        mut find: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, Failure> {
        if let Some(found) = find(self) {
            return Ok(found);
        }
        loop {
            self.drain().await?;
            if let Some(found) = find(self) {
                return Ok(found);
            }
            self.queue.changed().await;
        }
    }

    /// Waits for a notice, and gives it with its sender.
    pub(super) async fn take(&mut self, is_it: impl Fn(Notice) -> bool) -> Result<(usize, Notice), Failure> {
        self.wait_for(|task| {
            let index = task.notices.iter().position(|&(_, notice)| is_it(notice))?;
            Some(task.notices.remove(index))
        })
        .await
    }
}
