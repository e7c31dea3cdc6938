//! A memory and its three ports.

use multiplus_bus::{Status, Transfer};
use multiplus_machine::{MasterId, MemoryPort, Side};
use multiplus_message::Word;
use multiplus_rigs::{Signals, check, steps};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::rig::*;

#[test]
fn memories_start_as_zeros_and_keep_each_byte_apart() {
    let offset = (select(&[0, 0, 1 << 25, 0x3ff_fc00]), 0..1024_usize);
    check(steps((0..2_usize, offset, 0..8_usize, vec(any::<u8>(), 128), any::<bool>()), 600), |steps| {
        let (mut machine, mut expected) = (machine(1, |_| {}), std::collections::HashMap::new());
        for (node, (base, within), log, mut data, writes) in steps {
            let (port, bytes) = ((MasterId::node(node), Side::Data), 1_usize << log);
            let offset = (base + within / bytes * bytes) as u32;
            data.truncate(bytes);
            let places = (offset..offset + bytes as u32).map(|offset| (node, offset));
            if writes {
                watch(&mut machine, port, (write(node, offset, bytes), &data), |_| {});
                expected.extend(places.zip(data));
            } else {
                let found = watch(&mut machine, port, (read(node, offset, bytes), &data), |_| {}).bytes;
                assert_eq!(
                    found,
                    places.map(|place| *expected.get(&place).unwrap_or(&0)).collect::<Vec<_>>()
                );
            }
        }
    });
}

/// Has node 1's three ports commit in one cycle. Returns the data of each.
fn collide(accesses: [(Word, &[u8]); 3]) -> [u64; 3] {
    let mut machine = machine(1, |_| {});
    machine.start(MasterId::node(4), Side::Data, accesses[1].0, accesses[1].1);
    machine.start(MasterId::node(5), Side::Instruction, accesses[2].0, accesses[2].1);
    (0..20).for_each(|_| machine.tick());
    machine.start(MasterId::node(1), Side::Data, accesses[0].0, accesses[0].1);
    (0..3).for_each(|_| machine.tick());

    let commits: Vec<_> = machine.commits().collect();
    let signals = Signals::at(&machine, "cluster_0.node_1.memory");
    let ports = [
        (MemoryPort::Node, "node", 1),
        (MemoryPort::Bus(Side::Data), "data", 4),
        (MemoryPort::Bus(Side::Instruction), "instruction", 5),
    ];
    let data = std::array::from_fn(|place| {
        let ((port, name, module), data) = (ports[place], commits[place].2.data);
        let word = accesses[place].0.by(module);
        assert_eq!(commits[place], (1, port, Transfer { word, beat: 0, data }));
        let probed = ["", "_word", "_data"].map(|signal| signals.get(&format!("{name}_port.commit{signal}")));
        assert_eq!(probed, [1, word.0, data]);
        data
    });
    machine.tick();
    assert_eq!(machine.commits().count(), 0, "a commit shows for one cycle");
    data
}

#[test]
fn transfers_of_one_cycle_commit_in_the_order_node_data_bus_instruction_bus() {
    let (fill, patch) = ((write(1, 0, 8), &[0x11; 8][..]), (write(1, 2, 2), &[0x22; 2][..]));
    let look = (read(1, 0, 4), &[][..]);
    assert_eq!(collide([fill, patch, look]), [0x1111_1111_1111_1111, 0x2222 << 32, 0x1111_2222 << 32]);
    assert_eq!(collide([look, look, fill])[..2], [0, 0]);
    assert_eq!(collide([patch, look, fill])[1], 0x2222 << 32);
}

#[test]
fn wait_states_delay_each_beat_up_to_patience_and_beyond_it_nothing_is_committed() {
    for (master, usual, silent) in [(MasterId::node(1), 5, 260), (MasterId::node(0), 45, 278)] {
        let mut machine = machine(1, |_| {});
        for (wait, status, latency, commits, probed) in [
            (1, Status::Ok, usual + 2, 2, "1 0"),
            (249, Status::Ok, usual + 498, 2, "249 0"),
            (250, Status::BusError, silent, 0, "0 1"),
            (0, Status::Ok, usual, 2, "0 0"),
        ] {
            machine.set_wait_states(1, wait);
            let mut seen = 0;
            let outcome =
                watch(&mut machine, (master, Side::Data), (write(1, 0, 16), &data(16)), |machine| {
                    seen += machine.commits().count();
                });
            assert_eq!(
                (outcome.status, outcome.latency, seen),
                (status, latency, commits),
                "{wait} wait states"
            );
            assert_eq!(Signals::at(&machine, "cluster_0.node_1.memory").show("wait_states dead"), probed);
            (0..5).for_each(|_| machine.tick());
        }
    }
}

#[test]
fn a_port_shows_its_delay_for_as_many_cycles_as_it_has_wait_states() {
    let ports = [(1, Side::Data), (0, Side::Data), (0, Side::Instruction)];
    for (port, (node, side)) in ports.into_iter().enumerate() {
        let delays = |wait| {
            let (mut machine, mut left) = (machine(1, |_| {}), Vec::new());
            machine.set_wait_states(1, wait);
            watch(&mut machine, (MasterId::node(node), side), (read(1, 0, 8), &[]), |machine| {
                left.extend(machine.memory_delays(1)[port].map(|until| until - machine.now()));
            });
            left
        };
        assert_eq!([0, 1, 3].map(|wait| delays(wait).len()), [0, 1, 3]);
        assert!(delays(3)[0] <= 3 && delays(250)[0] > 1 << 60);
    }
}

#[test]
fn a_local_access_steps_through_the_tables_of_processor_and_node_port() {
    let mut trace = Vec::new();
    watch(&mut machine(1, |_| {}), (MasterId::node(2), Side::Data), (read(2, 0, 16), &[]), |machine| {
        let processor = Signals::at(machine, "cluster_0.node_2.processor").show("start state");
        let port = "node_port.request node_port.state node_port.beat node_port.commit node_port.commit_beat";
        trace.push(format!("{processor}, {}", Signals::at(machine, "cluster_0.node_2.memory").show(port)));
    });
    let expected = [
        "1 IDLE, 0 IDLE 0 0 0",
        "0 LOCAL, 1 IDLE 0 0 0",
        "0 LOCAL, 1 BUSY 0 0 0",
        "0 LOCAL, 1 BUSY 1 1 0",
        "0 LOCAL, 1 DONE 1 1 1",
        "0 DONE, 0 IDLE 1 0 0",
    ];
    assert_eq!(trace, expected);
}
