//! The points that there are to cover, and those that have been seen.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use multiplus_bus::Status;
use multiplus_input::{Error, quoted, read_text};
use multiplus_message::Kind;
use multiplus_rtl::Named;

/// By format. The first has no counts.
const FILE_HEADERS: [&str; 2] = ["multiplus coverage 1", "multiplus coverage 2"];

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

pub(super) fn transition(machine: &str, from: &str, to: &str) -> String {
    format!("{machine}: {from} -> {to}")
}

pub(super) fn message(kind: Kind, packets: usize) -> String {
    format!("message: {} of {packets} packets", kind.name())
}

pub(super) fn status(place: &str, status: Status) -> String {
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

/// The points that have been seen, and how often. It displays as a table, with the points that are
/// missed; or with `{:#}`, as a list of every point and its hits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    seen: BTreeMap<String, u64>,
}

impl Coverage {
    /// Reads what [`Coverage::to_text`] wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = read_text(path, 1)?;
        let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        let error = |line: usize, cause: String| Error::new(format_args!("{}:{line}", path.display()), cause);
        let (first, header) = lines.next().unwrap_or((1, ""));
        if !FILE_HEADERS.contains(&header) {
            return Err(error(first, format!("expected `{}`, not {}", FILE_HEADERS[1], quoted(header))));
        }
        let mut coverage = Self::default();
        for (number, line) in lines {
            let counted = || {
                line.split_once([' ', '\t'])
                    .and_then(|(hits, point)| Some((hits.parse().ok()?, point.trim())))
            };
            let (hits, point) =
                (header == FILE_HEADERS[0]).then_some((1, line)).or_else(counted).ok_or_else(|| {
                    error(number, format!("expected a count and a point, not {}", quoted(line)))
                })?;
            coverage.add(point.into(), hits);
        }
        Ok(coverage)
    }

    /// A line that gives the format's version, and then one for each point seen, after its hits.
    pub fn to_text(&self) -> String {
        let lines = self.seen.iter().map(|(point, hits)| format!("{hits} {point}\n"));
        format!("{}\n{}", FILE_HEADERS[1], String::from_iter(lines))
    }

    pub(super) fn add(&mut self, point: String, hits: u64) {
        if hits > 0 {
            let all = self.seen.entry(point).or_default();
            *all = all.saturating_add(hits);
        }
    }

    /// Adds what another run saw.
    pub fn merge(&mut self, other: Self) {
        other.seen.into_iter().for_each(|(point, hits)| self.add(point, hits));
    }

    /// How often a point was reached, such as `MasterState: DATA -> DATA_END`.
    pub fn hits(&self, point: &str) -> u64 {
        self.seen.get(point).copied().unwrap_or(0)
    }

    /// The points that have not been seen.
    pub fn missed(&self) -> Vec<String> {
        plan().into_iter().filter(|point| self.hits(point) == 0).collect()
    }

    /// What was seen though the hardware should never do it.
    pub fn unplanned(&self) -> Vec<String> {
        let plan = plan();
        self.seen.keys().filter(|point| !plan.contains(point)).cloned().collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn split(point: &str) -> (&str, &str) {
            point.split_once(": ").unwrap_or_default()
        }
        let plan = plan();
        for points in plan.chunk_by(|a, b| split(a).0 == split(b).0) {
            let missed = Vec::from_iter(
                points.iter().filter(|point| self.hits(point) == 0).map(|point| split(point).1),
            );
            let list =
                if missed.is_empty() { String::new() } else { format!("  missed: {}", missed.join(", ")) };
            let (group, all) = (split(&points[0]).0, points.len());
            let hits: u128 = points.iter().map(|point| u128::from(self.hits(point))).sum();
            match out.alternate() {
                true => {
                    points.iter().try_for_each(|point| writeln!(out, "{:>12} {point}", self.hits(point)))?
                }
                false => {
                    writeln!(out, "{group:<16}{:>3} of {all:>2} {hits:>11} hits{list}", all - missed.len())?
                }
            }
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
