//! The state tables of master and slave, row by row.

use multiplus_bus::*;
use multiplus_rtl::NEVER;

use crate::rig::{read, timing, write};
use multiplus_rigs::Signals;

/// Gives a master one row in each cycle from 10 on: the inputs that are high, the status lines,
/// and then the state, the outputs that are high and the alarm which follow.
fn check_master(rows: &[(&str, Status, &str, u64)]) -> Master {
    let (mut master, mut burst, word) = (Master::default(), [0xaa; 16], write(1, 16));
    for (now, &(high, status, expected, alarm)) in (10..).zip(rows) {
        let is = |line| high.split(' ').any(|name| name == line);
        let bus = MasterInputs {
            grant: is("grant"),
            ack: is("ack"),
            done: is("done"),
            status,
            done_status: status,
            ad: 0,
        };
        master = master.next(now, (!is("no_access")).then_some(word), &bus, &mut burst, &timing(2, 2, 3));
        let signals = Signals::of(|probe| master.probe(&bus, probe));
        let outputs = ["request", "address_strobe", "data_strobe", "done_ack", "drive"];
        let high = outputs.into_iter().filter(|line| signals.get(line) == 1);
        let shown = high.fold(signals.show("state"), |shown, line| shown + " " + line);
        assert_eq!((&*shown, master.alarm()), (expected, alarm), "after cycle {now}");
        assert_eq!(master.outputs().ad != 0, master.outputs().drive);
        assert_eq!(master.response() != Response::default(), expected == "DONE");
    }
    master
}

const OK: Status = Status::Ok;
const TO_DATA: [(&str, Status, &str, u64); 9] = [
    ("no_access", OK, "IDLE", NEVER),
    ("grant", OK, "IDLE", NEVER),
    ("", OK, "ARBITRATE request", NEVER),
    ("", OK, "ARBITRATE request", NEVER),
    ("grant", OK, "ADDRESS request address_strobe drive", 18),
    ("grant", OK, "ADDRESS request address_strobe drive", 18),
    ("grant ack", OK, "ADDRESS_END request", NEVER),
    ("grant ack", OK, "ADDRESS_END request", NEVER),
    ("grant", OK, "DATA request data_strobe drive", 22),
];

#[test]
fn a_master_that_is_sent_via_the_network_takes_its_status_with_done() {
    let rest = [
        ("grant ack", OK, "DATA_END request", NEVER),
        ("grant", Status::Timeout, "DATA request data_strobe drive", 24),
        ("grant ack", Status::ViaNetwork, "DATA_END request", NEVER),
        ("grant ack", OK, "DATA_END request", NEVER),
        ("grant", OK, "AWAIT_REPLY", NEVER),
        ("", OK, "AWAIT_REPLY", NEVER),
        ("done", Status::ParityError, "REPLY_END done_ack", NEVER),
        ("done", OK, "REPLY_END done_ack", NEVER),
        ("", OK, "DONE", NEVER),
    ];
    let master = check_master(&[&TO_DATA[..], &rest].concat());
    assert_eq!(master.response(), Response { done: true, status: Status::ParityError, retries: 0 });
    let signals = Signals::of(|probe| master.probe(&MasterInputs { ack: true, ..Default::default() }, probe));
    assert_eq!(signals.show("grant ack done beat status retries deadline"), "0 1 0 1 PARITY_ERROR 0 24");
}

#[test]
fn a_master_backs_off_until_its_wait_is_over_and_its_grant_is_gone() {
    let rest = [
        ("grant ack", Status::Retry, "DATA_END request", NEVER),
        ("grant", OK, "BACKOFF", 22),
        ("", OK, "BACKOFF", 22),
        ("grant", OK, "BACKOFF", 22),
        ("", OK, "ARBITRATE request", NEVER),
    ];
    assert_eq!(check_master(&[&TO_DATA[..], &rest].concat()).state(), MasterState::Arbitrate);
}

#[test]
fn an_answer_in_the_watchdogs_own_cycle_wins() {
    let waiting = [("grant", OK, "DATA request data_strobe drive", 22); 3];
    check_master(&[&TO_DATA[..], &waiting, &[("grant ack", OK, "DATA_END request", NEVER)]].concat());
    check_master(
        &[&TO_DATA[..], &waiting, &[("grant", OK, "DONE", NEVER), ("", OK, "IDLE", NEVER)]].concat(),
    );
}

#[test]
fn a_slave_follows_its_table() {
    use WaitStates::{Cycles, Endless, None};
    let (ok, retry) = (Answer::data(0x55), Answer::status(Status::Retry));
    // The strobe that is high, then: state, selected, ack, status, drive, ad, beat.
    let rows = [
        ("", None, ok, "IDLE 0 0 OK 0 0x0 0", NEVER),
        ("address", None, ok, "ADDRESS_ACK 1 1 OK 0 0x0 0", NEVER),
        ("address", None, ok, "ADDRESS_ACK 1 1 OK 0 0x0 0", NEVER),
        ("", None, ok, "SELECTED 1 0 OK 0 0x0 0", NEVER),
        ("", None, ok, "SELECTED 1 0 OK 0 0x0 0", NEVER),
        ("data", Cycles(2), ok, "STRETCH 1 0 OK 0 0x0 0", 7),
        ("data", None, ok, "STRETCH 1 0 OK 0 0x0 0", 7),
        ("data", None, ok, "DATA_ACK 1 1 OK 1 0x55 0", NEVER),
        ("data", None, retry, "DATA_ACK 1 1 OK 1 0x55 0", NEVER),
        ("", None, ok, "SELECTED 1 0 OK 0 0x0 1", NEVER),
        ("data", None, retry, "DATA_ACK 1 1 RELINQUISH_RETRY 0 0x0 1", NEVER),
        ("", None, ok, "IDLE 0 0 OK 0 0x0 1", NEVER),
        ("address", None, ok, "ADDRESS_ACK 1 1 OK 0 0x0 0", NEVER),
        ("", None, ok, "SELECTED 1 0 OK 0 0x0 0", NEVER),
        ("data", Endless, ok, "SILENT 1 0 OK 0 0x0 0", NEVER),
        ("data", None, ok, "SILENT 1 0 OK 0 0x0 0", NEVER),
        ("", None, ok, "IDLE 0 0 OK 0 0x0 0", NEVER),
    ];
    let (mut slave, word) = (Slave::default(), read(1, 32));
    for (now, (strobe, wait, answer, expected, alarm)) in (0..).zip(rows) {
        let address_strobe = strobe == "address";
        let bus = SlaveInputs {
            address_strobe,
            data_strobe: strobe == "data",
            ad: word.0 * u64::from(address_strobe),
        };
        slave = slave.next(now, &bus, wait, &Timing::default(), |_| answer);
        let shown =
            Signals::of(|probe| slave.probe(&bus, probe)).show("state selected ack status drive ad beat");
        assert_eq!((&*shown, slave.alarm()), (expected, alarm), "after cycle {now}");
    }
    assert_eq!(slave.word(), word);
    let strobe = SlaveInputs { address_strobe: true, ..SlaveInputs::default() };
    assert_eq!(slave.next(99, &strobe, None, &Timing::default(), |_| ok).state(), SlaveState::AddressAck);
}

#[test]
fn a_repeat_begins_at_beat_0() {
    let rest = [
        ("grant ack", OK, "DATA_END request", NEVER),
        ("grant", OK, "DATA request data_strobe drive", 24),
        ("grant ack", Status::Retry, "DATA_END request", NEVER),
        ("grant", OK, "BACKOFF", 24),
        ("", OK, "BACKOFF", 24),
        ("", OK, "ARBITRATE request", NEVER),
        ("grant", OK, "ADDRESS request address_strobe drive", 29),
    ];
    let master = check_master(&[&TO_DATA[..], &rest].concat());
    assert_eq!(
        Signals::of(|probe| master.probe(&MasterInputs::default(), probe)).show("beat retries"),
        "0 1"
    );
}

#[test]
fn a_slave_keeps_a_beat_through_its_wait_states_only_for_a_synchronous_write() {
    for (stages, word, kept) in [(0, write(1, 8), 0x77), (0, read(1, 8), 0), (2, write(1, 8), 0)] {
        let cycles = [(true, false, word.0), (false, stages == 0, 0x77), (false, true, 0x77)];
        let slave =
            (0..).zip(cycles).fold(Slave::default(), |slave, (now, (address_strobe, data_strobe, ad))| {
                let bus = SlaveInputs { address_strobe, data_strobe, ad };
                slave.next(now, &bus, WaitStates::Cycles(5), &timing(stages, 2, 20), |_| unreachable!())
            });
        let SlaveOutputs { drive, ad, .. } = slave.outputs();
        assert_eq!((slave.state(), drive, ad), (SlaveState::Stretch, false, kept));
    }
}
