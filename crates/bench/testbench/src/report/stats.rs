//! Counts of a machine's ops and messages.

use serde::Serialize;

use crate::{Completion, Latency, Outcome};

/// How far an access reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// The master's own memory.
    Node,
    /// Another memory of its cluster.
    Cluster,
    /// Another cluster.
    Remote,
}

impl Class {
    pub(crate) const ALL: [Self; 3] = [Self::Node, Self::Cluster, Self::Remote];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["node", "cluster", "remote"][self as usize]
    }

    /// That of an op.
    pub fn of(Completion { master, target, .. }: &Completion) -> Self {
        match target.cluster() == master.cluster() {
            true if master.as_node() == Some(target.node()) => Self::Node,
            true => Self::Cluster,
            false => Self::Remote,
        }
    }
}

/// Some ops of a machine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccessStats {
    /// From `start` to `end`, whatever the outcome.
    pub latency: Latency,
    /// The bytes of those that succeeded.
    pub bytes: u64,
    /// How often their masters got Relinquish&Retry.
    pub retries: u64,
    outcomes: [u64; Outcome::ALL.len()],
}

impl AccessStats {
    pub(crate) fn roomy() -> Self {
        Self { latency: Latency::roomy(), ..Self::default() }
    }

    pub(crate) fn add(&mut self, completion: &Completion) {
        self.latency.add(completion.end - completion.start);
        self.bytes += if completion.outcome == Outcome::Ok { completion.size as u64 } else { 0 };
        self.retries += completion.retries;
        self.outcomes[completion.outcome as usize] += 1;
    }

    pub(super) fn merged(mut self, other: &Self) -> Self {
        self.latency.merge(&other.latency);
        self.bytes += other.bytes;
        self.retries += other.retries;
        self.outcomes.iter_mut().zip(other.outcomes).for_each(|(count, more)| *count += more);
        self
    }

    /// How many ended with `outcome`.
    pub fn ended(&self, outcome: Outcome) -> u64 {
        self.outcomes[outcome as usize]
    }

    /// How many ended with an error.
    pub fn errors(&self) -> u64 {
        self.latency.count() - self.ended(Outcome::Ok)
    }
}

/// What a machine's interfaces did with messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageCounts {
    /// Transactions and replies that they began to send.
    pub sent: u64,
    /// Received with a damaged size packet, which was outvoted.
    pub outvoted: u64,
    /// Dropped for bad parity in the route or tag packet.
    pub damaged: u64,
    /// Replies dropped because they matched no pending access.
    pub unmatched: u64,
    /// Transactions dropped because the receive memory was full.
    pub overflowed: u64,
}
