//! The points that there are to cover, and those that have been seen.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use multiplus_bus::Status;
use multiplus_input::{Error, quoted, read_text};
use multiplus_message::Kind;
use multiplus_rtl::Named;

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

/// The points that have been seen. It displays as a table, with the points that are missed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub(super) seen: BTreeSet<String>,
}

impl Coverage {
    /// Reads what [`Coverage::to_text`] wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = read_text(path, 1)?;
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
