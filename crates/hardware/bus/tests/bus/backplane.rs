//! The decoder, the wires, and who sees them.

use multiplus_bus::*;
use multiplus_message::{Address, Word};
use multiplus_rigs::Signals;
use multiplus_rtl::Named;

use crate::rig::read;

#[test]
fn statuses_have_their_codes() {
    let names = ["OK", "RELINQUISH_RETRY", "VIA_NETWORK", "BUS_ERROR", "PARITY_ERROR", "TIMEOUT"];
    assert_eq!(Status::ALL.map(Status::name), names);
}

#[test]
fn the_decoder_selects_a_fitted_memory_the_interface_or_control_space() {
    for (has_control_space, control) in [(true, 1 << 9), (false, 0)] {
        let decoder = Decoder::new(5, 3, has_control_space);
        for node in 0..1024 {
            let expected = match node {
                40..43 => 1 << (node - 40),
                43..48 => 0,
                _ => 1 << 8,
            };
            let word = Word::write(Address::new(node, 0x3ff_ffff), 1);
            assert_eq!([decoder.select(word), decoder.select(word.in_control_space())], [expected, control]);
        }
    }
}

#[test]
fn each_module_has_done_and_status_lines_of_its_own() {
    let mut completions = Completions::default();
    let mut expected = [None; 16];
    for round in 0..7 {
        for module in 0..16 {
            expected[module] = Status::ALL.get((module + round) % 7).copied();
            completions.set(module, expected[module]);
            for (module, outcome) in expected.into_iter().enumerate() {
                let lines = (completions.done() >> module & 1 == 1, completions.status(module));
                assert_eq!(lines, (outcome.is_some(), outcome.unwrap_or(Status::Ok)));
            }
        }
    }
}

fn bus() -> Backplane {
    Backplane::new(Decoder::new(0, 8, true), 2)
}

/// Who is stirred once the lines have crossed the synchronisers: arbiter, masters, and slaves
/// with `done_ack` as bit 15.
fn stirred(bus: &mut Backplane) -> (bool, u16, u16) {
    let seen = |bus: &Backplane| {
        let masters = (0..16).map(|module| bus.master_inputs(module)).map(|it| [it.grant, it.ack, it.done]);
        let slaves =
            (0..10).map(|slave| bus.slave_inputs(slave)).map(|it| [it.address_strobe, it.data_strobe, false]);
        (bus.seen_requests(), masters.collect::<Vec<_>>(), slaves.collect::<Vec<_>>(), bus.seen_done_acks())
    };
    let (changes, old) = (bus.edges() != 0, seen(bus));
    assert_eq!(bus.clock(), changes);
    bus.publish();
    assert_eq!(seen(bus), old);
    bus.clock();
    bus.publish();
    let new = seen(bus);
    assert_eq!((new != old, bus.clock(), bus.delayed_edges()), (changes, false, 0));
    let mask = |old: &[[bool; 3]], new: &[[bool; 3]]| {
        (0..old.len()).map(|at| u16::from(old[at] != new[at]) << at).sum::<u16>()
    };
    (old.0 != new.0, mask(&old.1, &new.1), mask(&old.2, &new.2) | u16::from(old.3 != new.3) << 15)
}

#[test]
fn shared_lines_reach_only_the_modules_of_the_access() {
    let (mut bus, master, slave) = (bus(), MasterOutputs::default(), SlaveOutputs::default());
    let master = MasterOutputs { request: true, ..master };
    bus.drive_master(9, &master);
    assert_eq!((stirred(&mut bus), bus.seen_requests()), ((true, 0, 0), 1 << 9));
    bus.drive_grant(1 << 9);
    assert_eq!(stirred(&mut bus), (false, 1 << 9, 0));
    bus.drive_master(9, &MasterOutputs { drive: true, ad: read(6, 8).0, ..master });
    assert_eq!(stirred(&mut bus), (false, 0, 0));
    bus.drive_master(9, &MasterOutputs { address_strobe: true, drive: true, ad: read(6, 8).0, ..master });
    assert_eq!(stirred(&mut bus), (false, 0, 1 << 6));
    bus.drive_slave(6, &SlaveOutputs { selected: true, ack: true, ..slave });
    assert_eq!(stirred(&mut bus), (false, 1 << 9, 0));
    bus.drive_master(9, &MasterOutputs { data_strobe: true, ..master });
    assert_eq!(stirred(&mut bus), (false, 0, 1 << 6), "one strobe falls as the other rises");
    assert_eq!(bus.slave_inputs(6), SlaveInputs { address_strobe: false, data_strobe: true, ad: 0 });
    assert_eq!((bus.slave_inputs(0), bus.master_inputs(0)), Default::default());
    bus.drive_grant(0);
    assert_eq!(stirred(&mut bus), (false, 1 << 9, 0), "grant and ack fall together");
}

#[test]
fn done_reaches_its_master_and_done_ack_the_interface() {
    let (mut bus, mut completions) = (bus(), Completions::default());
    completions.set(10, Some(Status::Timeout));
    bus.drive_completions(completions);
    bus.drive_grant(1 << 10);
    assert_eq!(stirred(&mut bus), (false, 1 << 10, 0));
    let expected =
        MasterInputs { grant: true, done: true, done_status: Status::Timeout, ..Default::default() };
    assert_eq!((bus.master_inputs(10), bus.master_inputs(9)), (expected, MasterInputs::default()));
    bus.drive_master(10, &MasterOutputs { done_ack: true, ..Default::default() });
    assert_eq!((stirred(&mut bus), bus.seen_done_acks()), ((false, 0, 1 << 15), 1 << 10));
    bus.drive_master(10, &MasterOutputs::default());
    bus.drive_master(
        1,
        &MasterOutputs { address_strobe: true, drive: true, ad: read(8, 8).0, ..Default::default() },
    );
    assert_eq!(stirred(&mut bus), (false, 0, 1 << 15 | 1 << 8), "the interface has two reasons at once");
}

#[test]
fn a_receiver_is_stirred_by_two_lines_at_once() {
    let (mut bus, mut completions) = (bus(), Completions::default());
    bus.drive_grant(1);
    stirred(&mut bus);
    completions.set(0, Some(Status::Ok));
    bus.drive_completions(completions);
    bus.drive_slave(8, &SlaveOutputs { selected: true, ack: true, ..Default::default() });
    bus.drive_master(0, &MasterOutputs { data_strobe: true, done_ack: true, ..Default::default() });
    assert_eq!(stirred(&mut bus), (false, 1, 1 << 15 | 1 << 8));
}

#[test]
fn ad_is_the_or_of_its_drivers_and_status_belongs_to_the_slave_that_acknowledges() {
    let mut bus = bus();
    for (module, ad) in [(0, 0b0_0011), (15, 0b0_0110)] {
        bus.drive_master(module, &MasterOutputs { drive: true, ad, ..Default::default() });
    }
    let answer = SlaveOutputs { selected: true, ack: true, status: Status::Retry, drive: true, ad: 0b1_0100 };
    bus.drive_slave(9, &answer);
    bus.drive_slave(0, &SlaveOutputs::default());
    assert_eq!((bus.wires().ad, bus.wires().status), (0b1_0111, Status::Retry));
    bus.drive_slave(9, &SlaveOutputs::default());
    assert_eq!((bus.wires().ad, bus.wires().status), (0b111, Status::Ok));
}

#[test]
fn the_probe_shows_each_line_in_each_flip_flop() {
    let mut bus = bus();
    bus.drive_master(
        1,
        &MasterOutputs { request: true, data_strobe: true, done_ack: true, ..Default::default() },
    );
    bus.drive_slave(3, &SlaveOutputs { selected: true, ack: true, ..Default::default() });
    bus.drive_grant(0b100);
    bus.clock();
    let signals = Signals::of(|probe| bus.probe(probe));
    let lines = ["request", "grant", "ack", "done", "done_ack", "address_strobe", "data_strobe"];
    let stage = |stage| signals.show(&lines.map(|line| format!("sync_{stage}.{line}")).join(" "));
    assert_eq!([stage(0), stage(1)], ["10 100 100 0 10 0 1000", "0 0 0 0 0 0 0"]);
}
