//! Latency by source, destination or kind.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter, Write};

use multiplus_machine::MasterId;
use multiplus_rtl::Cycle;
use multiplus_testbench::{Class, Completion, Delivery, Next, Observer, OpKind, Report, Testbench};

/// A summary lists this many groups, or else the slowest of them and one row for the rest.
const MOST_LISTED: usize = 16;
/// A latency is counted to so many significant bits, as in every other percentile.
const FINENESS: u32 = 11;

/// What tells one group of ops or messages from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitBy {
    /// The master, or the port that sends.
    Source,
    /// The node that is reached, or the port.
    Destination,
    /// The op and how far it reaches, or the message's length.
    Kind,
}

impl SplitBy {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["source", "destination", "kind"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Number(usize),
    Master(MasterId),
    Op(OpKind, Class),
    Length(usize),
}

impl Display for Key {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(out, "{number}"),
            Self::Master(master) => write!(out, "{master}"),
            Self::Op(op, class) => write!(out, "{} {}", op.name(), class.name()),
            Self::Length(packets) => write!(out, "{packets} packets"),
        }
    }
}

/// Some latencies. There may be 32,768 groups, so only those that occur take room.
#[derive(Clone, Debug, Default)]
struct Tally {
    counts: BTreeMap<Cycle, u64>,
    sum: u128,
    queueing: u128,
    max: Cycle,
}

impl Tally {
    fn add(&mut self, latency: Cycle, queueing: Cycle) {
        let dropped = (latency.max(1).ilog2() + 1).saturating_sub(FINENESS);
        *self.counts.entry(latency | ((1 << dropped) - 1)).or_default() += 1;
        self.sum += u128::from(latency);
        self.queueing += u128::from(queueing);
        self.max = self.max.max(latency);
    }

    fn merge(&mut self, other: &Self) {
        other.counts.iter().for_each(|(&latency, count)| *self.counts.entry(latency).or_default() += count);
        (self.sum, self.queueing, self.max) =
            (self.sum + other.sum, self.queueing + other.queueing, self.max.max(other.max));
    }

    fn count(&self) -> u64 {
        self.counts.values().sum()
    }

    fn group(&self, name: impl Display) -> Group {
        let count = self.count();
        let percentile = |percent: u64| {
            let mut seen = 0;
            let reached = self.counts.iter().find(|(_, more)| {
                seen += **more;
                seen >= (count * percent).div_ceil(100)
            });
            reached.map_or(0, |(&latency, _)| latency.min(self.max))
        };
        let [mean, queueing_mean] = [self.sum, self.queueing].map(|sum| sum as f64 / count.max(1) as f64);
        Group {
            name: name.to_string(),
            count,
            mean,
            queueing_mean,
            p50: percentile(50),
            p99: percentile(99),
            max: self.max,
        }
    }
}

/// The latencies of some ops or messages, in cycles from when they were offered.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// A port, master or node as logs name it, or a kind.
    pub name: String,
    /// How many there are.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The part of that in the source's queue.
    pub queueing_mean: f64,
    /// The median.
    pub p50: Cycle,
    /// The 99th percentile.
    pub p99: Cycle,
    /// The greatest.
    pub max: Cycle,
}

/// The latencies of a run's measurement, in groups. It displays as a table of the `listed` ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LatencySplit {
    /// What tells them apart.
    pub by: SplitBy,
    /// Each that has any, in order.
    pub groups: Vec<Group>,
    /// The same if they are few. Else the slowest, and then all the others as one.
    pub listed: Vec<Group>,
}

impl LatencySplit {
    /// A row for each group.
    pub fn to_csv(&self) -> String {
        let mut csv = format!(
            "{},count,latency_mean,queueing_mean,latency_p50,latency_p99,latency_max\n",
            self.by.name()
        );
        for Group { name, count, mean, queueing_mean, p50, p99, max } in &self.groups {
            let _ = writeln!(csv, "{name},{count},{mean:.6},{queueing_mean:.6},{p50},{p99},{max}");
        }
        csv
    }
}

impl Display for LatencySplit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let title = format!("latency by {}", self.by.name());
        write!(
            out,
            "{title:<22}{:>9} {:>10} {:>10} {:>7} {:>7} {:>8}",
            "count", "mean", "queueing", "p50", "p99", "max"
        )?;
        self.listed.iter().try_for_each(|Group { name, count, mean, queueing_mean, p50, p99, max }| {
            write!(
                out,
                "\n{name:<22}{count:>9} {mean:>10.1} {queueing_mean:>10.1} {p50:>7} {p99:>7} {max:>8}"
            )
        })
    }
}

/// Watches the ops or messages that end, for a [`LatencySplit`].
#[derive(Debug)]
pub struct SplitWatch {
    by: SplitBy,
    /// Those offered outside the window, and in it.
    tallies: [BTreeMap<Key, Tally>; 2],
}

impl SplitWatch {
    /// For a testbench in cycle 0.
    pub fn new(by: SplitBy) -> Self {
        Self { by, tallies: Default::default() }
    }

    fn add(&mut self, bench: &Testbench, keys: [Key; 3], [offered, begun, ended]: [Cycle; 3]) {
        let tallies = &mut self.tallies[usize::from(bench.window().contains(&offered))];
        tallies.entry(keys[self.by as usize]).or_default().add(ended - offered, begun - offered);
    }

    /// Of the latencies that the `report` has measured, or of all if it has no measurement.
    pub fn finish(self, report: &Report) -> LatencySplit {
        let [others, mut tallies] = self.tallies;
        if report
            .measurement()
            .is_none_or(|measured| measured.latency.count() > tallies.values().map(Tally::count).sum())
        {
            others.iter().for_each(|(&key, other)| tallies.entry(key).or_default().merge(other));
        }
        let groups: Vec<Group> = tallies.iter().map(|(key, tally)| tally.group(key)).collect();
        let mut listed: Vec<(&Group, &Tally)> = groups.iter().zip(tallies.values()).collect();
        let rest = (listed.len() > MOST_LISTED).then(|| {
            listed.sort_by(|(a, _), (b, _)| b.mean.total_cmp(&a.mean));
            let (others, mut all) = (listed.split_off(MOST_LISTED / 2), Tally::default());
            others.iter().for_each(|(_, other)| all.merge(other));
            all.group(format_args!("the other {}", others.len()))
        });
        let listed = listed.into_iter().map(|(group, _)| group.clone()).chain(rest).collect();
        LatencySplit { by: self.by, groups, listed }
    }
}

impl Observer for SplitWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        for op @ &Completion { master, target, offered, start, end, .. } in bench.completions() {
            let keys = [Key::Master(master), Key::Number(target.node()), Key::Op(op.op, Class::of(op))];
            self.add(bench, keys, [offered, start, end]);
        }
        for &Delivery { from, to, packets, at, injected, delivered, .. } in bench.deliveries() {
            self.add(
                bench,
                [Key::Number(from), Key::Number(to), Key::Length(packets)],
                [at, injected, delivered],
            );
        }
        Next::Change
    }
}
