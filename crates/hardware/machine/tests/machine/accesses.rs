//! The classes of access, and how long each takes.

use multiplus_bus::Status;
use multiplus_interface::{Descriptor, DmaStatus};
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_message::Address;

use crate::rig::*;

#[test]
fn own_memory_takes_4_cycles_and_own_cluster_33_with_1_or_12_for_each_further_beat() {
    let mut machine = machine(1, |_| {});
    let classes = [(MasterId::node(3), 4, 1), (MasterId::node(7), 33, 12), (MasterId::io(0, 1), 33, 12)];
    for ((master, first, each), side) in
        classes.into_iter().flat_map(|class| Side::BOTH.map(|side| (class, side)))
    {
        for (word, further) in
            [(read(3, 0, 1), 0), (write(3, 0, 8), 0), (read(3, 0, 16), 1), (write(3, 0, 128), 15)]
        {
            let Outcome { status, latency, retries, .. } = access(&mut machine, master, side, word);
            assert_eq!((status, latency, retries), (Status::Ok, first + further * each, 0));
            (0..2).for_each(|_| machine.tick());
        }
    }
}

#[test]
fn an_access_straight_after_another_on_the_same_bus_waits_for_the_old_grant_to_fall() {
    let mut machine = machine(1, |_| {});
    let sides = [Side::Data, Side::Data, Side::Instruction];
    assert_eq!(
        sides.map(|side| access(&mut machine, MasterId::node(0), side, read(1, 0, 8)).latency),
        [33, 35, 33]
    );
}

pub fn check_remote_latencies(clusters: usize, stages: u64) {
    let (mut machine, far) = (machine(clusters, |_| {}), 8 * clusters - 1);
    // 25 cycles to the link, 19 for the message, 35 to serve it, 3 for the reply and 12 for `done`.
    let written = access(&mut machine, MasterId::node(0), Side::Data, write(far, 0, 8));
    assert_eq!((written.status, written.latency, written.retries), (Status::Ok, 94 + 4 * stages, 0));
    // A repeat takes 30 cycles and the wait of 32. The first comes too soon on any network.
    let fetched = access(&mut machine, MasterId::node(1), Side::Instruction, read(far, 0, 8));
    assert_eq!((fetched.bytes, fetched.latency, fetched.retries), (data(8), 33 + 2 * 62, 2));
}

#[test]
fn a_remote_write_takes_4_cycles_more_for_each_stage_and_a_read_two_repeats() {
    check_remote_latencies(2, 1);
    check_remote_latencies(5, 3);
}

#[test]
fn only_a_remote_access_enters_a_network_and_only_that_of_its_bus() {
    for side in Side::BOTH {
        for (node, clusters, uses_network) in [(8, &[][..], false), (9, &[1], false), (16, &[1, 2], true)] {
            let (mut machine, mut buses, mut networks) = (machine(3, |_| {}), [false; 6], [false; 2]);
            watch(&mut machine, (MasterId::node(8), side), (read(node, 0, 8), &[]), |machine| {
                (0..6).for_each(|bus| buses[bus] |= machine.bus(BusId::from_index(bus)).wires().request != 0);
                (0..2).for_each(|net| {
                    machine.network(Side::BOTH[net]).visit_valid_links(|_| networks[net] = true)
                });
            });
            let used: Vec<_> = (0..6).filter(|&bus| buses[bus]).map(BusId::from_index).collect();
            assert_eq!(used, clusters.iter().map(|&cluster| BusId { cluster, side }).collect::<Vec<_>>());
            assert_eq!(networks, Side::BOTH.map(|network| uses_network && network == side));
        }
    }
}

#[test]
fn an_absent_cluster_is_refused_at_once_and_an_absent_node_by_a_watchdog() {
    let mut machine = machine(3, |config| config.nodes_per_cluster = 2);
    // Port 3 exists, but has no cluster. The watchdog adds 233 cycles on whichever bus it fires.
    for (node, latency) in [(24, 33), (1023, 33), (2, 33 + 233), (18, 102 + 233)] {
        let outcome = access(&mut machine, MasterId::node(1), Side::Data, write(node, 0, 8));
        assert_eq!((outcome.status, outcome.latency), (Status::BusError, latency), "node {node}");
        (0..2).for_each(|_| machine.tick());
    }
    assert_eq!(access(&mut machine, MasterId::node(1), Side::Data, read(17, 0, 8)).status, Status::Ok);
}

#[test]
fn a_machine_of_one_cluster_refuses_every_other() {
    let outcome = access(&mut machine(1, |_| {}), MasterId::io(0, 0), Side::Data, read(8, 0, 8));
    assert_eq!((outcome.status, outcome.latency), (Status::BusError, 33));
}

#[test]
fn control_space_is_reached_only_over_the_data_bus_of_its_own_cluster() {
    // These words name node 8's own memory, but must not reach it.
    let (mut machine, node) = (machine(2, |_| {}), MasterId::node(8));
    assert_eq!(access(&mut machine, node, Side::Data, DmaStatus::word(1)).latency, 33);
    assert_eq!(access(&mut machine, node, Side::Instruction, DmaStatus::word(1)).status, Status::BusError);
    for word in [DmaStatus::word(0), Descriptor::word(0)] {
        assert_eq!(access(&mut machine, node, Side::Data, word).status, Status::BusError);
    }
}

#[test]
fn dma_moves_bytes_within_a_cluster_or_over_the_instruction_network() {
    for (node, messages) in [(9, 0), (3, 4)] {
        let (mut machine, master) = (machine(2, |_| {}), MasterId::io(1, 1));
        access(&mut machine, master, Side::Data, write(8, 0, 32));
        assert_eq!(dma(&mut machine, master, Address::new(8, 2), Address::new(node, 7), 14), Status::Ok);
        let served = Side::BOTH.map(|side| machine.interface(BusId { cluster: 0, side }).progress()[1]);
        assert_eq!(served, [0, messages], "blocks of 1, 8, 4 and 1 bytes");
        let moved = access(&mut machine, master, Side::Data, read(node, 0, 32)).bytes;
        assert_eq!(moved, [&[0; 7], &data(16)[2..], &[0; 11]].concat());
    }
}

#[test]
fn dma_from_or_to_what_is_absent_ends_in_a_bus_error() {
    let mut machine = machine(2, |config| config.nodes_per_cluster = 1);
    for (from, to) in [(1, 8), (0, 1), (0, 9), (0, 16)] {
        let status = dma(&mut machine, MasterId::node(0), Address::new(from, 0), Address::new(to, 0), 8);
        assert_eq!(status, Status::BusError, "from {from} to {to}");
    }
}

#[test]
fn a_start_shows_for_one_cycle() {
    let (mut machine, start) = (machine(2, |_| {}), (MasterId::io(1, 0), Side::Instruction, read(3, 0, 8)));
    machine.start(start.0, start.1, start.2, &[]);
    assert_eq!(machine.starting().collect::<Vec<_>>(), [start]);
    machine.tick();
    assert_eq!(machine.starting().count(), 0);
}
