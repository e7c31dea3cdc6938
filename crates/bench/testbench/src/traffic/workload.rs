//! What the masters that have no program do, and when.

use std::path::Path;

use multiplus_machine::MasterId;
use multiplus_rtl::{Cycle, NEVER};

use super::accesses::AccessTraffic;
use super::injection::{Injection, Period};
use super::random::Random;
use super::replay::Replay;
use crate::Error;
use crate::input::fields::Table;
use crate::scenario::machine::MachinePlan;
use crate::scenario::op::Action;

/// Added to a master's number for the stream that times its accesses, so that a change of load
/// leaves the accesses themselves as they were.
const TIMING_STREAMS: usize = 1 << 20;

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a scenario has one")]
pub(crate) enum Workload {
    Random(AccessTraffic),
    Replay(Replay),
}

/// How far one master is in a workload.
#[derive(Clone, Debug)]
pub(crate) struct Feed {
    /// The cycle from which its next access is on offer; [`NEVER`] after the last.
    pub due: Cycle,
    /// A steady or bursty load is offered before this cycle.
    end: Cycle,
    /// A replayed poll that has no data to wait for ends from this cycle on.
    pub patience: Cycle,
    made: u64,
    random: Random,
    timing: Random,
}

impl Feed {
    /// Brings the end of the load forward. Returns whether that takes away the next access.
    pub fn end_at(&mut self, end: Cycle) -> bool {
        let is_too_late = (end..NEVER).contains(&self.due);
        (self.end, self.due) = (end, if is_too_late { NEVER } else { self.due });
        is_too_late
    }
}

impl Workload {
    /// Unless the table says otherwise, an error fails the run except where the hardware `may_fail`.
    pub fn read(
        table: Table<'_>,
        plan: &MachinePlan,
        may_fail: bool,
        seed: u64,
        folder: &Path,
    ) -> Result<Self, Error> {
        match table.get("replay") {
            Some(_) => Replay::read(table, plan, may_fail, folder).map(Self::Replay),
            None => AccessTraffic::read(table, plan, may_fail, seed).map(Self::Random),
        }
    }

    pub fn period(&self) -> Option<Period> {
        if let Self::Random(traffic) = self { traffic.injection.period() } else { None }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::Replay(replay) = self { Some(&replay.file) } else { None }
    }

    /// Whether ops are offered at times of their own, which a log must have to give them again.
    pub fn has_offers(&self) -> bool {
        self.period().is_some()
            || matches!(self, Self::Replay(replay) if replay.is_timed && replay.has_offers)
    }

    pub fn polls(&self) -> bool {
        matches!(self, Self::Replay(replay) if replay.polls())
    }

    /// How many accesses so many `masters` make, where that is known beforehand.
    pub fn total(&self, masters: u64) -> u64 {
        match self {
            Self::Random(traffic) => traffic.injection.batch() * masters,
            Self::Replay(replay) => replay.count(),
        }
    }

    pub fn feed(&self, master: MasterId, seed: u64, end: Cycle) -> Feed {
        let [random, timing] = [0, TIMING_STREAMS].map(|first| Random::new(seed, first + master.index()));
        let mut feed = Feed { due: 0, end, patience: 0, made: 0, random, timing };
        self.plan_next(master, &mut feed);
        feed
    }

    fn plan_next(&self, master: MasterId, feed: &mut Feed) {
        feed.due = match self {
            Self::Replay(replay) => replay.due(master, feed.made),
            Self::Random(traffic) => match &traffic.injection {
                Injection::Open(arrivals) => {
                    arrivals.next((feed.made > 0).then_some((feed.due, 1)), feed.end, &mut feed.timing)
                }
                Injection::Batch(count) if feed.made < *count => 0,
                Injection::Batch(_) => NEVER,
            },
        };
    }

    /// The access that is due, and the cycle from which it was.
    pub fn take(&self, master: MasterId, feed: &mut Feed) -> (Action, Cycle) {
        let action = match self {
            Self::Random(traffic) => traffic.next(master, &mut feed.random),
            Self::Replay(replay) => {
                feed.patience = replay.patience(master, feed.made);
                replay.action(master, feed.made)
            }
        };
        (action, self.pass_over(master, feed))
    }

    /// Goes on without making the access that is due. Returns the cycle from which it was.
    pub fn pass_over(&self, master: MasterId, feed: &mut Feed) -> Cycle {
        let due = feed.due;
        feed.made += 1;
        self.plan_next(master, feed);
        due
    }

    /// Notes that the master is free from cycle `now`. In a batch, that is when it thinks of
    /// its next access.
    pub fn rest(&self, feed: &mut Feed, now: Cycle) {
        let (least, most) = match self {
            Self::Random(AccessTraffic { injection: Injection::Batch(_), think, .. }) => *think,
            Self::Replay(replay) if !replay.is_timed => (0, 0),
            _ => return,
        };
        if feed.due != NEVER {
            feed.due = now + least + feed.timing.below((most - least) as usize + 1) as Cycle;
        }
    }
}
