//! Bad links, from end to end.

use multiplus_bus::Status;
use multiplus_fabric::Disturbance;
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_message::Packet;
use multiplus_route::Link;

use crate::rig::*;

/// Cluster 1 of 3 writes two bytes to cluster 2, or reads them, and one bit flips on `link`: in
/// the write, or in the read's reply.
pub fn check_flip(is_read: bool, link: Link, packet: usize, wire: u32) {
    let mut machine = machine(3, |config| (config.timeout, config.nodes_per_cluster) = (Some(120), 1));
    let (master, word) = (MasterId::node(8), if is_read { read(16, 0, 2) } else { write(16, 0, 2) });
    let (mut crossed, mut commits) = (0, 0);
    let outcome = watch(&mut machine, (master, Side::Data), (word, &[0xff; 2]), |machine| {
        let sent = machine.network(Side::Data).sent(link);
        let flips = Packet::from_wires(u16::from(sent.valid && crossed == packet) << wire, 8);
        machine.disturb(Side::Data, link, Disturbance { flips, ..Disturbance::default() });
        crossed += usize::from(sent.crosses());
        commits += machine.commits().count();
    });
    let status = match packet {
        1 | 2 => Status::Ok,
        0 | 3 => Status::Timeout,
        _ => Status::ParityError,
    };
    let expected = (status, usize::from(is_read || status == Status::Ok));
    assert_eq!((outcome.status, commits), expected, "{link}, packet {packet}, wire {wire}");
    let stored = if !is_read && status == Status::Ok { [0xff; 2] } else { [0; 2] };
    assert_eq!(
        access(&mut machine, master, Side::Data, read(16, 0, 2)).bytes,
        stored,
        "the next access succeeds"
    );
}

#[test]
fn a_flipped_bit_is_outvoted_or_times_out_or_is_a_parity_error() {
    // Bit 0 of the route, here, sends the message to the port that has no cluster.
    for packet in [0, 1, 3, 13] {
        check_flip(false, Link { level: 0, line: 1 }, packet, 0);
    }
}

#[test]
fn a_dead_link_times_out_and_the_write_is_performed_once_it_recovers() {
    let (mut machine, master) = (machine(2, |config| config.timeout = Some(300)), MasterId::node(0));
    let link = Link { level: 0, line: 0 };
    machine.disturb(
        Side::Data,
        link,
        Disturbance { valid: Some(false), ready: Some(false), ..Default::default() },
    );
    let outcome = access(&mut machine, master, Side::Data, write(8, 0, 8));
    // The command comes in cycle 23, and the outcome takes 11 more to reach the processor.
    assert_eq!((outcome.status, outcome.latency), (Status::Timeout, 23 + 300 + 11));
    assert_eq!(access(&mut machine, master, Side::Instruction, read(8, 0, 8)).bytes, [0; 8]);

    machine.disturb(Side::Data, link, Disturbance::default());
    assert_eq!(access(&mut machine, master, Side::Data, read(8, 0, 8)).bytes, data(8));
    assert_eq!(machine.interface(BusId { cluster: 0, side: Side::Data }).counters().unmatched, 1);
}

#[test]
fn jitter_slows_an_access_differently_on_each_bus_and_the_same_for_a_seed() {
    let latencies = |seed| {
        let mut machine = machine(1, |config| config.jitter = Some(seed));
        Side::BOTH.map(|side| access(&mut machine, MasterId::node(0), side, read(1, 0, 128)).latency)
    };
    let runs = [1, 2, 3, 1].map(latencies);
    // Each of 70 edges may take a cycle more than the usual 213.
    assert!(runs.as_flattened().iter().all(|latency| (214..=283).contains(latency)), "{runs:?}");
    assert!(
        runs[0] == runs[3]
            && runs[0] != runs[1]
            && runs.iter().any(|[data, instruction]| data != instruction)
    );
}

#[test]
fn the_shortest_watchdog_allowed_never_fires_under_jitter() {
    for (stages, shortest) in [(1, 5), (2, 7), (8, 19)] {
        let with = |watchdog| {
            machine(1, |config| {
                (config.timing.sync_stages, config.timing.watchdog, config.jitter) =
                    (stages, watchdog, Some(1));
            })
        };
        assert!(std::panic::catch_unwind(|| with(shortest - 1)).is_err());
        let outcome = access(&mut with(shortest), MasterId::node(0), Side::Data, write(1, 0, 128));
        assert_eq!(outcome.status, Status::Ok);
    }
}
