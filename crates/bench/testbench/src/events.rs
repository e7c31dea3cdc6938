//! What ends in a cycle: a machine's ops, and a bare fabric's messages.

use multiplus_check::Fate;
use multiplus_machine::MasterId;
use multiplus_message::{Address, Burst};
use multiplus_rtl::Cycle;
use multiplus_scenario::traffic::Message;
use multiplus_scenario::{OpKind, Outcome};

/// An op that has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// Whose it was.
    pub master: MasterId,
    /// Its place in the master's program or traffic, from 0, counting the waits in a list of ops.
    pub number: u64,
    /// What it did.
    pub op: OpKind,
    /// Its first byte; for a DMA, the source.
    pub address: Address,
    /// The place that it reached: `address`, or a DMA's destination.
    pub target: Address,
    /// Its size in bytes.
    pub size: usize,
    /// The cycle from which it was due. Only a load or a replay can make that earlier than `start`.
    pub offered: Cycle,
    /// The cycle in which the master began it.
    pub start: Cycle,
    /// The cycle in which the master had the outcome.
    pub end: Cycle,
    /// How it ended.
    pub outcome: Outcome,
    /// What became of its messages: that of the first to go wrong, if any did.
    pub fate: Fate,
    /// How often the master got Relinquish&Retry.
    pub retries: u64,
    pub(crate) data: Option<Burst>,
}

impl Completion {
    /// What was written or read. It is empty for a DMA or a failed read.
    pub fn data(&self) -> &[u8] {
        self.data.as_ref().map_or(&[], |data| &data[..self.size])
    }
}

/// A message that has crossed a bare fabric. They sort by `at` and `from`, and then as they were sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Delivery {
    /// The cycle from which its source could offer it.
    pub at: Cycle,
    /// Its source.
    pub from: usize,
    /// Its row in the message file, from 0; for random traffic, its place among its source's.
    pub number: usize,
    /// Its destination.
    pub to: usize,
    /// Its length.
    pub packets: usize,
    /// The cycle in which its first packet crossed level 0.
    pub injected: Cycle,
    /// The cycle in which its last packet crossed the last level.
    pub delivered: Cycle,
    /// What became of it.
    pub fate: Fate,
    /// The port that took it, which is `to` unless it was misrouted.
    pub reached: Option<usize>,
}

impl Delivery {
    /// A message that has reached no port by cycle `now`.
    #[inline(always)]
    pub(crate) fn undelivered(message: Message, fate: Fate, now: Cycle) -> Self {
        let (number, from, to) = (message.number as usize, message.from.into(), message.to.into());
        let (at, packets) = (message.at(), message.packets());
        Self { at, from, number, to, packets, injected: now, delivered: now, fate, reached: None }
    }
}
