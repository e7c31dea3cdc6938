//! Functional coverage: which of the things that the hardware can do have been seen on its wires.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use bitvec::vec::BitVec;
use multiplus_bus::Status;
use multiplus_message::{Kind, LENGTHS};
use multiplus_rtl::{Design, Format, Named, Names, Probe};

use crate::error::quoted;
use crate::input::text;
use crate::{Error, Testbench};

const FILE_HEADER: &str = "multiplus coverage 1";

/// Every transition of every state machine, as `FROM>TO TO ...`.
const TRANSITIONS: [(&str, &[&str]); 15] = [
    ("OutputState", &["IDLE>ROUTE", "ROUTE>SIZE_1", "SIZE_1>SIZE_2", "SIZE_2>BODY", "BODY>IDLE"]),
    (
        "ProcessorState",
        &[
            "IDLE>LOCAL DATA_BUS INSTRUCTION_BUS",
            "LOCAL>DONE",
            "DATA_BUS>DONE",
            "INSTRUCTION_BUS>DONE",
            "DONE>IDLE",
        ],
    ),
    ("NodePortState", &["IDLE>BUSY SILENT", "BUSY>DONE SILENT", "SILENT>DONE", "DONE>IDLE"]),
    (
        "MasterState",
        &[
            "IDLE>ARBITRATE",
            "ARBITRATE>ADDRESS",
            "ADDRESS>ADDRESS_END DATA DONE",
            "ADDRESS_END>DATA",
            "DATA>DATA_END BACKOFF DONE",
            "DATA_END>DATA BACKOFF AWAIT_REPLY DONE",
            "BACKOFF>ARBITRATE",
            "AWAIT_REPLY>REPLY_END DONE",
            "REPLY_END>DONE",
            "DONE>IDLE",
        ],
    ),
    (
        "SlaveState",
        &[
            "IDLE>ADDRESS_ACK",
            "ADDRESS_ACK>SELECTED DATA_ACK STRETCH SILENT",
            "SELECTED>DATA_ACK STRETCH SILENT",
            "STRETCH>DATA_ACK",
            "DATA_ACK>SELECTED STRETCH SILENT IDLE",
            "SILENT>IDLE",
        ],
    ),
    ("SlotState", &["FREE>OPEN QUEUED", "OPEN>QUEUED DONE", "QUEUED>SENT DONE", "SENT>DONE", "DONE>FREE"]),
    ("SenderState", &["IDLE>TRANSACTION REPLY", "TRANSACTION>IDLE", "REPLY>IDLE"]),
    (
        "ReceiverState",
        &[
            "ROUTE>SIZE_1",
            "SIZE_1>SIZE_2",
            "SIZE_2>TAG",
            "TAG>ROUTE STALLED TRANSACTION REPLY DISCARD",
            "STALLED>TRANSACTION",
            "TRANSACTION>ROUTE",
            "REPLY>ROUTE",
            "DISCARD>ROUTE",
        ],
    ),
    ("ServerState", &["IDLE>ACCESS", "ACCESS>IDLE"]),
    ("DmaState", &["IDLE>READ_1", "READ_1>READ_2 WRITE IDLE", "READ_2>WRITE IDLE", "WRITE>READ_1 IDLE"]),
    ("ReservationState", &["FREE>REQUEST", "REQUEST>ACK", "ACK>HELD", "HELD>FREE"]),
    ("CallerState", &["IDLE>HOLD ASK", "HOLD>ASK", "ASK>WAIT", "WAIT>IDLE"]),
    ("PathState", &["IDLE>SEND", "SEND>RELEASE", "RELEASE>IDLE"]),
    ("ControlState", &["IDLE>TRANSFER", "TRANSFER>IDLE"]),
    ("Fifo", &["EMPTY>PARTIAL FULL", "PARTIAL>EMPTY FULL", "FULL>PARTIAL EMPTY"]),
];

const FIFO: Names = Names { of: "Fifo", values: &["EMPTY", "PARTIAL", "FULL"] };

fn transition(machine: &str, from: &str, to: &str) -> String {
    format!("{machine}: {from} -> {to}")
}

fn message(kind: Kind, packets: usize) -> String {
    format!("message: {} of {packets} packets", kind.name())
}

fn status(place: &str, status: Status) -> String {
    format!("{place}: {}", status.name())
}

/// Every point that there is to cover.
fn plan() -> Vec<String> {
    let mut points = Vec::new();
    for (machine, rows) in TRANSITIONS {
        for (from, targets) in rows.iter().filter_map(|row| row.split_once('>')) {
            points.extend(targets.split(' ').map(|to| transition(machine, from, to)));
        }
    }
    points.extend(
        Kind::ALL.into_iter().flat_map(|kind| (0..8).map(move |log| message(kind, kind.packets(1 << log)))),
    );
    points.extend(Status::ALL.map(|code| status("bus status", code)));
    points.extend(
        [Status::Ok, Status::BusError, Status::ParityError, Status::Timeout]
            .map(|code| status("outcome", code)),
    );
    points.dedup();
    points
}

/// The points that have been seen. It displays as a table, with the points that are missed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    seen: BTreeSet<String>,
}

impl Coverage {
    /// Reads what [`Coverage::to_text`] wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = text::read(path, 1)?;
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        match lines.next().unwrap_or_default() {
            FILE_HEADER => Ok(Self { seen: lines.map(String::from).collect() }),
            other => Err(Error::new(
                format_args!("{}:1", path.display()),
                format_args!("expected `{FILE_HEADER}`, not {}", quoted(other)),
            )),
        }
    }

    /// A line that gives the format's version, and then one for each point seen.
    pub fn to_text(&self) -> String {
        self.seen.iter().fold(format!("{FILE_HEADER}\n"), |text, point| text + point + "\n")
    }

    /// Adds what another run saw.
    pub fn merge(&mut self, other: Self) {
        self.seen.extend(other.seen);
    }

    /// The points that have not been seen.
    pub fn missed(&self) -> Vec<String> {
        plan().into_iter().filter(|point| !self.seen.contains(point)).collect()
    }

    /// What was seen though the hardware should never do it.
    pub fn unplanned(&self) -> Vec<String> {
        let plan = plan();
        self.seen.iter().filter(|point| !plan.contains(point)).cloned().collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn split(point: &str) -> (&str, &str) {
            point.split_once(": ").unwrap_or_default()
        }
        let plan = plan();
        for points in plan.chunk_by(|a, b| split(a).0 == split(b).0) {
            let missed: Vec<&str> = points
                .iter()
                .filter(|point| !self.seen.contains(*point))
                .map(|point| split(point).1)
                .collect();
            let list =
                if missed.is_empty() { String::new() } else { format!("  missed: {}", missed.join(", ")) };
            writeln!(
                out,
                "{:<16}{:>3} of {:>2}{list}",
                split(&points[0]).0,
                points.len() - missed.len(),
                points.len()
            )?;
        }
        self.unplanned().iter().try_for_each(|point| writeln!(out, "not in the plan: {}", quoted(point)))?;
        let covered = plan.len() - self.missed().len();
        write!(
            out,
            "coverage: {covered} of {} points, {:.1}%",
            plan.len(),
            100.0 * covered as f64 / plan.len() as f64
        )
    }
}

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

/// Watches a testbench's signals for coverage.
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
    /// Prepares to watch a testbench from cycle 0.
    pub fn new(bench: &Testbench) -> Self {
        let mut probe = Probe::describing();
        let taps = |block: usize| {
            probe.clear();
            bench.probe(block, &mut probe);
            taps(&probe).into_iter().map(|tap| (tap, 0)).collect()
        };
        let blocks = (0..bench.blocks()).map(taps).collect();
        Self { blocks, maps: Vec::new(), probe: Probe::default(), coverage: Coverage::default() }
    }

    /// Takes the present cycle. Call it once in each that the testbench stops in, those of
    /// [`Testbench::tick_networks`] included.
    pub fn sample(&mut self, bench: &Testbench) {
        bench.visit_active(&mut |block| {
            self.probe.clear();
            bench.probe(block, &mut self.probe);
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
