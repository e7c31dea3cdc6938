//! Parameters, and the names of a machine's parts.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use multiplus_fabric::Vectors;
use multiplus_interface::WhenFull;
use multiplus_machine::{BusId, Config, MasterId, Side};
use multiplus_rtl::{Design, Lanes, Wide};

use crate::rig::{machine, read, watch, write};
use multiplus_rigs::{Signals, values};

#[test]
fn the_full_machine_has_1024_nodes_1280_masters_and_896_switches() {
    let config = Config::new(128);
    assert!(config.nodes().eq(0..1024));
    assert_eq!((config.masters().count(), 2 * config.cube().switches(), config.fifo_depth), (1280, 896, 16));
}

#[test]
fn a_smaller_cluster_fills_its_first_positions() {
    let machine = machine(2, |config| (config.nodes_per_cluster, config.io_per_cluster) = (2, 1));
    let masters: Vec<_> = machine.config().masters().map(|master| master.to_string()).collect();
    assert_eq!(masters, ["0", "1", "io0.0", "8", "9", "io1.0"]);
    assert!(!machine.config().has(MasterId::node(16)));
}

#[test]
fn interfaces_take_the_machines_parameters_or_defaults_that_follow_them() {
    let mut config = Config::new(4);
    let usual = config.interface();
    config.timing.sync_stages = 3;
    assert!(config.interface().timeout > usual.timeout && usual.receive_slots == 44);
    (config.timeout, config.receive_slots, config.when_full) = (Some(9), Some(2), WhenFull::Stall);
    let set = config.interface();
    assert_eq!(
        (set.timeout, set.receive_slots, set.when_full, set.timing),
        (9, 2, WhenFull::Stall, config.timing)
    );
}

#[test]
fn parameters_out_of_range_are_refused() {
    let changes: [fn(&mut Config); 7] = [
        |config| (config.clusters, config.receive_slots) = (0, Some(1)),
        |config| config.clusters = 129,
        |config| config.nodes_per_cluster = 0,
        |config| config.nodes_per_cluster = 9,
        |config| config.io_per_cluster = 3,
        |config| config.receive_slots = Some(0),
        |config| config.receive_slots = Some(4097),
    ];
    assert_eq!(changes.map(|change| catch_unwind(|| machine(1, change)).is_err()), [true; 7]);
}

#[test]
fn only_a_processor_that_is_fitted_and_idle_can_start() {
    for (second, cycles, allowed) in [(1, 0, true), (2, 0, false), (0, 0, false), (0, 4, false), (0, 5, true)]
    {
        let run = || {
            let mut machine = machine(1, |config| config.nodes_per_cluster = 2);
            machine.start(MasterId::node(0), Side::Data, read(0, 0, 8), &[]);
            (0..cycles).for_each(|_| machine.tick());
            machine.start(MasterId::node(second), Side::Data, read(0, 0, 8), &[]);
        };
        assert_eq!(catch_unwind(run).is_ok(), allowed, "node {second} after {cycles} cycles");
    }
}

#[test]
fn masters_and_buses_have_numbers_names_and_paths() {
    let masters =
        [MasterId::node(3), MasterId::node(29), MasterId::io(0, 0), MasterId::io(3, 1), MasterId::new(3, 10)];
    let named = masters.map(|master| format!("{master} {}", master.path()));
    let expected = [
        "3 cluster_0.node_3",
        "29 cluster_3.node_29",
        "io0.0 cluster_0.io_0",
        "io3.1 cluster_3.io_1",
        "dma3 cluster_3.dma",
    ];
    assert_eq!(named, expected);
    assert_eq!([MasterId::new(3, 14).to_string(), MasterId::new(3, 14).path()], ["dma3.4", "cluster_3.dma"]);
    assert!(masters.is_sorted_by(|a, b| a < b), "nodes sort first");
    assert_eq!((masters[3].index(), MasterId::from_index(35)), (39, masters[1]));

    let bus = BusId { cluster: 3, side: Side::Instruction };
    assert_eq!((bus.index(), BusId::from_index(7)), (7, bus));
    assert_eq!(
        [bus.path(), bus.interface_path()],
        ["cluster_3.instruction_bus", "cluster_3.instruction_interface"]
    );
}

#[test]
fn each_fitted_part_is_one_block_under_its_own_path() {
    let machine = machine(3, |config| (config.nodes_per_cluster, config.io_per_cluster) = (1, 1));
    let has_signals = |&block: &usize| !values(|probe| machine.probe(block, probe)).is_empty();
    let paths: Vec<_> = (0..machine.blocks()).filter(has_signals).map(|block| machine.path(block)).collect();
    let mut expected = BTreeSet::new();
    for side in ["data", "instruction"] {
        for (cluster, node) in [(0, 0), (1, 8), (2, 16)] {
            let parts = format!(
                "node_{node}.processor node_{node}.{side}_master node_{node}.memory io_0.processor \
                 io_0.{side}_master {side}_bus {side}_bus.arbiter {side}_interface dma"
            );
            expected.extend(parts.split(' ').map(|part| format!("cluster_{cluster}.{part}")));
        }
        expected.extend((0..4).map(|n| format!("{side}_network.stage_{}.switch_{}", n / 2, n % 2)));
    }
    assert_eq!((paths.len(), BTreeSet::from_iter(paths)), (expected.len(), expected));
}

#[test]
fn an_access_shows_under_the_paths_of_its_own_side() {
    let mut machine = machine(2, |_| {});
    machine.start(MasterId::io(1, 0), Side::Instruction, read(0, 0, 8), &[]);
    (0..27).for_each(|_| machine.tick());
    for (path, names, instruction, data) in [
        ("cluster_1.io_0.#_master", "access state", "1 DATA_END", "0 IDLE"),
        ("cluster_1.#_bus", "request", "100000000", "0"),
        ("cluster_1.#_bus.arbiter", "first", "9", "0"),
        ("cluster_1.#_interface", "slot_8.state tx_ready", "SENT 1", "FREE 0"),
        ("#_network.stage_0.switch_0", "output_0.state output_0.owner", "SIZE_1 1", "IDLE 0"),
    ] {
        let shown =
            ["instruction", "data"].map(|side| Signals::at(&machine, &path.replace('#', side)).show(names));
        assert_eq!(shown, [instruction, data], "{path}");
    }
    let processor = Signals::at(&machine, "cluster_1.io_0.processor");
    assert_eq!(processor.show("state word"), "INSTRUCTION_BUS 0x8000031000000000");
}

#[test]
fn each_switch_of_each_network_is_a_lane_of_a_word_that_is_active_while_it_works() {
    for side in Side::BOTH {
        let (mut machine, mut active) = (machine(3, |_| {}), BTreeSet::new());
        watch(&mut machine, (MasterId::node(0), side), (write(16, 0, 1), &[1]), |machine| {
            for block in 0..machine.blocks() {
                let Some((word, lane)) = machine.lane_of(block) else { continue };
                let mut in_lane = Vec::new();
                machine.probe_word(word, Default::default(), &mut |wires: &[Wide]| {
                    in_lane.push(
                        (0..).zip(wires).map(|(bit, wire)| u64::from(wire.lane(lane)) << bit).sum::<u64>(),
                    );
                    true
                });
                assert_eq!(in_lane, values(|probe| machine.probe(block, probe)));
                if machine.now() > 2 && machine.is_word_active(word) {
                    active.insert(machine.path(block));
                }
            }
        });
        let switches = (0..4).map(|n| format!("{}.stage_{}.switch_{}", side.network_path(), n / 2, n % 2));
        assert_eq!(active, switches.collect());
    }
}

#[test]
fn vectors_are_chosen_for_both_networks_and_only_before_the_first_tick() {
    let mut machine = machine(2, |_| {});
    machine.use_vectors(Vectors::Portable);
    assert_eq!(Side::BOTH.map(|side| machine.network(side).vectors()), [Vectors::Portable; 2]);
    machine.tick();
    assert!(catch_unwind(AssertUnwindSafe(|| machine.use_vectors(Vectors::Widest))).is_err());
}
