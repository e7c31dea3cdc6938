//! Gathering [`Coverage`] from signals.

use bitvec::vec::BitVec;
use multiplus_bus::Status;
use multiplus_message::{Kind, LENGTHS};
use multiplus_rtl::{Design, Format, Names, Probe};

use super::points::{Coverage, message, status, transition};

const FIFO: Names = Names { of: "Fifo", values: &["EMPTY", "PARTIAL", "FULL"] };

/// What to read in a block's probe, by the places of signals.
#[derive(Clone, Copy, Debug)]
enum Tap {
    State(&'static Names, usize),
    /// `fifo_count`, with `fifo_full` after it.
    Fifo(usize),
    Message {
        state: usize,
        kind: usize,
        size: usize,
    },
    BusStatus {
        /// The line that tells an answer from the `ack` of an address: `data_strobe`, or on a
        /// synchronous bus `ack` itself, as the last answer has no strobe beside it.
        data_strobe: usize,
        ack: usize,
        status: usize,
    },
    Outcome(usize),
}

/// Watches a design's signals for coverage.
#[derive(Debug)]
pub struct CoverageWatch {
    /// For each block, its taps and the value that each last had.
    blocks: Vec<Vec<(Tap, usize)>>,
    /// A bit for each pair of an old and a new value, of each kind of tap.
    maps: Vec<(&'static str, BitVec)>,
    probe: Probe,
    coverage: Coverage,
}

/// A tap's values are below this.
const VALUES: usize = 256;

impl CoverageWatch {
    /// Prepares to watch a design from cycle 0.
    pub fn new(design: &dyn Design) -> Self {
        let mut probe = Probe::describing();
        let taps = |block: usize| {
            probe.clear();
            design.probe(block, &mut probe);
            taps(&probe).into_iter().map(|tap| (tap, 0)).collect()
        };
        let blocks = (0..design.blocks()).map(taps).collect();
        Self { blocks, maps: Vec::new(), probe: Probe::default(), coverage: Coverage::default() }
    }

    /// Takes the present cycle. It must see each in which anything changes, as an observer of a testbench does.
    pub fn sample(&mut self, design: &dyn Design) {
        design.visit_active(&mut |block| {
            self.probe.clear();
            design.probe(block, &mut self.probe);
            for (tap, last) in &mut self.blocks[block] {
                let (old, new) = (*last, tap.value(self.probe.values()));
                *last = new;
                if old == new {
                    continue;
                }
                let place =
                    self.maps.iter().position(|(group, _)| *group == tap.group()).unwrap_or_else(|| {
                        self.maps.push((tap.group(), BitVec::repeat(false, VALUES * VALUES)));
                        self.maps.len() - 1
                    });
                if !self.maps[place].1.replace(old * VALUES + new, true) {
                    self.coverage.seen.extend(tap.point(old, new));
                }
            }
        });
    }

    /// What has been seen.
    pub fn finish(self) -> Coverage {
        self.coverage
    }
}

fn taps(probe: &Probe) -> Vec<Tap> {
    let place = |name: &str| probe.signals().iter().position(|signal| signal.name == name);
    let simple = probe.signals().iter().enumerate().filter_map(|(place, signal)| match signal.format {
        Format::Named(names) if signal.name.ends_with("state") => Some(Tap::State(names, place)),
        _ => signal.name.ends_with("fifo_count").then_some(Tap::Fifo(place)),
    });
    let message = || {
        Some(Tap::Message {
            state: place("serialiser.state")?,
            kind: place("serialiser.kind")?,
            size: place("serialiser.size")?,
        })
    };
    let bus = || {
        place("slave_drive").and(Some(Tap::BusStatus {
            data_strobe: place(if place("sync_0.ack").is_some() { "data_strobe" } else { "ack" })?,
            ack: place("ack")?,
            status: place("status")?,
        }))
    };
    let outcome = || place("start").and(place("status")).map(Tap::Outcome);
    simple.chain(message()).chain(bus()).chain(outcome()).collect()
}

impl Tap {
    fn group(self) -> &'static str {
        match self {
            Self::State(names, _) => names.of,
            Self::Fifo(_) => FIFO.of,
            Self::Message { .. } => "message",
            Self::BusStatus { .. } => "bus status",
            Self::Outcome(_) => "outcome",
        }
    }

    /// Zero at reset. For all but states, zero is "nothing to see".
    fn value(self, values: &[u64]) -> usize {
        let value = match self {
            Self::State(_, place) => values[place],
            Self::Fifo(place) => values[place].min(1) + values[place + 1],
            Self::Message { state, kind, size } => {
                values[state].min(1) * (1 + 16 * values[kind] + values[size])
            }
            Self::BusStatus { data_strobe, ack, status } => {
                values[data_strobe] * values[ack] * (1 + values[status])
            }
            // A processor's `state` comes two places before its `status`.
            Self::Outcome(status) => {
                u64::from(values[status - 2] == multiplus_machine::ProcessorState::Done as u64)
                    * (1 + values[status])
            }
        };
        value as usize
    }

    fn point(self, old: usize, new: usize) -> Option<String> {
        let names = match self {
            Self::State(names, _) => names,
            Self::Fifo(_) => &FIFO,
            Self::Message { .. } => {
                return new
                    .checked_sub(1)
                    .map(|code| message(Kind::ALL[code / 16], LENGTHS[code % 16].into()));
            }
            Self::BusStatus { .. } | Self::Outcome(_) => {
                return new.checked_sub(1).map(|code| status(self.group(), Status::ALL[code]));
            }
        };
        Some(transition(names.of, names.values[old], names.values[new]))
    }
}
