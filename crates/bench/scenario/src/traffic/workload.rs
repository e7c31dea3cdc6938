//! What the masters that have no program do, and when.

use std::path::Path;

use multiplus_machine::MasterId;
use multiplus_rtl::{Cycle, NEVER};

use super::accesses::AccessTraffic;
use super::injection::{Injection, Period};
use super::random::Random;
use super::replay::Replay;
use super::room::Room;
use crate::action::Action;
use crate::description::Traffic;
use crate::reading::place::{Checked, Place};

/// The keys of a machine's `[traffic]` table that a replay has no use for.
const RANDOM_KEYS: &str = "pattern hotspot hotspot_share permutation locality partitions partition_bits injection \
                           load cycles warmup drain burst accesses think mix sizes dma_size window status";

/// Added to a master's number for the stream that times its accesses, so that a change of load
/// leaves the accesses themselves as they were.
const TIMING_STREAMS: usize = 1 << 20;

/// What the masters that have no program do, and when.
#[derive(Debug)]
pub struct Workload(Kind);

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a scenario has one")]
enum Kind {
    Random(AccessTraffic),
    Replay(Replay),
}

/// How far one master is in a workload.
#[derive(Clone, Debug)]
pub struct Feed {
    /// The cycle from which its next access is on offer; [`NEVER`] after the last.
    pub due: Cycle,
    /// A steady or bursty load is offered before this cycle.
    end: Cycle,
    /// A replayed poll that has no data to wait for ends from this cycle on.
    pub patience: Cycle,
    /// How long a replay pauses before its next access, if it waits for the last to end.
    pause: Option<Cycle>,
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
    pub(crate) fn new(given: &Traffic, at: Place<'_>, room: Room<'_>, seed: u64) -> Checked<Self> {
        at.without(
            &["packets", "messages"],
            &[],
            "it is for a bare fabric, and this scenario has a [machine] table",
        )?;
        let random_keys = Vec::from_iter(RANDOM_KEYS.split_whitespace());
        if let Some(name) = &given.replay {
            at.not_both(&random_keys, &["replay"], "`replay` gives every access")?;
            return Ok(Self(Kind::Replay(Replay::new(given, name, at, &room)?)));
        }
        at.without(&["replay_timed", "replay_skip"], &random_keys, "there is no file to `replay`")?;
        Ok(Self(Kind::Random(AccessTraffic::new(given, at, room, seed)?)))
    }

    /// Its phases, if it is a steady or bursty load.
    pub fn period(&self) -> Option<Period> {
        if let Kind::Random(traffic) = &self.0 { traffic.injection.period() } else { None }
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        if let Kind::Replay(replay) = &self.0 { Some(&replay.file) } else { None }
    }

    /// Whether ops are offered at times of their own, which a log must have to give them again.
    pub fn has_offers(&self) -> bool {
        self.period().is_some()
            || matches!(&self.0, Kind::Replay(replay) if replay.is_timed && replay.has_offers)
    }

    pub(crate) fn polls(&self) -> bool {
        matches!(&self.0, Kind::Replay(replay) if replay.polls())
    }

    /// How many accesses so many `masters` make, where that is known beforehand.
    pub fn total(&self, masters: u64) -> u64 {
        match &self.0 {
            Kind::Random(traffic) => traffic.injection.batch() * masters,
            Kind::Replay(replay) => replay.count(),
        }
    }

    /// Where a master begins. A steady or bursty load is offered before `end`.
    pub fn feed(&self, master: MasterId, seed: u64, end: Cycle) -> Feed {
        let [random, timing] = [0, TIMING_STREAMS].map(|first| Random::new(seed, first + master.index()));
        let mut feed = Feed { due: 0, end, patience: 0, pause: None, made: 0, random, timing };
        self.plan_next(master, &mut feed);
        feed.due = feed.due.max(feed.pause.unwrap_or(0));
        feed
    }

    fn plan_next(&self, master: MasterId, feed: &mut Feed) {
        feed.due = match &self.0 {
            Kind::Replay(replay) => {
                feed.pause = replay.pause(master, feed.made);
                replay.due(master, feed.made)
            }
            Kind::Random(traffic) => match &traffic.injection {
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
        let action = match &self.0 {
            Kind::Random(traffic) => traffic.next(master, &mut feed.random),
            Kind::Replay(replay) => {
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
        let (least, most) = match &self.0 {
            Kind::Random(AccessTraffic { injection: Injection::Batch(_), think, .. }) => *think,
            Kind::Replay(_) => return feed.due = feed.due.max(feed.pause.map_or(0, |pause| now + pause)),
            _ => return,
        };
        if feed.due != NEVER {
            feed.due = now + least + feed.timing.below((most - least) as usize + 1) as Cycle;
        }
    }
}
