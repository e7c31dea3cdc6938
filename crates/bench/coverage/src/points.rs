//! The points that there are to cover.

use multiplus_bus::Status;
use multiplus_message::Kind;
use multiplus_rtl::Named;

/// The group of a user's covers.
pub(crate) const COVERS: &str = "cover";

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

/// The point of a user's cover.
pub fn cover(name: &str) -> String {
    format!("{COVERS}: {name}")
}

/// That of a state machine's transition.
pub fn transition(machine: &str, from: &str, to: &str) -> String {
    format!("{machine}: {from} -> {to}")
}

/// That of a message that is sent.
pub fn message(kind: Kind, packets: usize) -> String {
    format!("message: {} of {packets} packets", kind.name())
}

/// That of a status in some `place`.
pub fn status(place: &str, status: Status) -> String {
    format!("{place}: {}", status.name())
}

/// Every point that there is to cover.
pub(crate) fn plan() -> Vec<String> {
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
